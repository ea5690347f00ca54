#include "telemetry/log.h"

#include <gsl/gsl_statistics_double.h>

enum { MOST_SERIES = 500000 };

static void clear_event(gpointer data)
{
    g_free(((log_event *)data)->id);
    g_free(((log_event *)data)->name);
}

GArray *log_events_new(void)
{
    GArray *events = g_array_new(FALSE, FALSE, sizeof(log_event));
    g_array_set_clear_func(events, clear_event);
    return events;
}

log_event *log_events_add(GArray *events, const char *id, const char *name, time_span span)
{
    log_event event = {g_strdup(id), g_strdup(name), span};
    g_array_append_val(events, event);
    return &g_array_index(events, log_event, events->len - 1);
}

guint log_events_after(const GArray *events, double time_s)
{
    guint low = 0, high = events->len;
    while (low < high) {
        guint middle = low + (high - low) / 2;
        if (g_array_index(events, log_event, middle).span.end > time_s)
            high = middle;
        else
            low = middle + 1;
    }
    return low;
}

telemetry_log *log_new(const char *path, const log_options *options)
{
    static const log_options defaults;
    options = options ? options : &defaults;
    telemetry_log *self = g_new(telemetry_log, 1);
    *self = (telemetry_log){
        .path = g_strdup(path),
        .options = options,
        .series = g_ptr_array_new_with_free_func((GDestroyNotify)series_free),
        .jobs = log_events_new(),
        .launches = log_events_new(),
        .skipped = g_array_new(FALSE, FALSE, sizeof(size_t)),
        .notes = g_ptr_array_new_with_free_func(g_free),
        .by_name = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
        .job_numbers = g_hash_table_new(g_str_hash, g_str_equal),
        .rules_used = g_hash_table_new(NULL, NULL),
        .ruled_kinds = g_hash_table_new(NULL, NULL),
        .breaks = g_array_new(FALSE, FALSE, sizeof(double)),
        .key = g_string_new(NULL),
        .zone = options->zone ? g_time_zone_ref(options->zone) : g_time_zone_new_local(),
        .order = options->order,
        .last_time = NAN,
    };
    return self;
}

void log_free(telemetry_log *self)
{
    if (!self)
        return;
    g_free(self->path);
    g_free(self->workload);
    g_free(self->host);
    g_ptr_array_unref(self->series);
    g_array_unref(self->jobs);
    g_array_unref(self->launches);
    g_array_unref(self->skipped);
    g_ptr_array_unref(self->notes);
    g_hash_table_unref(self->by_name);
    g_hash_table_unref(self->job_numbers);
    g_hash_table_unref(self->rules_used);
    g_hash_table_unref(self->ruled_kinds);
    g_array_unref(self->breaks);
    g_string_free(self->key, TRUE);
    g_time_zone_unref(self->zone);
    g_free(self->ambiguous_date);
    g_free(self->refusal);
    g_free(self->other_zone);
    g_free(self);
}

/* Later rules win, field by field, so that "*" can set what the others refine. */
static series_rule combined_rule(telemetry_log *self, const char *name, const char *metric)
{
    series_rule all = {.kind = -1, .method = -1};
    for (guint i = 0; self->options->rules && i < self->options->rules->len; i++) {
        series_rule *rule = &g_array_index(self->options->rules, series_rule, i);
        if (!g_pattern_match_simple(rule->pattern, name) &&
            !g_pattern_match_simple(rule->pattern, metric))
            continue;
        g_hash_table_add(self->rules_used, rule);
        all.name = rule->name ? rule->name : all.name;
        all.pattern = rule->name ? rule->pattern : all.pattern;
        all.unit = rule->unit ? rule->unit : all.unit;
        all.kind = rule->kind >= 0 ? rule->kind : all.kind;
        all.method = rule->method >= 0 ? rule->method : all.method;
        all.scale = rule->scale != 0 ? rule->scale : all.scale;
        all.wrap = rule->wrap != 0 ? rule->wrap : all.wrap;
        all.sentinels = rule->sentinels ? rule->sentinels : all.sentinels;
    }
    return all;
}

series *log_known(telemetry_log *self, const char *device, const char *metric)
{
    g_string_assign(self->key, device ? device : "");
    g_string_append(g_string_append(self->key, device ? "." : ""), metric);
    return g_hash_table_lookup(self->by_name, self->key->str);
}

