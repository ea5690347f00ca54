#include "fit/shift.h"

/* Of an input's size. Below it, float32 tells fewer than a thousand values apart. */
static const double narrowest_width = 1e-4;

/* A short decimal just below the range, or 0. */
static double choose_offset(interval range)
{
    double width = range.high - range.low;
    if (!(width > 0 && width < narrowest_width * fabs(range.low)))
        return 0;
    double exponent = floor(log10(width)), power = pow(10, fabs(exponent));
    double offset =
        exponent < 0 ? floor(range.low * power) / power : floor(range.low / power) * power;
    return isfinite(offset) ? offset : range.low;
}

shifted_sample shift_narrow_inputs(const sample *source, size_t count)
{
    size_t inputs = source->input_count;
    shifted_sample self = {
        *source, source, g_memdup2(source->inputs, inputs * sizeof *source->inputs),
        g_memdup2(source->columns, inputs * sizeof *source->columns), g_new0(double, inputs)};
    self.view.inputs = self.inputs;
    self.view.columns = (const double *const *)self.columns;
    for (size_t i = 0; i < count; i++) {
        interval range = source->inputs[i].range;
        double offset = self.offsets[i] = choose_offset(range);
        if (offset == 0)
            continue;
        self.inputs[i].range = (interval){range.low - offset, range.high - offset};
        self.columns[i] = g_new(double, source->rows);
        for (size_t r = 0; r < source->rows; r++)
            self.columns[i][r] = source->columns[i][r] - offset;
    }
    return self;
}

void shifted_sample_clear(shifted_sample *self)
{
    for (size_t i = 0; i < self->view.input_count; i++)
        if (self->offsets[i] != 0)
            g_free(self->columns[i]);
    g_free(self->columns);
    g_free(self->inputs);
    g_free(self->offsets);
    *self = (shifted_sample){0};
}

void shift_restore(const shifted_sample *self, model *found, bool formulas)
{
    size_t count = found->input_count + found->step_count;
    g_autofree expr *variables = g_new0(expr, count);
    for (size_t v = 0; v < count; v++)
        expr_push_variable(&variables[v], v);
    for (size_t i = 0; i < found->input_count; i++) {
        found->inputs[i].range = self->source->inputs[i].range;
        if (formulas && self->offsets[i] != 0) {
            expr_push_constant(&variables[i], fabs(self->offsets[i]));
            expr_push(&variables[i], self->offsets[i] > 0 ? EXPR_SUB : EXPR_ADD);
        }
    }
    for (model_step *step = found->steps; step < found->steps + found->step_count; step++) {
        g_auto(expr) before = step->formula;
        step->formula = (expr){0};
        expr_push_substituted(&step->formula, &before, variables);
    }
    for (size_t v = 0; v < count; v++)
        expr_clear(&variables[v]);
}
