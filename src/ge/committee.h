/* What the finalists say together. Where they agree, a trend can be trusted beyond the training
 * rows; where they do not, their median stays sane. */
#ifndef GE_COMMITTEE_H
#define GE_COMMITTEE_H

#include "ge/finalist.h"

/* Sorts the finalists by merit, and drops those that are far behind. */
void committee_select(GPtrArray *finalists);

/* The rows from which one formula can learn the committee's judgement: a draw of real rows, then
 * made-up ones that mix workloads and stretch inputs, labelled with the committee's median.
 * Fills in the outcome's `unseen` and `agreement`. */
drawn_sample committee_lessons(const GPtrArray *members, const workshop *shop, const sample *rows,
                               random_stream *random, evolver_outcome *outcome,
                               double *error_floor);

#endif
