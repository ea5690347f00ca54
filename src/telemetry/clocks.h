/* Bringing logs onto one clock, and saying what is wrong where they are not on one. */
#ifndef TELEMETRY_CLOCKS_H
#define TELEMETRY_CLOCKS_H

#include "telemetry/sources.h"

/* Applies each log's anchor and offset, finding those that are automatic. Refuses a log that still
 * cannot be related to the others. */
bool clocks_agree(GPtrArray *sources, const recipe *plan, GError **error);

/* Refuses a log in local time whose zone was only assumed, if another zone fits clearly better. */
bool clocks_check_zones(const GPtrArray *sources, GError **error);

/* Sets `error` to say that the logs share no time, and which shift is likely. Yields false. */
bool clocks_refuse_apart(const GPtrArray *sources, GError **error);

#endif
