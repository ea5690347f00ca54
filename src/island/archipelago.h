/* Logical islands, dealt out to ranks, and the loop that evolves them. All is collective. */
#ifndef ISLAND_ARCHIPELAGO_H
#define ISLAND_ARCHIPELAGO_H

#include "island/history.h"

typedef enum { TOPOLOGY_RING, TOPOLOGY_RANDOM, TOPOLOGY_NONE } topology;

typedef struct {
    topology topology;
    uint64_t interval; /* Generations between exchanges. */
} migration;

typedef struct archipelago archipelago;

archipelago *archipelago_new(evolver *method, migration plan);
void archipelago_free(archipelago *self); /* Accepts NULL. */
G_DEFINE_AUTOPTR_CLEANUP_FUNC(archipelago, archipelago_free)

/* What all ranks know after each stretch. */
typedef struct {
    uint64_t generations; /* Whole ones, on every island. */
    double best_error;
    bool out_of_time; /* On any rank. */
    bool flagged;     /* Any rank passed `flag`. */
} archipelago_state;

/* Evolves up to the next exchange, or until `generations` are done. A stretch that the deadline
 * cuts short on any rank is undone on all, except the first generation, which always ends. */
archipelago_state archipelago_advance(archipelago *self, uint64_t generations,
                                      const deadline *limit, bool flag);

/* Where this rank's time went. */
typedef struct {
    double computing_s, waiting_s;
} archipelago_times;

archipelago_times archipelago_timing(const archipelago *self);

typedef enum { GATHER_STATE, GATHER_FINALISTS, GATHER_HISTORY } gathered;

/* On rank 0, a GByteArray for each island; elsewhere, an empty list.
 * GATHER_STATE includes the migrants in flight. GATHER_HISTORY is for history_unpack. */
GPtrArray *archipelago_gather(archipelago *self, gathered what);

/* Continues from what GATHER_STATE gave after `generations`. Only rank 0 passes `states`. */
bool archipelago_restore(archipelago *self, GPtrArray *states, uint64_t generations,
                         GError **error);

#endif
