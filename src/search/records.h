/* What a search writes down beside its model: the summary, the front, the history and what the
 * report plots. On rank 0. */
#ifndef SEARCH_RECORDS_H
#define SEARCH_RECORDS_H

#include "island/history.h"
#include "search/problem.h"

enum { SUMMARY_VERSION = 1, PLOTS_VERSION = 1, PLOTS_MOST_CURVES = 12 };

typedef struct {
    GString *front, *history; /* CSV. The front is the last stage's. */
    json_t *stages;           /* An object for each finished stage, with its "plots". */
} records;

records records_new(void);
void records_clear(records *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(records, records_clear)

/* Describes the outcome's pick, and returns the stage's object, which `self` owns. `predicted`
 * is the pick's for each row, and `histories` is what GATHER_HISTORY gave. */
json_t *records_add_stage(records *self, const problem *task, const evolver_outcome *outcome,
                          const double *predicted, const GPtrArray *histories);

/* The last stage's object with the job's own facts, and the earlier ones under "earlier_stages". */
json_t *records_summary(const records *self, const model *final);

/* The objects of the inputs that a stage's model uses, borrowed, from the most important. */
GPtrArray *records_used_inputs(const json_t *stage);

double records_candidates(const json_t *summary); /* Those tried in all stages. */

bool records_write(const records *self, const char *folder, const model *final,
                   const json_t *summary, GError **error);

#endif
