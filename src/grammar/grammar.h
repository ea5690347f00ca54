/* BNF grammars, and the mapping from codons to text. Never changed after loading. */
#ifndef GRAMMAR_GRAMMAR_H
#define GRAMMAR_GRAMMAR_H

#include "base/random.h"
#include "expr/parse.h"

typedef struct grammar grammar;

/* The text of the built-in grammar `name`, or else of the file. The caller frees it. */
char *grammar_source(const char *name, GError **error);
bool grammar_is_built_in(const char *name);

/* Reads BNF. `path` names it in messages, and `inputs` are what GE_INPUTS expands to. */
grammar *grammar_parse(const char *text, const char *path, const char *const *inputs,
                       size_t input_count, GError **error);
void grammar_free(grammar *self); /* Accepts NULL. */
G_DEFINE_AUTOPTR_CLEANUP_FUNC(grammar, grammar_free)

/* Parses the shortest sentence through each choice, to find misspelt names before a search. */
bool grammar_check(const grammar *self, const expr_scope *scope, GError **error);

bool grammar_scales_inputs(const grammar *self); /* Whether it has GE_SCALED_INPUTS. */
size_t grammar_widest_rule(const grammar *self); /* Its number of choices. */

/* What one codon decided. The codons that it led to follow it, with greater depths. */
typedef struct {
    uint32_t rule, depth;
} grammar_choice;

typedef struct {
    const uint32_t *codons;
    size_t count, wraps;
    GString *text;           /* Gets the phenotype. */
    grammar_choice *choices; /* If not NULL, gets an entry for each codon read. */
    GString *trace;          /* If not NULL, gets a line for each step. */
    size_t used;             /* Gets the number of codons read. */
} grammar_mapping;

/* Expands the leftmost rule by `codon mod choices`; a rule with one choice takes no codon.
 * Returns false if the codons run out, or the text grows past a limit. */
bool grammar_map(const grammar *self, grammar_mapping *mapping);

typedef struct {
    uint32_t rule;
    const uint32_t *codons; /* NULL once it has been used. */
    size_t count;
} grammar_subtree;

typedef struct {
    random_stream *random;
    const bool *allowed_inputs; /* For GE_SCALED_INPUTS; NULL allows all. */
    uint32_t *codons;
    size_t count, capacity;
    grammar_subtree *grafts; /* Each is used once, below the root, in place of growing its rule. */
    size_t graft_count;
} grammar_growth;

/* Appends random codons that derive a rule (0 is the start), at most `slack` levels deeper than
 * its shallowest derivation. Returns false if they do not fit. */
bool grammar_grow(const grammar *self, uint32_t rule_number, unsigned slack,
                  grammar_growth *growth);

#endif
