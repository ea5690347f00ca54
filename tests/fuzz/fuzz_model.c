/* The input is a model's file. */
#include "fuzz.h"

#include "model/export.h"
#include "model/file.h"

/* Few mutations keep 'formula' and 'steps' alike, so a refusal's own advice is taken. */
static model *read_repaired(const char *data, size_t size, GError **error)
{
    static const char advice[] = "which give: ";
    model *found = model_read(fuzz_file("model.json", data, size), error);
    const char *formula = found ? NULL : strstr((*error)->message, advice);
    g_autoptr(json_t) json = formula ? json_loadb(data, size, 0, NULL) : NULL;
    if (!json)
        return found;
    json_object_set_new(json, "formula", json_string(formula + strlen(advice)));
    g_clear_error(error);
    return model_from_json(json, "model.json", error);
}

static void check_predictions(const model *self)
{
    g_autofree double *variables = g_new0(double, self->input_count + self->step_count);
    g_autofree const double **columns = g_new(const double *, self->input_count);
    g_autofree double **steps = g_new0(double *, self->step_count);
    for (size_t i = 0; i < self->input_count; i++) {
        variables[i] = self->inputs[i].range.high;
        columns[i] = &variables[i];
    }
    double alone = model_predict(self, variables), by_rows;
    steps[self->step_count - 1] = &by_rows;
    model_predict_rows(self, columns, 1, steps);
    g_assert(alone == by_rows || (isnan(alone) && isnan(by_rows)));
    g_assert(!self->spread.known || !(model_half_width(self, alone, 0.9) < 0));
}

bool fuzz_one(const char *data, size_t size, GError **error)
{
    g_autoptr(model) self = read_repaired(data, size, error);
    if (!self)
        return false;
    check_predictions(self);
    json_decref(model_to_json(self));
    g_autofree const char **queries = g_new0(const char *, self->input_count);
    g_free(export_c(self, NULL));
    g_free(export_python(self));
    g_free(export_latex(self));
    g_free(export_promql(self, queries, NULL));
    return true;
}
