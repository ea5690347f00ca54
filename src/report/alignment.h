/* A page that shows what aligning did to each series. */
#ifndef REPORT_ALIGNMENT_H
#define REPORT_ALIGNMENT_H

#include "table/table.h"
#include "telemetry/sources.h"

/* Draws each series that became a column of `aligned` over that column: whole, and close up. */
bool report_alignment(const recipe *plan, const GPtrArray *sources, const table *aligned,
                      const char *path, GError **error);

#endif
