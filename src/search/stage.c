#include "search/stage.h"

#include "island/archipelago.h"
#include "search/method.h"

#include <inttypes.h>

static double seconds_since(gint64 then_us)
{
    return (double)(g_get_monotonic_time() - then_us) / G_USEC_PER_SEC;
}

/* The stages share the time equally, and one that ends early leaves the rest to the next. */
static deadline stage_deadline(const search *self, size_t number)
{
    double time_s =
        self->whole->stages[number].time_s * (double)(number + 1) / (double)self->whole->count;
    return (deadline){isnan(time_s) ? G_MAXINT64 : self->start_us + (gint64)(time_s * 1e6),
                      self->listener->interrupt};
}

/* Returns the number of whole generations. */
static uint64_t evolve(const search *self, size_t number, archipelago *islands)
{
    const settings *stage = &self->whole->stages[number];
    uint64_t generations = stage->generations ? stage->generations : UINT64_MAX;
    deadline limit = stage_deadline(self, number);
    gint64 start_us = g_get_monotonic_time(), improved_us = start_us;
    double record = INFINITY;
    for (;;) {
        bool stalled = comm_rank() == 0 && seconds_since(improved_us) > stage->patience_s;
        archipelago_state now = archipelago_advance(islands, generations, &limit, stalled);
        bool improved = now.best_error < 0.999 * record;
        if (improved) {
            record = now.best_error;
            improved_us = g_get_monotonic_time();
        }
        double done = fmax((double)now.generations / (double)generations,
                           1e6 * seconds_since(start_us) / (double)(limit.end_us - start_us));
        bool over = now.out_of_time || now.generations >= generations || (now.flagged && !improved);
        if (comm_rank() == 0)
            self->listener->progress(&(search_progress){stage->target, CLAMP(done, 0, 1),
                                                        now.generations, now.best_error, over});
        if (over)
            return now.generations;
    }
}

static problem *pose(const search *self, size_t number, GError **error)
{
    problem_source from = {self->whole, number, self->tables->pdata[number],
                           (model **)self->models->pdata, self->held_out->pdata[number]};
    problem *task = problem_new(&from, error);
    for (guint n = 0; task && n < task->notes->len; n++)
        self->listener->note(task->notes->pdata[n]);
    return task;
}

bool stage_run(search *self, size_t number, GError **error)
{
    const settings *stage = &self->whole->stages[number];
    g_autoptr(problem) task = comm_rank() == 0 ? pose(self, number, error) : NULL;
    if (!comm_agree(error))
        return false;
    evolver_context context = {.kernel = self->kernel,
                               .seed = stage->seed,
                               .stage = (uint32_t)number,
                               .island_count = self->islands};
    g_autoptr(method) way = method_new(stage, task ? &task->training : NULL, context, error);
    if (!way)
        return false;
    g_autoptr(archipelago) islands =
        archipelago_new(way->evolver, (migration){stage->topology, stage->migration_interval});
    if (number == 0)
        self->start_us = g_get_monotonic_time();
    uint64_t generations = evolve(self, number, islands);
    self->computing_s += archipelago_timing(islands).computing_s;
    self->waiting_s += archipelago_timing(islands).waiting_s;

    gint64 stopped_us = g_get_monotonic_time();
    g_autoptr(GPtrArray) finalists = archipelago_gather(islands, GATHER_FINALISTS);
    g_autoptr(GPtrArray) histories = archipelago_gather(islands, GATHER_HISTORY);
    json_t *record =
        task ? stage_conclude(self, number, task, way->evolver, finalists, histories, error) : NULL;
    if (record) {
        json_object_set_new(record, "generations", json_integer((json_int_t)generations));
        json_object_set_new(record, "data_hash",
                            json_sprintf("%016" PRIx64, dataset_hash(way->data)));
    }
    self->choosing_s += seconds_since(stopped_us);
    return comm_agree(error);
}
