#include "nn/batch.h"

#include <stdlib.h>

batch batch_new(size_t inputs, size_t rows, bool absolute)
{
    size_t stride = kernel_stride(rows);
    return (batch){
        inputs,  rows, stride, kernel_allocate((inputs + 2) * stride), g_new0(uint8_t, stride),
        absolute};
}

batch batch_draw(const view *seen, uint64_t folds, random_stream *random)
{
    const dataset *data = seen->data;
    const float *roots = data->matrix + dataset_offset(data, COLUMN_ROOT_WEIGHT);
    g_autofree size_t *origins = g_new(size_t, seen->rows);
    g_autofree uint8_t *fold = g_new(uint8_t, seen->rows);
    size_t inputs = data->shape.input_count, count = 0;
    double total = 0;
    for (size_t f = 0; f < data->shape.fold_count; f++) {
        if (!(folds >> f & 1))
            continue;
        total += data->shape.fold_weights[f];
        for (size_t r = seen->slices[f].first; r < seen->slices[f].first + seen->slices[f].rows;
             r++)
            if (roots[r] > 0) {
                fold[count] = (uint8_t)f;
                origins[count++] = r;
            }
    }
    g_autofree uint32_t *order = g_new(uint32_t, count);
    random_permutation(random, order, (uint32_t)count);
    batch self = batch_new(inputs, count, data->shape.loss == LOSS_ABSOLUTE);
    for (size_t c = 0; c <= inputs; c++) {
        const float *source = data->matrix + (c < inputs ? c * data->shape.stride
                                                         : dataset_offset(data, COLUMN_TARGET));
        for (size_t r = 0; r < count; r++)
            batch_column(&self, c)[order[r]] = source[origins[r]];
    }
    for (size_t r = 0; r < count; r++) {
        self.fold[order[r]] = fold[r];
        batch_roots(&self)[order[r]] =
            (float)(roots[origins[r]] * sqrt(seen->factors[fold[r]] * (double)count / total));
    }
    return self;
}

void batch_clear(batch *self)
{
    free(self->matrix);
    g_free(self->fold);
    *self = (batch){0};
}

double batch_error(const batch *self, const float *predicted)
{
    double sum = 0, total = 0;
    for (size_t r = 0; r < self->rows; r++) {
        double weight = batch_roots(self)[r] * batch_roots(self)[r];
        double miss = (double)predicted[r] - batch_target(self)[r];
        sum += weight * (self->absolute ? fabs(miss) : miss * miss);
        total += weight;
    }
    double error = self->absolute ? sum / total : sqrt(sum / total);
    return isnan(error) ? INFINITY : error;
}
