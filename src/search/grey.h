/* The second stage of a grey-box model: a network for what the formula misses. The stage's last
 * input is the formula's prediction. */
#ifndef SEARCH_GREY_H
#define SEARCH_GREY_H

#include "island/evolver.h"
#include "model/file.h"

/* The rows without that input, and with what it misses as their target. */
typedef struct {
    sample view;
    double *values;
} grey_misses;

grey_misses grey_misses_of(const sample *rows); /* Borrows `rows`. */
void grey_misses_clear(grey_misses *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(grey_misses, grey_misses_clear)

/* As the evolver's `choose`. The front holds `formula` alone, then its sum with each network. */
bool grey_choose(evolver *chooser, bytes_reader *finalists, const sample *rows,
                 const model *formula, evolver_outcome *outcome, GError **error);

/* What the summary says of the chosen model's two parts. Adds it to the outcome's notes too. */
json_t *grey_describe(const model *chosen, const sample *rows, const double *predicted,
                      evolver_outcome *outcome);

#endif
