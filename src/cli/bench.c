/* Times the evaluator on given expressions: compiling each, and summing its squared error. */
#include "cli/cli.h"

#include "base/file.h"
#include "base/threads.h"
#include "expr/parse.h"
#include "kernel/kernel.h"
#include "model/file.h"
#include "table/table.h"

#include <stdlib.h>

enum { BATCH = 100, LARGEST_FILE_BYTES = 64 << 20 };

typedef struct {
    GArray *misses; /* Of expressions, each minus the target. */
    float *matrix;
    size_t rows, stride;
} workload;

static void workload_clear(workload *self)
{
    g_clear_pointer(&self->misses, g_array_unref);
    free(self->matrix);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(workload, workload_clear)

static bool load(workload *self, const char *path, const table *data, const char *target,
                 GError **error)
{
    g_autofree char *text = file_read_text(path, LARGEST_FILE_BYTES, error);
    const table_column *measured = text ? table_require_numbers(data, target, error) : NULL;
    if (!measured)
        return false;
    self->rows = table_rows(data);
    self->stride = kernel_stride(self->rows);
    self->matrix = kernel_allocate(table_width(data) * self->stride);
    self->misses = g_array_new(FALSE, TRUE, sizeof(expr));
    g_array_set_clear_func(self->misses, (GDestroyNotify)expr_clear);
    g_autofree const char **names = g_new(const char *, table_width(data));
    size_t target_index = 0;
    for (size_t c = 0; c < table_width(data); c++) {
        const table_column *column = table_at(data, c);
        names[c] = column->about.name;
        target_index = column == measured ? c : target_index;
        for (size_t r = 0; r < self->stride; r++)
            self->matrix[c * self->stride + r] =
                column->labels || !self->rows ? NAN : (float)column->values[r % self->rows];
    }
    g_auto(GStrv) lines = g_strsplit(text, "\n", 0);
    expr_scope scope = {.names = names, .count = table_width(data)};
    for (size_t l = 0; lines[l]; l++) {
        if (!*g_strstrip(lines[l]))
            continue;
        g_array_set_size(self->misses, self->misses->len + 1);
        expr *miss = &g_array_index(self->misses, expr, self->misses->len - 1);
        g_autoptr(GError) cause = NULL;
        if (!expr_parse(miss, lines[l], &scope, &cause))
            return error_at(error, path, l + 1, "%s", cause->message);
        expr_push_variable(miss, target_index);
        expr_push(miss, EXPR_SUB);
    }
    return self->misses->len || error_at(error, path, 0, "holds no expression");
}

static void evaluate(const workload *self, const kernel *variant, double *sums)
{
#pragma omp parallel for schedule(dynamic)
    for (size_t first = 0; first < self->misses->len; first += BATCH) {
        kernel_program programs[BATCH] = {{0}};
        size_t count = MIN(BATCH, self->misses->len - first);
        for (size_t p = 0; p < count; p++) {
            kernel_compile(&programs[p], &g_array_index(self->misses, expr, first + p),
                           self->stride);
            sums[first + p] = 0;
        }
        variant->sum_squares(programs, count, self->matrix, 0, self->rows, sums + first);
        for (size_t p = 0; p < count; p++)
            kernel_program_clear(&programs[p]);
    }
}

/* The fastest of as many passes as fit in half a second. */
static double time_passes(const workload *self, const kernel *variant, double *sums)
{
    gint64 start_us = g_get_monotonic_time(), now_us = start_us, fastest_us = G_MAXINT64;
    while (now_us - start_us < G_USEC_PER_SEC / 2) {
        gint64 before_us = now_us;
        evaluate(self, variant, sums);
        now_us = g_get_monotonic_time();
        fastest_us = MIN(fastest_us, now_us - before_us);
    }
    return (double)fastest_us / G_USEC_PER_SEC / self->misses->len;
}

static int run(const cli_command *self, char **argv, GError **error)
{
    g_autofree char *path = NULL, *data_path = NULL, *target = NULL, *name = NULL;
    int threads = 1;
    gboolean as_json = false;
    const GOptionEntry options[] = {
        {"expressions", 0, 0, G_OPTION_ARG_FILENAME, &path, "One expression a line", "FILE"},
        {"data", 0, 0, G_OPTION_ARG_FILENAME, &data_path, "The table", "TABLE"},
        {"target", 0, 0, G_OPTION_ARG_FILENAME, &target, "The column to compare with", "COLUMN"},
        {"threads", 0, 0, G_OPTION_ARG_INT, &threads, "The number of threads (1)", "N"},
        {"kernel", 0, 0, G_OPTION_ARG_FILENAME, &name, "baseline, avx2 or avx512", "NAME"},
        {"json", 0, 0, G_OPTION_ARG_NONE, &as_json, "Print JSON, with each expression's MSE", NULL},
        {0}};
    g_auto(GStrv) arguments = cli_parse(self, argv, options, error);
    if (!arguments)
        return 0;
    if (!g_str_equal(arguments[0], "eval") || !path || !data_path || !target || threads < 1)
        return error_input(error, "usage: evowatt bench %s", self->arguments);
    size_t level;
    g_autoptr(table) data = kernel_find(name, &level, error) ? table_read(data_path, error) : NULL;
    g_auto(workload) work = {0};
    if (!data || !load(&work, path, data, target, error))
        return 0;

    threads = threads_set(threads);
    g_autofree double *sums = g_new0(double, work.misses->len);
    double seconds = time_passes(&work, kernel_at(level), sums);
    if (!as_json) {
        printf("%.3g microseconds an expression on %zu rows (%s kernel, threads: %d)\n",
               1e6 * seconds, work.rows, kernel_at(level)->name, threads);
        return 0;
    }
    json_t *errors = json_array();
    for (guint e = 0; e < work.misses->len; e++)
        json_array_append_new(errors, json_number(sums[e] / (double)work.rows));
    g_autoptr(json_t) result = json_pack("{s:f, s:s, s:o}", "seconds_per_expression", seconds,
                                         "kernel", kernel_at(level)->name, "mse", errors);
    cli_print_json(result);
    return 0;
}

const cli_command cli_bench = {"bench",
                               "eval --expressions FILE --data TABLE --target COLUMN",
                               "Time the expression evaluator",
                               1,
                               1,
                               run};
