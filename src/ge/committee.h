/* What the finalists say together. Where they agree, a trend can be trusted beyond the training
 * rows; where they do not, their average stays sane. */
#ifndef GE_COMMITTEE_H
#define GE_COMMITTEE_H

#include "ge/finalist.h"

/* Sorts the finalists by merit, and drops those that are far behind. */
void committee_select(GPtrArray *finalists);

/* The rows from which one formula can learn the committee's judgement. */
typedef struct {
    /* A draw of real rows, with targets moved towards the committee's; then made-up rows, which mix
     * workloads and stretch inputs, with the committee's targets. Under a user's grammar, only the
     * real rows as they were measured. */
    drawn_sample rows;
    double noise; /* The squared error that was taken out of the real rows. */
} lessons;

/* Also fills in the outcome's `unseen` and `agreement`. */
lessons committee_teach(const GPtrArray *members, const workshop *shop, const sample *rows,
                        random_stream *random, evolver_outcome *outcome);

#endif
