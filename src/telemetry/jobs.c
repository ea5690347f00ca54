#include "telemetry/jobs.h"

static series *padded(series *to, size_t index)
{
    while (to->count <= index)
        series_add(to, (double)to->count, NAN);
    return to;
}

void jobs_set(telemetry_log *log, size_t index, const char *name, const char *unit, double value)
{
    series *to = padded(log_series(log, NULL, name, unit, SERIES_AMOUNT), index);
    to->values[index] = series_standard_value(to, value);
}

void jobs_set_text(telemetry_log *log, size_t index, const char *name, const char *text)
{
    series *to = padded(log_text_series(log, NULL, name), index);
    to->values[index] = labels_code(&to->labels, text);
}

/* Jobs without a start come last. */
static int by_start(gconstpointer first, gconstpointer second)
{
    const log_event *a = first, *b = second;
    double x = isnan(a->span.start) ? INFINITY : a->span.start;
    double y = isnan(b->span.start) ? INFINITY : b->span.start;
    return (x > y) - (x < y);
}

static int exact_first(gconstpointer a, gconstpointer b)
{
    return ((*(telemetry_log *const *)a)->clock == STAMP_LOCAL) -
           ((*(telemetry_log *const *)b)->clock == STAMP_LOCAL);
}

/* A job that was requeued has one id and several rows in a log. The caller frees the result. */
static char *key_of(GHashTable *seen, const char *id)
{
    guint copies = GPOINTER_TO_UINT(g_hash_table_lookup(seen, id));
    g_hash_table_insert(seen, (gpointer)id, GUINT_TO_POINTER(copies + 1));
    return copies ? g_strdup_printf("%s#%u", id, copies + 1) : g_strdup(id);
}

static void index_jobs(GHashTable *rows, const GArray *jobs, guint first)
{
    for (guint i = first; i < jobs->len; i++)
        g_hash_table_replace(rows, g_array_index(jobs, log_event, i).id, GUINT_TO_POINTER(i + 1));
}

static void gather_jobs(const telemetry_log *log, GArray *jobs, GHashTable *rows)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < log->jobs->len; i++) {
        const log_event *job = &g_array_index(log->jobs, log_event, i);
        g_autofree char *key = key_of(seen, job->id);
        if (!g_hash_table_contains(rows, key)) {
            log_events_add(jobs, key, NULL, job->span);
            index_jobs(rows, jobs, jobs->len - 1);
        }
        log_event *row =
            &g_array_index(jobs, log_event, GPOINTER_TO_UINT(g_hash_table_lookup(rows, key)) - 1);
        if (!row->name)
            row->name = g_strdup(log->workload ? log->workload : job->name);
        if (isnan(row->span.start + row->span.end) && !isnan(job->span.start + job->span.end))
            row->span = job->span;
    }
}

/* `codes` has the labels of each column of text. */
static table_column *column_for(table *out, const series *from, const char *name, GHashTable *codes)
{
    table_column *to = (table_column *)table_find(out, name);
    if (to && g_hash_table_contains(codes, to) != from->is_text) {
        g_autofree char *other = series_name_apart(name, from->is_text);
        return column_for(out, from, other, codes);
    }
    if (!to) {
        to = table_add(out, &(quantity){(char *)name, from->unit, "per job", 0}, NULL, NULL);
        if (from->is_text)
            g_hash_table_insert(codes, to, g_new0(label_set, 1));
    }
    return to;
}

static void fill_columns(table *out, const telemetry_log *log, GHashTable *rows, GHashTable *codes)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    g_autofree size_t *places = g_new0(size_t, log->jobs->len + 1);
    for (guint i = 0; i < log->jobs->len; i++) {
        g_autofree char *key = key_of(seen, g_array_index(log->jobs, log_event, i).id);
        places[i] = GPOINTER_TO_UINT(g_hash_table_lookup(rows, key)) - 1;
    }
    for (guint i = 0; i < log->series->len; i++) {
        const series *from = log->series->pdata[i];
        table_column *to = column_for(out, from, from->name, codes);
        for (size_t j = 0; j < from->count; j++)
            if (isnan(to->values[places[j]]))
                to->values[places[j]] = labels_recode(g_hash_table_lookup(codes, to),
                                                      from->labels.texts, from->values[j]);
    }
}

table *jobs_join(const GPtrArray *logs, GArray *jobs)
{
    g_autoptr(GPtrArray) ranked = g_ptr_array_new();
    g_ptr_array_extend(ranked, (GPtrArray *)logs, NULL, NULL);
    g_ptr_array_sort(ranked, exact_first);
    g_autoptr(GHashTable) rows = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < ranked->len; i++)
        gather_jobs(ranked->pdata[i], jobs, rows);
    g_array_sort(jobs, by_start);
    index_jobs(rows, jobs, 0);

    table *out = table_new("jobs", jobs->len);
    g_autoptr(GHashTable) codes = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    for (guint i = 0; i < ranked->len; i++)
        fill_columns(out, ranked->pdata[i], rows, codes);
    for (size_t i = 0; i < table_width(out); i++) {
        table_column *column = (table_column *)table_at(out, i);
        label_set *labels = g_hash_table_lookup(codes, column);
        column->labels = labels ? labels_finish(labels) : NULL;
    }
    return out;
}
