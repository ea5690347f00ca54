/* Least squares in which no weight may be negative. */
#ifndef FIT_NONNEGATIVE_H
#define FIT_NONNEGATIVE_H

#include <stddef.h>

/* `products` is the full, positive definite matrix of the `count` columns' dot products, and
 * `with_target` holds their products with the target. All should be of the order of 1. */
void nonnegative_solve(const double *products, const double *with_target, size_t count,
                       double *weights);

#endif
