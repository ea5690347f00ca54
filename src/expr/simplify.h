#ifndef EXPR_SIMPLIFY_H
#define EXPR_SIMPLIFY_H

#include "expr/expr.h"

/* Folds constants, gathers like terms and repeated factors, and moves constant factors to the
 * front of each term. Where `self` is finite, the result has its value, up to rounding. */
expr expr_simplify(const expr *self);

#endif
