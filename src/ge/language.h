/* A grammar bound to a dataset: from phenotype text to an expression over the matrix's columns,
 * and from there to one over the user's. */
#ifndef GE_LANGUAGE_H
#define GE_LANGUAGE_H

#include "ge/ge.h"

typedef struct {
    const grammar *rules;
    const dataset *data;
    expr_scope scope;
    expr *in_matrix; /* For each variable of the grammar's text. */
    expr *in_table;  /* For each column of the matrix. */
    interval *range, *reach;
    size_t most_inputs;
    bool has_directions, limits_inputs;
} language;

language language_new(const grammar *rules, const dataset *data, size_t most_inputs);
void language_clear(language *self);

/* `scratch` is working space. False if the text is not an expression. */
bool language_parse(const language *self, const char *text, expr *out, expr *scratch);
expr language_in_table(const language *self, const expr *formula);

/* The signs that a weight on `formula` may have, so that it provably obeys every direction. */
enum { SIGN_POSITIVE = 1, SIGN_NEGATIVE = 2 };
unsigned language_allowed_signs(const language *self, const expr *formula);

/* How many required inputs the formulas lack, plus how many they use beyond the limit. */
size_t language_input_faults(const language *self, const expr *const *formulas, size_t count);

#endif
