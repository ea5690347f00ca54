/* One measured quantity over time, as its source reported it. */
#ifndef TELEMETRY_SERIES_H
#define TELEMETRY_SERIES_H

#include "table/labels.h"

#include <math.h>
#include <stdbool.h>

typedef enum {
    SERIES_GAUGE,      /* A reading at an instant: a temperature, a meter's watts. */
    SERIES_AMOUNT,     /* What accrued during an interval: perf's counts and joules. */
    SERIES_MEAN,       /* A mean over an interval: turbostat's watts. */
    SERIES_CUMULATIVE, /* A running total: energy_uj. */
    SERIES_STATE,      /* A setting that holds until the next: a pstate. */
} series_kind;

typedef enum {
    RESAMPLE_BY_KIND,
    RESAMPLE_HOLD, /* The reading in force in the middle of the row. */
    RESAMPLE_LAST, /* The last reading at or before the row's end. */
    /* The value at the row's start of a curve through the readings. These keep no totals. */
    RESAMPLE_LINEAR,
    RESAMPLE_MONOTONE,
    RESAMPLE_SPLINE,
} resample_method;

/* How the series of one metric on several devices become one column. */
typedef enum { COMBINE_BY_UNIT, COMBINE_SUM, COMBINE_MEAN, COMBINE_NEVER } series_combine;

/* Indexed by the enumerations above, and NULL-terminated. */
extern const char *const series_kind_names[];
extern const char *const resample_method_names[];

typedef struct {
    double start, end; /* Seconds. A reading's time is `end`. */
} time_span;

/* Series that were sampled together share their stamps, which is most of their memory. */
typedef struct {
    time_span *at;
    size_t count, capacity, users;
} timeline;

typedef struct {
    char *name;   /* "device.metric", or the metric alone. */
    char *device; /* "gpu0", "node3"; or NULL. */
    char *metric;
    char *unit; /* Of `values`: W, J, degC, MHz, s, B and so on; or NULL. */
    series_kind kind;
    resample_method method;
    series_combine combine;
    bool is_text; /* Its values index `labels`, and it is a state. */
    bool detail; /* One of many, such as a core's: only their sum or mean is a column by default. */
    bool sparse; /* Events that may overlap, with nothing going on between them: GPU kernels. */
    bool echoes; /* An unchanged reading of this counter is the last one served again. */
    double scale;      /* From what series_add is given to `unit`. */
    double wrap;       /* In `unit`, where a cumulative counter returns to 0; 0 if unknown. */
    double max_gap_s;  /* A longer step is a gap. 0 stands for five periods. */
    double schedule_s; /* The period that was asked for, if known: the least that it can be. */
    GArray *sentinels; /* Further raw values that mean "missing"; or NULL. */

    double *values; /* NaN is a missing reading. With labels, these index them. */
    label_set labels;
    size_t count, capacity;
    timeline *timeline; /* Its first `count` stamps are this series'. */

    /* Set by series_settle. */
    double period_s; /* The median step; 0 with fewer than two samples. */
    double longest_step_s;
    time_span extent;
    size_t duplicates, disordered;
} series;

/* `unit` is that of the raw values, and may be NULL, as may `device`. `sibling` (or NULL) is a
 * series whose stamps are likely to be the same. */
series *series_new(const char *device, const char *metric, const char *unit, series_kind kind,
                   const series *sibling);
void series_free(series *self); /* Accepts NULL. */
G_DEFINE_AUTOPTR_CLEANUP_FUNC(series, series_free)

void series_rename(series *self, const char *device, const char *metric);

/* For text whose name numbers have taken, or the other way round. The caller frees it. */
static inline char *series_name_apart(const char *name, bool is_text)
{
    return g_strconcat(name, is_text ? "_text" : "_number", NULL);
}

/* A raw reading in the series' unit; NaN if it is a sentinel. */
double series_standard_value(const series *self, double raw);

/* Appends a raw reading; NaN records that it failed. An amount or a mean is taken to cover the
 * time since the previous one. */
void series_add(series *self, double time_s, double value);
void series_add_over(series *self, time_span span, double value);
void series_add_text(series *self, double time_s, const char *text); /* NULL is missing. */

/* A reading for each of `all` that is not NULL. For one of text, the value is a label's code.
 */
void series_add_row(series *const *all, size_t count, double time_s, const double *values);
void series_reserve(series *self, size_t count);

/* Appends the samples of `other`, which has the same unit. */
void series_extend(series *self, const series *other);

/* Puts the samples in order, merges those with one stamp and measures the period. Resampling needs
 * it, again after further additions. `breaks` (or NULL) are sorted times after which a line was
 * unreadable: a reading that was due there becomes a missing one. `sibling` (or NULL) has just
 * been settled. */
void series_settle(series *self, const GArray *breaks, const series *sibling);

/* The first sample that ends at or after `time_s`. Events, whose ends have no order, start at 0. */
size_t series_first_reaching(const series *self, double time_s);

/* Drops the samples that no row from `time_s` on needs, so that a live series stays small. */
void series_forget_before(series *self, double time_s);

static inline bool series_has_intervals(const series *self)
{
    return self->kind == SERIES_AMOUNT || self->kind == SERIES_MEAN;
}

static inline double series_gap_limit(const series *self)
{
    return self->max_gap_s > 0 ? self->max_gap_s : 5 * self->period_s;
}

/* The number of steps that are longer than the limit, and their total length. */
size_t series_gaps(const series *self, double *seconds);
size_t series_missing(const series *self);

#endif
