/* A cumulative counter as the amounts between its readings. */
#ifndef TELEMETRY_COUNTER_H
#define TELEMETRY_COUNTER_H

#include "telemetry/series.h"

typedef struct {
    size_t wraps, resets, glitches;
} counter_faults;

/* A settled series of amounts. A drop is a wrap only if the counter's range is known and the amount
 * that this implies is believable. A reading that the next ones contradict is a glitch, and is
 * passed over. Any other drop is a reset, and what accrued across it, or across a gap, is unknown.
 */
series *counter_amounts(const series *counter, counter_faults *faults);

#endif
