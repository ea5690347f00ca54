/* The search works in float32, which cannot see an input such as 1e9 + x vary. It is shown such an
 * input less an offset, and its models get the subtraction written in. */
#ifndef FIT_SHIFT_H
#define FIT_SHIFT_H

#include "fit/sample.h"

/* Borrows from the sample that it was made of. */
typedef struct {
    sample view;
    const sample *source;
    model_input *inputs;
    double **columns;
    double *offsets; /* 0 for an input that is as it was. */
} shifted_sample;

/* Only the first `count` inputs may be shifted. Their ranges must be known. */
shifted_sample shift_narrow_inputs(const sample *source, size_t count);
void shifted_sample_clear(shifted_sample *self); /* Accepts {0}. */

/* Turns a model of the view into one of the source: its ranges, and with `formulas` its steps. */
void shift_restore(const shifted_sample *self, model *found, bool formulas);

#endif
