/* The network kernel in every variant that this processor can run, against plain doubles. */
#include "support.h"

#include "nn/batch.h"
#include "nn/network.h"

#include <stdlib.h>

/* More than a tile, and not a whole number of them. */
enum { INPUTS = 5, ROWS = 300 };

static batch random_rows(random_stream *random, bool absolute)
{
    batch rows = batch_new(INPUTS, ROWS, absolute);
    for (size_t c = 0; c < INPUTS + 2; c++)
        for (size_t r = 0; r < ROWS; r++)
            batch_column(&rows, c)[r] = (float)random_normal(random);
    return rows;
}

static network *random_network(random_stream *random, size_t nodes)
{
    network *net = network_new(INPUTS, nodes);
    for (size_t g = 0; g <= network_genes(net); g++)
        net->genes[g] = (float)random_normal(random);
    return net;
}

static double node_value(const network *net, const batch *rows, size_t node, size_t r)
{
    double sum = network_biases(net)[node];
    for (size_t i = 0; i < INPUTS; i++)
        sum += (double)network_row(net, i)[node] * batch_column(rows, i)[r];
    return 1 / (1 + exp(-sum));
}

static double output(const network *net, const batch *rows, size_t r)
{
    double sum = *network_intercept(net);
    for (size_t h = 0; h < net->columns; h++)
        sum += network_outputs(net)[h] * node_value(net, rows, h, r);
    return sum;
}

static double total_loss(const network *net, const batch *rows)
{
    double sum = 0;
    for (size_t r = 0; r < ROWS; r++) {
        double miss = fabs(output(net, rows, r) - batch_target(rows)[r]);
        sum += pow(batch_roots(rows)[r], 2) * (rows->absolute ? miss : miss * miss);
    }
    return sum;
}

static void predictions_agree_at_every_size(G_GNUC_UNUSED void **state)
{
    random_stream random = random_open((random_key){.seed = 1});
    g_auto(batch) rows = random_rows(&random, false);
    batch_column(&rows, 0)[0] = 1e30F;
    batch_column(&rows, 0)[1] = -1e30F;
    kernel_rows table = batch_view(&rows);
    float *out = kernel_allocate(rows.stride);
    for (size_t nodes = 0; nodes <= KERNEL_MOST_NODES; nodes++) {
        g_autoptr(network) net = random_network(&random, nodes);
        kernel_network weights = network_view(net);
        for (size_t level = 0; level < kernel_count(); level++) {
            kernel_at(level)->network_predict(&weights, &table, 0, kernel_network_rows(ROWS), out);
            for (size_t r = 0; r < ROWS; r++)
                assert_close(out[r], output(net, &rows, r), 1e-5);
        }
    }
    free(out);
}

static double finite_difference(network *net, const batch *rows, size_t gene)
{
    float kept = net->genes[gene], above = kept + 1e-6F, below = kept - 1e-6F;
    net->genes[gene] = above;
    double rise = total_loss(net, rows);
    net->genes[gene] = below;
    rise -= total_loss(net, rows);
    net->genes[gene] = kept;
    return rise / ((double)above - below);
}

static void gradients_match_finite_differences(G_GNUC_UNUSED void **state)
{
    random_stream random = random_open((random_key){.seed = 2});
    for (size_t nodes = 1; nodes <= 20; nodes += 3) {
        g_auto(batch) rows = random_rows(&random, nodes % 2 == 0);
        g_autoptr(network) net = random_network(&random, nodes);
        kernel_network weights = network_view(net);
        kernel_rows table = batch_view(&rows);
        float gradient[(INPUTS + 2) * KERNEL_MOST_NODES + 1];
        for (size_t level = 0; level < kernel_count(); level++) {
            assert_close(kernel_at(level)->network_loss(&weights, &table, 0,
                                                        kernel_network_rows(ROWS), gradient),
                         total_loss(net, &rows), 1e-5);
            for (size_t g = 0; g <= network_genes(net); g++)
                assert_close(gradient[g], finite_difference(net, &rows, g), 5e-4);
        }
    }
}

static double product_column(const network *net, const batch *rows, size_t column, size_t r)
{
    if (column > net->columns)
        return batch_target(rows)[r];
    return column ? node_value(net, rows, column - 1, r) - 0.5 : 1;
}

static void products_agree(G_GNUC_UNUSED void **state)
{
    enum { NODES = 7, WIDTH = NODES + 2 };
    random_stream random = random_open((random_key){.seed = 3});
    g_auto(batch) rows = random_rows(&random, false);
    g_autoptr(network) net = random_network(&random, NODES);
    kernel_network weights = network_view(net);
    kernel_rows table = batch_view(&rows);
    for (size_t level = 0; level < kernel_count(); level++) {
        double products[WIDTH * (WIDTH + 1) / 2], *next = products;
        kernel_at(level)->network_products(&weights, &table, 0, kernel_network_rows(ROWS),
                                           products);
        for (size_t a = 0; a < WIDTH; a++)
            for (size_t b = 0; b <= a; b++) {
                double sum = 0;
                for (size_t r = 0; r < ROWS; r++)
                    sum += pow(batch_roots(&rows)[r], 2) * product_column(net, &rows, a, r) *
                           product_column(net, &rows, b, r);
                assert_close(*next++, sum, 1e-4);
            }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(predictions_agree_at_every_size),
                                       cmocka_unit_test(gradients_match_finite_differences),
                                       cmocka_unit_test(products_agree)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