static series *find_or_make(telemetry_log *self, const char *device, const char *metric,
                            const char *unit, series_kind kind, bool is_text)
{
    series *found = log_known(self, device, metric);
    if (found && found->is_text == is_text)
        return found;
    if (found) {
        g_autofree char *other = series_name_apart(metric, is_text);
        return find_or_make(self, device, other, unit, kind, is_text);
    }

    if (self->series->len == MOST_SERIES)
        log_refuse(self, "more than %d series", MOST_SERIES);
    series_rule rule = combined_rule(self, self->key->str, metric);
    /* A new name for a metric keeps its devices apart; one for a device's series replaces both. */
    if (rule.name && !g_pattern_match_simple(rule.pattern, metric))
        device = NULL;
    series *made =
        series_new(device, rule.name ? rule.name : metric, rule.unit ? rule.unit : unit,
                   rule.kind >= 0 && !is_text ? (series_kind)rule.kind : kind,
                   self->series->len ? self->series->pdata[self->series->len - 1] : NULL);
    made->is_text = is_text;
    made->method = rule.method >= 0 ? (resample_method)rule.method : RESAMPLE_BY_KIND;
    made->scale *= rule.scale != 0 ? rule.scale : 1;
    made->wrap = rule.wrap * made->scale;
    made->sentinels = rule.sentinels ? g_array_ref(rule.sentinels) : NULL;
    made->max_gap_s = self->options->max_gap_s;
    if (rule.kind >= 0 || rule.wrap != 0)
        g_hash_table_add(self->ruled_kinds, made);
    g_ptr_array_add(self->series, made);
    g_hash_table_insert(self->by_name, g_strdup(self->key->str), made);
    return made;
}

series *log_series(telemetry_log *self, const char *device, const char *metric, const char *unit,
                   series_kind kind)
{
    return find_or_make(self, device, metric, unit, kind, false);
}

series *log_text_series(telemetry_log *self, const char *device, const char *metric)
{
    return find_or_make(self, device, metric, NULL, SERIES_STATE, true);
}

series *log_find(const telemetry_log *self, const char *name)
{
    for (guint i = 0; i < self->series->len; i++)
        if (g_str_equal(((series *)self->series->pdata[i])->name, name))
            return self->series->pdata[i];
    return NULL;
}

bool log_time(telemetry_log *self, const char *text, double *time_s)
{
    stamp read;
    if (!stamp_parse(text, self->order, &read) || (self->clock && read.clock != self->clock))
        return false;
    if (read.ambiguous && !self->ambiguous_date)
        self->ambiguous_date = g_strdup(text);
    self->clock = read.clock;
    self->order = read.order;
    if (read.clock == STAMP_LOCAL)
        read.seconds = stamp_in_zone(read.seconds, self->zone, self->last_time);
    if (read.clock == STAMP_LOCAL && *read.zone && !self->other_zone &&
        !stamp_zone_is_called(self->zone, read.seconds, read.zone))
        self->other_zone = g_strdup(read.zone);
    /* The day that puts it nearest to the last stamp, so that midnight is passed. */
    if (read.clock == STAMP_DAYTIME && !isnan(self->last_time))
        read.seconds += 86400 * round((self->last_time - read.seconds) / 86400);
    *time_s = self->last_time = read.seconds;
    return true;
}

bool log_moment(const log_options *options, const char *text, double *time_s)
{
    g_autoptr(telemetry_log) scratch = log_new("", options);
    return log_time(scratch, text, time_s) && !scratch->ambiguous_date;
}

void log_refuse(telemetry_log *self, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    if (!self->refusal)
        self->refusal = g_strdup_vprintf(format, arguments);
    va_end(arguments);
}

void log_skip(telemetry_log *self, size_t line)
{
    g_array_append_val(self->skipped, line);
    if (!isnan(self->last_time))
        g_array_append_val(self->breaks, self->last_time);
}

void log_note(telemetry_log *self, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_ptr_array_add(self->notes, g_strdup_vprintf(format, arguments));
    va_end(arguments);
}

char *log_skipped_lines(const telemetry_log *self)
{
    const guint count = self->skipped->len, most_listed = 20;
    if (!count)
        return NULL;
    GString *text = g_string_new(NULL);
    g_string_printf(text, "%u line%s skipped, wholly or in part:", count, count == 1 ? "" : "s");
    for (guint i = 0; i < MIN(count, most_listed); i++)
        g_string_append_printf(text, "%s %zu", i ? "," : "",
                               g_array_index(self->skipped, size_t, i));
    return g_string_free(g_string_append(text, count > most_listed ? ", ..." : ""), FALSE);
}

