/* The vector code of the search, in float32. Every sum runs in fixed blocks in a fixed order, and
 * a row's value does not depend on its neighbours, so results depend on the variant alone. */
#ifndef KERNEL_KERNEL_H
#define KERNEL_KERNEL_H

#include "kernel/program.h"

enum {
    KERNEL_ALIGN = 16,    /* First rows, and the row counts of `dots`, are multiples of this. */
    KERNEL_OVERRUN = 192, /* Programs read and write up to this many rows past their last. */
    KERNEL_LANES = 12,    /* The least-squares problems that are solved side by side. */
    KERNEL_MOST_UNKNOWNS = 34,
    KERNEL_MOST_NODES = KERNEL_MOST_UNKNOWNS - 2, /* In a network's hidden layer. */
    KERNEL_NETWORK_ROWS = 32,                     /* Networks take rows in multiples of this. */
};

typedef struct {
    double lane[KERNEL_LANES];
} kernel_lanes;

/* One layer of sigmoid nodes and a linear output. `weights` is a matrix with a column for each
 * node, and a row for each input, for the bias and for the output. The intercept follows it. */
typedef struct {
    size_t inputs, nodes;
    const float *weights;
} kernel_network;

/* What a network is scored on. Input i starts `i * stride` floats into `inputs`. */
typedef struct {
    const float *inputs, *target;
    const float *roots; /* The square root of each row's weight. */
    size_t stride;
    bool absolute; /* The loss is |miss|, not its square. */
} kernel_rows;

typedef struct {
    const char *name;

    /* out[r] is the program's value on row `first + r` of `matrix`. */
    void (*evaluate)(const kernel_program *program, const float *matrix, size_t first, size_t count,
                     float *out);

    /* Adds, for each program, the sum of its squared values on those rows to sums[p]. */
    void (*sum_squares)(const kernel_program *programs, size_t program_count, const float *matrix,
                        size_t first, size_t count, double *sums);

    /* sums[i] is the dot product of `column` and others[i] over those rows. */
    void (*dots)(const float *column, const float *const *others, size_t other_count, size_t first,
                 size_t count, double *sums);

    /* The sum over those rows of |scales * (weights[0] * columns[0] + ...)|. */
    double (*sum_absolute)(const float *const *columns, const float *weights, size_t column_count,
                           const float *scales, size_t first, size_t count);

    /* In each lane, solves the normal equations whose lower triangle, with the target as its last
     * row, is packed in `system`, which is overwritten. A singular lane gives non-finite values. */
    void (*solve)(kernel_lanes *system, size_t unknowns, kernel_lanes *solution);

    /* out[r] is the network's output on row `first + r`. */
    void (*network_predict)(const kernel_network *net, const kernel_rows *rows, size_t first,
                            size_t count, float *out);

    /* The weighted sum of the losses on those rows. Unless `gradient` is NULL, it gets the sum's
     * derivative by each weight. */
    double (*network_loss)(const kernel_network *net, const kernel_rows *rows, size_t first,
                           size_t count, float *gradient);

    /* The packed lower triangle of the weighted products of these columns: 1, each node's value
     * less a half, and the target. */
    void (*network_products)(const kernel_network *net, const kernel_rows *rows, size_t first,
                             size_t count, double *products);
} kernel;

/* The variants that this processor can run, from the baseline (0) up. */
size_t kernel_count(void);
const kernel *kernel_at(size_t level);

/* The level of the variant called `name`, or of the best one if that is NULL. */
bool kernel_find(const char *name, size_t *level, GError **error);

/* The distance between columns of `rows` rows: with room for the overrun, and such that they do
 * not compete for the same cache sets. */
size_t kernel_stride(size_t rows);

static inline size_t kernel_network_rows(size_t rows) /* Rounds up. */
{
    return (rows + KERNEL_NETWORK_ROWS - 1) / KERNEL_NETWORK_ROWS * KERNEL_NETWORK_ROWS;
}

/* Zeroed and aligned. The caller frees it with free(). */
float *kernel_allocate(size_t floats);

#endif
