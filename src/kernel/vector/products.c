/* Sums over columns. Short runs are summed in float, and the runs in double. */
#include "kernel/vector/vector.h"

enum { RUN_ROWS = 1024, MOST_TOGETHER = 5 };

/* Each product has two chains of sums, whatever it is grouped with. */
INLINE void dot_group(const float *column, const float *const *others, int together, size_t first,
                      size_t end, double *sums)
{
    vec even[MOST_TOGETHER] = {{0}}, odd[MOST_TOGETHER] = {{0}};
    size_t row = first;
    for (; row + 2 * WIDTH <= end; row += 2 * WIDTH) {
        const vec *own = (const vec *)(column + row);
        vec a = own[0], b = own[1];
        UNROLLED for (int i = 0; i < together; i++)
        {
            const vec *other = (const vec *)(others[i] + row);
            even[i] = vec_fma(a, other[0], even[i]);
            odd[i] = vec_fma(b, other[1], odd[i]);
        }
    }
    UNROLLED for (int i = 0; i < together; i++)
    {
        if (row < end) /* Only where one vector is as long as KERNEL_ALIGN. */
            even[i] =
                vec_fma(*(const vec *)(column + row), *(const vec *)(others[i] + row), even[i]);
        sums[i] += vec_sum(even[i] + odd[i]);
    }
}

void VARIANT(dots)(const float *column, const float *const *others, size_t other_count,
                   size_t first, size_t count, double *sums)
{
    for (size_t i = 0; i < other_count; i++)
        sums[i] = 0;
    for (size_t row = first; row < first + count; row += RUN_ROWS) {
        size_t end = MIN(row + RUN_ROWS, first + count);
        for (size_t i = 0; i < other_count; i += MOST_TOGETHER) {
            /* A constant count lets the compiler keep the sums in registers. */
            UNROLLED for (int together = 1; together <= MOST_TOGETHER; together++)
            {
                if ((size_t)together == MIN(other_count - i, MOST_TOGETHER))
                    dot_group(column, others + i, together, row, end, sums + i);
            }
        }
    }
}

double VARIANT(sum_absolute)(const float *const *columns, const float *weights, size_t column_count,
                             const float *scales, size_t first, size_t count)
{
    double total = 0;
    for (size_t run = first; run < first + count; run += RUN_ROWS) {
        vec sum = {0};
        for (size_t row = run; row < MIN(run + RUN_ROWS, first + count); row += WIDTH) {
            vec value = {0};
            for (size_t i = 0; i < column_count; i++)
                value = vec_fma(vec_of(weights[i]), *(const vec *)(columns[i] + row), value);
            sum = vec_fma(vec_abs(value), *(const vec *)(scales + row), sum);
        }
        total += vec_sum(sum);
    }
    return total;
}
