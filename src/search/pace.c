#include "search/pace.h"

#include <math.h>

/* At a leg's end all ranks wait for the slowest, which costs less of a long leg, and more with more
 * ranks. A signal undoes the leg under way. */
static const double leg_s_per_rank = 0.25, longest_leg_s = 20;
enum { LEG_GROWTH = 4 };

static const double pass_s_per_row = 1.6e-7, pass_s_per_cell = 2e-9, pass_s_per_weight = 4e-10;
static const double least_searching_share = 0.25;

double pace_pass(size_t rows, size_t inputs, size_t dense_nodes)
{
    double cell_s = pass_s_per_cell + pass_s_per_weight * (double)dense_nodes;
    return (double)rows * (pass_s_per_row + cell_s * (double)inputs);
}

double pace_budget(double time_s, double share, size_t number, size_t count, double pass_s)
{
    double passes = (double)(2 * count - 1);
    pass_s = fmin(pass_s, (1 - least_searching_share) * time_s / passes);
    return share * (time_s - passes * pass_s) + 2 * (double)number * pass_s;
}

pace_order pace_next(const pace *self, double now_s, const archipelago_state *state)
{
    uint64_t generations = state->generations;
    uint64_t past_exchange = generations % self->exchange_interval;
    /* A stage needs one generation to have a model, whatever its budget. */
    double budget_s = generations ? self->budget_s : INFINITY;
    double stalled_s = generations ? self->stalled_s : INFINITY;
    double generation_s = self->leg_generations ? self->leg_s / (double)self->leg_generations : 0;
    if (generations >= self->most_generations || now_s >= fmin(budget_s, stalled_s) ||
        (state->best_error < self->goal_error && past_exchange == 0))
        return (pace_order){.action = PACE_FINISH};
    if (state->interrupted)
        return (pace_order){.action = PACE_INTERRUPTED};
    /* Not every method can give up in the middle of a generation. */
    if (now_s + 1.5 * generation_s >= self->allocation_s)
        return (pace_order){.action = PACE_ALLOCATION_ENDS};
    if (now_s >= self->checkpoint_s && generations > self->checkpoint_generations)
        return (pace_order){.action = PACE_SAVE};

    /* Legs shorten towards a cut, so that it undoes little. */
    double cut_s = fmin(budget_s, self->allocation_s) - now_s;
    double length_s = fmin(fmin(leg_s_per_rank * self->ranks, longest_leg_s), cut_s / 2);
    length_s = fmin(length_s, fmin(self->checkpoint_s, stalled_s) - now_s);
    double fitting =
        fmin(ceil(length_s / generation_s), LEG_GROWTH * (double)self->leg_generations);
    uint64_t count = (uint64_t)fmax(1, fitting);
    /* Where a search reaches its goal must not depend on the clock. */
    if (self->goal_error > 0)
        count = MIN(count, self->exchange_interval - past_exchange);
    return (pace_order){PACE_EVOLVE, MIN(generations + count, self->most_generations), cut_s};
}
