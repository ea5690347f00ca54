/* One generation of the paper's genetic algorithm, over the whole population. */
#ifndef NN_BREED_H
#define NN_BREED_H

#include "nn/network.h"
#include "nn/nn.h"

/* Each node is present with probability 0.5, with weights in -1 .. 1. */
network *breed_founder(size_t inputs, const nn_settings *settings, random_stream *random);

/* The number of hidden nodes, and 1 for a network with none. */
size_t breed_species(const network *self);

/* Points the places of the weakest `share` at the fittest. The list does not own its members. */
void breed_replace(const network **members, size_t count, double share);

/* Stochastic universal sampling: `chosen` gets `count` of the members, in their order. */
void breed_select(const network *const *members, size_t count, random_stream *random,
                  const network **chosen);

void breed_mutate(network *self, const nn_settings *settings, random_stream *random);

typedef struct {
    network *child;
    size_t species, parent_species;
} offspring;

/* Fills `children` with the next generation. `key` gives all but the individual and purpose. */
void breed_generation(const network *const *population, const nn_settings *settings, random_key key,
                      offspring *children);

#endif
