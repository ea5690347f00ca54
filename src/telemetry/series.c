#include "telemetry/series.h"

#include "table/doubles.h"
#include "telemetry/units.h"

#include <gsl/gsl_statistics_double.h>

const char *const series_kind_names[] = {"gauge",      "interval amount", "interval mean",
                                         "cumulative", "state",           NULL};
const char *const resample_method_names[] = {"mean",     "hold",   "last", "linear",
                                             "monotone", "spline", NULL};

static void release(timeline *stamps)
{
    if (--stamps->users == 0) {
        g_free(stamps->at);
        g_free(stamps);
    }
}

static timeline *share(const series *sibling)
{
    timeline *stamps = sibling ? sibling->timeline : g_new0(timeline, 1);
    stamps->users++;
    return stamps;
}

series *series_new(const char *device, const char *metric, const char *unit, series_kind kind,
                   const series *sibling)
{
    series *self = g_new0(series, 1);
    series_rename(self, device, metric);
    self->unit = g_strdup(units_standard(unit, &self->scale));
    self->kind = kind;
    self->timeline = share(sibling);
    return self;
}

void series_free(series *self)
{
    if (!self)
        return;
    g_free(self->name);
    g_free(self->device);
    g_free(self->metric);
    g_free(self->unit);
    g_free(self->values);
    if (self->sentinels)
        g_array_unref(self->sentinels);
    labels_clear(&self->labels);
    release(self->timeline);
    g_free(self);
}

void series_rename(series *self, const char *device, const char *metric)
{
    G_GNUC_UNUSED g_autofree char *old_name = self->name, *old_device = self->device,
                                  *old_metric = self->metric;
    self->device = device ? g_utf8_make_valid(device, -1) : NULL;
    self->metric = g_utf8_make_valid(metric, -1);
    self->name = device ? g_strjoin(".", self->device, self->metric, NULL) : g_strdup(self->metric);
}

static bool same_span(time_span a, time_span b)
{
    return a.end == b.end && (isnan(a.start) ? isnan(b.start) : a.start == b.start);
}

/* Appends to the timeline, after leaving it if a sibling has put another stamp there. */
static __attribute__((noinline)) void add_stamp(series *self, time_span span)
{
    timeline *stamps = self->timeline;
    if (self->count < stamps->count) {
        self->timeline = g_new(timeline, 1);
        *self->timeline = (timeline){g_memdup2(stamps->at, self->count * sizeof(time_span)),
                                     self->count, self->count, 1};
        release(stamps);
        stamps = self->timeline;
    }
    if (stamps->count == stamps->capacity)
        stamps->at = g_renew(time_span, stamps->at, stamps->capacity = 2 * stamps->capacity + 8);
    stamps->at[stamps->count++] = span;
}

void series_reserve(series *self, size_t count)
{
    timeline *stamps = self->timeline;
    if (count > self->capacity)
        self->values = doubles_resize(self->values, self->capacity = count);
    if (count > stamps->capacity)
        stamps->at =
            (time_span *)doubles_resize((double *)stamps->at, 2 * (stamps->capacity = count));
}

static inline void append(series *self, time_span span, double value)
{
    if (self->count >= self->timeline->count || !same_span(self->timeline->at[self->count], span))
        add_stamp(self, span);
    if (self->count == self->capacity)
        series_reserve(self, 2 * self->capacity + 8);
    self->values[self->count++] = value;
}

/* What drivers and meters write when they have no reading: all ones in 32, 44 or 64 bits, SCPI's
 * 9.9e37, DCGM's blanks, and negative round numbers where those cannot be real. */
static __attribute__((noinline)) bool is_sentinel(const series *self, double raw)
{
    for (guint i = 0; self->sentinels && i < self->sentinels->len; i++)
        if (raw == g_array_index(self->sentinels, double, i))
            return true;
    if (raw >= 0)
        return raw >= 9.2e18 || raw == 0x1p44 - 1 || raw == 0x1p47 ||
               (raw == 0x1p32 - 1 && self->kind != SERIES_CUMULATIVE);
    return raw <= -9.2e18 || raw == -999 || raw == -9999 ||
           (raw == -1 && self->unit &&
            g_strv_contains((const char *[]){"W", "J", "V", "A", "MHz", "%", NULL}, self->unit));
}

