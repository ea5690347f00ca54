/* The series of one file or one live recording, on one clock, and what was amiss in it. */
#ifndef TELEMETRY_LOG_H
#define TELEMETRY_LOG_H

#include "base/error.h"
#include "telemetry/series.h"
#include "telemetry/stamp.h"

/* What a recipe says about the series whose name or metric matches `pattern`. */
typedef struct {
    const char *pattern;     /* With * and ? as wildcards. */
    const char *name, *unit; /* NULL keeps the log's own. */
    int kind, method;        /* -1 likewise. */
    double scale, wrap;      /* 0 likewise. `wrap` is in the log's unit. */
    GArray *sentinels;
    size_t line;
} series_rule;

/* What a file cannot say for itself. All zeros is the default. */
typedef struct {
    const char *format;
    GTimeZone *zone; /* Of local times; this machine's if NULL. */
    date_order order;
    double period_s; /* For a log without stamps. */
    double max_gap_s;
    size_t devices; /* How many take turns in a log that does not tell them apart. */
    const char *time_column, *time_unit, *device_column;
    GArray *rules; /* Of series_rule. */
} log_options;

/* A named stretch of time: a job, a kernel's launch or a workload's run. */
typedef struct {
    char *id, *name;
    time_span span; /* NaN where unknown. */
} log_event;

typedef struct {
    char *path;
    const char *format;
    const log_options *options;
    stamp_clock clock;
    char *workload; /* What ran throughout; or NULL. */
    char *host;     /* Where it is known, logs of several hosts are summed as devices are. */
    GPtrArray *series;
    /* Of log_event. In a log of jobs, sample i of each series belongs to job i. In a log of GPU
     * counters without times, it belongs to launch i. */
    GArray *jobs, *launches;
    GArray *skipped;  /* The numbers (size_t) of lines that could not be read. */
    GPtrArray *notes; /* For the user. */
    time_span extent; /* Set by log_settle, as is the period: the median of the series'. */
    double period_s;
    char *other_zone; /* Letters on its local times that are not those of `zone`; or NULL. */

    /* While reading. */
    GHashTable *by_name;
    GHashTable *job_numbers; /* From a job's id to its index, plus 1. */
    GHashTable *rules_used;
    GHashTable *ruled_kinds; /* The series whose kind a rule has set. */
    GArray *breaks;
    GString *key;
    GTimeZone *zone;
    date_order order;
    double last_time;
    char *ambiguous_date;
    char *refusal; /* The limit that the log has passed, at which its reader must stop; or NULL. */
} telemetry_log;

/* `options` may be NULL, and must otherwise outlive the log. */
telemetry_log *log_new(const char *path, const log_options *options);
void log_free(telemetry_log *self); /* Accepts NULL. */
G_DEFINE_AUTOPTR_CLEANUP_FUNC(telemetry_log, log_free)

/* Finds or makes a series, as series_new does, and applies the recipe's rules to a new one. */
series *log_series(telemetry_log *self, const char *device, const char *metric, const char *unit,
                   series_kind kind);
/* The same for text. Where numbers and text have one name, the later is named apart. */
series *log_text_series(telemetry_log *self, const char *device, const char *metric);
/* As log_series, but NULL instead of a new series. */
series *log_known(telemetry_log *self, const char *device, const char *metric);
series *log_find(const telemetry_log *self, const char *name); /* NULL if absent. */

/* Reads a stamp as seconds, in the log's zone, and sets the log's clock. False if it is no stamp,
 * or one of another clock than those before it. */
bool log_time(telemetry_log *self, const char *text, double *time_s);

/* Reads a time that a recipe gives, in the zone of `options`. */
bool log_moment(const log_options *options, const char *text, double *time_s);

/* Sets `refusal`, unless it is set. */
void log_refuse(telemetry_log *self, const char *format, ...) G_GNUC_PRINTF(2, 3);

void log_skip(telemetry_log *self, size_t line);
void log_note(telemetry_log *self, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* "2 lines skipped: 17, 122", or NULL if there were none. The caller frees it. */
char *log_skipped_lines(const telemetry_log *self);

/* Appends lines on the log's format, clock, extent, faults and notes. */
void log_describe(const telemetry_log *self, GString *out);

GArray *log_events_new(void);
log_event *log_events_add(GArray *events, const char *id, const char *name, time_span span);

/* Among sorted events that do not overlap, the index of the first that ends after `time_s`, or
 * their number. */
guint log_events_after(const GArray *events, double time_s);

/* Settles every series. Call it before resampling, and again after further additions. */
void log_settle(telemetry_log *self);

/* True for a settled log of one poll, which covers no stretch of time. */
static inline bool log_is_snapshot(const telemetry_log *self)
{
    return self->period_s == 0 && !self->launches->len && !self->jobs->len;
}

/* Multiplies every time by `scale`, adds `offset_s`, and settles. */
void log_retime(telemetry_log *self, double scale, double offset_s);

#endif
