#include "telemetry/resample.h"

#include "telemetry/counter.h"
#include "telemetry/curve.h"
#include "telemetry/units.h"

static const double least_coverage = 0.9;

typedef struct {
    double total, covered_s;
    double base;  /* A mean's `total` is of the excess over this, so that a constant stays exact. */
    bool unknown; /* It met a missing value. */
} integral;

static inline integral integrate_gauge(const series *self, size_t first, time_span row)
{
    const time_span *at = self->timeline->at;
    double limit = series_gap_limit(self);
    integral sum = {0};
    for (size_t i = MAX(first, 1); i < self->count && at[i - 1].end < row.end; i++) {
        double before = at[i - 1].end, step = at[i].end - before;
        double from = MAX(before, row.start) - before, to = MIN(at[i].end, row.end) - before;
        double rise = self->values[i] - self->values[i - 1];
        if (isnan(rise) || step > limit)
            continue;
        sum.base = sum.covered_s > 0 ? sum.base : self->values[i - 1];
        sum.total +=
            (to - from) * (self->values[i - 1] - sum.base + rise * (from + to) / (2 * step));
        sum.covered_s += to - from;
    }
    return sum;
}

static inline integral integrate_intervals(const series *self, size_t first, time_span row)
{
    const time_span *at = self->timeline->at;
    integral sum = {0};
    for (size_t i = first; i < self->count && at[i].start <= row.end; i++) {
        double length = at[i].end - at[i].start;
        double overlap = MIN(at[i].end, row.end) - MAX(at[i].start, row.start);
        /* An instant on an edge goes to the later row, unless there is none. */
        bool instant =
            length == 0 && overlap == 0 && (at[i].end < row.end || row.end == self->extent.end);
        if (overlap <= 0 && !instant)
            continue;
        if (isnan(self->values[i])) {
            sum.unknown = true;
            continue;
        }
        double weight = self->kind == SERIES_MEAN ? overlap : instant ? 1 : overlap / length;
        sum.base = self->kind == SERIES_AMOUNT || sum.covered_s > 0 ? sum.base : self->values[i];
        sum.total += (self->values[i] - sum.base) * weight;
        sum.covered_s += overlap;
    }
    return sum;
}

static double row_value(const series *self, integral sum, time_span row)
{
    double length = row.end - row.start;
    /* Epoch times in doubles are good to a quarter of a microsecond. */
    double slack = 1e-6 * length + 1e-15 * fabs(row.end);
    bool whole = self->sparse ? !sum.unknown && row.start >= self->extent.start - slack &&
                                    row.end <= self->extent.end + slack
                              : sum.covered_s >= length - slack;
    if (self->kind == SERIES_AMOUNT)
        return whole && length > 0 ? sum.total / length : NAN;
    if (self->sparse)
        return !whole ? NAN : sum.covered_s > 0 ? sum.base + sum.total / sum.covered_s : 0;
    return length > 0 && sum.covered_s >= least_coverage * length
               ? sum.base + sum.total / sum.covered_s
               : NAN;
}

static void average_rows(const series *self, const time_span *rows, size_t count, double *out)
{
    size_t first = series_first_reaching(self, rows[0].start);
    for (size_t r = 0; r < count; r++) {
        while (first < self->count && self->timeline->at[first].end < rows[r].start)
            first++;
        integral sum = series_has_intervals(self) ? integrate_intervals(self, first, rows[r])
                                                  : integrate_gauge(self, first, rows[r]);
        out[r] = row_value(self, sum, rows[r]);
    }
}

static void average(const series *self, const time_span *rows, size_t count, double *out)
{
    enum { BLOCK_ROWS = 1 << 14 };
#pragma omp parallel for if (count > (size_t)2 * BLOCK_ROWS)
    for (size_t first = 0; first < count; first += BLOCK_ROWS)
        average_rows(self, rows + first, MIN(BLOCK_ROWS, count - first), out + first);
}

static void hold(const series *self, const time_span *rows, size_t count, double *out)
{
    const time_span *at = self->timeline->at;
    for (size_t r = 0; r < count; r++) {
        double when =
            self->method == RESAMPLE_LAST ? rows[r].end : (rows[r].start + rows[r].end) / 2;
        size_t next = series_first_reaching(self, when);
        if (next < self->count && at[next].end == when)
            out[r] = self->values[next];
        else if (next > 0 && next < self->count &&
                 at[next].end - at[next - 1].end <= series_gap_limit(self))
            out[r] = self->values[next - 1];
        else
            out[r] = NAN;
    }
}

