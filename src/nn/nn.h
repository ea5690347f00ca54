/* Evolving neural networks, with a species for each number of hidden nodes: the paper's method,
 * and the default search. Island i belongs to the species of i % hidden_nodes + 1 nodes. */
#ifndef NN_NN_H
#define NN_NN_H

#include "island/evolver.h"

typedef enum { MUTATE_PER_GENE, MUTATE_PER_INDIVIDUAL } nn_mutation_unit;

typedef struct {
    uint64_t hidden_nodes; /* The most. There are at least as many islands. */
    uint64_t population;   /* The paper's is the whole; the default's is that of each island. */

    /* The default search. */
    uint64_t migrants, sample_rows;
    bool is_correction; /* The front starts with 0, which is picked unless a network does better. */

    /* The paper's method. */
    double intra_crossover, inter_crossover, kill_share, stop_fitness;
    double weight_mutation, weight_range, weight_cap, connection_mutation;
    int mutation_unit; /* An nn_mutation_unit. */
    int speciation;    /* 0 or 1. */
} nn_settings;

/* Each borrows the context's dataset, which is not scaled. */
evolver *nn_species_new(const evolver_context *context, const nn_settings *settings);
evolver *nn_paper_new(const evolver_context *context, const nn_settings *settings);

/* The error, in the target's unit, below which the paper's method stops; 0 if it never does. */
double nn_paper_goal(const evolver *method);

#endif
