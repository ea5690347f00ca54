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

/* What all ranks know after each leg. */
typedef struct {
    uint64_t generations, evaluations; /* Whole generations, on every island. */
    double best_error;
    bool interrupted;              /* On any rank. */
    double computing_s, busiest_s; /* In this leg: the mean of the ranks, and the most. */
} archipelago_state;

/* Evolves until `generations` are done. On the way a rank waits only for its own migrants, and all
 * meet once, at the end. Where legs begin and end has no effect on the islands. A leg that the
 * deadline cuts short on any rank is undone on all. */
archipelago_state archipelago_advance(archipelago *self, uint64_t generations,
                                      const deadline *limit);

typedef enum { GATHER_STATE, GATHER_FINALISTS, GATHER_HISTORY } gathered;

/* On rank 0, a GByteArray for each island; elsewhere, an empty list.
 * GATHER_STATE includes the migrants in flight. GATHER_HISTORY is for history_unpack. */
GPtrArray *archipelago_gather(archipelago *self, gathered what);

/* Continues from what GATHER_STATE gave after `generations`. Only rank 0 passes `states`. */
bool archipelago_restore(archipelago *self, GPtrArray *states, uint64_t generations,
                         GError **error);

#endif
