#include "report/report.h"
#include "cli/cli.h"

#include <stdio.h>

static int run(const cli_command *self, char **argv, GError **error)
{
    g_autofree char *out = NULL;
    const GOptionEntry options[] = {
        {"out", 0, 0, G_OPTION_ARG_FILENAME, &out,
         "The page to write (DIR/report.html; for several folders, comparison.html)", "FILE.html"},
        {0}};
    g_auto(GStrv) folders = cli_parse(self, argv, options, error);
    if (!folders)
        return 0;
    if (out && !g_str_has_suffix(out, ".html"))
        return error_input(error, "--out must name an .html file, not '%s'", out);
    if (!out)
        out = folders[1] ? g_strdup("comparison.html")
                         : g_build_filename(folders[0], "report.html", NULL);
    if (report_write((const char *const *)folders, out, error))
        puts(out);
    return 0;
}

const cli_command cli_report = {
    "report", "DIR...", "Draw a search's report, or compare several searches", 1, G_MAXINT, run};