/* Fills the rows from `*row` on that start within the `count` points. */
static void interpolate_run(resample_method method, const double *x, const double *y, size_t count,
                            const time_span *rows, size_t row_count, size_t *row, double *out)
{
    g_autofree double *slopes =
        method == RESAMPLE_LINEAR || count < 2 ? NULL : g_new(double, count);
    if (slopes)
        (method == RESAMPLE_SPLINE ? curve_spline_slopes : curve_monotone_slopes)(x, y, count,
                                                                                  slopes);
    for (size_t i = 0; *row < row_count && rows[*row].start <= x[count - 1]; ++*row) {
        double when = rows[*row].start;
        while (i + 2 < count && x[i + 1] <= when)
            i++;
        if (when >= x[0])
            out[*row] =
                count < 2 ? y[0] : curve_value(x + i, y + i, slopes ? slopes + i : NULL, when);
    }
}

/* A curve runs through each unbroken run of readings, and across no gap or missing value. */
static void interpolate(const series *self, const time_span *rows, size_t count, double *out)
{
    /* A reading's pull on a spline at least halves with each step, so farther ones are lost in
     * rounding. */
    const size_t margin = 64;
    size_t first = series_first_reaching(self, rows[0].start), end = self->count;
    first -= MIN(first, margin);
    if (!self->sparse)
        end = MIN(end, series_first_reaching(self, rows[count - 1].start) + margin);
    g_autofree double *x = g_new(double, end - first + 1), *y = g_new(double, end - first + 1);
    for (size_t r = 0; r < count; r++)
        out[r] = NAN;
    size_t points = 0, row = 0;
    for (size_t i = first; i <= end; i++) {
        bool absent = i == end || isnan(self->values[i]);
        double time_s = absent ? NAN : self->timeline->at[i].end;
        if (points &&
            (absent || (!self->sparse && time_s - x[points - 1] > series_gap_limit(self)))) {
            interpolate_run(self->method, x, y, points, rows, count, &row, out);
            points = 0;
        }
        /* A kernel that ends within another's run has no place of its own on the curve. */
        if (!absent && (!points || time_s > x[points - 1])) {
            x[points] = time_s;
            y[points++] = self->values[i];
        }
    }
}

static resample_method method_of(const series *self)
{
    if (self->kind == SERIES_STATE && self->method != RESAMPLE_LAST)
        return RESAMPLE_HOLD;
    return self->method;
}

void resample(const series *self, const time_span *rows, size_t count, double *out)
{
    resample_method method = method_of(self);
    if (!count)
        return;
    if (method == RESAMPLE_HOLD || method == RESAMPLE_LAST) {
        hold(self, rows, count, out);
    } else if (method != RESAMPLE_BY_KIND) {
        interpolate(self, rows, count, out);
    } else if (self->kind == SERIES_CUMULATIVE) {
        g_autoptr(series) amounts = counter_amounts(self, &(counter_faults){0});
        average(amounts, rows, count, out);
    } else {
        average(self, rows, count, out);
    }
}

char *resample_unit(const series *self)
{
    bool rate = method_of(self) == RESAMPLE_BY_KIND &&
                (self->kind == SERIES_AMOUNT || self->kind == SERIES_CUMULATIVE);
    return rate ? units_rate(self->unit) : g_strdup(self->unit);
}

double resample_total(const series *self)
{
    const time_span *at = self->timeline->at;
    const double *values = self->values;
    double total = 0, limit = series_gap_limit(self);
    for (size_t i = !series_has_intervals(self); i < self->count; i++) {
        double part = values[i];
        if (self->kind == SERIES_MEAN)
            part *= at[i].end - at[i].start;
        else if (self->kind != SERIES_AMOUNT)
            part = at[i].end - at[i - 1].end > limit
                       ? 0
                       : (part + values[i - 1]) * (at[i].end - at[i - 1].end) / 2;
        total += isnan(part) ? 0 : part;
    }
    return total;
}
