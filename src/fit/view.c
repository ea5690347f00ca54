#include "fit/view.h"

#include "base/bytes.h"

#include <gsl/gsl_statistics_float.h>
#include <stdlib.h>
#include <string.h>

/* The longest slice that keeps the total within `most_rows`, so small folds stay whole. */
static size_t longest_slice(const dataset_shape *shape, size_t most_rows)
{
    if (most_rows == 0 || shape->rows <= most_rows)
        return shape->rows;
    for (size_t longest = most_rows / KERNEL_ALIGN * KERNEL_ALIGN;; longest -= KERNEL_ALIGN) {
        size_t total = 0;
        for (size_t f = 0; f < shape->fold_count; f++)
            total += MIN(longest, shape->folds[f].rows);
        if (total <= most_rows || longest <= KERNEL_ALIGN)
            return MAX(longest, KERNEL_ALIGN);
    }
}

static float *gather(const view *self, dataset_column which)
{
    float *column = kernel_allocate(self->rows), *next = column;
    const float *source = self->data->matrix + dataset_offset(self->data, which);
    for (size_t f = 0; f < self->data->shape.fold_count; next += self->slices[f++].rows)
        memcpy(next, source + self->slices[f].first, self->slices[f].rows * sizeof *next);
    return column;
}

view *view_new(const dataset *data, const kernel *variant, size_t most_rows, random_stream *random)
{
    const dataset_shape *shape = &data->shape;
    view *self = g_new0(view, 1);
    self->data = data;
    self->kernel = variant;
    const float *roots = data->matrix + dataset_offset(data, COLUMN_ROOT_WEIGHT);
    size_t longest = longest_slice(shape, most_rows);
    for (size_t f = 0; f < shape->fold_count; f++) {
        size_t rows = MIN(longest, shape->folds[f].rows);
        uint32_t places = (uint32_t)((shape->folds[f].rows - rows) / KERNEL_ALIGN + 1);
        size_t first = shape->folds[f].first + KERNEL_ALIGN * random_below(random, places);
        double weight;
        variant->dots(roots, &roots, 1, first, rows, &weight);
        self->slices[f] = (row_span){first, rows};
        self->factors[f] = shape->fold_weights[f] / weight;
        self->rows += rows;
    }
    self->rows_hash = bytes_hash(0, self->slices, sizeof self->slices);
    self->roots = gather(self, COLUMN_ROOT_WEIGHT);
    self->response = gather(self, COLUMN_RESPONSE);
    if (shape->loss == LOSS_ABSOLUTE)
        self->undamping = gather(self, COLUMN_ROOT_WEIGHT);
    self->allowed = g_new(bool, shape->input_count);
    for (size_t i = 0; i < shape->input_count; i++)
        self->allowed[i] = data->inputs[i].range.low < data->inputs[i].range.high;
    return self;
}

void view_free(view *self)
{
    if (!self)
        return;
    free(self->roots);
    free(self->response);
    free(self->damping);
    free(self->undamping);
    g_free(self->allowed);
    g_free(self);
}

void view_hide_inputs(view *self, double most_share, random_stream *random)
{
    const dataset *data = self->data;
    size_t left = 0;
    for (size_t i = 0; i < data->shape.input_count; i++)
        left += self->allowed[i];
    double share = most_share * random_unit(random);
    for (size_t i = 0; i < data->shape.input_count && left > 1; i++)
        if (self->allowed[i] && !data->inputs[i].rule.required && random_chance(random, share)) {
            self->allowed[i] = false;
            left--;
        }
}

static void view_evaluate(const view *self, const kernel_program *program, float *column)
{
    const dataset *data = self->data;
    if (self->rows == data->shape.rows) {
        self->kernel->evaluate(program, data->matrix, 0, self->rows, column);
        return;
    }
    for (size_t f = 0; f < data->shape.fold_count; column += self->slices[f++].rows)
        self->kernel->evaluate(program, data->matrix, self->slices[f].first, self->slices[f].rows,
                               column);
}

void view_evaluate_weighted(const view *self, kernel_program *program, float *column)
{
    kernel_then_column(program, EXPR_MUL, dataset_offset(self->data, COLUMN_ROOT_WEIGHT));
    view_evaluate(self, program, column);
    for (size_t r = 0; self->damping && r < self->rows; r++)
        column[r] *= self->damping[r];
}

void view_damp(view *self, const expr *pilot)
{
    free(self->damping);
    free(self->roots);
    free(self->response);
    float *misses = self->damping = kernel_allocate(kernel_stride(self->rows));
    self->roots = gather(self, COLUMN_ROOT_WEIGHT);
    self->response = gather(self, COLUMN_RESPONSE);
    g_auto(kernel_program) program = {0};
    kernel_compile(&program, pilot, self->data->shape.stride);
    kernel_then_column(&program, EXPR_SUB, dataset_offset(self->data, COLUMN_TARGET));
    view_evaluate(self, &program, misses);
    for (size_t r = 0; r < self->rows; r++)
        self->undamping[r] = misses[r] = isfinite(misses[r]) ? fabsf(misses[r]) : 0;
    /* Below this, rows count alike: else those that the pilot hit by luck would pin the fit. */
    float close = gsl_stats_float_select(self->undamping, 1, self->rows, self->rows / 3) +
                  1e-4F * (float)self->data->shape.target_deviation;
    for (size_t r = 0; r < self->rows; r++) {
        self->damping[r] = sqrtf(close / MAX(misses[r], close));
        self->undamping[r] = self->roots[r] / self->damping[r];
        self->roots[r] *= self->damping[r];
        self->response[r] *= self->damping[r];
    }
    self->rows_hash = bytes_hash(expr_hash(expr_root(pilot)), self->slices, sizeof self->slices);
}
