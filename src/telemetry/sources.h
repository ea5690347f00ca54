/* The logs of a recipe, read, named apart and put in an order that their files' does not affect. */
#ifndef TELEMETRY_SOURCES_H
#define TELEMETRY_SOURCES_H

#include "telemetry/recipe.h"

typedef struct source source;
struct source {
    telemetry_log *log;
    const log_request *request;
    bool placed; /* Its relative clock has been tied to the others'. */
    /* The earliest log of the same series: rotated files and repeated runs follow one another. */
    const source *first;
};

/* An array of sources, which borrow from the recipe. GPU counters are joined to their trace. */
GPtrArray *sources_read(const recipe *plan, GError **error);

/* Once the clocks agree: joins logs that continue one another, and puts the host's or the file's
 * name before series that would share a name at one time. */
bool sources_link(GPtrArray *sources, GError **error);

/* True if the two can be part of one run: a log without a workload belongs to every run. */
static inline bool sources_meet(const source *a, const source *b)
{
    return !a->log->workload || !b->log->workload ||
           g_str_equal(a->log->workload, b->log->workload);
}

#endif
