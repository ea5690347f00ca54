#include "telemetry/align.h"
#include "base/file.h"
#include "base/number.h"
#include "base/yaml.h"
#include "cli/cli.h"
#include "report/alignment.h"
#include "table/lines.h"
#include "table/table_h5.h"

#include <sys/stat.h>

static bool is_aligned_table(const char *path)
{
    static const char header[] = "time [s],time_end [s]";
    g_autoptr(line_reader) in = line_reader_open(path, NULL);
    text_range line;
    return table_h5_is_ours(path) ||
           (in && line_reader_next(in, &line) && line.end - line.begin >= (long)strlen(header) &&
            memcmp(line.begin, header, strlen(header)) == 0);
}

static bool check_output(const recipe *plan, const char *out, GError **error)
{
    for (guint i = 0; i < plan->logs->len; i++)
        for (GStrv path = ((log_request *)plan->logs->pdata[i])->paths; *path; path++)
            if (file_is_same(*path, out))
                return error_at(error, out, 0, "--out would replace one of the logs");
    /* With the table's name forgotten, the first log takes its place. */
    struct stat target;
    if (!g_str_equal(out, "-") && stat(out, &target) == 0 && S_ISREG(target.st_mode) &&
        target.st_size > 0 && !is_aligned_table(out))
        return error_at(
            error, out, 0,
            "exists, and is not a table that align wrote; remove it, or give another --out");
    return !yaml_names_file(out) || error_at(error, out, 0, "--out names the table, not a recipe");
}

static recipe *make_plan(GStrv paths, const recipe_defaults *defaults, const char *period,
                         const char *offset, GError **error)
{
    double period_s = 0;
    bool usable = true;
    for (GStrv path = paths; usable && paths[1] && *path; path++)
        usable =
            !yaml_names_file(*path) || error_input(error, "give one recipe, or logs, but not both");
    if (usable && period && !(number_parse_duration(period, &period_s) && period_s > 0))
        usable = error_input(error, "--period: expected a duration such as 100ms or 1s, found '%s'",
                             period);
    if (usable && offset && !g_str_equal(offset, "auto"))
        usable = error_input(
            error, "--offset takes only 'auto'; a fixed offset belongs to one log, in a recipe");
    recipe *plan = !usable                   ? NULL
                   : yaml_names_file(*paths) ? recipe_read(*paths, defaults, error)
                                             : recipe_for_logs(paths, defaults, error);
    if (plan) {
        plan->period_s = period ? period_s : plan->period_s;
        plan->finds_offsets = offset != NULL;
    }
    return plan;
}

static int run(const cli_command *self, char **argv, GError **error)
{
    g_autofree char *out = NULL, *period = NULL, *offset = NULL, *plot = NULL;
    g_auto(recipe_defaults) defaults = {0};
    const GOptionEntry options[] = {
        {"out", 0, 0, G_OPTION_ARG_FILENAME, &out, "The table to write: .h5, or else CSV", "TABLE"},
        {"period", 0, 0, G_OPTION_ARG_FILENAME, &period,
         "The length of a row (default: that of the slowest log)", "1s"},
        {"zone", 0, 0, G_OPTION_ARG_FILENAME, &defaults.zone,
         "The zone of times that name none (default: this machine's)", "ZONE"},
        {"date-order", 0, 0, G_OPTION_ARG_FILENAME, &defaults.date_order, "How to read 01/02/2024",
         "dmy|mdy|ymd"},
        {"offset", 0, 0, G_OPTION_ARG_FILENAME, &offset,
         "Find the offsets between the logs' clocks by correlation", "auto"},
        {"resample", 0, 0, G_OPTION_ARG_FILENAME, &defaults.resample,
         "mean (the default, which keeps totals), hold, last, linear, monotone or spline",
         "METHOD"},
        {"plot", 0, 0, G_OPTION_ARG_FILENAME, &plot, "Also draw the raw and the aligned series",
         "FILE.html"},
        {0}};
    g_auto(GStrv) paths = cli_parse(self, argv, options, error);
    if (!paths || (!out && !error_input(error, "--out TABLE is required")))
        return ERROR_INPUT;
    if (plot && !g_str_has_suffix(plot, ".html"))
        return error_input(error, "--plot must name an .html file, not '%s'", plot);
    g_autoptr(recipe) plan = make_plan(paths, &defaults, period, offset, error);
    g_autoptr(GString) summary = g_string_new(NULL);
    g_autoptr(GPtrArray) sources = NULL;
    g_autoptr(table) aligned = plan && check_output(plan, out, error)
                                   ? align(plan, summary, plot ? &sources : NULL, error)
                                   : NULL;
    if (!aligned || !table_write(aligned, out, error) ||
        (plot && !report_alignment(plan, sources, aligned, plot, error)))
        return ERROR_INPUT;
    fprintf(g_str_equal(out, "-") ? stderr : stdout, "%s%s: %zu rows, %zu columns\n", summary->str,
            out, table_rows(aligned), table_width(aligned));
    return 0;
}

const cli_command cli_align = {"align",
                               "LOG...|RECIPE.yaml --out TABLE",
                               "Align monitoring logs into one training table",
                               1,
                               G_MAXINT,
                               run};
