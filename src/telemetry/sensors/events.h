/* The arithmetic of performance counters, apart from the libraries that name and read them. */
#ifndef TELEMETRY_SENSORS_EVENTS_H
#define TELEMETRY_SENSORS_EVENTS_H

#include <stddef.h>
#include <stdint.h>

/* What the kernel gives for one counter. */
typedef struct {
    uint64_t count, enabled_ns, running_ns;
} event_reading;

/* The events since `*last`, scaled up for the part of that time in which the counter had to give
 * way to others. Advances `*last`, except that a counter that never got a turn gives NaN. */
double events_since(event_reading *last, event_reading now);

/* Evaluates a PAPI preset's postfix formula, such as "N0|N1|2|*|+|"; NaN if it is not understood.
 */
double events_derive(const char *postfix, const double *natives, size_t count);

#endif
