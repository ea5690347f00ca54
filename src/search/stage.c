/* A stage from its checkpoint, or from nothing, to its end or to a stop. */
#include "search/stage.h"

#include "search/allocation.h"
#include "search/method.h"

#include <inttypes.h>

/* The best model so far is left out of a checkpoint where choosing it would take a larger share of
 * the time than this. */
static const double preview_share = 0.005;

static double read_clock(search *self)
{
    return self->saved->times.elapsed_s = clock_monotonic_s() - self->origin_s;
}

/* The clock starts in the latest stage of the checkpoint, when that has been restored. */
static void start_clock(search *self)
{
    double now_s = clock_monotonic_s();
    self->loading_s = now_s - self->launch_s - self->choosing_s;
    self->origin_s = now_s - self->saved->times.elapsed_s;
    /* An early first one puts a model on disk, and shows at once if it cannot be written. */
    bool is_first = self->saved->starts == 0;
    self->checkpoint_due_s =
        now_s + job_last(self->whole)->checkpoint_every_s / (is_first ? 10 : 1);
}

double stage_budget(const search *self, const running_stage *stage, size_t number)
{
    return pace_budget(job_last(self->whole)->time_s, job_time_share(self->whole, number), number,
                       self->whole->count, stage->pass_s);
}

static pace_order plan(search *self, running_stage *stage)
{
    const settings *wanted = &self->whole->stages[stage->number];
    checkpoint *saved = self->saved;
    if (stage->number + 1 < saved->stages->len)
        return (pace_order){.action = PACE_FINISH};
    if (!self->origin_s)
        start_clock(self);
    double now_s = read_clock(self);
    if (!stage->now.generations || stage->now.best_error < 0.999 * saved->record) {
        saved->record = stage->now.best_error;
        saved->record_at_s = now_s;
    }
    pace *rules = &stage->pace;
    rules->budget_s = fmin(stage_budget(self, stage, stage->number), INFINITY);
    rules->stalled_s = fmin(saved->record_at_s + wanted->patience_s, INFINITY);
    rules->allocation_s = self->allocation_end_s - self->origin_s - 2 * self->saving_s;
    rules->checkpoint_s = self->checkpoint_due_s - self->origin_s;
    pace_order order = pace_next(rules, now_s, &stage->now);
    stage_report(self, stage, order.action != PACE_EVOLVE && order.action != PACE_SAVE);
    return order;
}

/* The summary's layout is that of the last process that searched. */
static void note_progress(search *self)
{
    if (self->progressed)
        return;
    self->progressed = true;
    self->saved->starts++;
    json_decref(self->saved->layout);
    self->saved->layout = json_incref(self->layout);
    g_free(self->saved->slurm_job);
    self->saved->slurm_job = g_strdup(allocation_job());
}

static void evolve(search *self, running_stage *stage, pace_order order)
{
    double start_s = clock_monotonic_s();
    uint64_t before = stage->now.generations;
    deadline limit = {isfinite(order.cut_s) ? (gint64)ceil((start_s + order.cut_s) * 1e6)
                                            : G_MAXINT64,
                      self->listener->interrupt};
    stage->now = archipelago_advance(stage->islands, order.until, &limit);
    if (comm_rank() != 0)
        return;
    double leg_s = clock_monotonic_s() - start_s;
    stage->evolving_s += leg_s;
    search_times *times = &self->saved->times;
    times->computing_s += stage->now.computing_s;
    times->busiest_s += stage->now.busiest_s;
    times->waiting_s += fmax(0, leg_s - stage->now.computing_s);
    if (stage->now.generations > before) {
        stage->pace.leg_generations = stage->now.generations - before;
        stage->pace.leg_s = leg_s;
        note_progress(self);
    }
}

/* Collective: rank 0's answer. The others also wait here, so that its work is not taken for their
 * waiting in the next leg. */
static bool rank_0_says(bool answer)
{
    comm_broadcast_value(&answer, sizeof answer);
    return answer;
}

static void preview(search *self, running_stage *stage)
{
    double start_s = clock_monotonic_s();
    g_autoptr(GError) cause = NULL;
    if (!stage_preview(self, stage, &cause))
        search_note(self, "Warning: the best model so far was not written: %s.", cause->message);
    stage->preview_due_s = start_s + (clock_monotonic_s() - start_s) / preview_share;
}

static void save_on_the_way(search *self, running_stage *stage, bool with_model)
{
    double start_s = clock_monotonic_s();
    g_autoptr(GError) cause = NULL;
    bool saved = stage_save(self, stage, &cause);
    if (!saved)
        search_note(self, "Warning: no checkpoint was written, and any earlier one is kept: %s.",
                    cause->message);
    if (rank_0_says(with_model && saved && clock_monotonic_s() >= stage->preview_due_s))
        preview(self, stage);
    if (comm_rank() != 0)
        return;
    self->saving_s = clock_monotonic_s() - start_s;
    self->saved->times.io_s += self->saving_s;
    read_clock(self);
    stage->pace.checkpoint_generations = stage->now.generations;
    self->checkpoint_due_s = start_s + self->saving_s + job_last(self->whole)->checkpoint_every_s;
}

