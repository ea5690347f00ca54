/* From logs to one table. */
#ifndef TELEMETRY_ALIGN_H
#define TELEMETRY_ALIGN_H

#include "telemetry/recipe.h"

/* Reads the recipe's logs and aligns them. Each workload's logs are aligned apart, together with
 * the logs that have none, and their rows are stacked. If any log lists jobs, the rows are those
 * jobs. The table starts with `time` and `time_end`. `summary` gets an account of its quality.
 * Unless `kept` is NULL, it gets the sources, with their series whole and their clocks agreed. */
table *align(const recipe *plan, GString *summary, GPtrArray **kept, GError **error);

#endif
