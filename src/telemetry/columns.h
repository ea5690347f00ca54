/* From series to a table's columns: each series resampled, sums and means over devices, energies
 * and formulas. Aligning files and monitoring live both go through here. */
#ifndef TELEMETRY_COLUMNS_H
#define TELEMETRY_COLUMNS_H

#include "table/table.h"
#include "telemetry/log.h"

typedef struct {
    const char *name;
    const char *text; /* A column's name, or a formula of such names. */
    const char *unit; /* Or NULL. */
    const char *path; /* With `line`, where it was asked for. */
    size_t line;
} column_request;

typedef struct {
    const GPtrArray *logs; /* Settled. Series of one name must not overlap in time. */
    const time_span *rows; /* One for each row of the table, sorted by start; NaN last. */
    const column_request *requests;
    size_t request_count;
    bool defaults;     /* Also every series but the details, and every sum or mean over devices. */
    bool consume;      /* Free each series' values once used. */
    const table *jobs; /* If the rows are jobs, their own columns. Powers then have a NAME.kWh. */
    GString *summary;  /* Gets a line on each column's quality; or NULL. */
    double period_s;   /* The usual length of a row; 0 for jobs. */
    const bool *crowded; /* For jobs: true for one that shared the meters with another. */
    GHashTable *surveys; /* From columns_surveys_new, where many tables draw on one log; or NULL. */
} column_plan;

/* Keeps what takes a pass over a whole series to find out. The series must not change meanwhile. */
GHashTable *columns_surveys_new(void);

/* Appends the columns to `out`. */
bool columns_add(table *out, const column_plan *plan, GError **error);

/* For a live meter: settles `log` and gives a table of one row, with a column for each of the
 * NULL-terminated `names`, or with the default columns if that is NULL. */
table *columns_live(telemetry_log *log, time_span row, const char *const *names, GError **error);

#endif
