#include "telemetry/lag.h"

#include "telemetry/resample.h"

#include <complex.h>
#include <gsl/gsl_fft_complex.h>
#include <gsl/gsl_statistics_double.h>

enum { MOST_POINTS = 1 << 16, FEWEST_PAIRS = 8 };

/* The spectra of a series' presence, values and squares, from which come all the sums that
 * Pearson's r needs at every shift, whichever values are missing. */
typedef struct {
    double complex *power[3];
    size_t present;
} spectra;

static void clear_spectra(spectra *self)
{
    for (int i = 0; i < 3; i++)
        g_free(self->power[i]);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(spectra, clear_spectra)

static double length_of(const series *self)
{
    return self->extent.end - self->extent.start;
}

static spectra transform(const series *from, double step_s, size_t size)
{
    size_t count = (size_t)(length_of(from) / step_s);
    g_autofree time_span *rows = g_new(time_span, count + 1);
    g_autofree double *values = g_new(double, count + 1);
    for (size_t i = 0; i < count; i++)
        rows[i] = (time_span){from->extent.start + (double)i * step_s,
                              from->extent.start + (double)(i + 1) * step_s};
    resample(from, rows, count, values);
    spectra self = {0};
    double mean = 0, spread = 0;
    for (size_t i = 0; i < count; i++)
        if (!isnan(values[i])) {
            double change = values[i] - mean;
            mean += change / (double)++self.present;
            spread += change * (values[i] - mean);
        }
    spread = sqrt(spread / (double)MAX(self.present, 1));
    for (int power = 0; power < 3; power++) {
        self.power[power] = g_new0(double complex, size);
        for (size_t i = 0; spread > 1e-9 * fabs(mean) && i < count; i++)
            if (!isnan(values[i]))
                self.power[power][i] = pow((values[i] - mean) / spread, power);
        gsl_fft_complex_radix2_forward((double *)self.power[power], 1, size);
    }
    return self;
}

/* Element k is the sum over i of moving[i] * fixed[i + k]. Negative k wrap round. */
static double complex *cross(const double complex *moving, const double complex *fixed, size_t size)
{
    double complex *sums = g_new(double complex, size);
    for (size_t i = 0; i < size; i++)
        sums[i] = conj(moving[i]) * fixed[i];
    gsl_fft_complex_radix2_inverse((double *)sums, 1, size);
    return sums;
}

/* For each shift, from the most negative, how far r stands above chance (Fisher's z), or 0. */
static double *evidence_by_shift(const series *moving, const series *fixed, double step_s,
                                 size_t size)
{
    g_auto(spectra) x = transform(moving, step_s, size), y = transform(fixed, step_s, size);
    g_autofree double complex *n = cross(x.power[0], y.power[0], size),
                              *xy = cross(x.power[1], y.power[1], size),
                              *x1 = cross(x.power[1], y.power[0], size),
                              *y1 = cross(x.power[0], y.power[1], size),
                              *x2 = cross(x.power[2], y.power[0], size),
                              *y2 = cross(x.power[0], y.power[2], size);
    size_t back = (size_t)(length_of(moving) / step_s);
    double *evidence = g_new0(double, size);
    for (size_t i = 0; i < size; i++) {
        size_t k = (i + size - back) % size;
        double pairs = round(creal(n[k]));
        if (pairs < FEWEST_PAIRS || 2 * pairs < (double)MIN(x.present, y.present))
            continue;
        double x_spread = creal(x2[k] - x1[k] * x1[k] / pairs),
               y_spread = creal(y2[k] - y1[k] * y1[k] / pairs);
        if (MIN(x_spread, y_spread) > 1e-6 * pairs)
            evidence[i] =
                sqrt(pairs - 3) *
                atanh(CLAMP(creal(xy[k] - x1[k] * y1[k] / pairs) / sqrt(x_spread * y_spread), 0,
                            0.99));
    }
    return evidence;
}

/* The slower series as it was sampled. Beside amounts or means, a gauge is taken for a power
 * meter, which reports the mean of the step that has just ended. */
static size_t own_rows(const series *slow, const series *fast, time_span *rows, double *values)
{
    const time_span *at = slow->timeline->at;
    size_t count = slow->count - 1;
    double lead_s =
        slow->kind == SERIES_GAUGE && fast->kind == SERIES_GAUGE ? slow->period_s / 2 : 0;
    for (size_t i = 0; i < count; i++) {
        rows[i] = (time_span){at[i].end + lead_s, at[i + 1].end + lead_s};
        values[i] = at[i + 1].end - at[i].end > series_gap_limit(slow) ? NAN : slow->values[i + 1];
    }
    if (slow->kind != SERIES_GAUGE)
        resample(slow, rows, count, values);
    return count;
}

static double correlation_at(const series *fast, const time_span *rows, const double *slow,
                             size_t count, double shift_s)
{
    g_autofree time_span *moved = g_new(time_span, count + 1);
    g_autofree double *x = g_new(double, count + 1), *y = g_new(double, count + 1);
    for (size_t i = 0; i < count; i++)
        moved[i] = (time_span){rows[i].start + shift_s, rows[i].end + shift_s};
    resample(fast, moved, count, x);
    size_t pairs = 0;
    for (size_t i = 0; i < count; i++)
        if (!isnan(x[i] + slow[i])) {
            x[pairs] = x[i];
            y[pairs++] = slow[i];
        }
    return pairs < FEWEST_PAIRS ? NAN : gsl_stats_correlation(x, 1, y, 1, pairs);
}

static double period_of(const series *self)
{
    return self->sparse ? 0 : self->period_s;
}

static void refine(lag *best, const series *moving, const series *fixed, double step_s)
{
    bool moving_is_slow = period_of(moving) > period_of(fixed);
    const series *slow = moving_is_slow ? moving : fixed, *fast = moving_is_slow ? fixed : moving;
    g_autofree time_span *rows = g_new(time_span, slow->count);
    g_autofree double *values = g_new(double, slow->count);
    size_t count = own_rows(slow, fast, rows, values);
    step_s *= 2;
    while ((step_s /= 4) > slow->period_s / 200) {
        double centre_s = best->shift_s;
        for (int i = -4; i <= 4; i++) {
            double shift_s = centre_s + i * step_s;
            double r =
                correlation_at(fast, rows, values, count, moving_is_slow ? shift_s : -shift_s);
            if (r > best->correlation || (isnan(best->correlation) && !isnan(r)))
                *best = (lag){shift_s, r, best->rival_s};
        }
    }
}

lag lag_find(const series *moving, const series *fixed, time_span allowed)
{
    lag best = {NAN, NAN, NAN};
    double both_s = length_of(moving) + length_of(fixed),
           slow_s = MAX(period_of(moving), period_of(fixed));
    if (!(slow_s > 0 && both_s > 0) || moving->count < 2 || fixed->count < 2)
        return best;
    double step_s = MAX(slow_s / 2, both_s / (MOST_POINTS - 2));
    size_t size = (size_t)1 << g_bit_storage((gulong)(both_s / step_s) + 1), peak = 0;
    g_autofree double *evidence = evidence_by_shift(moving, fixed, step_s, size);
    double first_s =
        fixed->extent.start - moving->extent.start - floor(length_of(moving) / step_s) * step_s;
    for (size_t i = 0; i < size; i++) {
        double shift_s = first_s + (double)i * step_s;
        if (shift_s < allowed.start - step_s || shift_s > allowed.end + step_s)
            evidence[i] = 0;
        peak = evidence[i] > evidence[peak] ? i : peak;
    }
    if (evidence[peak] == 0)
        return best;
    size_t low = peak, high = peak;
    while (low > 0 && evidence[low] > evidence[peak] / 2)
        low--;
    while (high + 1 < size && evidence[high] > evidence[peak] / 2)
        high++;
    for (size_t i = 0; i < size; i++)
        if ((i < low || i > high) && evidence[i] > 0.9 * evidence[peak])
            best.rival_s = first_s + (double)i * step_s;
    best.shift_s = first_s + (double)peak * step_s;
    refine(&best, moving, fixed, step_s);
    return best;
}
