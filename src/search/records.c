#include "search/records.h"

#include "base/file.h"
#include "search/baseline.h"
#include "search/deliver.h"
#include "search/plots.h"
#include "table/cell.h"

#include <inttypes.h>

records records_new(void)
{
    return (records){.front = g_string_new(NULL),
                     .history =
                         g_string_new("stage,island,generation,population,nodes,error,best_error,"
                                      "evaluations,fitness\n"),
                     .stages = json_array()};
}

void records_clear(records *self)
{
    g_string_free(self->front, TRUE);
    g_string_free(self->history, TRUE);
    json_decref(self->stages);
}

static void add_error_cell(GString *out, double error)
{
    if (isfinite(error))
        g_string_append_printf(out, "%.6g", error);
    g_string_append_c(out, ',');
}

/* Returns the islands' counts, summed. The fitness is the neural network paper's. */
static json_t *add_histories(records *self, const problem *task, const GPtrArray *histories)
{
    interval range = problem_range(task, task->training.measured, task->weight);
    g_autofree history *past = g_new(history, 1);
    island_status total = {0};
    for (guint i = 0; i < histories->len; i++) {
        bytes_reader in = bytes_read(histories->pdata[i]);
        history_unpack(past, &in);
        for (const history_entry *each = past->entries; each < past->entries + past->count;
             each++) {
            g_string_append_printf(self->history, "%zu,%u,%" PRIu64 ",%" PRIu64 ",%" PRIu64 ",",
                                   json_array_size(self->stages) + 1, i + 1, each->generation + 1,
                                   each->status.population, each->status.nodes);
            add_error_cell(self->history, each->status.error);
            add_error_cell(self->history, each->status.best_error);
            g_string_append_printf(self->history, "%" PRIu64 ",", each->status.evaluations);
            double scaled = each->status.error / (range.high - range.low);
            if (isfinite(scaled))
                g_string_append_printf(self->history, "%.9g", 1 / (1 + scaled * scaled));
            g_string_append_c(self->history, '\n');
        }
        island_status_add(&total, &past->entries[past->count - 1].status);
    }
    return json_pack(
        "{s:I, s:o, s:I, s:I, s:I}", "evaluations", (json_int_t)total.evaluations, "mean_nodes",
        json_number((double)total.evaluated_nodes / (double)total.evaluations), "duplicates",
        (json_int_t)total.duplicates, "migrants", (json_int_t)total.migrants, "migrant_children",
        (json_int_t)total.migrant_children);
}

/* With no held-out error: to pick a point by that would spend the held-out workloads. */
static void describe_front(GString *out, const problem *task, const evolver_outcome *outcome)
{
    g_auto(drawn_sample) drawn = sample_draw_for_ranking(task->kept);
    g_string_assign(out, "point,picked,nodes,inputs,training_error,formula\n");
    for (guint m = 0; m < outcome->front->len; m++) {
        g_autoptr(model) lean = model_chain((const model **)&outcome->front->pdata[m], 1);
        g_autofree char *formula = model_formula(lean);
        g_string_append_printf(out, "%u,%d,%zu,%zu,", m + 1, m == outcome->pick, model_nodes(lean),
                               lean->input_count);
        add_error_cell(out, sample_model_error(&drawn.view, outcome->front->pdata[m]));
        cell_write_text(out, formula);
        g_string_append_c(out, '\n');
    }
}

static json_t *describe_inputs(const model *chosen, const problem *task, const double *agreement)
{
    g_autofree double *importance = deliver_importance(chosen, task);
    g_autoptr(model) lean = model_chain(&chosen, 1);
    g_autofree const char **used = model_names(lean);
    json_t *inputs = json_array();
    for (size_t i = 0; i < chosen->input_count; i++) {
        const char *name = chosen->inputs[i].about.name;
        json_array_append_new(inputs,
                              json_pack("{s:s, s:b, s:o, s:f}", "name", name, "used",
                                        g_strv_contains(used, name), "importance",
                                        json_number(importance[i]), "agreement", agreement[i]));
    }
    return inputs;
}

static json_t *describe_errors(const double *predicted, const problem *task)
{
    const sample *rows = &task->training;
    g_autofree bool *trained = g_new(bool, rows->rows);
    for (size_t r = 0; r < rows->rows; r++)
        trained[r] = rows->weight[r] > 0;
    json_t *held_out =
        task->held_out_rows
            ? apply_score(predicted, rows->measured, task->is_held_out, rows->rows, &task->groups)
            : NULL;
    return json_pack("{s:o*, s:o}", "held_out", held_out, "training",
                     apply_score(predicted, rows->measured, trained, rows->rows, &task->groups));
}

static json_t *describe_baseline(const records *self, const model *chosen, const problem *task)
{
    /* A grey-box model's second stage has the formula as an input, which a baseline must not. */
    json_t *previous = json_array_get(self->stages, json_array_size(self->stages) - 1);
    if (g_strcmp0(json_get_text(previous, "target"), chosen->target.name) == 0)
        return json_incref(json_object_get(previous, "linear_errors"));
    g_autofree double *predicted = baseline_predict(task, chosen);
    return describe_errors(predicted, task);
}

