/* The forward and backward passes of a network, over tiles of rows that stay in the cache. */
#include "kernel/vector/polynomials.h"

#include <string.h>

/* Two vectors of rows by six nodes make twelve accumulators, fed by eight loads. */
enum { TILE_ROWS = 256, TILE_VECTORS = TILE_ROWS / WIDTH, MOST_TOGETHER = 6 };
enum { PREFETCH_ROWS = 64 };

/* One more vector keeps the nodes out of each other's cache sets. */
typedef vec tile_column[TILE_VECTORS + 1];

INLINE vec sigmoid(vec x)
{
    /* Beyond this it is 0 or 1 to float precision, and its slope would become subnormal. */
    const float limit = 30;
    return 1 / (1 + fast_exp(-(vec)VEC_CLAMP(x, vec_of(-limit), vec_of(limit))));
}

INLINE void sum_inputs(const kernel_network *net, const kernel_rows *rows, size_t first,
                       size_t vectors, size_t node, int together, tile_column *sums)
{
    const size_t inputs = net->inputs, nodes = net->nodes, stride = rows->stride;
    const float *const weights = net->weights + node, *const columns = rows->inputs + first;
    for (size_t v = 0; v < vectors; v += 2) {
        vec even[MOST_TOGETHER], odd[MOST_TOGETHER];
        UNROLLED for (int h = 0; h < together; h++) even[h] = odd[h] =
            vec_of(weights[inputs * nodes + h]);
        for (size_t i = 0; i < inputs; i++) {
            const vec *values = (const vec *)(columns + i * stride) + v;
            vec a = values[0], b = values[1];
            /* The processor's own prefetching cannot follow this many columns. */
            __builtin_prefetch((const float *)values + PREFETCH_ROWS);
            UNROLLED for (int h = 0; h < together; h++)
            {
                vec weight = vec_of(weights[i * nodes + h]);
                even[h] = vec_fma(weight, a, even[h]);
                odd[h] = vec_fma(weight, b, odd[h]);
            }
        }
        UNROLLED for (int h = 0; h < together; h++)
        {
            sums[node + h][v] = even[h];
            sums[node + h][v + 1] = odd[h];
        }
    }
}

static void forward(const kernel_network *net, const kernel_rows *rows, size_t first,
                    size_t vectors, tile_column *hidden, vec *out)
{
    /* Groups of about equal size, since a small one would wait on its own sums. */
    size_t groups = (net->nodes + MOST_TOGETHER - 1) / MOST_TOGETHER;
    for (size_t node = 0; groups; groups--) {
        size_t size = (net->nodes - node) / groups;
        UNROLLED for (int together = 1; together <= MOST_TOGETHER; together++)
        {
            if ((size_t)together == size)
                sum_inputs(net, rows, first, vectors, node, together, hidden);
        }
        node += size;
    }
    const float *output = net->weights + (net->inputs + 1) * net->nodes;
    for (size_t v = 0; v < vectors; v++)
        out[v] = vec_of(output[net->nodes]);
    for (size_t h = 0; h < net->nodes; h++) {
        vec weight = vec_of(output[h]);
        for (size_t v = 0; v < vectors; v += 2) {
            vec a = sigmoid(hidden[h][v]), b = sigmoid(hidden[h][v + 1]);
            hidden[h][v] = a;
            hidden[h][v + 1] = b;
            out[v] = vec_fma(weight, a, out[v]);
            out[v + 1] = vec_fma(weight, b, out[v + 1]);
        }
    }
}

void VARIANT(network_predict)(const kernel_network *net, const kernel_rows *rows, size_t first,
                              size_t count, float *out)
{
    tile_column hidden[KERNEL_MOST_NODES];
    for (size_t done = 0; done < count; done += TILE_ROWS)
        forward(net, rows, first + done, MIN(TILE_ROWS, count - done) / WIDTH, hidden,
                (vec *)(out + done));
}

