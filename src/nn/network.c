#include "nn/network.h"

#include <string.h>

static size_t gene_bytes(size_t inputs, size_t columns)
{
    return ((inputs + 2) * columns + 1) * sizeof(float);
}

network *network_new(size_t inputs, size_t columns)
{
    network *self = g_malloc0(sizeof(network) + gene_bytes(inputs, columns));
    self->inputs = (uint32_t)inputs;
    self->columns = (uint32_t)columns;
    return self;
}

network *network_copy(const network *self)
{
    return g_memdup2(self, sizeof(network) + gene_bytes(self->inputs, self->columns));
}

size_t network_nodes(const network *self, uint32_t columns[KERNEL_MOST_NODES])
{
    size_t count = 0;
    for (uint32_t column = 0; column < self->columns; column++) {
        size_t row = 0;
        while (row < self->inputs + 2 && network_row(self, row)[column] == 0)
            row++;
        if (row < self->inputs + 2)
            columns[count++] = column;
    }
    return count;
}

network *network_compact(const network *self)
{
    size_t kept[KERNEL_MOST_NODES], count = 0;
    double intercept = *network_intercept(self);
    for (size_t column = 0; column < self->columns; column++) {
        size_t input = 0;
        while (input < self->inputs && network_row(self, input)[column] == 0)
            input++;
        double output = network_outputs(self)[column], bias = network_biases(self)[column];
        if (input == self->inputs)
            intercept += output / (1 + exp(-bias));
        else if (output != 0)
            kept[count++] = column;
    }
    network *compact = network_new(self->inputs, count);
    for (size_t k = 0; k < count; k++)
        network_copy_node(compact, k, self, kept[k]);
    *network_intercept(compact) = (float)intercept;
    return compact;
}

bool network_uses(const network *self, size_t input)
{
    for (size_t column = 0; column < self->columns; column++)
        if (network_row(self, input)[column] != 0 && network_outputs(self)[column] != 0)
            return true;
    return false;
}

void network_copy_node(network *self, size_t column, const network *source, size_t source_column)
{
    for (size_t row = 0; row < self->inputs + 2; row++)
        network_row(self, row)[column] = network_row(source, row)[source_column];
}

network *network_cross_nodes(const network *first, const network *second)
{
    uint32_t own[KERNEL_MOST_NODES], other[KERNEL_MOST_NODES];
    size_t kept = network_nodes(first, own) / 2, offered = network_nodes(second, other);
    network *child = network_new(first->inputs, first->columns);
    *network_intercept(child) = *network_intercept(first);
    uint64_t taken = 0;
    for (size_t n = 0; n < kept; n++) {
        network_copy_node(child, own[n], first, own[n]);
        taken |= UINT64_C(1) << own[n];
    }
    /* A node stays in its column, unless that is taken. */
    for (size_t n = offered / 2; n < offered; n++) {
        size_t column = other[n];
        while (taken >> column & 1)
            column = (column + 1) % child->columns;
        network_copy_node(child, column, second, other[n]);
        taken |= UINT64_C(1) << column;
    }
    return child;
}

network *network_cross_genes(const network *first, const network *second)
{
    network *child = network_copy(second);
    memcpy(child->genes, first->genes, network_genes(first) / 2 * sizeof(float));
    return child;
}

void network_pack(const network *self, GByteArray *out)
{
    bytes_put_u64(out, self->columns);
    bytes_put_double(out, self->error);
    bytes_put_double(out, self->fitness);
    bytes_put(out, self->genes, gene_bytes(self->inputs, self->columns));
}

network *network_unpack(bytes_reader *in, size_t inputs)
{
    network *self = network_new(inputs, bytes_take_count(in, KERNEL_MOST_NODES));
    self->error = bytes_take_double(in);
    self->fitness = bytes_take_double(in);
    bytes_take(in, self->genes, gene_bytes(inputs, self->columns));
    return self;
}
