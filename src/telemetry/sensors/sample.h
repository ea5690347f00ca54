/* What one sensor gave at one moment. Sensors, journals and recordings all hand these on. */
#ifndef TELEMETRY_SENSORS_SAMPLE_H
#define TELEMETRY_SENSORS_SAMPLE_H

#include "base/clock.h"
#include "telemetry/log.h"

/* One quantity of one device. */
typedef struct {
    const char *device; /* Or NULL. */
    const char *metric;
    const char *unit; /* Of the raw values, such as "uJ"; or NULL. */
    series_kind kind;
    double wrap; /* In `unit`. This and the rest are as in a series. */
    series_combine combine;
    bool detail, echoes;
    double schedule_s; /* Set by the sampler. */
} channel;

GArray *channels_new(void); /* Of channel. It owns the texts that channels_add copies. */
void channels_add(GArray *channels, const channel *added);

typedef struct {
    char *sensor;
    double monotonic_s, epoch_s;
    GArray *added;  /* The channels that are new, which follow the sensor's earlier ones. */
    GArray *values; /* A raw double for each channel so far, NaN if it failed. None in a note. */
    char *note;     /* For the user; or NULL. */
} sensor_sample;

sensor_sample *sensor_sample_new(const char *sensor);
void sensor_sample_free(sensor_sample *self); /* Accepts NULL. */
G_DEFINE_AUTOPTR_CLEANUP_FUNC(sensor_sample, sensor_sample_free)

double sample_epoch_now(void); /* In seconds. */

/* Turns samples into the series of a log. Their times are the monotonic clock's, moved to epoch
 * time as it stood at the first sample, so that setting the date cannot bend a rate. */
typedef struct sample_feed sample_feed;

sample_feed *sample_feed_new(telemetry_log *log);
void sample_feed_free(sample_feed *self); /* Accepts NULL. */
G_DEFINE_AUTOPTR_CLEANUP_FUNC(sample_feed, sample_feed_free)

void sample_feed_add(sample_feed *self, const sensor_sample *next);
double sample_feed_time(const sample_feed *self, double monotonic_s); /* On the log's clock. */

/* The series of `sensor`, or NULL if it has given none. */
const GPtrArray *sample_feed_series(const sample_feed *self, const char *sensor);

#endif
