/* The best of the rounds' champions, and what they say together. One network's error on one fold
 * is mostly luck; the verdict of many is not. */
#ifndef NN_JURY_H
#define NN_JURY_H

#include "fit/votes.h"
#include "island/evolver.h"
#include "nn/champion.h"

/* The one to drop from a list that has grown too long. */
guint jury_most_dispensable(const GArray *champions);

/* For each fold, the best of those that hid it, by their errors there and on the other folds; or,
 * if `blind`, on the other folds alone. The list borrows them. */
GPtrArray *jury_select(const GArray *champions, bool blind);

/* A verdict for each row, which the caller frees. With `unseen`, only the members that hid the
 * row's fold have a vote. */
verdict *jury_vote(const GPtrArray *members, const coding *codings, const batch *rows, bool unseen);

/* The real rows, then as many made-up ones around and beyond them, with the members' verdict as
 * their target. Sets `error` to that of the verdict on the real rows. */
batch jury_lessons(const GPtrArray *members, const coding *codings, const batch *real,
                   random_stream *random, double *error);

#endif
