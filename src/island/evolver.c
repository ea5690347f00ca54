#include "island/evolver.h"

void island_status_add(island_status *total, const island_status *part)
{
    total->evaluations += part->evaluations;
    total->evaluated_nodes += part->evaluated_nodes;
    total->duplicates += part->duplicates;
    total->migrants += part->migrants;
    total->migrant_children += part->migrant_children;
}

void evolver_free(evolver *self)
{
    if (self)
        self->class->free(self);
}

evolver_outcome evolver_outcome_new(size_t input_count)
{
    return (evolver_outcome){.front = g_ptr_array_new_with_free_func((GDestroyNotify)model_free),
                             .unseen = g_array_new(FALSE, FALSE, sizeof(prediction)),
                             .agreement = g_new0(double, input_count),
                             .notes = g_ptr_array_new_with_free_func(g_free)};
}

void evolver_outcome_clear(evolver_outcome *self)
{
    g_clear_pointer(&self->front, g_ptr_array_unref);
    g_clear_pointer(&self->unseen, g_array_unref);
    g_clear_pointer(&self->agreement, g_free);
    g_clear_pointer(&self->notes, g_ptr_array_unref);
}
