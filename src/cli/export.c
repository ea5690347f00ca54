#include "model/export.h"
#include "base/file.h"
#include "cli/cli.h"
#include "expr/parse.h"
#include "model/file.h"

#include <stdio.h>

/* An input's own name may hold '=', so the longest name that fits is the one meant. */
static bool assign_query(const model *exported, const char *assignment, const char **queries,
                         GError **error)
{
    size_t found = 0, longest = 0;
    for (size_t i = 0; i < exported->input_count; i++) {
        const char *name = exported->inputs[i].about.name;
        size_t length = strlen(name);
        if (length > longest && g_str_has_prefix(assignment, name) && assignment[length] == '=') {
            found = i;
            longest = length;
        }
    }
    if (longest && assignment[longest + 1]) {
        queries[found] = assignment + longest + 1;
        return true;
    }
    g_autofree const char **names = model_names(exported);
    g_autofree char *name = g_strndup(assignment, strcspn(assignment, "="));
    g_autofree char *hint = error_suggestion(name, names, longest ? 0 : exported->input_count);
    return error_input(error,
                       "--query: expected an input of the model, '=' and a query, found '%s'%s",
                       assignment, hint);
}

static char *to_promql(const model *exported, GStrv assignments, GError **error)
{
    g_autofree const char **queries = g_new0(const char *, exported->input_count + 1);
    for (; assignments && *assignments; assignments++)
        if (!assign_query(exported, *assignments, queries, error))
            return NULL;
    return export_promql(exported, queries, error);
}

/* Every export names its maker at the top. */
static bool may_replace(const char *path)
{
    g_autoptr(GMappedFile) file =
        g_file_test(path, G_FILE_TEST_IS_REGULAR) ? g_mapped_file_new(path, FALSE, NULL) : NULL;
    size_t size = file ? MIN(g_mapped_file_get_length(file), 4096) : 0;
    return !size ||
           g_strstr_len(g_mapped_file_get_contents(file), (gssize)size, "Written by evowatt.");
}

static int run(const cli_command *self, char **argv, GError **error)
{
    g_autofree char *to = NULL, *out = NULL, *function = NULL;
    g_auto(GStrv) queries = NULL;
    const GOptionEntry options[] = {
        {"to", 0, 0, G_OPTION_ARG_FILENAME, &to, "The language", "c|python|latex|promql"},
        {"out", 0, 0, G_OPTION_ARG_FILENAME, &out, "Write this file, not standard output", "FILE"},
        {"function", 0, 0, G_OPTION_ARG_FILENAME, &function,
         "For C, the function's name (predict_TARGET)", "NAME"},
        {"query", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &queries,
         "For PromQL, what gives an input (the metric of its name); repeatable", "INPUT=QUERY"},
        {0}};
    g_auto(GStrv) arguments = cli_parse(self, argv, options, error);
    if (!arguments)
        return 0;
    if (!to || !g_strv_contains((const char *[]){"c", "python", "latex", "promql", NULL}, to))
        return error_input(error, "--to must be c, python, latex or promql");
    if (function && (!g_str_equal(to, "c") || !expr_is_plain_name(function)))
        return error_input(error, "--function takes a C identifier, and goes with --to c");
    if (queries && !g_str_equal(to, "promql"))
        return error_input(error, "--query goes with --to promql");
    if (out && !may_replace(out))
        return error_at(error, out, 0, "--out would replace a file that is not an earlier export");
    g_autoptr(model) exported = cli_read_model(arguments[0], error);
    if (!exported)
        return 0;
    g_autofree char *text = g_str_equal(to, "c")        ? export_c(exported, function)
                            : g_str_equal(to, "python") ? export_python(exported)
                            : g_str_equal(to, "latex")  ? export_latex(exported)
                                                        : to_promql(exported, queries, error);
    if (text && out && !g_str_equal(out, "-"))
        file_replace(out, text, error);
    else if (text)
        fputs(text, stdout);
    return 0;
}

const cli_command cli_export = {
    "export", "MODEL --to LANGUAGE", "Write a model as C, Python, LaTeX or PromQL", 1, 1, run};
