/* What the default search does to a network's weights. Output weights are never negative, which
 * loses nothing, since a sigmoid can be mirrored: the sign of a connection is then the direction in
 * which it moves the prediction. */
#ifndef NN_TRAIN_H
#define NN_TRAIN_H

#include "nn/coding.h"

/* Added to the logarithm of the squared error, so that they bear less on a law with no noise. */
typedef struct {
    double decay;           /* For each squared weight. */
    double rising, falling; /* For the size of each positive and each negative connection. */
    double noise;           /* A squared error that is added to the network's own. */
} penalties;

/* Borrows all that it points to. */
typedef struct {
    const coding *code;
    const batch *rows;   /* Coded. */
    const bool *allowed; /* For each input. */
    penalties prices;
    const size_t *origins; /* If `rows` has only some inputs, their numbers; else NULL. */
} trainer;

/* Gives a node random connections from the allowed inputs. */
void train_seed_node(const trainer *self, network *net, size_t column, random_stream *random);

/* Gives each absent connection a small weight, with that probability. */
void train_reconnect(const trainer *self, network *net, double chance, random_stream *random);

/* The column of the node that moves the output least. */
size_t train_weakest_node(const network *net);

/* A copy with the weakest nodes dropped, or with new ones. */
network *train_resize(const trainer *self, const network *net, size_t columns,
                      random_stream *random);

/* Fits the output weights, takes as many gradient steps as `work` pays for, which may prune
 * connections, and fits the output weights again. Sets the network's error, on the coded rows, and
 * its fitness, of which less is better. `work` counts multiplications. */
void train_network(const trainer *self, network *net, double work, double rate,
                   random_stream *random);

#endif
