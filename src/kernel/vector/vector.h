/* The only file that knows which instruction set this folder is being compiled for. */
#ifndef KERNEL_VECTOR_VECTOR_H
#define KERNEL_VECTOR_VECTOR_H

#include "kernel/kernel.h"

#include <sleef.h>

/* Gives each variant's copy of a function its own name. */
#define VARIANT(name) G_PASTE(name##_, KERNEL_VARIANT)

#if defined(__AVX512F__)
#include <immintrin.h>
enum { WIDTH = 16 };
#define SLEEF(name) Sleef_##name##f16_u10avx512f
#define VEC_FMA(a, b, c) _mm512_fmadd_ps(a, b, c)
#define VEC_SQRT(a) _mm512_sqrt_ps(a)
#define VEC_CLAMP(a, low, high) _mm512_min_ps(high, _mm512_max_ps(low, a))
#define VEC_ANY(mask) _mm512_test_epi32_mask((__m512i)(mask), (__m512i)(mask))
#elif defined(__AVX2__)
#include <immintrin.h>
enum { WIDTH = 8 };
#define SLEEF(name) Sleef_##name##f8_u10avx2
#define VEC_FMA(a, b, c) _mm256_fmadd_ps(a, b, c)
#define VEC_SQRT(a) _mm256_sqrt_ps(a)
#define VEC_CLAMP(a, low, high) _mm256_min_ps(high, _mm256_max_ps(low, a))
#define VEC_ANY(mask) _mm256_movemask_ps((__m256)(mask))
#elif defined(__SSE2__)
#include <emmintrin.h>
enum { WIDTH = 4 };
#define SLEEF(name) Sleef_##name##f4_u10sse2
#define VEC_FMA(a, b, c) ((a) * (b) + (c))
#define VEC_SQRT(a) _mm_sqrt_ps(a)
#define VEC_CLAMP(a, low, high) _mm_min_ps(high, _mm_max_ps(low, a))
#define VEC_ANY(mask) _mm_movemask_ps((__m128)(mask))
#elif defined(__aarch64__)
#include <arm_neon.h>
enum { WIDTH = 4 };
#define SLEEF(name) Sleef_##name##f4_u10advsimd
#define VEC_FMA(a, b, c) vfmaq_f32(c, a, b)
#define VEC_SQRT(a) vsqrtq_f32(a)
#define VEC_CLAMP(a, low, high) vminq_f32(high, vmaxq_f32(low, a))
#define VEC_ANY(mask) vmaxvq_u32((uint32x4_t)(mask))
#else
#error "evowatt's kernel needs x86-64 or aarch64"
#endif

typedef float vec __attribute__((vector_size(WIDTH * sizeof(float)), may_alias));
typedef int32_t vec_mask __attribute__((vector_size(sizeof(vec))));
typedef uint32_t vec_bits __attribute__((vector_size(sizeof(vec))));

/* Twelve accumulators leave four of AVX2's sixteen registers for operands. */
enum { BLOCK_VECTORS = 12, BLOCK_ROWS = BLOCK_VECTORS * WIDTH };
#define UNROLLED _Pragma("GCC unroll 16")
#define INLINE static inline __attribute__((always_inline))

INLINE vec vec_of(float value)
{
    return value - (vec){0};
}

INLINE vec vec_fma(vec a, vec b, vec c)
{
    return VEC_FMA(a, b, c);
}

INLINE vec vec_abs(vec x)
{
    return (vec)((vec_bits)x & 0x7FFFFFFF);
}

INLINE vec vec_select(vec_mask mask, vec chosen, vec otherwise)
{
    return (vec)((mask & (vec_mask)chosen) | (~mask & (vec_mask)otherwise));
}

INLINE double vec_sum(vec x)
{
    typedef double wide __attribute__((vector_size(2 * sizeof(vec))));
    wide lanes = __builtin_convertvector(x, wide);
    UNROLLED for (int half = WIDTH / 2; half > 0; half /= 2) UNROLLED for (int i = 0; i < half; i++)
        lanes[i] += lanes[i + half];
    return lanes[0];
}

/* Applies a function to a block in place. A binary one takes `first` as its first argument. */
void VARIANT(apply_function)(expr_op function, const vec *first, vec *block);

void VARIANT(evaluate)(const kernel_program *program, const float *matrix, size_t first,
                       size_t count, float *out);
void VARIANT(sum_squares)(const kernel_program *programs, size_t program_count, const float *matrix,
                          size_t first, size_t count, double *sums);
void VARIANT(dots)(const float *column, const float *const *others, size_t other_count,
                   size_t first, size_t count, double *sums);
double VARIANT(sum_absolute)(const float *const *columns, const float *weights, size_t column_count,
                             const float *scales, size_t first, size_t count);
void VARIANT(solve)(kernel_lanes *system, size_t unknowns, kernel_lanes *solution);
void VARIANT(network_predict)(const kernel_network *net, const kernel_rows *rows, size_t first,
                              size_t count, float *out);
double VARIANT(network_loss)(const kernel_network *net, const kernel_rows *rows, size_t first,
                             size_t count, float *gradient);
void VARIANT(network_products)(const kernel_network *net, const kernel_rows *rows, size_t first,
                               size_t count, double *products);

#endif
