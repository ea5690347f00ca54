/* A model applied to samples as they come, through the columns that `align` would make of them. */
#ifndef CLI_LIVE_METER_H
#define CLI_LIVE_METER_H

#include "model/model.h"
#include "telemetry/sensors/sampler.h"

typedef struct live_meter live_meter;

/* Refuses a model that does not give watts. Sets the period, and the events to count and for what,
 * to the model's; the user's settings are checked later and win. */
live_meter *live_meter_new(const model *predictor, const char *path, sensor_settings *settings,
                           GError **error);
void live_meter_free(live_meter *self); /* Accepts NULL. */
G_DEFINE_AUTOPTR_CLEANUP_FUNC(live_meter, live_meter_free)

void live_meter_add(live_meter *self, const sensor_sample *next);

/* Given a sample from each sensor, refuses a model with an input that they cannot supply in its
 * unit and kind. Closes the sensors that no input needs. */
bool live_meter_match(live_meter *self, sampler *sensors, GError **error);

/* Times are on the monotonic clock. */

/* True once every input has been sampled at or after `time_s`, or is too late to wait for. */
bool live_meter_ready(const live_meter *self, double time_s);

/* The mean power over `row`; NaN if an input is missing. Rows must move forward. */
double live_meter_power(live_meter *self, time_span row);

double live_meter_epoch(const live_meter *self, double time_s);

/* The number of rows so far with an input outside the range that the model was trained on. */
size_t live_meter_outside(const live_meter *self);

#endif
