/* Interval arithmetic: bounds that hold at every point of a box of inputs, up to rounding. */
#ifndef EXPR_BOUND_H
#define EXPR_BOUND_H

#include "expr/expr.h"

/* Where an expression may be undefined, its bounds are -inf and +inf. */
typedef struct {
    double low, high;
} interval;

/* `box` has an interval per variable. */
interval expr_bound(const expr_node *root, const interval *box);

/* Bounds on the derivative with respect to `variable`. */
interval expr_bound_slope(const expr_node *root, const interval *box, size_t variable);

static inline bool interval_is_finite(interval x)
{
    return isfinite(x.low) && isfinite(x.high);
}

#endif
