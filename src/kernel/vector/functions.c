/* Functions of a block. They live apart from the machine so as not to take its registers. */
#include "kernel/vector/polynomials.h"

#include <float.h>

INLINE vec_mask outside(expr_op function, vec x)
{
    if (function == EXPR_LOG)
        return ~((x >= FLT_MIN) & (x <= FLT_MAX));
    return (vec_mask)vec_abs(x) >
           (vec_mask)vec_of(function == EXPR_EXP ? EXP_LIMIT : TRIGONOMETRIC_LIMIT);
}

INLINE vec fast(expr_op function, vec x)
{
    return function == EXPR_EXP   ? fast_exp(x)
           : function == EXPR_LOG ? fast_log(x)
           : function == EXPR_SIN ? fast_sin(x)
                                  : fast_cos(x);
}

G_GNUC_NO_INLINE static void apply_anywhere(expr_op function, vec *block)
{
    for (int v = 0; v < BLOCK_VECTORS; v++) {
        vec x = block[v];
        vec exact = function == EXPR_EXP   ? SLEEF(exp)(x)
                    : function == EXPR_LOG ? SLEEF(log)(x)
                    : function == EXPR_SIN ? SLEEF(sin)(x)
                                           : SLEEF(cos)(x);
        block[v] = vec_select(outside(function, x), exact, fast(function, x));
    }
}

INLINE void apply_ranged(expr_op function, vec *block)
{
    vec_mask any = {0};
    UNROLLED for (int v = 0; v < BLOCK_VECTORS; v++) any |= outside(function, block[v]);
    if (VEC_ANY(any))
        apply_anywhere(function, block);
    else
        UNROLLED for (int v = 0; v < BLOCK_VECTORS; v++) block[v] = fast(function, block[v]);
}

void VARIANT(apply_function)(expr_op function, const vec *first, vec *block)
{
    switch (function) {
    case EXPR_RLOG:
        for (int v = 0; v < BLOCK_VECTORS; v++)
            block[v] = vec_select(block[v] == 0, vec_of((float)M_E), vec_abs(block[v]));
        G_GNUC_FALLTHROUGH;
    case EXPR_LOG:
        apply_ranged(EXPR_LOG, block);
        break;
    case EXPR_EXP:
        apply_ranged(EXPR_EXP, block);
        break;
    case EXPR_SIN:
        apply_ranged(EXPR_SIN, block);
        break;
    case EXPR_COS:
        apply_ranged(EXPR_COS, block);
        break;
    case EXPR_TANH:
        UNROLLED for (int v = 0; v < BLOCK_VECTORS; v++) block[v] = fast_tanh(block[v]);
        break;
    case EXPR_POW:
        for (int v = 0; v < BLOCK_VECTORS; v++)
            block[v] = SLEEF(pow)(first[v], block[v]);
        break;
    case EXPR_PDIV:
        for (int v = 0; v < BLOCK_VECTORS; v++)
            block[v] = vec_select(block[v] == 0, vec_of(1), first[v] / block[v]);
        break;
    default:
        g_assert_not_reached();
    }
}
