#include "report/axis.h"

#include <math.h>

static const double margin = 0.035, largest = 1e150;

axis axis_new(phrase label, axis_scale scale)
{
    return (axis){.label = label, .scale = scale, .low = INFINITY, .high = -INFINITY};
}

void axis_include(axis *self, double value)
{
    if (!isfinite(value))
        return;
    self->low = MIN(self->low, CLAMP(value, -largest, largest));
    self->high = MAX(self->high, CLAMP(value, -largest, largest));
}

static void add_tick(axis *self, double value)
{
    if (value >= self->low && value <= self->high && self->tick_count < AXIS_MOST_TICKS)
        self->ticks[self->tick_count++] = value;
}

static void settle_linear(axis *self, size_t wanted)
{
    double span = self->high - self->low;
    if (span <= 1e-9 * fabs(self->high) + 1e-150)
        span = (self->high ? 0.1 * fabs(self->high) : 1) / margin;
    /* Bars stand on the axis. */
    bool from_zero = self->low == 0, to_zero = self->high == 0 && !from_zero;
    self->low -= from_zero ? 0 : margin * span;
    self->high += to_zero ? 0 : margin * span;
    double rough = (self->high - self->low) / (double)wanted, power = pow(10, floor(log10(rough)));
    double step = power * (rough > 7 * power     ? 10
                           : rough > 3.2 * power ? 5
                           : rough > 1.4 * power ? 2
                                                 : 1);
    step = self->scale == AXIS_WHOLE ? MAX(step, 1) : step;
    for (int t = 0; t < AXIS_MOST_TICKS; t++)
        add_tick(self, (ceil(self->low / step) + t) * step + 0.0);
}

static void settle_logarithmic(axis *self, size_t wanted)
{
    double widening = MAX(pow(self->high / self->low, margin), 1.05);
    self->low /= widening;
    self->high *= widening;
    double base = self->scale == AXIS_DOUBLINGS ? 2 : 10;
    double powers = (log(self->high) - log(self->low)) / log(base);
    int stride = (int)ceil(powers / (double)(wanted + 2));
    for (int t = 0; t < AXIS_MOST_TICKS; t++) {
        double power = pow(base, floor(log(self->low) / log(base)) + t * stride);
        add_tick(self, power);
        if (base == 10 && 3 * powers <= (double)wanted + 3) {
            add_tick(self, 2 * power);
            add_tick(self, 5 * power);
        }
    }
}

void axis_settle(axis *self, size_t wanted)
{
    if (self->low > self->high)
        self->low = self->high = 0;
    self->logarithmic =
        self->low > 1 / largest &&
        (self->scale == AXIS_DOUBLINGS || (self->scale == AXIS_WIDE && self->high > 8 * self->low));
    if (self->logarithmic)
        settle_logarithmic(self, wanted);
    else
        settle_linear(self, wanted);
}

double axis_share(const axis *self, double value)
{
    value = CLAMP(value, self->low, self->high);
    return self->logarithmic ? log(value / self->low) / log(self->high / self->low)
                             : (value - self->low) / (self->high - self->low);
}

phrase axis_tick_text(const axis *self, size_t tick)
{
    static const char *const prefixes[] = {"", "k", "M", "G", "T", "P"};
    double value = self->ticks[tick];
    double size = self->logarithmic ? value : MAX(fabs(self->low), fabs(self->high));
    int thousands = size >= 1e4 && size < 1e18 && value != 0 && self->scale != AXIS_DOUBLINGS
                        ? (int)(log10(size) / 3 + 1e-9)
                        : 0;
    phrase out;
    g_snprintf(out.text, sizeof out.text, "%s%.10g%s", value < 0 ? "−" : "",
               fabs(value) / pow(1000, thousands), prefixes[thousands]);
    return out;
}
