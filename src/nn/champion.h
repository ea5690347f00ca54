/* The champion of one round of the default search. */
#ifndef NN_CHAMPION_H
#define NN_CHAMPION_H

#include "nn/train.h"

/* How a round trains its networks. */
typedef struct {
    uint64_t coding, hidden_fold;
    penalties prices;
} recipe;

typedef struct {
    recipe made;
    uint64_t generations;
    double seen_error, hidden_error; /* In the target's unit. */
    network *net;
} champion;

GArray *champion_list_new(void); /* It owns their networks. */
void champion_pack(const champion *self, GByteArray *out);

/* Appends `count` of them to `all`. */
void champion_unpack(bytes_reader *in, size_t count, const coding *codings, size_t coding_count,
                     GArray *all);

#endif
