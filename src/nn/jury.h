/* The best of the rounds' champions, and what they say together. One network's error on one fold
 * is mostly luck; the median of many is not. */
#ifndef NN_JURY_H
#define NN_JURY_H

#include "island/evolver.h"
#include "nn/champion.h"

/* The one to drop from a list that has grown too long. */
guint jury_most_dispensable(const GArray *champions);

/* For each fold, the best of those that hid it, by their errors there and on the other folds; or,
 * if `blind`, on the other folds alone. The list borrows them. */
GPtrArray *jury_select(const GArray *champions, bool blind);

/* For each row, the members' median, and how far they differ. With `unseen`, only those that hid
 * the row's fold have a vote, and the median is NaN if there are none. */
typedef struct {
    float *median, *spread;
} jury_verdicts;

jury_verdicts jury_vote(const GPtrArray *members, const coding *codings, const batch *rows,
                        bool unseen);
void jury_verdicts_clear(jury_verdicts *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(jury_verdicts, jury_verdicts_clear)

/* The real rows, then as many made-up ones around and beyond them, with the members' median as
 * their target. Sets `error` to that of the median on the real rows. */
batch jury_lessons(const GPtrArray *members, const coding *codings, const batch *real,
                   random_stream *random, double *error);

#endif
