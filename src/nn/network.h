/* A network's chromosome: the paper's matrix, in which 0 means no connection. It has a column for
 * each hidden node, and a row for each input, for the bias and for the output. */
#ifndef NN_NETWORK_H
#define NN_NETWORK_H

#include "kernel/kernel.h"

/* One allocation, which g_free releases. */
typedef struct {
    uint32_t inputs, columns;
    double error, fitness; /* Whatever its evolver last measured. */
    float genes[];         /* The matrix by rows, then the intercept. */
} network;

G_DEFINE_AUTOPTR_CLEANUP_FUNC(network, g_free)

network *network_new(size_t inputs, size_t columns); /* With no connection. */
network *network_copy(const network *self);

static inline size_t network_genes(const network *self) /* Without the intercept. */
{
    return (size_t)(self->inputs + 2) * self->columns;
}

/* The rows of the matrix. Like strchr, they leave constness to the caller. */
static inline float *network_row(const network *self, size_t input)
{
    return (float *)self->genes + input * self->columns;
}

static inline float *network_biases(const network *self)
{
    return network_row(self, self->inputs);
}

static inline float *network_outputs(const network *self)
{
    return network_row(self, self->inputs + 1);
}

static inline float *network_intercept(const network *self)
{
    return network_row(self, self->inputs + 2);
}

static inline kernel_network network_view(const network *self)
{
    return (kernel_network){self->inputs, self->columns, self->genes};
}

/* A node exists if any of its genes is not 0. Returns their number, and lists their columns. */
size_t network_nodes(const network *self, uint32_t columns[KERNEL_MOST_NODES]);

/* The same function, with just the nodes that join an input to the output. */
network *network_compact(const network *self);

bool network_uses(const network *self, size_t input);
void network_copy_node(network *self, size_t column, const network *source, size_t source_column);

/* The first half of the nodes of `first`, and the second half of those of `second`. Parents of one
 * species have a child of that species. */
network *network_cross_nodes(const network *first, const network *second);

/* The first half of the genes of `first`, and the second half of those of `second`. */
network *network_cross_genes(const network *first, const network *second);

void network_pack(const network *self, GByteArray *out);
network *network_unpack(bytes_reader *in, size_t inputs); /* Never NULL; may set `in->failed`. */

#endif
