/* An individual of the default search: an intercept and a few weighted terms, scored on a view. */
#ifndef GE_INDIVIDUAL_H
#define GE_INDIVIDUAL_H

#include "ge/term.h"

/* For each constraint that is broken: far above any difference in the logarithm of an error. */
enum { FAULT_PRICE = 1000 };

typedef struct {
    size_t count;
    term *terms[MOST_TERMS + 1];
    double weights[MOST_TERMS + 2]; /* As in gram_fit. */
    double losses[MOST_FOLDS];      /* Each fold's, when it is left out of the fit. */
    double price, fitness;          /* Lower is better. */
    uint64_t signature;             /* The sum of its terms' meanings. */
    bool is_migrant;
    kernel_lanes gram[];
} individual;

/* Scores a sum of those of `terms` that the view allows. The terms are borrowed. */
individual *individual_new(const workshop *shop, const view *seen, term *const *terms,
                           size_t count);
void individual_free(individual *self); /* Accepts NULL. */
G_DEFINE_AUTOPTR_CLEANUP_FUNC(individual, individual_free)

/* A parent whose columns and products are laid out on this thread's bench, to try children on. */
typedef struct {
    const workshop *shop;
    const view *seen;
    term *terms[MOST_TERMS + 1];
    size_t count;
    const float *columns[GRAM_TERMS + MOST_TERMS + 1];
    kernel_lanes *gram;
    individual *best; /* Of the children so far, or NULL. The caller takes it. */
} brood;

brood brood_start(const workshop *shop, const view *seen, const individual *parent);

/* Fits and cross-validates the parent with `added`, without its term `replaced` (or -1), and
 * without any others that no longer pay their price. Returns the child's nodes, or 0 if `added`
 * has no usable values. */
size_t brood_try(brood *self, term *added, int replaced);

size_t individual_nodes(const individual *self);

/* The mean of `losses` over all folds, the hidden ones too, as an error in the target's unit. */
double individual_error(const individual *self, const view *seen);

/* The sum with its fitted weights, in the target's unit, over the matrix's columns. */
expr individual_formula(const individual *self, const workshop *shop);

void individual_pack(const individual *self, GByteArray *out);
individual *individual_unpack(const workshop *shop, const view *seen, bytes_reader *in);

#endif
