#include "telemetry/rows.h"

#define SPAN(array, index) g_array_index(array, time_span, index)

static GArray *spans_new(void)
{
    return g_array_new(FALSE, FALSE, sizeof(time_span));
}

static int by_start(gconstpointer first, gconstpointer second)
{
    double a = ((const time_span *)first)->start, b = ((const time_span *)second)->start;
    return (a > b) - (a < b);
}

static GArray *intersect(const GArray *a, const GArray *b)
{
    GArray *both = spans_new();
    for (guint i = 0, j = 0; i < a->len && j < b->len;) {
        time_span shared = {MAX(SPAN(a, i).start, SPAN(b, j).start),
                            MIN(SPAN(a, i).end, SPAN(b, j).end)};
        if (shared.start < shared.end)
            g_array_append_val(both, shared);
        ++*(SPAN(a, i).end < SPAN(b, j).end ? &i : &j);
    }
    return both;
}

GArray *rows_shared_time(const GPtrArray *sources)
{
    GArray *windows = spans_new();
    g_array_append_val(windows, ((time_span){-INFINITY, INFINITY}));
    source **all = (source **)sources->pdata;
    for (guint i = 0; i < sources->len; i++) {
        if (all[i]->first != all[i] || all[i]->log->jobs->len)
            continue;
        g_autoptr(GArray) covered = spans_new(), before = windows;
        for (guint j = 0; j < sources->len; j++)
            if (all[j]->first == all[i] && !log_is_snapshot(all[j]->log) &&
                !isnan(all[j]->log->extent.start))
                g_array_append_val(covered, all[j]->log->extent);
        g_array_sort(covered, by_start);
        windows = intersect(before, covered);
    }
    return windows;
}

static double slowest_period(const GPtrArray *sources)
{
    double period_s = 0;
    for (guint i = 0; i < sources->len; i++)
        period_s = MAX(period_s, ((source *)sources->pdata[i])->log->period_s);
    return period_s;
}

double rows_usual_period(const GPtrArray *sources)
{
    double period_s = slowest_period(sources);
    /* A trace of kernels alone has no period. */
    time_span extent = ((source *)sources->pdata[0])->log->extent;
    period_s = period_s > 0 ? period_s : (extent.end - extent.start) / 1000;
    double scale = pow(10, 1 - floor(log10(period_s)));
    return round(period_s * scale) / scale;
}

const char *rows_natural_series(const GPtrArray *sources)
{
    double slowest_s = slowest_period(sources);
    for (guint i = 0; i < sources->len; i++) {
        const telemetry_log *log = ((source *)sources->pdata[i])->log;
        const series *best = NULL;
        for (guint j = 0; log->period_s >= 0.8 * slowest_s && j < log->series->len; j++) {
            const series *each = log->series->pdata[j];
            if (series_has_intervals(each) && !each->sparse && each->period_s >= 0.8 * slowest_s &&
                (!best || each->count > best->count))
                best = each;
        }
        if (best)
            return best->name;
    }
    return NULL;
}

static void fill(GArray *rows, time_span stretch, double period_s)
{
    size_t count = (size_t)MAX(ceil((stretch.end - stretch.start) / period_s - 0.1), 1);
    for (size_t i = 0; i < count; i++) {
        time_span row = {stretch.start + (double)i * period_s,
                         i + 1 == count ? stretch.end : stretch.start + (double)(i + 1) * period_s};
        g_array_append_val(rows, row);
    }
}

double rows_regular_count(const GArray *windows, double period_s)
{
    double count = 0;
    for (guint i = 0; i < windows->len; i++)
        count += (SPAN(windows, i).end - SPAN(windows, i).start) / period_s;
    return count;
}

GArray *rows_regular(const GArray *windows, const GArray *phases, double period_s, GError **error)
{
    if (!(rows_regular_count(windows, period_s) <= ROWS_MOST)) {
        g_autofree char *from = stamp_format(SPAN(windows, 0).start),
                        *to = stamp_format(SPAN(windows, windows->len - 1).end);
        (void)error_input(
            error,
            "rows of %g s from %s to %s would pass the limit of %d; give a longer --period, or "
            "look for a stray time stamp",
            period_s, from, to, ROWS_MOST);
        return NULL;
    }
    GArray *rows = spans_new();
    for (guint i = 0; i < windows->len; i++) {
        time_span rest = SPAN(windows, i);
        while (rest.start < rest.end) {
            double edge = rest.end;
            guint next = log_events_after(phases, rest.start);
            if (next < phases->len) {
                time_span phase = g_array_index(phases, log_event, next).span;
                edge = MIN(edge, phase.start > rest.start ? phase.start : phase.end);
            }
            fill(rows, (time_span){rest.start, edge}, period_s);
            rest.start = edge;
        }
    }
    return rows;
}

GArray *rows_following(const GArray *windows, const GPtrArray *sources, const char *name,
                       GError **error)
{
    g_autoptr(GArray) rows = spans_new();
    bool found = false;
    for (guint i = 0; i < sources->len; i++) {
        const series *leader = log_find(((source *)sources->pdata[i])->log, name);
        if (!leader)
            continue;
        found = true;
        size_t first = series_first_reaching(leader, SPAN(windows, 0).start), window = 0;
        for (size_t j = MAX(first, (size_t)!series_has_intervals(leader));
             j < leader->count && window < windows->len; j++) {
            const time_span *at = &leader->timeline->at[j];
            time_span row = series_has_intervals(leader) ? *at : (time_span){at[-1].end, at->end};
            while (window < windows->len && SPAN(windows, window).end <= row.start)
                window++;
            if (window < windows->len && row.start < row.end &&
                row.start >= SPAN(windows, window).start && row.end <= SPAN(windows, window).end)
                g_array_append_val(rows, row);
        }
    }
    g_array_sort(rows, by_start);
    if (!rows->len)
        (void)error_input(
            error,
            found ? "no interval of '%s' lies within the time that all logs share; give a --period"
                  : "'rows': no series '%s'",
            name);
    return rows->len ? g_steal_pointer(&rows) : NULL;
}
