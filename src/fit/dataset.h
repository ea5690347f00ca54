/* A sample as the search sees it: float32 columns in one matrix, with the rows grouped by fold.
 * Never changed after it is made, so threads and ranks share one. */
#ifndef FIT_DATASET_H
#define FIT_DATASET_H

#include "comm/comm.h"
#include "fit/sample.h"
#include "kernel/kernel.h"

/* The columns that follow the inputs. Padding rows repeat a real row, with a weight of 0. */
typedef enum {
    COLUMN_TARGET,
    COLUMN_ROOT_WEIGHT, /* The square root of the row's weight. Weights average 1. */
    COLUMN_RESPONSE,    /* The standardised target, times the root weight. */
    DATASET_EXTRA_COLUMNS
} dataset_column;

enum { DATASET_PROBE_ROWS = 48 };

/* In the units of the matrix. */
typedef struct {
    double scale;   /* The matrix holds the input divided by this power of two. */
    interval range; /* Over the rows. */
    interval reach; /* Where new workloads may plausibly lie: wider for a spiky counter. */
    double mean, deviation;
    input_rule rule;
} dataset_input;

typedef struct {
    size_t first, rows; /* `rows` includes the padding. */
} row_span;

typedef struct {
    size_t input_count, fold_count, stride;
    size_t rows;                /* Of all folds. A few sample rows, the probes, follow them. */
    row_span folds[MOST_FOLDS]; /* Shuffled within, so that any slice is a fair subsample. */
    double fold_weights[MOST_FOLDS], total_weight;
    double target_mean, target_deviation;
    loss loss;
    bool scaled;
} dataset_shape;

typedef struct {
    dataset_shape shape;
    dataset_input *inputs;
    char **names;
    float *matrix;
    comm_shared *shared; /* Holds the matrix, or is NULL. */
} dataset;

/* With `scaled`, every input lies within -1 .. 1, so that products cannot overflow. */
dataset *dataset_new(const sample *source, bool scaled);

/* Collective: one copy per node of rank 0's `source`, which is NULL on the other ranks. */
dataset *dataset_share(const sample *source, bool scaled, GError **error);

void dataset_free(dataset *self); /* Collective if shared. Accepts NULL. */
G_DEFINE_AUTOPTR_CLEANUP_FUNC(dataset, dataset_free)

static inline size_t dataset_offset(const dataset *self, dataset_column column)
{
    return (self->shape.input_count + column) * self->shape.stride;
}

/* A checksum of everything that a search can see. */
uint64_t dataset_hash(const dataset *self);

#endif