/* Sets `error` on rank 0. The checkpoint comes first, since a kill may follow soon. */
static void stop_early(search *self, running_stage *stage, pace_action reason, GError **error)
{
    const char *why = reason == PACE_INTERRUPTED ? "on a signal" : "before the allocation ends";
    uint64_t generations = stage->now.generations;
    if (rank_0_says(!generations || stage->evolving_s > 0) && !stage_save(self, stage, error))
        g_prefix_error(error, "stopped %s without a new checkpoint: ", why);
    if (generations)
        preview(self, stage);
    if (comm_rank() != 0 || *error)
        return;
    /* A script that requeues on ERROR_STOPPED_EARLY would do so for ever. */
    if (reason == PACE_ALLOCATION_ENDS && !self->progressed)
        (void)error_failed(error, "the allocation has no time left for a generation; ask Slurm "
                                  "for a longer --time");
    else
        g_set_error(error, EVOWATT_ERROR, ERROR_STOPPED_EARLY,
                    "stopped %s, with generation %" PRIu64 " of '%s' saved; to go on, run the same "
                    "command again%s",
                    why, generations, self->whole->stages[stage->number].target,
                    job_last(self->whole)->overwrite ? " without --overwrite" : "");
}

static bool run_to_end(search *self, running_stage *stage, GError **error)
{
    for (;;) {
        pace_order order = comm_rank() == 0 ? plan(self, stage) : (pace_order){0};
        comm_broadcast_value(&order, sizeof order);
        switch (order.action) {
        case PACE_EVOLVE:
            evolve(self, stage, order);
            break;
        case PACE_SAVE:
            save_on_the_way(self, stage, true);
            break;
        case PACE_FINISH:
            /* Even with no new generation: the same command must find the time spent. */
            if (rank_0_says(stage->evolving_s > 0))
                save_on_the_way(self, stage, false);
            stage_publish(self, stage, error);
            return comm_agree(error);
        default:
            stop_early(self, stage, order.action, error);
            return comm_agree(error);
        }
    }
}

/* On rank 0. What the checkpoint holds of the stage, if that has seen the same `data`. */
static const saved_stage *find_saved(search *self, size_t number, const dataset *data,
                                     GError **error)
{
    saved_stage *entry = checkpoint_stage(self->saved, number);
    uint64_t hash = dataset_hash(data);
    if (entry->generations && entry->data_hash != hash) {
        error_set_at(error, job_last(self->whole)->out, 0,
                     "stage %zu's data come out differently here than where its checkpoint was "
                     "written; go on with the same evowatt on the same kind of processor",
                     number + 1);
        return NULL;
    }
    entry->data_hash = hash;
    if (entry->generations && number + 1 == self->saved->stages->len)
        search_note(self, "Resuming '%s' at generation %" PRIu64 ", after %.1f s of search.",
                    self->whole->stages[number].target, entry->generations,
                    self->saved->times.elapsed_s);
    return entry;
}

static bool restore(search *self, running_stage *stage, GError **error)
{
    const saved_stage *entry =
        comm_rank() == 0 ? find_saved(self, stage->number, stage->evolver->context.data, error)
                         : NULL;
    if (!comm_agree(error))
        return false;
    uint64_t generations = entry ? entry->generations : 0;
    comm_broadcast_value(&generations, sizeof generations);
    if (generations &&
        !archipelago_restore(stage->islands, entry ? entry->states : NULL, generations, error)) {
        g_prefix_error(error, "%s: cannot use the checkpoint: ", job_last(self->whole)->out);
        return false;
    }
    stage->first_generations = stage->saved_generations = generations;
    stage->pace.checkpoint_generations = generations;
    stage->now = archipelago_advance(stage->islands, generations,
                                     &(deadline){G_MAXINT64, self->listener->interrupt});
    return true;
}

static problem *pose(search *self, size_t number, GError **error)
{
    problem_source from = {self->whole, number, self->tables->pdata[number],
                           (model **)self->models->pdata, self->held_out->pdata[number]};
    problem *task = number ? problem_new(&from, error) : g_steal_pointer(&self->first);
    /* A grey box's network has the rows of its formula, whose notes are out already. */
    bool repeats = self->whole->stages[number].method == METHOD_GREY;
    for (guint n = 0; task && !repeats && n < task->notes->len; n++)
        self->listener->note(task->notes->pdata[n]);
    return task;
}

/* The network paper cuts no connection. */
static double pass_s(const settings *stage, const sample *rows)
{
    bool dense = stage->method != METHOD_GE && stage->preset == PRESET_PAPER;
    return pace_pass(rows->rows, rows->input_count, dense ? stage->nn.hidden_nodes : 0);
}

bool stage_run(search *self, size_t number, GError **error)
{
    const settings *wanted = &self->whole->stages[number];
    g_autoptr(problem) task = comm_rank() == 0 ? pose(self, number, error) : NULL;
    if (!comm_agree(error))
        return false;
    evolver_context context = {.kernel = self->kernel,
                               .seed = wanted->seed,
                               .stage = (uint32_t)number,
                               .island_count = self->islands};
    g_autoptr(method) way = method_new(wanted, task ? &task->searched.view : NULL, context, error);
    if (!way)
        return false;
    g_autoptr(archipelago) islands =
        archipelago_new(way->evolver, (migration){wanted->topology, wanted->migration_interval});
    pace rules = {.most_generations = wanted->generations ? wanted->generations : UINT64_MAX,
                  .goal_error = way->goal_error,
                  .exchange_interval = wanted->migration_interval,
                  .ranks = comm_size()};
    running_stage stage = {number,        task,
                           way->evolver,  islands,
                           .pace = rules, .pass_s = task ? pass_s(wanted, &task->training) : 0};
    return restore(self, &stage, error) && run_to_end(self, &stage, error);
}
