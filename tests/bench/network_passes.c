/* The network kernel and a loop at the core's peak, for network_passes.py to call. */
#include "kernel/vector/vector.h"

#define EXPORTED __attribute__((visibility("default")))

EXPORTED size_t bench_stride(size_t rows)
{
    return kernel_stride(rows);
}

/* `matrix` holds the inputs, the target and the root weights. Returns the mean squared error. */
EXPORTED double bench_pass(const float *weights, size_t inputs, size_t nodes, const float *matrix,
                           size_t rows, float *gradient)
{
    size_t stride = kernel_stride(rows);
    kernel_rows table = {matrix, matrix + inputs * stride, matrix + (inputs + 1) * stride, stride,
                         false};
    return kernel_at(kernel_count() - 1)
               ->network_loss(&(kernel_network){inputs, nodes, weights}, &table, 0,
                              kernel_network_rows(rows), gradient) /
           (double)rows;
}

/* Independent chains of fused multiply-adds. Returns the floating-point operations. */
EXPORTED double bench_peak(size_t steps)
{
    volatile float opaque = 0.5F;
    vec chains[BLOCK_VECTORS], factor = vec_of(opaque);
    UNROLLED for (int c = 0; c < BLOCK_VECTORS; c++) chains[c] = vec_of(opaque);
    for (size_t s = 0; s < steps; s++)
        UNROLLED for (int c = 0; c < BLOCK_VECTORS; c++) chains[c] =
            vec_fma(factor, factor, chains[c]);
    UNROLLED for (int c = 0; c < BLOCK_VECTORS; c++) opaque = (float)vec_sum(chains[c]);
    return 2.0 * BLOCK_ROWS * (double)steps;
}
