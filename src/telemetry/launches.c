#include "telemetry/launches.h"

char *launches_id(const char *device, const char *kernel, unsigned number)
{
    return g_strdup_printf("%s %s #%u", device, kernel, number);
}

/* For each launch of the trace, 1 plus the index of its counters, or 0. */
static guint *match(const GArray *traced, const GArray *counted, size_t *matched)
{
    g_autoptr(GHashTable) by_id = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < counted->len; i++)
        g_hash_table_insert(by_id, g_array_index(counted, log_event, i).id,
                            GUINT_TO_POINTER(i + 1));
    guint *places = g_new0(guint, traced->len + 1);
    *matched = 0;
    for (guint i = 0; i < traced->len; i++) {
        const char *id = g_array_index(traced, log_event, i).id;
        g_autofree char *all =
            g_strdup_printf("%.*s#%d", (int)(strrchr(id, '#') - id), id, LAUNCHES_ALL);
        gpointer own = g_hash_table_lookup(by_id, id);
        places[i] = GPOINTER_TO_UINT(own ? own : g_hash_table_lookup(by_id, all));
        *matched += places[i] != 0;
    }
    return places;
}

bool launches_join(telemetry_log *trace, const telemetry_log *counters, GError **error)
{
    size_t matched;
    g_autofree guint *places = match(trace->launches, counters->launches, &matched);
    if (!matched)
        return error_at(error, counters->path, 0,
                        "none of its kernels, such as '%s', is launched in %s",
                        g_array_index(counters->launches, log_event, 0).id, trace->path);
    g_autofree double *values = g_new(double, counters->launches->len + 1);
    for (guint i = 0; i < counters->series->len; i++) {
        const series *from = counters->series->pdata[i];
        if (log_find(trace, from->name))
            continue;
        for (guint j = 0; j <= counters->launches->len; j++)
            values[j] = NAN;
        for (size_t j = 0; j < from->count; j++)
            values[(size_t)from->timeline->at[j].end + 1] = from->values[j];
        series *to = series_new(from->device, from->metric, from->unit, from->kind,
                                trace->series->pdata[trace->series->len - 1]);
        to->sparse = true;
        to->method = from->method;
        g_ptr_array_add(trace->series, to);
        for (guint j = 0; j < trace->launches->len; j++) {
            const log_event *launch = &g_array_index(trace->launches, log_event, j);
            if (!from->device || g_str_equal(launch->name, from->device))
                series_add_over(to, launch->span, values[places[j]]);
        }
    }
    log_note(trace, "%zu of its %u launches have counters from %s", matched, trace->launches->len,
             counters->path);
    if (matched < counters->launches->len)
        log_note(trace, "%zu launches in %s are not in the trace, so the two runs differed",
                 counters->launches->len - matched, counters->path);
    log_settle(trace);
    return true;
}
