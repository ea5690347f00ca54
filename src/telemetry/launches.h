/* Joining GPU counters, which have no times, to the trace of another run of the same program. */
#ifndef TELEMETRY_LAUNCHES_H
#define TELEMETRY_LAUNCHES_H

#include "telemetry/log.h"

enum { LAUNCHES_ALL = 0 };

/* Names a kernel's launch `number`, from 1, or all its launches. The caller frees the result. */
char *launches_id(const char *device, const char *kernel, unsigned number);

static inline bool launches_need_times(const telemetry_log *log)
{
    return log->launches->len && log->clock == STAMP_NONE;
}

/* Adds each series of `counters` to `trace`, with a sample for each of its launches. */
bool launches_join(telemetry_log *trace, const telemetry_log *counters, GError **error);

#endif
