/* A settled series on other rows, each kind as it should be. Nothing is extrapolated. */
#ifndef TELEMETRY_RESAMPLE_H
#define TELEMETRY_RESAMPLE_H

#include "telemetry/series.h"

/* Writes a value for each of `count` rows, which are sorted by their start and may overlap.
 *
 *   gauge       the mean over time of the straight lines between readings
 *   mean        the mean weighted by overlap
 *   amount      a rate: the amounts shared out by overlap, over the row's length
 *   cumulative  unwrapped, then as an amount
 *   state       held
 *
 * A rate is missing unless the whole row was measured; a mean, unless nine tenths were. */
void resample(const series *self, const time_span *rows, size_t count, double *out);

/* The unit of what resample writes. The caller frees it. */
char *resample_unit(const series *self);

/* The sum of the amounts, or the integral of a gauge or a mean, over all that was measured. Take a
 * counter's amounts first. */
double resample_total(const series *self);

#endif
