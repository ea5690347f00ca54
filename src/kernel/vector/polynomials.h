/* Fast paths for the functions, within 4 ULP on the stated ranges. The coefficients are minimax
 * fits of the relative error. */
#ifndef KERNEL_VECTOR_POLYNOMIALS_H
#define KERNEL_VECTOR_POLYNOMIALS_H

#include "kernel/vector/vector.h"

#define EXP_LIMIT 87.0F
#define TRIGONOMETRIC_LIMIT 100.0F

/* Adding this rounds to a whole number, which is left in the low bits. */
#define ROUNDER 0x1.8p23F

INLINE vec horner(vec x, const float *coefficients, int count)
{
    vec sum = vec_of(coefficients[0]);
    UNROLLED for (int i = 1; i < count; i++) sum = vec_fma(sum, x, vec_of(coefficients[i]));
    return sum;
}

/* Splits x into n * ln 2 + r. Returns r, and sets `exponent` to the bits that add n to a float's.
 */
INLINE vec reduce_by_ln2(vec x, vec_bits *exponent)
{
    vec rounded = vec_fma(x, vec_of((float)M_LOG2E), vec_of(ROUNDER)), n = rounded - ROUNDER;
    *exponent = (vec_bits)rounded << 23;
    return vec_fma(n, vec_of(-0x1.7f7d1cp-20F), vec_fma(n, vec_of(-0x1.62e4p-1F), x));
}

/* For |x| <= EXP_LIMIT. */
INLINE vec fast_exp(vec x)
{
    static const float series[] = {0.00831253454F, 0.0418901704F, 0.166671142F, 0.499992311F, 1, 1};
    vec_bits exponent;
    vec r = reduce_by_ln2(x, &exponent);
    return (vec)((vec_bits)horner(r, series, 6) + exponent);
}

/* For every x, as (e - 1) / (e + 1) with e = exp(2|x|). */
INLINE vec fast_tanh(vec x)
{
    static const float series[] = {0.00138825295F, 0.00836652238F, 0.0416672006F, 0.166665435F,
                                   0.49999997F};
    vec size = vec_abs(x), doubled = vec_select(size > 10, vec_of(20), size + size);
    vec_bits exponent;
    vec r = reduce_by_ln2(doubled, &exponent), scale = (vec)((vec_bits)vec_of(1) + exponent);
    vec less_one = vec_fma(vec_fma(r * r, horner(r, series, 5), r), scale, scale - 1);
    return (vec)((vec_bits)(less_one / (less_one + 2)) | ((vec_bits)x ^ (vec_bits)size));
}

/* For positive, normal, finite x, as m * 2^n with m between the roots of 1/2 and 2. */
INLINE vec fast_log(vec x)
{
    static const float series[] = {0.0873491168F, -0.14307642F,  0.149180025F, -0.165704951F,
                                   0.199620679F,  -0.250017554F, 0.333339512F, -0.499999911F};
    vec_mask n = (vec_mask)((vec_bits)x - (vec_bits)vec_of((float)M_SQRT1_2)) >> 23;
    vec f = (vec)((vec_bits)x - ((vec_bits)n << 23)) - 1;
    return vec_fma(__builtin_convertvector(n, vec), vec_of((float)M_LN2),
                   vec_fma(f * f, horner(f, series, 8), f));
}

/* The sine of x - turns * pi, negated where `rounded` holds an odd number. */
INLINE vec reduced_sine(vec x, vec turns, vec rounded)
{
    static const float series[] = {2.60539514e-06F, -0.000198094378F, 0.00833306368F,
                                   -0.166666597F};
    vec r = vec_fma(turns, vec_of(-0x1.922p+1F), x);
    r = vec_fma(turns, vec_of(0x1.2afp-17F), r);
    r = vec_fma(turns, vec_of(-0x1.0b4612p-33F), r);
    r = (vec)((vec_bits)r ^ (vec_bits)rounded << 31);
    vec square = r * r;
    return vec_fma(r * square, horner(square, series, 4), r);
}

/* For |x| <= TRIGONOMETRIC_LIMIT. */
INLINE vec fast_sin(vec x)
{
    vec rounded = vec_fma(x, vec_of((float)M_1_PI), vec_of(ROUNDER));
    return reduced_sine(x, rounded - ROUNDER, rounded);
}

INLINE vec fast_cos(vec x)
{
    vec rounded = vec_fma(x, vec_of((float)M_1_PI), vec_of(0.5F)) + ROUNDER;
    return reduced_sine(x, rounded - ROUNDER - 0.5F, rounded);
}

#endif
