#include "cli/cli.h"

#include <stdio.h>

GStrv cli_parse(const cli_command *command, char **argv, const GOptionEntry *options,
                GError **error)
{
    g_autofree char *program = g_strconcat("evowatt ", command->name, NULL);
    g_set_prgname(program);
    g_autoptr(GOptionContext) context = g_option_context_new(command->arguments);
    g_option_context_set_summary(context, command->summary);
    g_auto(GStrv) arguments = NULL;
    const GOptionEntry remaining[] = {
        {G_OPTION_REMAINING, 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &arguments, NULL, NULL}, {0}};
    g_option_context_add_main_entries(context, remaining, NULL);
    if (options)
        g_option_context_add_main_entries(context, options, NULL);

    g_auto(GStrv) words = g_strdupv(argv);
    g_autoptr(GError) cause = NULL;
    if (!g_option_context_parse_strv(context, &words, &cause)) {
        g_autoptr(GPtrArray) names = g_ptr_array_new();
        for (const GOptionEntry *option = options; option && option->long_name; option++)
            g_ptr_array_add(names, (gpointer)option->long_name);
        const char *typed = strstr(cause->message, "--");
        g_autofree char *hint = error_suggestion(
            typed ? typed + 2 : "", (const char *const *)names->pdata,
            typed && cause->code == G_OPTION_ERROR_UNKNOWN_OPTION ? names->len : 0);
        bool may_be_foreign = !*hint && cause->code == G_OPTION_ERROR_UNKNOWN_OPTION &&
                              strstr(command->arguments, "-- COMMAND");
        (void)error_input(error, "%s%s", cause->message,
                          may_be_foreign ? "; if it is the command's, put -- before the command"
                                         : hint);
        return NULL;
    }
    int count = arguments ? (int)g_strv_length(arguments) : 0;
    if (count < command->fewest_arguments || count > command->most_arguments) {
        (void)error_input(error, "usage: %s %s (--help lists the options)", program,
                          command->arguments);
        if (arguments && count > command->most_arguments)
            g_prefix_error(error, "unexpected '%s'; ", arguments[command->most_arguments]);
        return NULL;
    }
    return arguments ? g_steal_pointer(&arguments) : g_new0(char *, 1);
}

model *cli_read_model(const char *path, GError **error)
{
    g_autofree char *inside = g_build_filename(path, "model.json", NULL);
    return model_read(g_file_test(path, G_FILE_TEST_IS_DIR) ? inside : path, error);
}

void cli_note(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    fprintf(stderr, "evowatt: %s\n", text);
}

void cli_print_json(const json_t *json)
{
    json_dumpf(json, stdout, JSON_INDENT(2));
    putchar('\n');
}
