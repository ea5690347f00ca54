/* New genomes for terms. Each follows the derivation tree, so it always maps, and a change to one
 * part leaves the meaning of the others alone. They return false if the result is too long. */
#ifndef GE_VARY_H
#define GE_VARY_H

#include "ge/term.h"

typedef struct {
    const workshop *shop;
    const view *seen;
    random_stream *random;
} variation;

bool vary_create(const variation *self, genome *out);

/* Chooses again at one point of the derivation, and mostly keeps what lay below it. */
bool vary_mutate(const variation *self, const term *parent, genome *out);

/* Replaces a subtree with one of the same rule from `donor`. */
bool vary_cross(const variation *self, const term *parent, const term *donor, genome *out);

/* Moves one tunable constant. */
bool vary_constant(const variation *self, const term *parent, genome *out);

#endif