double series_standard_value(const series *self, double raw)
{
    bool ordinary = raw >= 0 && raw < 0x1p32 - 1 && !self->sentinels;
    return ordinary || !is_sentinel(self, raw) ? raw * self->scale : NAN;
}

void series_add_over(series *self, time_span span, double value)
{
    append(self, span, series_standard_value(self, value));
}

void series_add(series *self, double time_s, double value)
{
    series_add_over(self, (time_span){NAN, time_s}, value);
}

void series_add_row(series *const *all, size_t count, double time_s, const double *values)
{
    for (size_t i = 0; i < count; i++)
        if (all[i])
            append(all[i], (time_span){NAN, time_s},
                   all[i]->is_text ? values[i] : series_standard_value(all[i], values[i]));
}

void series_add_text(series *self, double time_s, const char *text)
{
    append(self, (time_span){NAN, time_s}, labels_code(&self->labels, text));
}

void series_extend(series *self, const series *other)
{
    for (size_t i = 0; i < other->count; i++)
        append(self, other->timeline->at[i],
               labels_recode(&self->labels, other->labels.texts, other->values[i]));
    self->duplicates += other->duplicates;
    self->disordered += other->disordered;
}

typedef struct {
    time_span span;
    double value;
} sample;

/* Empties the series into an array, so that it can be filled again. */
static GArray *take_samples(series *self, const series *sibling)
{
    GArray *samples = g_array_sized_new(FALSE, FALSE, sizeof(sample), (guint)self->count);
    for (size_t i = 0; i < self->count; i++)
        g_array_append_val(samples, ((sample){self->timeline->at[i], self->values[i]}));
    timeline *old = self->timeline;
    self->timeline = share(sibling);
    release(old);
    self->count = 0;
    return samples;
}

static int by_end(gconstpointer a, gconstpointer b)
{
    double x = ((const sample *)a)->span.end, y = ((const sample *)b)->span.end;
    return (x > y) - (x < y);
}

static int by_start(gconstpointer a, gconstpointer b)
{
    double x = ((const sample *)a)->span.start, y = ((const sample *)b)->span.start;
    return (x > y) - (x < y);
}

/* One value for `count` samples with one stamp. A repeated amount is a repeated line. */
static double merged_value(series_kind kind, const sample *same, size_t count)
{
    double sum = 0, last = NAN;
    size_t present = 0;
    for (size_t i = 0; i < count; i++)
        if (!isnan(same[i].value) && !(kind == SERIES_AMOUNT && same[i].value == last)) {
            sum += last = same[i].value;
            present++;
        }
    if (!present || kind == SERIES_CUMULATIVE || kind == SERIES_STATE)
        return last;
    return kind == SERIES_AMOUNT ? sum : sum / (double)present;
}

static void put_in_order(series *self, const series *sibling)
{
    const time_span *at = self->timeline->at;
    size_t falls = 0, ties = 0;
    for (size_t i = 1; i < self->count; i++) {
        falls += self->sparse ? at[i].start < at[i - 1].start : at[i].end < at[i - 1].end;
        ties += !self->sparse && at[i].end == at[i - 1].end;
    }
    if (!falls && !ties)
        return;
    self->disordered += self->sparse ? 0 : falls;
    g_autoptr(GArray) samples = take_samples(self, sibling);
    g_array_sort(samples, self->sparse ? by_start : by_end);
    for (size_t i = 0, same; i < samples->len; i += same) {
        const sample *first = &g_array_index(samples, sample, i);
        for (same = 1; !self->sparse && i + same < samples->len && !by_end(first, first + same);)
            same++;
        self->duplicates += same - 1;
        append(self, first->span, merged_value(self->kind, first, same));
    }
}

static double median_step(const series *self)
{
    enum { MOST_STEPS = 4001 };
    const time_span *at = self->timeline->at;
    if (self->count < 2)
        return self->count && at[0].start < at[0].end ? at[0].end - at[0].start : 0;
    double steps[MOST_STEPS];
    size_t count = MIN(self->count - 1, MOST_STEPS);
    for (size_t i = 0; i < count; i++) {
        /* Golden-ratio picks cannot fall in step with a pattern in the stamps. */
        size_t pick = count < MOST_STEPS
                          ? i
                          : (size_t)(fmod((double)i * 0.6180339887498949, 1) * (self->count - 1));
        steps[i] = at[pick + 1].end - at[pick].end;
    }
    return gsl_stats_select(steps, 1, count, (count - 1) / 2);
}

