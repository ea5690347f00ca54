/* Which stretches of time become a table's rows. Lists of spans are sorted and do not overlap. */
#ifndef TELEMETRY_ROWS_H
#define TELEMETRY_ROWS_H

#include "telemetry/sources.h"

enum { ROWS_MOST = 50000000 };

/* The stretches that every source covers, with one of its logs. */
GArray *rows_shared_time(const GPtrArray *sources);

/* The period of the slowest source, to two digits. */
double rows_usual_period(const GPtrArray *sources);

/* The name of a series with intervals of about the slowest period, or NULL. Rows that follow it
 * smear nothing. */
const char *rows_natural_series(const GPtrArray *sources);

double rows_regular_count(const GArray *windows, double period_s); /* About. */

/* Rows of `period_s` that fill the windows and start afresh at each edge of a phase. A remainder
 * is a shorter row, so that totals are kept; one under a tenth of the period joins the last row. */
GArray *rows_regular(const GArray *windows, const GArray *phases, double period_s, GError **error);

/* The intervals of the series called `name`, or its steps, that lie within the windows. */
GArray *rows_following(const GArray *windows, const GPtrArray *sources, const char *name,
                       GError **error);

#endif
