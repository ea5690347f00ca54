#include "cli/cli.h"
#include "search/scaling.h"
#include "table/cell.h"

#include <inttypes.h>
#include <stdio.h>

static void print_csv(const scaling_study *study)
{
    g_autoptr(GString) out =
        g_string_new("run,nodes,ranks,threads,cores,islands,generations,seconds,speedup,efficiency,"
                     "imbalance,computing,waiting,io\n");
    for (const scaling_run *run = study->runs; run < study->runs + study->count; run++) {
        cell_write_text(out, run->folder);
        g_string_append_printf(
            out, ",%d,%d,%d,%d,%d,%" PRIu64 ",%.6g,%.6g,%.4f,%.4f,%.4f,%.4f,%.4f\n", run->nodes,
            run->ranks, run->threads, run->cores, run->islands, run->generations, run->seconds,
            run->speedup, run->efficiency, run->imbalance, run->computing, run->waiting, run->io);
    }
    fputs(out->str, stdout);
}

static void print_table(const scaling_study *study)
{
    static const char *const titles[] = {
        [SCALING_STRONG] = "Strong scaling: the same islands in every run.",
        [SCALING_WEAK] = "Weak scaling: the same number of islands for each core.",
        [SCALING_MIXED] =
            "Neither strong nor weak scaling: the islands vary, but not as the cores."};
    puts(titles[study->kind]);
    puts("\nnodes ranks threads islands generations   seconds speed-up efficiency imbalance "
         "computing waiting    I/O  run");
    for (const scaling_run *run = study->runs; run < study->runs + study->count; run++)
        printf("%5d %5d %7d %7d %11" PRIu64
               " %9.2f %8.2f %9.1f%% %8.1f%% %8.1f%% %6.1f%% %5.1f%%  %s\n",
               run->nodes, run->ranks, run->threads, run->islands, run->generations, run->seconds,
               run->speedup, 100 * run->efficiency, 100 * run->imbalance, 100 * run->computing,
               100 * run->waiting, 100 * run->io, run->folder);
    for (guint n = 0; n < study->notes->len; n++)
        printf("%s%s\n", n ? "" : "\n", (const char *)study->notes->pdata[n]);
}

static int run(const cli_command *self, char **argv, GError **error)
{
    gboolean as_csv = FALSE;
    const GOptionEntry options[] = {{"csv", 0, 0, G_OPTION_ARG_NONE, &as_csv, "Print CSV", NULL},
                                    {0}};
    g_auto(GStrv) folders = cli_parse(self, argv, options, error);
    g_autoptr(scaling_study) study =
        folders ? scaling_read((const char *const *)folders, g_strv_length(folders), error) : NULL;
    if (!study)
        return 0;
    (as_csv ? print_csv : print_table)(study);
    for (guint n = 0; as_csv && n < study->notes->len; n++)
        cli_note("%s", (const char *)study->notes->pdata[n]);
    return study->models_differ ? ERROR_FAILED : 0;
}

const cli_command cli_scale = {
    "scale", "DIR...", "Show the speed-up and efficiency of a scaling study", 1, G_MAXINT, run};
