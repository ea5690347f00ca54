/* Random expressions over every operator, for property tests. */
#ifndef TESTS_RANDOM_EXPR_H
#define TESTS_RANDOM_EXPR_H

#include "base/random.h"
#include "expr/expr.h"

static inline void push_random_expr(expr *out, random_stream *random, size_t variables, int depth)
{
    static const double constants[] = {2, 3, 0.5, -1.5, 1, 0.25};
    if (depth == 0 || random_chance(random, 0.15)) {
        if (random_chance(random, 0.7))
            expr_push_variable(out, random_below(random, (uint32_t)variables));
        else
            expr_push_constant(out, constants[random_below(random, G_N_ELEMENTS(constants))]);
        return;
    }
    expr_op last = random_chance(random, 0.5) ? EXPR_POW : EXPR_OP_COUNT - 1;
    expr_op op = EXPR_ADD + random_below(random, last + 1 - EXPR_ADD);
    for (int i = 0; i < expr_operators[op].arity; i++)
        push_random_expr(out, random, variables, depth - 1);
    expr_push(out, op);
}

#endif
