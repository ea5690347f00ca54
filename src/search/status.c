#include "search/status.h"

#include "search/allocation.h"
#include "search/stage.h"

#define STATUS_FORMAT "evowatt-status"
enum { STATUS_VERSION = 1, STATUS_EVERY_S = 2 };

/* A failure is passed over: the next checkpoint meets the same one, and reports it. */
static void write_status(search *self, const char *state)
{
    g_autoptr(GDateTime) now = g_date_time_new_now_utc();
    g_autofree char *stamp = g_date_time_format(now, "%FT%TZ");
    g_autoptr(json_t) status = json_pack(
        "{s:s, s:i, s:s, s:s, s:o*, s:s?, s:O}", "format", STATUS_FORMAT, "version", STATUS_VERSION,
        "state", state, "updated", stamp, "host", json_string(g_get_host_name()), "slurm_job",
        allocation_job(), "layout", self->saved->layout);
    json_object_update(status, self->status);
    g_autofree char *path = g_build_filename(job_last(self->whole)->out, "status.json", NULL);
    json_file_write(status, path, NULL);
    self->status_due_s = clock_monotonic_s() + STATUS_EVERY_S;
}

/* To the end of the job, if later stages' generations take as long as this one's. */
static double time_left_s(const search *self, const running_stage *stage, double generation_s)
{
    double generations = -(double)stage->now.generations;
    for (size_t s = stage->number; s < self->whole->count; s++) {
        uint64_t wanted = self->whole->stages[s].generations;
        generations += wanted ? (double)wanted : INFINITY;
    }
    double left_s = fmin(job_last(self->whole)->time_s - self->saved->times.elapsed_s,
                         generations * generation_s);
    return left_s < 0 ? 0 : left_s;
}

void stage_report(search *self, const running_stage *stage, bool is_final)
{
    const settings *wanted = &self->whole->stages[stage->number];
    const archipelago_state *now = &stage->now;
    const pace *rules = &stage->pace;
    double elapsed_s = self->saved->times.elapsed_s;
    double allowed_s =
        rules->budget_s - (stage->number ? stage_budget(self, stage, stage->number - 1) : 0);
    double done = fmax((double)now->generations / (double)rules->most_generations,
                       1 - (rules->budget_s - elapsed_s) / allowed_s);
    done = CLAMP(done, 0, 1);
    if (now->generations)
        self->listener->progress(
            &(search_progress){wanted->target, done, now->generations, now->best_error, is_final});

    double generation_s = stage->evolving_s / (double)(now->generations - stage->first_generations);
    double rate = (double)now->evaluations / (double)now->generations / generation_s;
    json_object_update_new(
        self->status,
        json_pack("{s:I, s:I, s:s, s:I, s:I, s:f, s:f, s:o, s:o, s:I, s:o, s:o}", "stage",
                  (json_int_t)stage->number + 1, "stages", (json_int_t)self->whole->count, "target",
                  wanted->target, "generations", (json_int_t)now->generations, "saved_generations",
                  (json_int_t)stage->saved_generations, "progress",
                  ((double)stage->number + done) / (double)self->whole->count, "elapsed_s",
                  elapsed_s, "left_s", json_number(time_left_s(self, stage, generation_s)),
                  "best_error", json_number(now->best_error), "evaluations",
                  (json_int_t)now->evaluations, "generations_per_s", json_number(1 / generation_s),
                  "evaluations_per_s", json_number(rate)));
    if (!is_final && clock_monotonic_s() >= self->status_due_s)
        write_status(self, "running");
}

void search_report_end(search *self, const GError *cause)
{
    /* A refusal, as of a wrong --pick, leaves a finished search what it was. */
    if (!json_object_size(self->status) ||
        (cause && cause->code == ERROR_INPUT && !self->status_due_s))
        return;
    if (cause)
        json_object_set_new(self->status, "cause", json_string(cause->message));
    else
        json_object_update_new(self->status, json_pack("{s:f, s:f}", "progress", 1., "left_s", 0.));
    write_status(self, !cause                               ? "finished"
                       : cause->code == ERROR_STOPPED_EARLY ? "stopped"
                                                            : "failed");
}

/* The latest stage's, or else that of the one before. */
static json_t *describe_model(const char *folder, const json_t *status)
{
    json_int_t stages = json_integer_value(json_object_get(status, "stages"));
    json_int_t stage = json_integer_value(json_object_get(status, "stage"));
    for (json_int_t s = stage; s >= MAX(1, stage - 1); s--) {
        g_autofree char *path = s == stages ? g_build_filename(folder, "model.json", NULL)
                                            : g_strdup_printf("%s/stage%lld.json", folder, s);
        g_autoptr(GError) unusable = NULL;
        g_autoptr(model) best = model_read(path, &unusable);
        if (!best)
            continue;
        g_autofree char *formula = model_formula(best);
        return json_pack("{s:o*, s:s, s:s, s:I}", "path", json_string(path), "target",
                         best->target.name, "formula", formula, "nodes",
                         (json_int_t)model_nodes(best));
    }
    return json_null();
}

json_t *status_read(const char *folder, GError **error)
{
    /* In this order, a search that ends just now is not taken for a killed one. */
    lock_state lock = lock_inspect(folder);
    g_autofree char *path = g_build_filename(folder, "status.json", NULL);
    if (!g_file_test(path, G_FILE_TEST_EXISTS)) {
        if (lock == LOCK_IS_HELD)
            return json_pack("{s:s}", "state", "starting");
        error_set_at(error, folder, 0, "holds no search");
        return NULL;
    }
    json_t *status = json_file_read(path, STATUS_FORMAT, STATUS_VERSION, error);
    if (!status)
        return NULL;
    const char *state = json_get_text(status, "state");
    if (lock == LOCK_IS_FREE && g_strcmp0(state, "running") == 0)
        json_object_set_new(status, "state", json_string("killed"));
    json_object_set_new(status, "model", describe_model(folder, status));
    return status;
}
