/* The scalings of all columns under which the default search trains a network. Each holds the
 * inputs to near their training range, so that a counter far beyond it cannot throw a prediction.
 */
#ifndef NN_CODING_H
#define NN_CODING_H

#include "nn/batch.h"
#include "nn/scaling.h"

/* With logarithms on both sides, a product of powers is a straight line. */
enum { CODING_LOG_INPUTS = 1, CODING_LOG_TARGET = 2, CODINGS = 4 };

typedef struct {
    const dataset *data;
    const kernel *kernel;
    size_t input_count;
    scaling *inputs, target;
    double unit; /* An error of 1 on coded rows is about this much in the target's unit. */
} coding;

/* Fills `all`, by the kinds above, and returns how many suit the target. */
size_t coding_list(const dataset *data, const kernel *variant, coding all[CODINGS]);
void coding_clear(coding *self);

batch coding_apply(const coding *self, const batch *raw);

/* The prediction for each row, in the target's unit. `out` is a column of the batch's length. */
void coding_predict(const coding *self, const network *net, const batch *coded, float *out);

#endif
