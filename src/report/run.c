#include "report/run.h"

#include "search/records.h"

static table *read_numbers(const char *folder, const char *file, const char *const *columns,
                           GError **error)
{
    g_autofree char *path = g_build_filename(folder, file, NULL);
    g_autoptr(table) source = table_read(path, error);
    for (; source && *columns; columns++)
        if (!table_require_numbers(source, *columns, error))
            return NULL;
    return g_steal_pointer(&source);
}

fit_run *fit_run_read(const char *folder, GError **error)
{
    static const char *const in_front[] = {"picked", "nodes", "training_error", NULL};
    static const char *const in_history[] = {"stage", "island",     "generation", "population",
                                             "nodes", "best_error", "fitness",    NULL};
    g_autofree char *model_path = g_build_filename(folder, "model.json", NULL);
    g_autofree char *summary = g_build_filename(folder, "summary.json", NULL);
    g_autofree char *plots = g_build_filename(folder, "plots.json", NULL);
    if (!g_file_test(summary, G_FILE_TEST_EXISTS)) {
        error_set_at(error, folder, 0, "not the folder of a search that has written a model");
        return NULL;
    }
    g_autoptr(fit_run) self = g_new0(fit_run, 1);
    self->folder = g_strdup(folder);
    if (!(self->model = model_read(model_path, error)) ||
        !(self->summary = json_file_read(summary, "evowatt-summary", SUMMARY_VERSION, error)) ||
        !(self->plots = json_file_read(plots, "evowatt-plots", PLOTS_VERSION, error)) ||
        !(self->front = read_numbers(folder, "front.csv", in_front, error)) ||
        !(self->history = read_numbers(folder, "history.csv", in_history, error)))
        return NULL;
    self->stage_count = json_array_size(json_object_get(self->summary, "earlier_stages")) + 1;
    g_autofree char *formula = model_formula(self->model);
    if (g_strcmp0(formula, json_get_text(self->summary, "formula")) == 0)
        return g_steal_pointer(&self);
    error_set_at(error, summary, 0, "describes another model than the one in model.json");
    return NULL;
}

void fit_run_free(fit_run *self)
{
    if (!self)
        return;
    g_free(self->folder);
    model_free(self->model);
    json_decref(self->summary);
    json_decref(self->plots);
    table_free(self->front);
    table_free(self->history);
    g_free(self);
}

fit_stage fit_run_stage(const fit_run *self, size_t number)
{
    json_t *earlier = json_array_get(json_object_get(self->summary, "earlier_stages"), number);
    json_t *facts = earlier ? earlier : self->summary, *errors = json_object_get(facts, "errors");
    const char *target = json_get_text(facts, "target");
    const char *method = json_get_text(json_object_get(facts, "settings"), "method");
    bool has_held_out = json_object_get(errors, "held_out") != NULL;
    const char *side = has_held_out ? "held_out" : "training";
    return (fit_stage){.run = self,
                       .number = number,
                       .facts = facts,
                       .plots = json_array_get(json_object_get(self->plots, "stages"), number),
                       .target = target ? target : "",
                       .unit = json_get_text(facts, "unit"),
                       .method = method ? method : "",
                       .has_held_out = has_held_out,
                       .errors = json_object_get(errors, side),
                       .linear_errors =
                           json_object_get(json_object_get(facts, "linear_errors"), side)};
}

fit_stage fit_run_last_stage(const fit_run *self)
{
    return fit_run_stage(self, self->stage_count - 1);
}

const double *fit_run_column(const table *source, const char *name)
{
    return table_find(source, name)->values;
}
