/* The accumulator machine. */
#include "kernel/vector/vector.h"

G_STATIC_ASSERT((int)BLOCK_ROWS <= (int)KERNEL_OVERRUN);

#define EACH(statement) UNROLLED for (int v = 0; v < BLOCK_VECTORS; v++) statement

INLINE vec combine(kernel_code code, vec a, vec b)
{
    switch (code) {
    case CODE_ADD:
        return a + b;
    case CODE_SUB:
        return a - b;
    case CODE_SUB_FROM:
        return b - a;
    case CODE_MUL:
        return a * b;
    case CODE_DIV:
        return a / b;
    case CODE_DIV_INTO:
        return b / a;
    case CODE_MIN: /* NOLINTNEXTLINE(misc-redundant-expression): a != a finds NaN. */
        return vec_select((a < b) | (a != a), a, b);
    case CODE_MAX: /* NOLINTNEXTLINE(misc-redundant-expression) */
        return vec_select((a > b) | (a != a), a, b);
    default:
        return b;
    }
}

/* Leaves the values of the block that starts at `rows` in `value`, which stays in registers. */
INLINE void run_block(const kernel_instruction *next, const float *rows, vec value[BLOCK_VECTORS])
{
    vec spills[KERNEL_MOST_SPILLS][BLOCK_VECTORS], argument[BLOCK_VECTORS];
    EACH(value[v] = vec_of(0));
    for (;; next++) {
        switch ((kernel_code)next->code) {
#define X(code)                                                                                    \
    case CODE_##code: {                                                                            \
        const vec *column = (const vec *)(rows + next->offset);                                    \
        EACH(value[v] = combine(CODE_##code, value[v], column[v]));                                \
        break;                                                                                     \
    }                                                                                              \
    case CODE_##code##_CONSTANT: {                                                                 \
        vec constant = vec_of(next->constant);                                                     \
        EACH(value[v] = combine(CODE_##code, value[v], constant));                                 \
        break;                                                                                     \
    }                                                                                              \
    case CODE_##code##_SPILL: {                                                                    \
        const vec *spill = spills[next->offset];                                                   \
        EACH(value[v] = combine(CODE_##code, value[v], spill[v]));                                 \
        break;                                                                                     \
    }
            KERNEL_BINARY_CODES(X)
#undef X
        case CODE_SPILL: {
            vec *spill = spills[next->offset];
            EACH(spill[v] = value[v]);
            break;
        }
        case CODE_SQUARE:
            EACH(value[v] *= value[v]);
            break;
        case CODE_ABS:
            EACH(value[v] = vec_abs(value[v]));
            break;
        case CODE_SQRT:
            EACH(value[v] = VEC_SQRT(value[v]));
            break;
        case CODE_CALL:
            EACH(argument[v] = value[v]);
            VARIANT(apply_function)(next->function, spills[next->offset], argument);
            EACH(value[v] = argument[v]);
            break;
        case CODE_END:
            return;
        default:
            __builtin_unreachable();
        }
    }
}

void VARIANT(evaluate)(const kernel_program *program, const float *matrix, size_t first,
                       size_t count, float *out)
{
    for (size_t row = 0; row < count; row += BLOCK_ROWS) {
        vec value[BLOCK_VECTORS];
        run_block(program->code, matrix + first + row, value);
        EACH(((vec *)(out + row))[v] = value[v]);
    }
}

static double sum_tile(const kernel_program *program, const float *rows, size_t count)
{
    vec sum = {0};
    size_t row = 0;
    for (; row + BLOCK_ROWS <= count; row += BLOCK_ROWS) {
        vec value[BLOCK_VECTORS], parts[3] = {sum};
        run_block(program->code, rows + row, value);
        EACH(parts[v % 3] = vec_fma(value[v], value[v], parts[v % 3]));
        sum = parts[0] + parts[1] + parts[2];
    }
    double total = vec_sum(sum);
    if (row < count) {
        _Alignas(vec) float last[BLOCK_ROWS];
        VARIANT(evaluate)(program, rows, row, count - row, last);
        for (size_t r = 0; r < count - row; r++)
            total += last[r] * last[r];
    }
    return total;
}

/* All the programs run over one tile while it is in the cache, however long the table is. */
enum { TILE_ROWS = 16 * KERNEL_OVERRUN };

void VARIANT(sum_squares)(const kernel_program *programs, size_t program_count, const float *matrix,
                          size_t first, size_t count, double *sums)
{
    for (size_t row = 0; row < count; row += TILE_ROWS)
        for (size_t p = 0; p < program_count; p++)
            sums[p] += sum_tile(&programs[p], matrix + first + row, MIN(TILE_ROWS, count - row));
}
