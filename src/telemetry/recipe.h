/* What to align and how: from a YAML recipe, or from a plain list of logs. */
#ifndef TELEMETRY_RECIPE_H
#define TELEMETRY_RECIPE_H

#include "base/yaml.h"
#include "telemetry/columns.h"

/* One entry under `logs`. */
typedef struct {
    GStrv paths;
    size_t line;
    log_options options;
    const char *workload, *prefix, *host;
    const char *anchor; /* A time or "start"; or NULL. */
    double offset_s;
    bool has_offset, finds_offset;
    double within_s; /* How far to search for the offset; 0 for anywhere. */
    GStrv match;     /* This log's series and another's, to search with; or NULL. */
} log_request;

typedef struct {
    char *path; /* NULL without a file. */
    yaml_value *document;
    GPtrArray *logs;    /* Of log_request. */
    double period_s;    /* 0 leaves it to the logs. */
    const char *follow; /* The series whose intervals are the rows; or NULL. */
    GArray *columns;    /* Of column_request. */
    bool only_columns;
    bool finds_offsets; /* Of every log but one. */
    GArray *phases;     /* Of log_event: sorted, and they do not overlap. */
} recipe;

/* Choices for all logs, as text from the command line; NULL where none was made. A recipe's own
 * choices for a log come first. */
typedef struct {
    char *format, *zone, *date_order, *resample;
} recipe_defaults;

void recipe_defaults_clear(recipe_defaults *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(recipe_defaults, recipe_defaults_clear)

/* `defaults` must outlive the recipe. */
recipe *recipe_read(const char *path, const recipe_defaults *defaults, GError **error);
recipe *recipe_for_logs(GStrv paths, const recipe_defaults *defaults, GError **error);
void recipe_free(recipe *self); /* Accepts NULL. */
G_DEFINE_AUTOPTR_CLEANUP_FUNC(recipe, recipe_free)

#endif