static void measure_steps(series *self)
{
    const time_span *at = self->timeline->at;
    double longest_s = 0;
    for (size_t i = 1; i < self->count; i++)
        longest_s = MAX(longest_s, at[i].end - at[i - 1].end);
    self->longest_step_s = longest_s;
    self->period_s = fmax(median_step(self), self->schedule_s);
}

static void mark_breaks(series *self, const GArray *breaks, const series *sibling)
{
    g_autoptr(GArray) samples = take_samples(self, sibling);
    for (size_t i = 0, next = 0; i < samples->len; i++) {
        const sample *now = &g_array_index(samples, sample, i);
        bool broken = false;
        for (; next < breaks->len && g_array_index(breaks, double, next) < now->span.end; next++)
            broken = true;
        double step = i ? now->span.end - now[-1].span.end : 0;
        if (broken && isnan(now->span.start) && step > 1.5 * self->period_s &&
            step <= series_gap_limit(self))
            append(self, (time_span){NAN, now->span.end - self->period_s}, NAN);
        append(self, now->span, now->value);
    }
}

void series_settle(series *self, const GArray *breaks, const series *sibling)
{
    if (sibling && sibling->timeline == self->timeline && sibling->count == self->count &&
        sibling->sparse == self->sparse) {
        self->period_s = sibling->period_s;
        self->longest_step_s = sibling->longest_step_s;
    } else {
        put_in_order(self, sibling);
        measure_steps(self);
    }
    if (breaks && breaks->len && self->longest_step_s > 1.5 * self->period_s &&
        self->kind != SERIES_CUMULATIVE)
        mark_breaks(self, breaks, sibling);
    time_span *at = self->timeline->at;
    self->extent = (time_span){NAN, NAN};
    if (!self->count)
        return;
    self->extent = (time_span){at[0].end, at[self->count - 1].end};
    if (!series_has_intervals(self))
        return;
    for (size_t i = 0; i < self->count; i++) {
        if (isnan(at[i].start))
            at[i].start = i && at[i].end - at[i - 1].end <= series_gap_limit(self)
                              ? at[i - 1].end
                              : at[i].end - self->period_s;
        self->extent.end = MAX(self->extent.end, at[i].end);
    }
    self->extent.start = at[0].start;
}

size_t series_first_reaching(const series *self, double time_s)
{
    size_t low = 0, high = self->sparse ? 0 : self->count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (self->timeline->at[middle].end < time_s)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

void series_forget_before(series *self, double time_s)
{
    /* Enough history to measure the period, and to tell a wrap from a reset. */
    const size_t kept = 32;
    size_t stale = 0;
    while (stale < self->count && self->timeline->at[stale].end < time_s)
        stale++;
    if (stale < 2 * kept)
        return;
    g_autoptr(GArray) samples = take_samples(self, NULL);
    for (size_t i = stale - kept; i < samples->len; i++)
        append(self, g_array_index(samples, sample, i).span,
               g_array_index(samples, sample, i).value);
}

size_t series_gaps(const series *self, double *seconds)
{
    const time_span *at = self->timeline->at;
    double limit = series_gap_limit(self);
    size_t gaps = 0;
    *seconds = 0;
    if (self->sparse || (!series_has_intervals(self) && self->longest_step_s <= limit))
        return 0;
    for (size_t i = 1; i < self->count; i++) {
        double idle = (series_has_intervals(self) ? at[i].start : at[i].end) - at[i - 1].end;
        if (idle > (series_has_intervals(self) ? 0 : limit)) {
            gaps++;
            *seconds += idle;
        }
    }
    return gaps;
}

size_t series_missing(const series *self)
{
    if (doubles_all_finite(self->values, self->count))
        return 0;
    size_t missing = 0;
    for (size_t i = 0; i < self->count; i++)
        missing += isnan(self->values[i]) != 0;
    return missing;
}
