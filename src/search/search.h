/* A job from start to end. */
#ifndef SEARCH_SEARCH_H
#define SEARCH_SEARCH_H

#include "search/job.h"

typedef struct {
    const char *target;
    double done; /* The share of the stage's budget that is spent. */
    uint64_t generations;
    double best_error;
    bool is_final;
} search_progress;

/* How the caller hears of a search, on rank 0, and stops it. */
typedef struct {
    void (*note)(const char *sentence);
    void (*progress)(const search_progress *now);
    const volatile sig_atomic_t *interrupt;
} search_listener;

/* Collective, and errors are agreed. Goes on from the checkpoint in the job's folder, if there is
 * one, writes that folder, and on rank 0 sets `summary` to what summary.json holds. After a stop
 * with ERROR_STOPPED_EARLY in the last stage, that is of the best model so far. The job's column
 * names become those of its tables. */
bool search_run(job *whole, const search_listener *listener, json_t **summary, GError **error);

#endif
