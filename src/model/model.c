#include "model/model.h"

#include "expr/print.h"

#include <string.h>

model_input model_input_copy(const model_input *self)
{
    return (model_input){quantity_copy(&self->about), g_strdup(self->column), g_strdup(self->label),
                         self->range};
}

void model_input_clear(model_input *self)
{
    quantity_clear(&self->about);
    g_clear_pointer(&self->column, g_free);
    g_clear_pointer(&self->label, g_free);
}

model *model_new(const char *method, const quantity *target)
{
    model *self = g_new0(model, 1);
    self->method = g_strdup(method);
    self->target = quantity_copy(target);
    return self;
}

void model_add_input(model *self, const model_input *input)
{
    g_assert(self->step_count == 0);
    self->inputs = g_renew(model_input, self->inputs, self->input_count + 1);
    self->inputs[self->input_count++] = model_input_copy(input);
}

model_step *model_add_step(model *self, const char *name, const expr *formula)
{
    self->steps = g_renew(model_step, self->steps, self->step_count + 1);
    self->steps[self->step_count] = (model_step){g_strdup(name), expr_copy(formula), false};
    return &self->steps[self->step_count++];
}

model *model_copy(const model *self)
{
    model *copy = model_new(self->method, &self->target);
    for (size_t i = 0; i < self->input_count; i++)
        model_add_input(copy, &self->inputs[i]);
    for (const model_step *step = self->steps; step < self->steps + self->step_count; step++)
        model_add_step(copy, step->name, &step->formula)->is_part = step->is_part;
    copy->spread = self->spread;
    return copy;
}

void model_free(model *self)
{
    if (!self)
        return;
    for (size_t i = 0; i < self->input_count; i++)
        model_input_clear(&self->inputs[i]);
    for (size_t s = 0; s < self->step_count; s++) {
        g_free(self->steps[s].name);
        expr_clear(&self->steps[s].formula);
    }
    quantity_clear(&self->target);
    g_free(self->method);
    g_free(self->inputs);
    g_free(self->steps);
    g_free(self);
}

const char **model_names(const model *self)
{
    const char **names = g_new0(const char *, self->input_count + self->step_count + 1);
    for (size_t i = 0; i < self->input_count; i++)
        names[i] = self->inputs[i].about.name;
    for (size_t s = 0; s < self->step_count; s++)
        names[self->input_count + s] = self->steps[s].name;
    return names;
}

char *model_formula(const model *self)
{
    g_autofree const char **names = model_names(self);
    GString *out = g_string_new(NULL);
    for (size_t s = 0; s < self->step_count; s++) {
        g_autofree char *text = expr_print(expr_root(&self->steps[s].formula), names);
        if (s + 1 < self->step_count) {
            expr_print_name(out, self->steps[s].name);
            g_string_append_printf(out, " = %s; ", text);
        } else {
            g_string_append(out, text);
        }
    }
    return g_string_free(out, FALSE);
}

size_t model_nodes(const model *self)
{
    size_t nodes = 0;
    for (size_t s = 0; s < self->step_count; s++)
        nodes += self->steps[s].formula.count;
    return nodes;
}

expr model_flatten(const model *self)
{
    size_t count = self->input_count + self->step_count;
    g_autofree expr *variables = g_new0(expr, count);
    for (size_t i = 0; i < self->input_count; i++)
        expr_push_variable(&variables[i], i);
    for (size_t s = 0; s < self->step_count; s++)
        expr_push_substituted(&variables[self->input_count + s], &self->steps[s].formula,
                              variables);
    for (size_t v = 0; v + 1 < count; v++)
        expr_clear(&variables[v]);
    return variables[count - 1];
}

double model_predict(const model *self, double *variables)
{
    double value = NAN;
    for (size_t s = 0; s < self->step_count; s++)
        variables[self->input_count + s] = value =
            expr_evaluate(&self->steps[s].formula, variables);
    return value;
}

enum { TILE_ROWS = 512 };

void model_predict_rows(const model *self, const double *const *inputs, size_t rows,
                        double *const *steps)
{
    g_autofree const double **columns = g_new(const double *, self->input_count + self->step_count);
    g_autofree double *tiles = g_new(double, (self->step_count * TILE_ROWS));
    for (size_t first = 0; first < rows; first += TILE_ROWS) {
        size_t count = MIN(TILE_ROWS, rows - first);
        /* A protected operator could otherwise turn a missing value into a number. */
        double gap[TILE_ROWS] = {0};
        for (size_t i = 0; i < self->input_count; i++) {
            if (!inputs[i])
                continue;
            const double *values = columns[i] = inputs[i] + first;
            for (size_t r = 0; r < count; r++)
                gap[r] = isnan(values[r]) ? NAN : gap[r];
        }
        for (size_t s = 0; s < self->step_count; s++) {
            double *out = steps[s] ? steps[s] + first : tiles + s * TILE_ROWS;
            expr_evaluate_rows(&self->steps[s].formula, columns, 0, count, out);
            for (size_t r = 0; r < count; r++)
                out[r] = isnan(gap[r]) ? NAN : out[r];
            columns[self->input_count + s] = out;
        }
    }
}

double model_half_width(const model *self, double prediction, double level)
{
    const model_spread *spread = &self->spread;
    double position = CLAMP(100 * level - 1, 0, MODEL_QUANTILES - 1);
    size_t below = MIN((size_t)position, MODEL_QUANTILES - 2);
    double step = spread->quantiles[below + 1] - spread->quantiles[below];
    return (spread->quantiles[below] + (position - (double)below) * step) *
           (spread->base + spread->slope * fabs(prediction));
}
