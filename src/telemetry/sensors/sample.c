#include "telemetry/sensors/sample.h"

static void clear_channel(gpointer data)
{
    const channel *self = data;
    g_free((char *)self->device);
    g_free((char *)self->metric);
    g_free((char *)self->unit);
}

GArray *channels_new(void)
{
    GArray *channels = g_array_new(FALSE, FALSE, sizeof(channel));
    g_array_set_clear_func(channels, clear_channel);
    return channels;
}

void channels_add(GArray *channels, const channel *added)
{
    channel copy = *added;
    copy.device = g_strdup(added->device);
    copy.metric = g_strdup(added->metric);
    copy.unit = g_strdup(added->unit);
    g_array_append_val(channels, copy);
}

sensor_sample *sensor_sample_new(const char *sensor)
{
    sensor_sample *self = g_new(sensor_sample, 1);
    *self = (sensor_sample){.sensor = g_strdup(sensor),
                            .added = channels_new(),
                            .values = g_array_new(FALSE, FALSE, sizeof(double))};
    return self;
}

void sensor_sample_free(sensor_sample *self)
{
    if (!self)
        return;
    g_free(self->sensor);
    g_array_unref(self->added);
    g_array_unref(self->values);
    g_free(self->note);
    g_free(self);
}

double sample_epoch_now(void)
{
    return (double)g_get_real_time() / G_USEC_PER_SEC;
}

typedef struct {
    GPtrArray *series;
    double last_s;
} stream;

struct sample_feed {
    telemetry_log *log;
    GHashTable *streams; /* By sensor. */
    double offset_s;     /* From the monotonic clock to epoch time. */
    bool jumped;
};

static void free_stream(gpointer data)
{
    g_ptr_array_unref(((stream *)data)->series);
    g_free(data);
}

sample_feed *sample_feed_new(telemetry_log *log)
{
    log->clock = STAMP_EPOCH;
    sample_feed *self = g_new(sample_feed, 1);
    *self = (sample_feed){log, g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free_stream),
                          .offset_s = NAN};
    return self;
}

void sample_feed_free(sample_feed *self)
{
    if (self)
        g_hash_table_unref(self->streams);
    g_free(self);
}

static series *series_of(telemetry_log *log, const channel *from)
{
    series *made = log_series(log, from->device, from->metric, from->unit, from->kind);
    if (made->wrap == 0)
        made->wrap = from->wrap * made->scale;
    made->combine = from->combine;
    made->detail = from->detail;
    made->echoes = from->echoes;
    made->schedule_s = from->schedule_s;
    return made;
}

static void compare_clocks(sample_feed *self, const sensor_sample *next)
{
    double offset_s = next->epoch_s - next->monotonic_s;
    if (isnan(self->offset_s))
        self->offset_s = offset_s;
    if (self->jumped || fabs(offset_s - self->offset_s) < 1)
        return;
    self->jumped = true;
    log_note(self->log,
             "the date jumped by %.1f s (it was set, or the machine slept); times run on as before",
             offset_s - self->offset_s);
}

void sample_feed_add(sample_feed *self, const sensor_sample *next)
{
    if (!next->values->len)
        return;
    compare_clocks(self, next);
    stream *to = g_hash_table_lookup(self->streams, next->sensor);
    if (!to) {
        to = g_memdup2(&(stream){g_ptr_array_new(), NAN}, sizeof(stream));
        g_hash_table_insert(self->streams, g_strdup(next->sensor), to);
    }
    double time_s = sample_feed_time(self, next->monotonic_s);
    guint known = to->series->len;
    for (guint i = 0; i < MIN(next->values->len, known + next->added->len); i++) {
        /* Made just before its first value, a series can share the stamps of the one before. */
        if (i >= known)
            g_ptr_array_add(to->series,
                            series_of(self->log, &g_array_index(next->added, channel, i - known)));
        series *each = to->series->pdata[i];
        double value = g_array_index(next->values, double, i);
        if (!series_has_intervals(each))
            series_add(each, time_s, value);
        else if (!isnan(to->last_s))
            series_add_over(each, (time_span){to->last_s, time_s}, value);
    }
    to->last_s = time_s;
}

double sample_feed_time(const sample_feed *self, double monotonic_s)
{
    return monotonic_s + self->offset_s;
}

const GPtrArray *sample_feed_series(const sample_feed *self, const char *sensor)
{
    const stream *found = g_hash_table_lookup(self->streams, sensor);
    return found ? found->series : NULL;
}
