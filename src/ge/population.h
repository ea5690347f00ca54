/* A population of sums on one view, and how it breeds. */
#ifndef GE_POPULATION_H
#define GE_POPULATION_H

#include "ge/individual.h"

enum { TRIED_SLOTS = 1 << 13 };

typedef struct {
    const workshop *shop;
    view *seen;
    expr pilot;         /* By which the view is damped, for an absolute loss; else empty. */
    GPtrArray *members; /* Of individuals, the fittest first. */
    uint16_t tried[TRIED_SLOTS]; /* Fingerprints of recent children, so as not to repeat them. */
} population;

/* Takes `seen`. It starts with one member, which has no terms. */
population *population_new(const workshop *shop, view *seen);
void population_free(population *self); /* Accepts NULL. */
G_DEFINE_AUTOPTR_CLEANUP_FUNC(population, population_free)

/* Takes `added`, which stays at least until the end of the next generation, and is a parent in it
 * if it is a migrant. A copy of a member is dropped. */
void population_add(population *self, individual *added);

/* One generation. Each brood draws from `key` with its own number, and `counts` is added to.
 * If `champions` is not NULL, champions[k] is kept as the fittest child with k terms. */
void population_step(population *self, random_key key, const deadline *limit, island_status *counts,
                     individual **champions);

void population_keep_champion(const population *self, const individual *child,
                              individual **champions);

static inline const individual *population_best(const population *self)
{
    return self->members->pdata[0];
}

void population_pack(const population *self, GByteArray *out);
void population_unpack(population *self, bytes_reader *in);

#endif
