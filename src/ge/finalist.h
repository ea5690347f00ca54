/* The champion of one round of one island. */
#ifndef GE_FINALIST_H
#define GE_FINALIST_H

#include "ge/individual.h"

typedef struct {
    double fitness;        /* On its own view. */
    double merit;          /* Over all folds, the hidden ones too, so that views compare. */
    uint64_t hidden_folds; /* A bit for each fold that its round never saw. */
    expr formula;          /* With its weights, over the matrix's columns. */
    GByteArray *packed;    /* The individual. */
} finalist;

finalist *finalist_new(const individual *champion, const workshop *shop, const view *seen);
void finalist_free(finalist *self);
void *finalist_share(const void *self, void *unused); /* A GCopyFunc: another reference. */

void finalist_pack_all(const GPtrArray *all, GByteArray *out);
void finalist_unpack_all(bytes_reader *in, const workshop *shop, GPtrArray *all); /* Appends. */

#endif
