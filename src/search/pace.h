/* When to meet, to save and to stop: all that the clock decides, and rank 0 decides it for all.
 * Times are on the search's clock, which runs on through restarts. */
#ifndef SEARCH_PACE_H
#define SEARCH_PACE_H

#include "island/archipelago.h"

typedef struct {
    /* The stage ends with the first of these. One that is not set is UINT64_MAX or infinite. */
    uint64_t most_generations;
    double budget_s, stalled_s;

    /* It also ends at the first exchange with a best error below this, unless that is 0. */
    double goal_error;
    uint64_t exchange_interval;

    double allocation_s;             /* By when to stop, to be saved before the job is killed. */
    double checkpoint_s;             /* When the next is due. */
    uint64_t checkpoint_generations; /* At the last try, whether or not it was written. */
    int ranks;

    /* Of the last whole leg in this process, or 0. */
    uint64_t leg_generations;
    double leg_s;
} pace;

typedef enum {
    PACE_EVOLVE,
    PACE_SAVE,
    PACE_FINISH,
    PACE_INTERRUPTED,
    PACE_ALLOCATION_ENDS
} pace_action;

typedef struct {
    pace_action action;
    uint64_t until; /* For PACE_EVOLVE: the generations at the leg's end, */
    double cut_s;   /* and after how long to give the leg up. */
} pace_order;

/* The seconds that scoring a model, or setting up a stage, takes on one core. They are not
 * measured, so that a finished search stays finished when its command is run again. `dense_nodes`
 * are the hidden nodes that take every input. */
double pace_pass(size_t rows, size_t inputs, size_t dense_nodes);

/* When stage `number` of `count` must stop searching, if `share` of the job's `time_s` is used up
 * by its end. On a long table that leaves time to score the models and to set up the later stages.
 */
double pace_budget(double time_s, double share, size_t number, size_t count, double pass_s);

pace_order pace_next(const pace *self, double now_s, const archipelago_state *state);

#endif
