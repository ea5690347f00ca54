/* One island with its mail, and the ranks' shares of them. For this folder only. */
#ifndef ISLAND_ISLAND_H
#define ISLAND_ISLAND_H

#include "island/archipelago.h"

typedef struct {
    uint32_t number;
    void *state;
    history history;
    /* Each is a series of the sender's number and its message, in the order of the routes. */
    GByteArray *arrived;  /* To be taken in before the next generation. */
    GByteArray *received; /* Sent at the last exchange, and due at the next. */
    GByteArray *snapshot; /* Of all the above, from before the current leg. */
} island;

struct archipelago {
    evolver *method;
    migration plan;
    int *owners;     /* The rank of each island. */
    island *islands; /* This rank's. */
    size_t count;
    uint32_t *peers; /* Room for the routes of one island. */
    uint64_t generations;
    bool in_flight; /* The messages of the last exchange have not been received yet. */
    bool cut_short; /* This leg will be undone. */
    double best_error;
};

void island_pack(const archipelago *self, const island *source, GByteArray *out);
bool island_unpack(const archipelago *self, island *target, bytes_reader in);
void island_reset(const archipelago *self, island *target); /* As before generation 0. */

/* Called when `generations` has reached a multiple of the interval. */
void migration_exchange(archipelago *self);

/* Receives the messages that are in flight, if any. */
void migration_settle(archipelago *self);

/* False if a message made no sense, as only one from a damaged checkpoint can. */
bool migration_take_in(const archipelago *self, island *target);

#endif
