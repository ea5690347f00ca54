/* A scaling study: runs of one search on different numbers of cores, from their summaries. */
#ifndef SEARCH_SCALING_H
#define SEARCH_SCALING_H

#include "base/error.h"

#include <stdint.h>

typedef struct {
    char *folder;
    int nodes, ranks, threads, cores, islands; /* `cores` is ranks x threads. */
    uint64_t generations;                      /* Of all stages. */
    double seconds;                            /* Of searching, without loading and choosing. */

    /* Island-generations per second, over those of the run on the fewest cores; and that over the
     * ratio of their cores. */
    double speedup, efficiency;

    double imbalance;              /* The busiest rank's computing over the mean rank's, less 1. */
    double computing, waiting, io; /* Shares of the mean rank's time, which add up to 1. */
} scaling_run;

typedef enum {
    SCALING_STRONG, /* The same islands in all runs. */
    SCALING_WEAK,   /* The same number of islands for each core. */
    SCALING_MIXED,
} scaling_kind;

typedef struct {
    scaling_kind kind;
    scaling_run *runs; /* From the fewest cores. */
    size_t count;
    bool models_differ; /* Between runs with the same islands and generations: a fault. */
    GPtrArray *notes;   /* Sentences: whether the models are the same, and any doubts. */
} scaling_study;

/* Takes one or more folders. Refuses runs that differ in their data or search settings. */
scaling_study *scaling_read(const char *const *folders, size_t count, GError **error);
void scaling_free(scaling_study *self); /* Accepts NULL. */
G_DEFINE_AUTOPTR_CLEANUP_FUNC(scaling_study, scaling_free)

#endif
