/* An island's progress, thinned as it grows so that any search fits in the same space. */
#ifndef ISLAND_HISTORY_H
#define ISLAND_HISTORY_H

#include "island/evolver.h"

enum { HISTORY_LENGTH = 256 };

typedef struct {
    uint64_t generation;
    island_status status;
} history_entry;

/* Starts as {0}. Holds the generations that are multiples of 2^thinning, and the latest. */
typedef struct {
    history_entry entries[HISTORY_LENGTH + 1];
    uint64_t count, thinning;
} history;

void history_add(history *self, uint64_t generation, island_status status);
void history_pack(const history *self, GByteArray *out);
void history_unpack(history *self, bytes_reader *in);

#endif
