/* One stage of a running job. For this folder only. */
#ifndef SEARCH_STAGE_H
#define SEARCH_STAGE_H

#include "search/records.h"
#include "search/search.h"

typedef struct {
    const job *whole;
    const search_listener *listener;
    const kernel *kernel;
    uint32_t islands;
    gint64 start_us; /* Of the search, after loading. */
    double computing_s, waiting_s, choosing_s;

    /* On rank 0. */
    GPtrArray *tables;   /* For each stage. */
    GPtrArray *held_out; /* For each stage, the workloads that later stages hold out. */
    GPtrArray *models;   /* Of the finished stages. */
    records records;
} search;

/* Collective. Searches, and on rank 0 adds the stage's model and records. */
bool stage_run(search *self, size_t number, GError **error);

/* On rank 0. Appends the stage's model to `models`, and returns its object in the records. */
json_t *stage_conclude(search *self, size_t number, problem *task, evolver *chooser,
                       const GPtrArray *finalists, const GPtrArray *histories, GError **error);

#endif
