/* Grammatical evolution: the paper's method, and the default search over sums of terms. */
#ifndef GE_GE_H
#define GE_GE_H

#include "grammar/grammar.h"
#include "island/evolver.h"

typedef enum { WEIGHTS_FITTED, WEIGHTS_NONE } ge_weights;

typedef struct {
    uint64_t population, tournament, migrants;
    uint64_t most_inputs; /* 0 for no limit. */

    /* The default search. */
    uint64_t terms, sample_rows;
    int weights; /* A ge_weights. */

    /* The paper's method. */
    uint64_t codons, codon_bits, wraps, elites;
    double crossover, mutation; /* A NaN mutation rate means 1 / length. */
} ge_settings;

/* Each borrows `rules` and the context's dataset, whose inputs are scaled if the grammar's are. */
evolver *ge_sums_new(const evolver_context *context, const grammar *rules,
                     const ge_settings *settings);
evolver *ge_paper_new(const evolver_context *context, const grammar *rules,
                      const ge_settings *settings);

#endif
