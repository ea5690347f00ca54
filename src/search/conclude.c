/* The end of a stage, on rank 0: from the finalists to its model and its record. */
#include "search/deliver.h"
#include "search/grey.h"
#include "search/spread.h"
#include "search/stage.h"

static json_t *sentences_to_json(const GPtrArray *sentences)
{
    json_t *json = json_array();
    for (guint s = 0; s < sentences->len; s++)
        json_array_append_new(json, json_string(sentences->pdata[s]));
    return json;
}

json_t *stage_conclude(search *self, size_t number, problem *task, evolver *chooser,
                       const GPtrArray *finalists, const GPtrArray *histories, GError **error)
{
    const settings *stage = &self->whole->stages[number];
    bool is_last = number + 1 == self->whole->count;
    g_autofree bytes_reader *entries = g_new(bytes_reader, finalists->len);
    for (guint i = 0; i < finalists->len; i++)
        entries[i] = bytes_read(finalists->pdata[i]);
    g_auto(evolver_outcome) outcome = evolver_outcome_new(task->training.input_count);
    const model *formula = stage->method == METHOD_GREY ? self->models->pdata[number - 1] : NULL;
    const sample *rows = &task->searched.view;
    if (!(formula ? grey_choose(chooser, entries, rows, formula, &outcome, error)
                  : chooser->class->choose(chooser, entries, rows, &outcome, error)))
        return NULL;
    /* A grey box's first point is the earlier stage's formula, which is of the table already. */
    for (guint m = 0; m < outcome.front->len; m++)
        shift_restore(&task->searched, outcome.front->pdata[m], !formula || m > 0);
    if (!deliver_constrain(&outcome, task, stage, is_last, error))
        return NULL;
    model *chosen = model_copy(outcome.front->pdata[outcome.pick]);
    g_ptr_array_add(self->models, chosen);
    g_autofree double *predicted = sample_predict(&task->training, chosen);
    json_t *record = records_add_stage(&self->records, task, &outcome, predicted, histories);
    json_object_set_new(record, "warnings", sentences_to_json(task->notes));
    if (formula)
        json_object_set_new(record, "grey",
                            grey_describe(chosen, &task->training, predicted, &outcome));
    else
        spread_calibrate(chosen, task, predicted, outcome.unseen);
    if (stage->part) {
        g_free(chosen->target.name);
        chosen->target.name = g_strdup(stage->part);
    }
    g_ptr_array_set_size(task->notes, 0);
    g_ptr_array_extend(task->notes, outcome.notes, (GCopyFunc)(void (*)(void))g_strdup, NULL);
    if (is_last && stage->refit)
        deliver_refit(chosen, task, stage);
    json_object_set_new(record, "notes", sentences_to_json(task->notes));
    json_object_set_new(record, "settings", settings_to_json(stage, 0));
    return record;
}