/* Returns the tile's loss, and replaces each output by the loss's derivative by it. */
static double compare(const kernel_rows *rows, size_t first, size_t vectors, vec *out)
{
    const vec *target = (const vec *)(rows->target + first);
    const vec *roots = (const vec *)(rows->roots + first);
    vec sum = {0};
    for (size_t v = 0; v < vectors; v++) {
        vec miss = out[v] - target[v], weight = roots[v] * roots[v];
        vec slope = weight * miss;
        out[v] = slope + slope;
        if (rows->absolute)
            out[v] = slope = vec_select(miss < 0, -weight, weight);
        sum = vec_fma(slope, miss, sum);
    }
    return vec_sum(sum);
}

static void backward(const kernel_network *net, const kernel_rows *rows, size_t first,
                     size_t vectors, tile_column *hidden, const vec *slopes, float *gradient)
{
    size_t nodes = net->nodes, bias = net->inputs * nodes, output = bias + nodes;
    const float *by_sum[KERNEL_MOST_NODES];
    for (size_t h = 0; h < nodes; h++) {
        vec weight = vec_of(net->weights[output + h]), by_output = {0}, by_bias = {0};
        for (size_t v = 0; v < vectors; v++) {
            vec value = hidden[h][v], pull = slopes[v] * value;
            by_output += pull;
            by_bias += hidden[h][v] = weight * pull * (1 - value);
        }
        gradient[output + h] += (float)vec_sum(by_output);
        gradient[bias + h] += (float)vec_sum(by_bias);
        by_sum[h] = (const float *)hidden[h];
    }
    vec by_intercept = {0};
    for (size_t v = 0; v < vectors; v++)
        by_intercept += slopes[v];
    gradient[output + nodes] += (float)vec_sum(by_intercept);
    for (size_t i = 0; i < net->inputs; i++) {
        double sums[KERNEL_MOST_NODES];
        VARIANT(dots)
        (rows->inputs + i * rows->stride + first, by_sum, nodes, 0, vectors * WIDTH, sums);
        for (size_t h = 0; h < nodes; h++)
            gradient[i * nodes + h] += (float)sums[h];
    }
}

double VARIANT(network_loss)(const kernel_network *net, const kernel_rows *rows, size_t first,
                             size_t count, float *gradient)
{
    tile_column hidden[KERNEL_MOST_NODES], out;
    double loss = 0;
    if (gradient)
        memset(gradient, 0, ((net->inputs + 2) * net->nodes + 1) * sizeof *gradient);
    for (size_t row = first; row < first + count; row += TILE_ROWS) {
        size_t vectors = MIN(TILE_ROWS, first + count - row) / WIDTH;
        forward(net, rows, row, vectors, hidden, out);
        loss += compare(rows, row, vectors, out);
        if (gradient)
            backward(net, rows, row, vectors, hidden, out, gradient);
    }
    return loss;
}

void VARIANT(network_products)(const kernel_network *net, const kernel_rows *rows, size_t first,
                               size_t count, double *products)
{
    size_t width = net->nodes + 2;
    tile_column tile[KERNEL_MOST_NODES + 2];
    const float *columns[KERNEL_MOST_NODES + 2];
    memset(products, 0, width * (width + 1) / 2 * sizeof *products);
    for (size_t row = first; row < first + count; row += TILE_ROWS) {
        size_t vectors = MIN(TILE_ROWS, first + count - row) / WIDTH;
        forward(net, rows, row, vectors, tile + 1, tile[0]);
        for (size_t v = 0; v < vectors; v++) {
            vec root = tile[0][v] = ((const vec *)(rows->roots + row))[v];
            for (size_t h = 1; h <= net->nodes; h++)
                tile[h][v] = root * (tile[h][v] - 0.5F);
            tile[width - 1][v] = root * ((const vec *)(rows->target + row))[v];
        }
        double *next = products, sums[KERNEL_MOST_NODES + 2];
        for (size_t c = 0; c < width; c++) {
            columns[c] = (const float *)tile[c];
            VARIANT(dots)(columns[c], columns, c + 1, 0, vectors * WIDTH, sums);
            for (size_t other = 0; other <= c; other++)
                *next++ += sums[other];
        }
    }
}
