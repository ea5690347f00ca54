#include "report/alignment.h"

#include "report/plot.h"
#include "search/thin.h"
#include "telemetry/columns.h"
#include "telemetry/counter.h"
#include "telemetry/resample.h"
#include "telemetry/stamp.h"

enum { MOST_COLUMNS = 100, ALL_POINTS = 40000, MOST_POINTS = 1500, CLOSE_UP_PERIODS = 12 };

/* Values over spans of time, in a column's unit. */
typedef struct {
    GArray *spans, *values;
} samples;

static samples samples_new(void)
{
    return (samples){g_array_new(FALSE, FALSE, sizeof(time_span)),
                     g_array_new(FALSE, FALSE, sizeof(double))};
}

static void samples_add(samples *self, time_span span, double value)
{
    g_array_append_val(self->spans, span);
    g_array_append_val(self->values, value);
}

static void samples_clear(samples *self)
{
    g_array_unref(self->spans);
    g_array_unref(self->values);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(samples, samples_clear)

static bool is_interpolated(const series *read)
{
    return read->method >= RESAMPLE_LINEAR;
}

/* Where the column is a rate, so are the readings. */
static void add_readings(samples *raw, const series *read)
{
    g_autofree char *unit = resample_unit(read);
    bool as_rate = g_strcmp0(unit, read->unit) != 0;
    g_autoptr(series) amounts = as_rate && read->kind == SERIES_CUMULATIVE
                                    ? counter_amounts(read, &(counter_faults){0})
                                    : NULL;
    const series *shown = amounts ? amounts : read;
    bool over_spans = series_has_intervals(shown) && !is_interpolated(read);
    for (size_t i = 0; i < shown->count; i++) {
        time_span span = shown->timeline->at[i];
        double time_s = over_spans ? (span.start + span.end) / 2 : span.end;
        samples_add(raw, (time_span){time_s, time_s},
                    shown->values[i] / (as_rate ? span.end - span.start : 1));
    }
}

/* The name of the series that a column holds as it is, or as a recipe renamed it. */
static const char *series_name(const recipe *plan, const char *column)
{
    for (guint c = plan->columns->len; c-- > 0;)
        if (g_str_equal(g_array_index(plan->columns, column_request, c).name, column))
            return g_array_index(plan->columns, column_request, c).text;
    return column;
}

/* Gathers the series of that name from all logs, and returns one of them, or NULL. */
static const series *gather_readings(samples *raw, const GPtrArray *sources, const char *name)
{
    const series *found = NULL;
    for (guint s = 0; s < sources->len; s++) {
        const GPtrArray *all = ((const source *)sources->pdata[s])->log->series;
        for (guint i = 0; i < all->len; i++)
            if (g_str_equal(((const series *)all->pdata[i])->name, name))
                add_readings(raw, found = all->pdata[i]);
    }
    return found;
}

/* A NaN goes wherever a row does not start at the end of the one before. */
static void gather_rows(samples *rows, const table *aligned, const double *values, bool at_instants)
{
    const double *starts = table_at(aligned, 0)->values, *ends = table_at(aligned, 1)->values;
    for (size_t r = 0; r < table_rows(aligned); r++) {
        if (r && fabs(starts[r] - ends[r - 1]) > 0.01 * (ends[r] - starts[r]))
            samples_add(rows, (time_span){starts[r], starts[r]}, NAN);
        samples_add(rows, (time_span){starts[r], at_instants ? starts[r] : ends[r]}, values[r]);
    }
}

typedef struct {
    double origin_s;
    time_span window;
    size_t most_points;
} view;

static void add_samples(plot *drawn, const samples *all, const view *shown)
{
    g_auto(samples) within = samples_new();
    for (guint i = 0; i < all->values->len; i++) {
        time_span span = g_array_index(all->spans, time_span, i);
        if (span.end >= shown->window.start && span.start <= shown->window.end)
            samples_add(&within, span, g_array_index(all->values, double, i));
    }
    const double *values = (const double *)within.values->data;
    g_autoptr(GArray) kept = thin_keeping_peaks(&values, 1, within.values->len, shown->most_points);
    for (guint k = 0; k < kept->len; k++) {
        size_t i = g_array_index(kept, size_t, k);
        time_span span = g_array_index(within.spans, time_span, i);
        plot_point(drawn, span.start - shown->origin_s, values[i]);
        if (span.end > span.start && kept->len == within.values->len)
            plot_point(drawn, span.end - shown->origin_s, values[i]);
    }
}

static void draw(GString *page, const quantity *about, const samples *raw, const samples *rows,
                 const view *shown, bool close_up)
{
    g_autofree char *title = g_strconcat(about->name, close_up ? ", close up" : "", NULL);
    plot *drawn = plot_new(title, axis_new(phrase_label("time", "s"), AXIS_LINEAR),
                           axis_new(phrase_label(about->name, about->unit), AXIS_LINEAR));
    plot_layer(drawn, MARK_DOTS, INK, "raw");
    add_samples(drawn, raw, shown);
    plot_layer(drawn, close_up ? MARK_LINE : MARK_THIN_LINE, VERMILION, "aligned");
    add_samples(drawn, rows, shown);
    plot_finish(drawn, page, close_up ? PLOT_THIRD : PLOT_WHOLE - PLOT_THIRD - 12, 240);
}

/* When the readings jump most, which is where methods of resampling differ most. */
static double find_largest_jump(const samples *raw, time_span window)
{
    const double *values = (const double *)raw->values->data;
    double largest = -1, when_s = window.start;
    for (guint i = 1; i < raw->values->len; i++) {
        double time_s = g_array_index(raw->spans, time_span, i).end,
               jump = fabs(values[i] - values[i - 1]);
        if (jump > largest && time_s >= window.start && time_s <= window.end) {
            largest = jump;
            when_s = time_s;
        }
    }
    return when_s;
}

bool report_alignment(const recipe *plan, const GPtrArray *sources, const table *aligned,
                      const char *path, GError **error)
{
    axis times = axis_new((phrase){0}, AXIS_LINEAR);
    for (size_t r = 0; r < 2 * table_rows(aligned); r++)
        axis_include(&times, table_at(aligned, r % 2)->values[r / 2]);
    view whole = {times.low,
                  {times.low, times.high},
                  MIN(ALL_POINTS / MIN(table_width(aligned), MOST_COLUMNS), MOST_POINTS)};
    GString *page = html_start("Raw and aligned series");
    g_autofree char *origin =
        isfinite(times.low) ? stamp_format(times.low) : g_strdup("the first row");
    html_element(page, "p",
                 "Time runs from %s. Amounts and counters are shown as their columns are, as "
                 "rates. Long series are thinned, with their peaks kept.",
                 origin);
    plots_begin(page);
    size_t drawn = 0;
    for (size_t c = 2; c < table_width(aligned); c++) {
        const table_column *column = table_at(aligned, c);
        g_auto(samples) raw = samples_new(), rows = samples_new();
        const series *read =
            column->labels ? NULL
                           : gather_readings(&raw, sources, series_name(plan, column->about.name));
        if (!read || drawn++ >= MOST_COLUMNS)
            continue;
        gather_rows(&rows, aligned, column->values, is_interpolated(read));
        double middle_s = find_largest_jump(&raw, whole.window);
        double reach_s = CLOSE_UP_PERIODS * MAX(read->period_s, column->about.period_s) / 2;
        view close = {
            whole.origin_s, {middle_s - reach_s, middle_s + reach_s}, whole.most_points / 2};
        draw(page, &column->about, &raw, &rows, &whole, false);
        draw(page, &column->about, &raw, &rows, &close, true);
    }
    plots_end(page);
    if (drawn > MOST_COLUMNS)
        html_element(page, "p", "%zu further columns are not drawn.", drawn - MOST_COLUMNS);
    return html_finish(page, path, error);
}
