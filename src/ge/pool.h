/* The terms of several finalists, weighted anew in one long sum. A finalist is short and saw only
 * some inputs, so it misses much; the pool misses less, and spreads its weight over terms that the
 * rows cannot tell apart. */
#ifndef GE_POOL_H
#define GE_POOL_H

#include "ge/finalist.h"

/* A sample, with its inputs also as the matrix that finalists' formulas read. */
typedef struct {
    const sample *source;
    size_t measured_rows; /* The first ones. The rest are made up, and have no target. */
    const kernel *kernel;
    float *matrix;
    size_t stride;
} pool_rows;

/* Fits the pool to the measured rows outside `hidden_folds`, and predicts all rows. Each term keeps
 * its sign or drops out. `ridge` is a share of each term's variance, for each hundred terms. */
void pool_predict(const GPtrArray *members, const pool_rows *rows, uint64_t hidden_folds,
                  double ridge, float *predicted);

#endif
