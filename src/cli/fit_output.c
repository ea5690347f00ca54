#include "cli/fit_output.h"

#include "cli/cli.h"
#include "report/report.h"
#include "search/records.h"

#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>

enum { BAR_WIDTH = 20, LINE_WIDTH = 100 };

void fit_print_note(const char *sentence)
{
    if (isatty(STDERR_FILENO))
        fputs("\r\033[K", stderr); /* The bar may be there. */
    cli_note("%s", sentence);
}

void fit_print_progress(const search_progress *now)
{
    static gint64 due_us, gap_us = 5 * G_USEC_PER_SEC;
    gint64 now_us = g_get_monotonic_time();
    bool terminal = isatty(STDERR_FILENO);
    if (!due_us)
        due_us = terminal ? now_us : now_us + gap_us;
    if (now_us < due_us && !now->is_final)
        return;
    /* A batch log gets a line after 5 s, then ever more rarely, down to one in ten minutes. */
    gap_us = MIN(2 * gap_us, 600 * G_USEC_PER_SEC);
    due_us = now_us + (terminal ? G_USEC_PER_SEC / 10 : gap_us);
    g_autofree char *state =
        g_strdup_printf("%3.0f%%  generation %" PRIu64 ", best error in %s %.4g", 100 * now->done,
                        now->generations, now->target, now->best_error);
    if (!terminal) {
        cli_note("%s", state);
        return;
    }
    g_autofree char *bar = g_strnfill((gsize)(now->done * BAR_WIDTH), '#');
    /* Wrapping is off meanwhile, or a narrow terminal would get a new line each time. */
    fprintf(stderr, "\r\033[K\033[?7l[%-*s] %s\033[?7h%s", BAR_WIDTH, bar, state,
            now->is_final ? "\n" : "");
}

/* A long sum gets a line for each term. */
static void print_formula(const char *target, const char *formula)
{
    bool wraps = strlen(target) + strlen(formula) + 3 > LINE_WIDTH, quoted = false;
    const char *last_step = formula;
    for (const char *next = formula; *next; next++) {
        quoted ^= *next == '`';
        if (*next == ';' && !quoted)
            last_step = next + 2;
    }
    int depth = 0;
    for (const char *next = formula; *next; next++) {
        if (next == last_step)
            printf("%s = ", target);
        quoted ^= *next == '`';
        depth += quoted ? 0 : (*next == '(') - (*next == ')');
        if (*next == ';' && !quoted) {
            putchar('\n');
            next++;
        } else if (wraps && !quoted && depth == 0 && *next == ' ' && strchr("+-", next[1]) &&
                   next[2] == ' ') {
            fputs("\n    ", stdout);
        } else {
            putchar(*next);
        }
    }
    putchar('\n');
}

/* JSON has null for an infinite error. */
static double error_in(const json_t *errors, const char *key)
{
    return fmin(json_get_number(errors, key), INFINITY);
}

static void print_errors(const char *label, const json_t *errors, const char *unit)
{
    printf("%-9s RMSE %.4g%s, MAE %.4g%s, MAPE %.2f%%, R2 %.4f on %.0f rows", label,
           error_in(errors, "rmse"), unit, error_in(errors, "mae"), unit, error_in(errors, "mape"),
           json_get_number(errors, "r2"), json_get_number(errors, "rows"));
    size_t count = json_object_size(json_object_get(errors, "workloads"));
    if (count)
        printf(" of %zu workload%s", count, count == 1 ? "" : "s");
    putchar('\n');
}

static void print_inputs(const json_t *summary, const char *unit)
{
    g_autoptr(GPtrArray) used = records_used_inputs(summary);
    if (!used->len) {
        puts("\nThe model is a constant: it uses no input.");
        return;
    }
    int width = 5;
    for (guint i = 0; i < used->len; i++)
        width = MAX(width, (int)strlen(json_get_text(used->pdata[i], "name")));
    printf("\n%-*s  agreement  error added when shuffled\n", width, "input");
    for (guint i = 0; i < used->len; i++)
        printf("%-*s  %8.0f%%  %.3g%s\n", width, json_get_text(used->pdata[i], "name"),
               100 * json_get_number(used->pdata[i], "agreement"),
               json_get_number(used->pdata[i], "importance"), unit);
}

bool fit_present(const json_t *summary, const char *folder, GError **error)
{
    g_autofree char *unit = g_strconcat(json_get_text(summary, "unit") ? " " : "",
                                        json_get_text(summary, "unit"), NULL);
    const json_t *errors = json_object_get(summary, "errors");
    const json_t *held_out = json_object_get(errors, "held_out");
    print_formula(json_get_text(summary, "target"), json_get_text(summary, "formula"));
    putchar('\n');
    if (held_out)
        print_errors("held out:", held_out, unit);
    print_errors("training:", json_object_get(errors, "training"), unit);
    if (held_out)
        printf("A linear model has a held-out RMSE of %.4g%s.\n",
               error_in(json_object_get(json_object_get(summary, "linear_errors"), "held_out"),
                        "rmse"),
               unit);
    else
        puts("Nothing was held out, so the error on new workloads is likely to be larger.");
    print_inputs(summary, unit);
    putchar('\n');
    const json_t *notes = json_object_get(summary, "notes");
    for (size_t n = 0; n < json_array_size(notes); n++)
        puts(json_string_value(json_array_get(notes, n)));
    g_autofree char *path = g_build_filename(folder, "model.json", NULL);
    printf("Tried %.0f candidates. The model is in %s.\n", records_candidates(summary), path);
    g_autofree char *report = g_build_filename(folder, "report.html", NULL);
    if (!report_write((const char *[]){folder, NULL}, report, error))
        return false;
    printf("The report is in %s.\n", report);
    return true;
}