json_t *records_add_stage(records *self, const problem *task, const evolver_outcome *outcome,
                          const double *predicted, const GPtrArray *histories)
{
    const model *chosen = outcome->front->pdata[outcome->pick];
    describe_front(self->front, task, outcome);
    g_autofree char *formula = model_formula(chosen);
    json_t *stage = json_pack(
        "{s:s, s:s?, s:s, s:o, s:o, s:{s:I, s:s}, s:o}", "target", chosen->target.name, "unit",
        chosen->target.unit, "formula", formula, "errors", describe_errors(predicted, task),
        "inputs", describe_inputs(chosen, task, outcome->agreement), "folds", "count",
        (json_int_t)task->training.fold_count, "of", task->folds_are_blocks ? "rows" : "workloads",
        "search", add_histories(self, task, histories));
    json_object_set_new(stage, "linear_errors", describe_baseline(self, chosen, task));
    json_object_set_new(stage, "plots",
                        plots_describe(task, chosen, predicted, stage, self->stages));
    json_array_append_new(self->stages, stage);
    return stage;
}

json_t *records_summary(const records *self, const model *final)
{
    size_t count = json_array_size(self->stages);
    json_t *earlier = json_array(), *generations = json_array(), *stage;
    json_t *summary = json_pack("{s:s, s:i, s:s}", "format", "evowatt-summary", "version",
                                SUMMARY_VERSION, "method", final->method);
    size_t s;
    json_array_foreach(self->stages, s, stage)
    {
        json_array_append(generations, json_object_get(stage, "generations"));
        g_autoptr(json_t) facts = json_copy(stage);
        json_object_del(facts, "plots");
        if (s + 1 < count)
            json_array_append(earlier, facts);
        else
            json_object_update(summary, facts);
    }
    g_autofree char *formula = model_formula(final);
    json_object_set_new(summary, "formula", json_string(formula));
    json_object_set_new(summary, "nodes", json_integer((json_int_t)model_nodes(final)));
    if (count > 1)
        json_object_set(summary, "generations", generations);
    json_decref(generations);
    json_object_set_new(summary, "earlier_stages", earlier);
    return summary;
}

static int compare_importance(const void *left, const void *right)
{
    double a = json_get_number(*(json_t *const *)left, "importance");
    double b = json_get_number(*(json_t *const *)right, "importance");
    return (a < b) - (a > b);
}

GPtrArray *records_used_inputs(const json_t *stage)
{
    const json_t *inputs = json_object_get(stage, "inputs");
    GPtrArray *used = g_ptr_array_new();
    for (size_t i = 0; i < json_array_size(inputs); i++)
        if (json_is_true(json_object_get(json_array_get(inputs, i), "used")))
            g_ptr_array_add(used, json_array_get(inputs, i));
    g_ptr_array_sort(used, compare_importance);
    return used;
}

double records_candidates(const json_t *summary)
{
    const json_t *earlier = json_object_get(summary, "earlier_stages");
    double count = json_get_number(json_object_get(summary, "search"), "evaluations");
    for (size_t s = 0; s < json_array_size(earlier); s++)
        count +=
            json_get_number(json_object_get(json_array_get(earlier, s), "search"), "evaluations");
    return count;
}

/* For a program to read, so it is compact, with no more digits than a plot can show. */
static bool write_plots(const records *self, const char *folder, GError **error)
{
    json_t *stages = json_array();
    for (size_t s = 0; s < json_array_size(self->stages); s++) {
        json_t *plots = json_copy(json_object_get(json_array_get(self->stages, s), "plots"));
        if (s + 1 < json_array_size(self->stages))
            json_object_del(plots, "traces");
        json_array_append_new(stages, plots);
    }
    g_autoptr(json_t) json = json_pack("{s:s, s:i, s:o}", "format", "evowatt-plots", "version",
                                       PLOTS_VERSION, "stages", stages);
    g_autofree char *path = g_build_filename(folder, "plots.json", NULL);
    g_autofree char *text = json_dumps(json, JSON_COMPACT | JSON_REAL_PRECISION(7));
    return file_replace(path, text, error);
}

bool records_write(const records *self, const char *folder, const model *final,
                   const json_t *summary, GError **error)
{
    g_autofree char *model_path = g_build_filename(folder, "model.json", NULL);
    g_autofree char *summary_path = g_build_filename(folder, "summary.json", NULL);
    g_autofree char *front_path = g_build_filename(folder, "front.csv", NULL);
    g_autofree char *history_path = g_build_filename(folder, "history.csv", NULL);
    return model_write(final, model_path, error) && json_file_write(summary, summary_path, error) &&
           file_replace(front_path, self->front->str, error) &&
           file_replace(history_path, self->history->str, error) &&
           write_plots(self, folder, error);
}
