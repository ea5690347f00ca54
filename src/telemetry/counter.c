#include "telemetry/counter.h"

typedef struct {
    double time, value;
} reading;

static double rate(reading from, reading to, double wrap)
{
    return (to.value - from.value + wrap) / (to.time - from.time);
}

/* Ten times the steepest rise that is clear of any drop, which a glitch could have inflated. */
static double believable_rate(const reading *at, size_t count, double wrap)
{
    double clear = 0, any = 0;
    bool after_drop = false;
    for (size_t i = 1; i < count; i++) {
        double rise = rate(at[i - 1], at[i], 0);
        any = MAX(any, rise);
        if (!after_drop && (i + 1 == count || at[i + 1].value >= at[i].value))
            clear = MAX(clear, rise);
        after_drop = rise < 0 || (after_drop && rise == 0);
    }
    if (clear > 0 || any > 0)
        return 10 * (clear > 0 ? clear : any);
    /* With no rise to go by: a wrap starts near the top of the range. */
    return count > 1 ? wrap / 16 / (at[1].time - at[0].time) : 0;
}

static bool wrapped(reading from, reading to, double wrap, double limit)
{
    return from.value <= wrap && to.value < from.value && rate(from, to, wrap) <= limit;
}

/* How many readings from at[0] on are false, given the last good one: a failed read gives a
 * value, often 0, after which the count carries on from where it was. */
static size_t false_readings(reading good, const reading *at, size_t count, double wrap,
                             double limit)
{
    size_t same = 1;
    while (same < count && at[same].value == at[0].value)
        same++;
    if (same == count || at[same].value < good.value)
        return 0;
    if (at[0].value < good.value)
        return wrapped(good, at[0], wrap, limit) && rate(at[same - 1], at[same], 0) <= limit ? 0
                                                                                             : same;
    return at[0].value > at[same].value && rate(good, at[0], 0) > limit ? same : 0;
}

series *counter_amounts(const series *counter, counter_faults *faults)
{
    g_autofree reading *at = g_new(reading, counter->count + 1);
    size_t count = 0;
    for (size_t i = 0; i < counter->count; i++)
        if (!isnan(counter->values[i]) &&
            !(counter->echoes && count && counter->values[i] == at[count - 1].value))
            at[count++] = (reading){counter->timeline->at[i].end, counter->values[i]};
    double wrap = counter->wrap, limit = believable_rate(at, count, wrap);
    series *amounts =
        series_new(counter->device, counter->metric, counter->unit, SERIES_AMOUNT, NULL);
    series_reserve(amounts, count);
    for (size_t good = 0, i = 1; i < count; good = i++) {
        size_t passed = at[i].value == at[good].value
                            ? 0
                            : false_readings(at[good], at + i, count - i, wrap, limit);
        faults->glitches += passed;
        i += passed;
        double amount = at[i].value - at[good].value;
        if (amount < 0) {
            bool wraps = wrapped(at[good], at[i], wrap, limit);
            amount = wraps ? amount + wrap : NAN;
            ++*(wraps ? &faults->wraps : &faults->resets);
        }
        bool gap = at[i].time - at[good].time > series_gap_limit(counter);
        series_add_over(amounts, (time_span){at[good].time, at[i].time}, gap ? NAN : amount);
    }
    series_settle(amounts, NULL, NULL);
    return amounts;
}
