#include "search/status.h"
#include "cli/cli.h"

#include <math.h>
#include <stdio.h>

static const char *text_at(const json_t *object, const char *key)
{
    return json_string_value(json_object_get(object, key));
}

static double number_at(const json_t *object, const char *key)
{
    const json_t *value = json_object_get(object, key);
    return json_is_number(value) ? json_number_value(value) : NAN;
}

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
           number_at(layout, "ranks"), number_at(layout, "threads"), number_at(layout, "nodes"),
           number_at(layout, "islands"));
    printf("progress    %.0f%%, generation %.0f", 100 * number_at(status, "progress"),
           number_at(status, "generations"));
    if (number_at(status, "stages") > 1)
        printf(" of stage %.0f of %.0f", number_at(status, "stage"), number_at(status, "stages"));
    fputs("\ntime        ", stdout);
    print_duration(number_at(status, "elapsed_s"), " spent");
    if (number_at(status, "left_s") > 0) {
        fputs(", ", stdout);
        print_duration(number_at(status, "left_s"), " left");
    }
    printf("\ncandidates  %.0f\n", number_at(status, "evaluations"));
    if (number_at(status, "generations_per_s") > 0)
        printf("throughput  %.0f candidates/s, %.3g generations/s\n",
               number_at(status, "evaluations_per_s"), number_at(status, "generations_per_s"));
    if (number_at(status, "saved_generations") > 0)
        printf("checkpoint  generation %.0f\n", number_at(status, "saved_generations"));
    print_text("not saved", text_at(status, "checkpoint_error"));
    if (number_at(status, "best_error") >= 0)
        printf("best error  %.4g, in the search\n", number_at(status, "best_error"));
}

static void print_status(const json_t *status)
{
    print_text("state", text_at(status, "state"));
    print_text("cause", text_at(status, "cause"));
    print_text("updated", text_at(status, "updated"));
    print_text("host", text_at(status, "host"));
    print_text("Slurm job", text_at(status, "slurm_job"));
    print_text("target", text_at(status, "target"));
    if (json_object_get(status, "generations"))
        print_progress(status);
    const json_t *best = json_object_get(status, "model");
    print_text("best model", json_is_object(best) ? text_at(best, "path") : "none yet");
    if (json_is_object(best))
        printf("%s: %s\n", text_at(best, "target"), text_at(best, "formula"));
}

static int run(const cli_command *self, char **argv, GError **error)
{
    gboolean as_json = FALSE;
    const GOptionEntry options[] = {{"json", 0, 0, G_OPTION_ARG_NONE, &as_json, "print JSON", NULL},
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
