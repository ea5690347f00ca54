/* Small least-squares problems, one per vector lane, by the L D L^T factorisation. */
#include "kernel/vector/vector.h"

enum { PART_WIDTH = MIN(WIDTH / 2, 4), PARTS = KERNEL_LANES / PART_WIDTH };
typedef double part
    __attribute__((vector_size(PART_WIDTH * sizeof(double)), aligned(sizeof(double)), may_alias));
typedef part lanes[PARTS];

#define EACH(statement) UNROLLED for (int p = 0; p < PARTS; p++) statement

void VARIANT(solve)(kernel_lanes *system, size_t unknowns, kernel_lanes *solution)
{
    lanes *matrix = (lanes *)system, *weights = (lanes *)solution, *row = matrix;
    lanes inverse[KERNEL_MOST_UNKNOWNS], scaled[KERNEL_MOST_UNKNOWNS];
    for (size_t i = 0; i <= unknowns; row += ++i) {
        for (size_t j = 0; j <= i && j < unknowns; j++) {
            lanes *above = matrix + j * (j + 1) / 2, sum;
            EACH(sum[p] = row[j][p]);
            for (size_t k = 0; k < j; k++)
                EACH(sum[p] -= scaled[k][p] * above[k][p]);
            if (j == i) {
                EACH(inverse[j][p] = 1 / sum[p]);
            } else {
                EACH(scaled[j][p] = sum[p]);
                EACH(row[j][p] = sum[p] * inverse[j][p]);
            }
        }
    }
    lanes *target = matrix + unknowns * (unknowns + 1) / 2;
    for (size_t j = unknowns; j-- > 0;) {
        lanes sum;
        EACH(sum[p] = target[j][p]);
        for (size_t i = j + 1; i < unknowns; i++)
            EACH(sum[p] -= matrix[i * (i + 1) / 2 + j][p] * weights[i][p]);
        EACH(weights[j][p] = sum[p]);
    }
}
