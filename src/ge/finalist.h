/* The champion of one round of one island. */
#ifndef GE_FINALIST_H
#define GE_FINALIST_H

#include "ge/individual.h"

typedef struct {
    double merit;          /* Fitness over all folds, the hidden ones too. */
    double error;          /* The same without prices, in the target's unit. */
    uint64_t hidden_folds; /* A bit for each fold that its round never saw. */
    expr formula;          /* With its weights, over the matrix's columns. */
    GByteArray *packed;    /* The individual. */
} finalist;

finalist *finalist_new(const individual *champion, const workshop *shop, const view *seen);
void finalist_free(finalist *self); /* Accepts NULL. */
G_DEFINE_AUTOPTR_CLEANUP_FUNC(finalist, finalist_free)

void finalist_pack(const finalist *self, GByteArray *out);

/* Appends a count of finalists, and those finalists, from `in` to `all`. */
void finalist_unpack_all(bytes_reader *in, const workshop *shop, GPtrArray *all);

#endif
