#include "fuzz.h"

#include "support.h"
#include "telemetry/align.h"
#include "telemetry/clocks.h"
#include "telemetry/rows.h"

/* The program allows far more, which would leave a fuzzer one input a second. */
enum { MOST_ROWS = 2000 };

GError *fuzz_run(const void *data, size_t size)
{
    g_autofree char *ended = g_malloc0(size + 1);
    memcpy(ended, data, size);
    GError *error = NULL;
    bool accepted = fuzz_one(ended, size, &error);
    g_assert(accepted ? !error : g_error_matches(error, EVOWATT_ERROR, ERROR_INPUT));
    return error;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    GError *refusal = fuzz_run(data, size);
    g_clear_error(&refusal);
    return 0;
}

const char *fuzz_file(const char *name, const void *data, size_t size)
{
    const char *path = scratch_file(name, NULL);
    FILE *file = fopen(path, "wb");
    g_assert(file && fwrite(data, 1, size, file) == size);
    fclose(file);
    return path;
}

static void use_columns(const table *data)
{
    for (size_t i = 0; i < table_width(data); i++) {
        const table_column *column = table_at(data, i);
        for (size_t row = 0; column->labels && row < table_rows(data); row++)
            g_assert(isnan(column->values[row]) ||
                     (column->values[row] >= 0 && column->values[row] < column->labels->len));
        g_assert(table_find(data, column->about.name) == column);
        table_holds_names(column);
        table_holds_time(column);
        table_require_numbers(data, column->about.name, NULL);
    }
}

static bool makes_many_rows(const recipe *plan, const GPtrArray *sources)
{
    double period_s = plan->period_s > 0 ? plan->period_s : rows_usual_period(sources), rows = 0;
    for (guint i = 0; i < sources->len; i++) {
        time_span extent = ((source *)sources->pdata[i])->log->extent;
        rows = fmax(rows, (extent.end - extent.start) / period_s);
    }
    return rows > MOST_ROWS && (rows < ROWS_MOST || sources->len > 1);
}

bool fuzz_align(const recipe *plan, GError **error)
{
    g_autoptr(GPtrArray) sources = sources_read(plan, error);
    g_autoptr(GString) summary = g_string_new(NULL);
    for (guint i = 0; sources && i < sources->len; i++)
        log_describe(((source *)sources->pdata[i])->log, summary);
    if (!sources || !clocks_agree(sources, plan, error) || !sources_link(sources, error))
        return false;
    if (makes_many_rows(plan, sources))
        return true;
    g_autoptr(table) aligned = align(plan, summary, NULL, error);
    if (aligned)
        use_columns(aligned);
    return aligned != NULL;
}

bool fuzz_log(const char *path, const char *format, GError **error)
{
    const recipe_defaults defaults = {.format = (char *)format, .zone = "+01:00"};
    g_autoptr(recipe) plan = recipe_for_logs((char *[]){(char *)path, NULL}, &defaults, NULL);
    ((log_request *)plan->logs->pdata[0])->options.period_s = 1; /* For a log without stamps. */
    return fuzz_align(plan, error);
}

job *fuzz_job(const char *text, size_t size, GError **error)
{
    size_t count = 0;
    while (settings_table[count].name)
        count++;
    g_autofree const char **options = g_new0(const char *, count);
    return job_load(fuzz_file("job.yaml", text, size), options, error);
}

bool fuzz_table(const char *path, GError **error)
{
    g_autoptr(table) data = table_read(path, error);
    if (!data)
        return false;
    use_columns(data);
    g_assert(table_write(data, scratch_file("written.csv", NULL), NULL));
    return true;
}
