/* Reads each sensor on its own thread, at start + k x period. A sensor that is slow skips its own
 * turns and nobody else's. The threads inherit the caller's signal mask. */
#ifndef TELEMETRY_SENSORS_SAMPLER_H
#define TELEMETRY_SENSORS_SAMPLER_H

#include "telemetry/sensors/sensor.h"

typedef struct sampler sampler;

typedef struct {
    const char *name;
    bool named;          /* The user asked for it. */
    bool opened;         /* It may still fail to read. */
    bool absent;         /* The machine or the build lacks it; it is not denied or broken. */
    const char *message; /* Why it did not open, or a caveat; or NULL. */
    double period_s;
} sensor_status;

/* Opens the sensors that `settings` ask for, and waits a while for that. `command` is as in a
 * sensor_context. Only a wrong setting is an error. */
sampler *sampler_open(sensor_settings *settings, pid_t command, GError **error);

/* A sensor that is stuck is left behind. Accepts NULL. */
void sampler_free(sampler *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(sampler, sampler_free)

size_t sampler_count(const sampler *self);
sensor_status sampler_status(sampler *self, size_t index);

/* Starts the schedule, and waits up to `patience_s` for a sample from each sensor. Returns the
 * start, on the monotonic clock. */
double sampler_start(sampler *self, double patience_s);

/* Closes one sensor, without a last sample. */
void sampler_drop(sampler *self, size_t index);

/* Takes a last sample from each sensor, if the schedule was started, and closes them. */
void sampler_stop(sampler *self);

/* The oldest sample or note that has not been taken, or NULL. The caller frees it. */
sensor_sample *sampler_take(sampler *self);

#endif
