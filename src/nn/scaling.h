/* How a network sees the table's columns, and how it becomes a model of those columns. */
#ifndef NN_SCALING_H
#define NN_SCALING_H

#include "fit/sample.h"
#include "nn/network.h"

/* x becomes (f(x held within `limits`) - centre) / scale, where f(x) is x or log(x + offset). */
typedef struct {
    interval limits; /* Either end may be infinite. */
    bool logarithmic;
    double offset, centre, scale;
} scaling;

expr scaling_formula(const scaling *self, size_t variable);

/* From a network's output to the target's unit. A target's scaling has no limits or offset. */
static inline double scaling_undo(const scaling *self, double output)
{
    double value = self->centre + self->scale * output;
    return self->logarithmic ? exp(value) : value;
}

/* A step for each input in use, a step for each node, and the prediction. */
model *scaling_lower(const network *net, const scaling *inputs, const scaling *target,
                     const sample *rows);

#endif