void log_describe(const telemetry_log *self, GString *out)
{
    g_string_append_printf(out, "%s: %s, %u series, clock %s", self->path, self->format,
                           self->series->len, stamp_clock_names[self->clock]);
    if (self->clock == STAMP_LOCAL)
        g_string_append_printf(out, " (%s %s)",
                               self->options->zone ? "zone" : "assuming this machine's zone,",
                               g_time_zone_get_identifier(self->zone));
    if (self->jobs->len)
        g_string_append_printf(out, ", %u job%s", self->jobs->len, self->jobs->len == 1 ? "" : "s");
    if (self->clock && !isnan(self->extent.start + self->extent.end)) {
        g_autofree char *from = stamp_format(self->extent.start),
                        *to = stamp_format(self->extent.end);
        g_string_append_printf(out, ", %s to %s", from, to);
    }
    if (self->clock && self->period_s > 0)
        g_string_append_printf(out, ", every %.4g s", self->period_s);
    g_string_append_c(out, '\n');

    size_t duplicates = 0, disordered = 0;
    for (guint i = 0; i < self->series->len; i++) {
        duplicates = MAX(duplicates, ((series *)self->series->pdata[i])->duplicates);
        disordered = MAX(disordered, ((series *)self->series->pdata[i])->disordered);
    }
    g_autofree char *skipped = log_skipped_lines(self);
    if (skipped)
        g_string_append_printf(out, "  %s\n", skipped);
    if (duplicates && self->clock)
        g_string_append_printf(out, "  duplicate stamps merged: %zu\n", duplicates);
    if (disordered && self->clock)
        g_string_append_printf(out, "  stamps out of order and sorted: %zu\n", disordered);
    for (guint i = 0; i < self->notes->len; i++)
        g_string_append_printf(out, "  %s\n", (const char *)self->notes->pdata[i]);
}

static int ascending(gconstpointer a, gconstpointer b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static void widen(time_span *all, time_span part)
{
    *all = (time_span){fmin(all->start, part.start), fmax(all->end, part.end)};
}

void log_settle(telemetry_log *self)
{
    self->extent = (time_span){NAN, NAN};
    for (guint i = 0; i < self->jobs->len; i++)
        widen(&self->extent, g_array_index(self->jobs, log_event, i).span);
    if (self->jobs->len)
        return;
    g_array_sort(self->breaks, ascending);
    series **all = (series **)self->series->pdata;
    g_autofree double *periods = g_new(double, self->series->len + 1);
    size_t regular = 0;
    for (guint i = 0; i < self->series->len; i++) {
        series_settle(all[i], self->breaks, i ? all[i - 1] : NULL);
        if (!all[i]->sparse && all[i]->period_s > 0)
            periods[regular++] = all[i]->period_s;
    }
    /* A lone reading, such as the last of a host long dead, does not stretch a log. */
    for (guint i = 0; i < self->series->len; i++)
        if (!regular || all[i]->sparse || all[i]->period_s > 0)
            widen(&self->extent, all[i]->extent);
    g_array_set_size(self->breaks, 0);
    self->period_s = regular ? gsl_stats_select(periods, 1, regular, (regular - 1) / 2) : 0;

    /* One poll reads its sensors a moment apart, and the log begins once all have been read. */
    time_span any = self->extent;
    for (guint i = 0; i < self->series->len; i++) {
        if (all[i]->sparse)
            all[i]->extent = any;
        if (all[i]->extent.start < any.start + self->period_s / 2)
            self->extent.start = fmax(self->extent.start, all[i]->extent.start);
        if (all[i]->extent.end > any.end - self->period_s / 2)
            self->extent.end = fmin(self->extent.end, all[i]->extent.end);
    }
}

static void retime(time_span *span, double scale, double offset_s)
{
    *span = (time_span){span->start * scale + offset_s, span->end * scale + offset_s};
}

void log_retime(telemetry_log *self, double scale, double offset_s)
{
    g_autoptr(GHashTable) moved = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < self->series->len; i++) {
        timeline *stamps = ((series *)self->series->pdata[i])->timeline;
        if (g_hash_table_add(moved, stamps))
            for (size_t j = 0; j < stamps->count; j++)
                retime(&stamps->at[j], scale, offset_s);
    }
    GArray *lists[] = {self->jobs, self->launches};
    for (size_t list = 0; list < G_N_ELEMENTS(lists); list++)
        for (guint i = 0; i < lists[list]->len; i++)
            retime(&g_array_index(lists[list], log_event, i).span, scale, offset_s);
    for (guint i = 0; i < self->breaks->len; i++)
        g_array_index(self->breaks, double, i) =
            g_array_index(self->breaks, double, i) * scale + offset_s;
    log_settle(self);
}
