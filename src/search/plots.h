/* What the report draws of a stage's rows, in a size that does not grow with the table. */
#ifndef SEARCH_PLOTS_H
#define SEARCH_PLOTS_H

#include "search/problem.h"

/* A stage's entry in plots.json. `stage` is its record so far, and `earlier` has those of the
 * stages before it. */
json_t *plots_describe(const problem *task, const model *chosen, const double *predicted,
                       const json_t *stage, const json_t *earlier);

/* The rest is for this folder only. */

/* The rows of one workload on one side of the split, or of many where there are too many. */
typedef struct {
    char *name;
    bool held_out;
    GArray *rows; /* Of size_t. */
} panel;

/* The held-out ones first, each side from its largest error. The caller frees the array. */
GPtrArray *panels_find(const problem *task, const double *predicted);

/* For each panel, the measurements and predictions over time. */
json_t *panels_trace(const GPtrArray *panels, const problem *task, const double *predicted);

json_t *plots_pick(const double *values, const GArray *positions); /* Of size_t. */

#endif
