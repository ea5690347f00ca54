/* What a search method provides. It knows nothing of ranks or files.
 *
 * An island's functions run in an OpenMP task, beside those of other islands, and may spread their
 * own work with `taskloop`. What they do must depend only on the island's state and arguments. */
#ifndef ISLAND_EVOLVER_H
#define ISLAND_EVOLVER_H

#include "base/bytes.h"
#include "fit/dataset.h"

#include <signal.h>

/* What is the same on every rank. */
typedef struct {
    const dataset *data;
    const kernel *kernel;
    uint64_t seed;
    uint32_t stage, island_count;
} evolver_context;

typedef struct {
    gint64 end_us;                          /* On g_get_monotonic_time's clock. */
    const volatile sig_atomic_t *interrupt; /* Stops at once when it is not 0. May be NULL. */
} deadline;

static inline bool deadline_passed(const deadline *self)
{
    return (self->interrupt && *self->interrupt) || g_get_monotonic_time() >= self->end_us;
}

static inline random_stream evolver_random(const evolver_context *context, uint32_t island,
                                           uint64_t generation, uint32_t individual,
                                           random_purpose purpose)
{
    return random_open(
        (random_key){context->seed, generation, context->stage, island, individual, purpose});
}

/* Counts run from the start of the search. */
typedef struct {
    uint64_t population, nodes; /* `nodes` is the size of the best individual. */
    double error;               /* Of the best one now, in the target's unit; inf if none. */
    double best_error;          /* The same, for the best that the island has had. */
    uint64_t evaluations, evaluated_nodes, duplicates;
    uint64_t migrants, migrant_children; /* Taken in, and bred from those. */
} island_status;

void island_status_add(island_status *total, const island_status *part); /* Just the counts. */

typedef struct {
    double predicted, measured;
    size_t fold;
} prediction;

/* The outcome of a search. Its models have all of the sample's inputs, in order. */
typedef struct {
    GPtrArray *front;  /* Of models, from the smallest. */
    size_t pick;       /* The one that is recommended. */
    GArray *unseen;    /* Of predictions that were made without the row's fold. May stay empty. */
    double *agreement; /* For each input, the share of finalists that use it. */
    GPtrArray *notes;  /* Sentences for the summary. */
} evolver_outcome;

typedef struct evolver evolver;

typedef struct {
    void (*free)(evolver *self);
    void *(*island_new)(evolver *self, uint32_t number);
    void (*island_free)(void *island);

    /* Generation 0 makes the first population. Returns false if it gave up at the deadline, and
     * the island is then restored from its last packed state. */
    bool (*step)(void *island, uint64_t generation, const deadline *limit);
    island_status (*status)(const void *island);

    /* A message goes along each route at each exchange, even if it is empty. */
    void (*emigrate)(void *island, uint64_t exchange, uint32_t to, GByteArray *out);
    void (*immigrate)(void *island, uint32_t from, bytes_reader *in);

    /* Optional, in place of the user's topology: fills `peers`, which has room for every island,
     * with those that `island` sends to, or hears from, and returns their number. */
    size_t (*routes)(const evolver *self, uint64_t exchange, uint32_t island, bool outgoing,
                     uint32_t *peers);

    /* Optional: the work in one of the island's generations, relative to the other islands'. */
    double (*cost)(const evolver *self, uint32_t island);

    /* Everything that later steps depend on. `unpack` fills a new island, and sets `in->failed`
     * if the bytes make no sense. */
    void (*pack)(const void *island, GByteArray *out);
    void (*unpack)(void *island, bytes_reader *in);

    /* An island's entries for the final choice, which rank 0 makes from those of all islands. */
    void (*finalists)(const void *island, GByteArray *out);
    bool (*choose)(evolver *self, bytes_reader *finalists, const sample *rows,
                   evolver_outcome *outcome, GError **error);

    /* Migrants are taken in at the exchange that sends them, not at the next. */
    bool synchronous;
} evolver_class;

/* The first member of each method's own struct. */
struct evolver {
    const evolver_class *class;
    evolver_context context;
};

void evolver_free(evolver *self); /* Accepts NULL. */
G_DEFINE_AUTOPTR_CLEANUP_FUNC(evolver, evolver_free)

evolver_outcome evolver_outcome_new(size_t input_count);
void evolver_outcome_clear(evolver_outcome *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(evolver_outcome, evolver_outcome_clear)

#endif
