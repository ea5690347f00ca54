#include "cli/live_meter.h"

#include "cli/cli.h"
#include "search/apply.h"
#include "telemetry/columns.h"
#include "telemetry/resample.h"
#include "telemetry/units.h"

struct live_meter {
    const model *predictor;
    telemetry_log *log;
    sample_feed *feed;
    GPtrArray *columns; /* The names that the model reads, NULL-terminated. */
    GPtrArray *needed;  /* The series that make them; NULL until matched. */
    double patience_s;
    size_t outside;
};

/* A counter's column is named for what was counted, as in "node.PAPI_TOT_INS". */
static void adopt_events(const GPtrArray *columns, sensor_settings *settings)
{
    g_autoptr(GStrvBuilder) events = g_strv_builder_new();
    bool any = false;
    for (GStrv name = (GStrv)columns->pdata; *name; name++)
        if (g_str_has_prefix(*name, "command.") || g_str_has_prefix(*name, "node.")) {
            g_strv_builder_add(events, strchr(*name, '.') + 1);
            settings->whole_node = g_str_has_prefix(*name, "node.");
            any = true;
        }
    if (any && !settings->events)
        settings->events = g_strv_builder_end(events);
}

live_meter *live_meter_new(const model *predictor, const char *path, sensor_settings *settings,
                           GError **error)
{
    const quantity *target = &predictor->target;
    double factor;
    if (g_strcmp0(units_standard(target->unit, &factor), "W") != 0 || factor != 1) {
        error_set_at(error, path, 0, "predicts '%s' in %s, and a meter needs W%s", target->name,
                     target->unit ? target->unit : "no stated unit",
                     target->unit ? "" : "; add [W] to its header in the table, and fit again");
        return NULL;
    }
    live_meter *self = g_new(live_meter, 1);
    *self = (live_meter){
        predictor,
        log_new(path, NULL),
        .columns = g_ptr_array_new(),
    };
    self->feed = sample_feed_new(self->log);
    for (size_t i = 0; i < predictor->input_count; i++) {
        const model_input *input = &predictor->inputs[i];
        if (!g_ptr_array_find_with_equal_func(self->columns, model_input_column(input), g_str_equal,
                                              NULL))
            g_ptr_array_add(self->columns, (gpointer)model_input_column(input));
    }
    if (target->period_s > 0)
        settings->period_s = CLAMP(round(target->period_s * 100) / 100, 0.01, 3600);
    g_ptr_array_add(self->columns, NULL);
    adopt_events(self->columns, settings);
    return self;
}

void live_meter_free(live_meter *self)
{
    if (!self)
        return;
    g_ptr_array_unref(self->columns);
    if (self->needed)
        g_ptr_array_unref(self->needed);
    sample_feed_free(self->feed);
    log_free(self->log);
    g_free(self);
}

void live_meter_add(live_meter *self, const sensor_sample *next)
{
    sample_feed_add(self->feed, next);
}

static bool check_input(const live_meter *self, const quantity *wanted, const quantity *live,
                        GError **error)
{
    const char *path = self->log->path;
    if (!units_equal(wanted->unit, live->unit))
        return error_at(error, path, 0, "it takes '%s' in %s, and the sensor gives %s",
                        wanted->name, wanted->unit ? wanted->unit : "no stated unit",
                        live->unit ? live->unit : "a plain number");
    if (wanted->kind && g_strcmp0(wanted->kind, live->kind) != 0)
        return error_at(error, path, 0, "it takes '%s' as a %s series, and the sensor's is %s",
                        wanted->name, wanted->kind, live->kind);
    return true;
}

static bool check_inputs(live_meter *self, GError **error)
{
    g_autoptr(table) row =
        columns_live(self->log, (time_span){0, 1}, (const char **)self->columns->pdata, error);
    if (!row) {
        g_autofree char *cause = (*error)->message;
        (*error)->message = g_strconcat(
            cause, " ('evowatt record --list' shows what this machine's sensors give)", NULL);
        return false;
    }
    for (size_t i = 0; i < self->predictor->input_count; i++) {
        const model_input *input = &self->predictor->inputs[i];
        const quantity *live = &table_find(row, model_input_column(input))->about;
        if (!input->label && !check_input(self, &input->about, live, error))
            return false;
    }
    return true;
}

bool live_meter_match(live_meter *self, sampler *sensors, GError **error)
{
    if (!check_inputs(self, error))
        return false;
    const char *const *columns = (const char **)self->columns->pdata;
    self->needed = g_ptr_array_new();
    for (size_t i = 0; i < sampler_count(sensors); i++) {
        sensor_status sensor = sampler_status(sensors, i);
        const GPtrArray *offered = sample_feed_series(self->feed, sensor.name);
        guint before = self->needed->len;
        for (guint j = 0; offered && j < offered->len; j++) {
            series *each = offered->pdata[j];
            if (g_strv_contains(columns, each->name) || g_strv_contains(columns, each->metric))
                g_ptr_array_add(self->needed, each);
        }
        if (self->needed->len == before) {
            sampler_drop(sensors, i);
            continue;
        }
        self->patience_s = MAX(self->patience_s, sensor.period_s + SENSOR_TIMEOUT_S);
        if (sensor.message)
            cli_note("%s: %s", sensor.name, sensor.message);
    }
    return true;
}

bool live_meter_ready(const live_meter *self, double time_s)
{
    double epoch_s = live_meter_epoch(self, time_s);
    for (guint i = 0; i < self->needed->len; i++) {
        const series *each = self->needed->pdata[i];
        if (!each->count || each->timeline->at[each->count - 1].end < epoch_s)
            return clock_monotonic_s() > time_s + self->patience_s;
    }
    return true;
}

/* In a table of one row, a device that has lapsed looks like one that never reports, and would be
 * left out of its sum. */
static bool all_present(const live_meter *self, time_span row)
{
    double value = 0;
    for (guint i = 0; i < self->needed->len && !isnan(value); i++)
        resample(self->needed->pdata[i], &row, 1, &value);
    return !isnan(value);
}

double live_meter_power(live_meter *self, time_span row)
{
    row = (time_span){live_meter_epoch(self, row.start), live_meter_epoch(self, row.end)};
    for (guint i = 0; i < self->log->series->len; i++)
        series_forget_before(self->log->series->pdata[i], row.start);
    g_autoptr(table) values =
        columns_live(self->log, row, (const char **)self->columns->pdata, NULL);
    g_auto(bound_inputs) inputs = {0};
    if (!values || !all_present(self, row) || !apply_bind(&inputs, self->predictor, values, NULL))
        return NAN;
    g_autofree char *outside = apply_describe_outside(self->predictor, &inputs, 1);
    self->outside += outside != NULL;
    g_autofree double *power_w = apply_predict(self->predictor, &inputs, 1);
    return isfinite(*power_w) ? *power_w : NAN;
}

double live_meter_epoch(const live_meter *self, double time_s)
{
    return sample_feed_time(self->feed, time_s);
}

size_t live_meter_outside(const live_meter *self)
{
    return self->outside;
}
