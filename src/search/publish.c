/* What a stage leaves in the job's folder: checkpoints and models. */
#include "search/stage.h"

#include <inttypes.h>
#include <unistd.h>

bool stage_save(search *self, running_stage *stage, GError **error)
{
    g_autoptr(GPtrArray) states =
        stage->now.generations ? archipelago_gather(stage->islands, GATHER_STATE) : NULL;
    if (comm_rank() != 0)
        return true;
    saved_stage *entry = checkpoint_stage(self->saved, stage->number);
    entry->generations = stage->now.generations;
    if (states) {
        g_ptr_array_set_size(entry->states, 0);
        g_ptr_array_extend_and_steal(entry->states, g_steal_pointer(&states));
    }
    bool saved = checkpoint_save(self->saved, job_last(self->whole)->out, error);
    json_object_set_new(self->status, "checkpoint_error",
                        saved ? json_null() : json_string((*error)->message));
    if (saved)
        stage->saved_generations = entry->generations;
    json_object_set_new(self->status, "saved_generations",
                        json_integer((json_int_t)stage->saved_generations));
    return saved;
}

static json_t *summarise(const search *self, const model *final, bool finished)
{
    const search_times *times = &self->saved->times;
    json_t *summary = records_summary(&self->records, final);
    g_autofree char *mpi = comm_library();
    json_t *timings = json_pack("{s:f, s:f, s:f, s:f, s:f, s:f, s:f}", "loading_s", self->loading_s,
                                "searching_s", times->elapsed_s, "computing_s", times->computing_s,
                                "waiting_s", times->waiting_s, "io_s", times->io_s, "busiest_s",
                                times->busiest_s, "choosing_s", self->choosing_s);
    json_object_update_new(summary, json_pack("{s:b, s:I, s:O, s:o, s:{s:s, s:s}}", "finished",
                                              finished, "starts", (json_int_t)self->saved->starts,
                                              "layout", self->saved->layout, "timings", timings,
                                              "versions", "evowatt", EVOWATT_VERSION, "mpi", mpi));
    return summary;
}

static bool write_model(search *self, bool finished, GError **error)
{
    const char *folder = job_last(self->whole)->out;
    g_autoptr(model) final = model_chain((const model **)self->models->pdata, self->models->len);
    if (self->models->len < self->whole->count) {
        g_autofree char *path = g_strdup_printf("%s/stage%u.json", folder, self->models->len);
        /* On its own, a grey-box model's formula predicts the column, not a part of it. */
        g_free(final->target.name);
        final->target.name = g_strdup(self->whole->stages[self->models->len - 1].target);
        return model_write(final, path, error);
    }
    /* It is drawn when the command ends, and until then would show another model. */
    g_autofree char *report = g_build_filename(folder, "report.html", NULL);
    unlink(report);
    g_autoptr(json_t) summary = summarise(self, final, finished);
    if (!records_write(&self->records, folder, final, summary, error))
        return false;
    self->summary = g_steal_pointer(&summary);
    return true;
}

static bool conclude(search *self, const running_stage *stage, bool finished, GError **error)
{
    double start_s = clock_monotonic_s();
    g_autoptr(GPtrArray) finalists = archipelago_gather(stage->islands, GATHER_FINALISTS);
    g_autoptr(GPtrArray) histories = archipelago_gather(stage->islands, GATHER_HISTORY);
    if (comm_rank() != 0)
        return true;
    g_clear_pointer(&self->summary, json_decref);
    json_t *record = stage_conclude(self, stage->number, stage->task, stage->evolver, finalists,
                                    histories, error);
    if (!record)
        return false;
    uint64_t data_hash = checkpoint_stage(self->saved, stage->number)->data_hash;
    json_object_set_new(record, "generations", json_integer((json_int_t)stage->now.generations));
    json_object_set_new(record, "data_hash", json_sprintf("%016" PRIx64, data_hash));
    self->choosing_s += clock_monotonic_s() - start_s;

    /* The job goes on without an earlier stage's file. */
    g_autoptr(GError) cause = NULL;
    if (write_model(self, finished, &cause))
        return true;
    if (self->models->len == self->whole->count) {
        g_propagate_error(error, g_steal_pointer(&cause));
        return false;
    }
    search_note(self, "Warning: %s.", cause->message);
    return true;
}

bool stage_publish(search *self, const running_stage *stage, GError **error)
{
    return conclude(self, stage, true, error);
}

bool stage_preview(search *self, const running_stage *stage, GError **error)
{
    if (comm_rank() != 0)
        return conclude(self, stage, false, error);
    /* Concluding adds to the records, the models and the notes, so it gets copies. */
    search trial = *self;
    trial.records = records_new();
    g_string_assign(trial.records.history, self->records.history->str);
    json_array_extend(trial.records.stages, self->records.stages);
    GPtrArray *notes = stage->task->notes;
    stage->task->notes = g_ptr_array_copy(notes, (GCopyFunc)(void (*)(void))g_strdup, NULL);

    bool written = conclude(&trial, stage, false, error);

    self->summary = trial.summary;
    records_clear(&trial.records);
    g_ptr_array_set_size(self->models, (gint)stage->number);
    g_ptr_array_unref(stage->task->notes);
    stage->task->notes = notes;
    return written;
}
