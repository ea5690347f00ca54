#include "search/status.h"
#include "cli/cli.h"

#include <stdio.h>

static void print_duration(double seconds, const char *after)
{
    if (seconds < 100)
        printf("%.1f s%s", seconds, after);
    else if (seconds < 6000)
        printf("%.1f min%s", seconds / 60, after);
    else
        printf("%.1f h%s", seconds / 3600, after);
}

static void print_text(const char *label, const char *text)
{
    if (text)
        printf("%-11s %s\n", label, text);
}

static void print_progress(const json_t *status)
{
    const json_t *layout = json_object_get(status, "layout");
    printf("layout      ranks x threads %.0f x %.0f, nodes %.0f, islands %.0f\n",
           json_get_number(layout, "ranks"), json_get_number(layout, "threads"),
           json_get_number(layout, "nodes"), json_get_number(layout, "islands"));
    printf("progress    %.0f%%, generation %.0f", 100 * json_get_number(status, "progress"),
           json_get_number(status, "generations"));
    if (json_get_number(status, "stages") > 1)
        printf(" of stage %.0f of %.0f", json_get_number(status, "stage"),
               json_get_number(status, "stages"));
    fputs("\ntime        ", stdout);
    print_duration(json_get_number(status, "elapsed_s"), " spent");
    if (json_get_number(status, "left_s") > 0) {
        fputs(", ", stdout);
        print_duration(json_get_number(status, "left_s"), " left");
    }
    printf("\ncandidates  %.0f\n", json_get_number(status, "evaluations"));
    if (json_get_number(status, "generations_per_s") > 0)
        printf("throughput  %.0f candidates/s, %.3g generations/s\n",
               json_get_number(status, "evaluations_per_s"),
               json_get_number(status, "generations_per_s"));
    if (json_get_number(status, "saved_generations") > 0)
        printf("checkpoint  generation %.0f\n", json_get_number(status, "saved_generations"));
    print_text("not saved", json_get_text(status, "checkpoint_error"));
    if (json_get_number(status, "best_error") >= 0)
        printf("best error  %.4g, in the search\n", json_get_number(status, "best_error"));
}

static void print_status(const json_t *status)
{
    print_text("state", json_get_text(status, "state"));
    print_text("cause", json_get_text(status, "cause"));
    print_text("updated", json_get_text(status, "updated"));
    print_text("host", json_get_text(status, "host"));
    print_text("Slurm job", json_get_text(status, "slurm_job"));
    print_text("target", json_get_text(status, "target"));
    if (json_object_get(status, "generations"))
        print_progress(status);
    const json_t *best = json_object_get(status, "model");
    print_text("best model", json_is_object(best) ? json_get_text(best, "path") : "none yet");
    if (json_is_object(best))
        printf("%s: %s\n", json_get_text(best, "target"), json_get_text(best, "formula"));
}

static int run(const cli_command *self, char **argv, GError **error)
{
    gboolean as_json = FALSE;
    const GOptionEntry options[] = {{"json", 0, 0, G_OPTION_ARG_NONE, &as_json, "Print JSON", NULL},
                                    {0}};
    g_auto(GStrv) arguments = cli_parse(self, argv, options, error);
    g_autoptr(json_t) status = arguments ? status_read(arguments[0], error) : NULL;
    if (status && as_json)
        cli_print_json(status);
    else if (status)
        print_status(status);
    return 0;
}

const cli_command cli_status = {"status", "DIR", "Show a search's state, progress and best model",
                                1,        1,     run};
