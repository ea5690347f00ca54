/* Rows in a random order, so that any run of them is a fair minibatch. */
#ifndef NN_BATCH_H
#define NN_BATCH_H

#include "fit/view.h"

/* The inputs' columns, then the target's and the root weights'. Padding has no weight. */
typedef struct {
    size_t inputs, rows, stride;
    float *matrix;
    uint8_t *fold;
    bool absolute;
} batch;

batch batch_new(size_t inputs, size_t rows, bool absolute); /* Zeroed. */

/* The view's rows in the folds whose bits are set, with weights that average 1. */
batch batch_draw(const view *seen, uint64_t folds, random_stream *random);

void batch_clear(batch *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(batch, batch_clear)

static inline float *batch_column(const batch *self, size_t input)
{
    return self->matrix + input * self->stride;
}

static inline float *batch_target(const batch *self)
{
    return batch_column(self, self->inputs);
}

static inline float *batch_roots(const batch *self)
{
    return batch_column(self, self->inputs + 1);
}

static inline kernel_rows batch_view(const batch *self)
{
    return (kernel_rows){self->matrix, batch_target(self), batch_roots(self), self->stride,
                         self->absolute};
}

/* The weighted RMSE, or MAE, of a prediction for each row. */
double batch_error(const batch *self, const float *predicted);

#endif
