#include "kernel/vector/vector.h"

const kernel VARIANT(kernel) = {
    .name = G_STRINGIFY(KERNEL_VARIANT),
    .evaluate = VARIANT(evaluate),
    .sum_squares = VARIANT(sum_squares),
    .dots = VARIANT(dots),
    .sum_absolute = VARIANT(sum_absolute),
    .solve = VARIANT(solve),
    .network_predict = VARIANT(network_predict),
    .network_loss = VARIANT(network_loss),
    .network_products = VARIANT(network_products),
};
