/* Logs of jobs, and the table with a row for each job. */
#ifndef TELEMETRY_JOBS_H
#define TELEMETRY_JOBS_H

#include "table/table.h"
#include "telemetry/log.h"

/* For readers: sets a value of the job at `index` in the log's list. */
void jobs_set(telemetry_log *log, size_t index, const char *name, const char *unit, double value);
void jobs_set_text(telemetry_log *log, size_t index, const char *name, const char *text);

/* The values of the jobs in `logs`, joined by id, in order of start. Where logs disagree, the first
 * with an exact clock wins. `jobs`, a list of events, gets each row's id, name and times. */
table *jobs_join(const GPtrArray *logs, GArray *jobs);

#endif
