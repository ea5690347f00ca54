/* The inside of a grammar, for this folder only. */
#ifndef GRAMMAR_RULES_H
#define GRAMMAR_RULES_H

#include "grammar/grammar.h"

enum { GRAMMAR_LONGEST_TEXT = 1 << 16, GRAMMAR_DEEPEST = 4096, NO_RULE = -1 };

typedef struct {
    int rule;         /* NO_RULE for a terminal. */
    const char *text; /* A terminal, or the rule's name with its brackets. */
    size_t length;
} symbol;

typedef struct {
    size_t first_symbol, symbol_count, line;
    unsigned height;  /* Of its shallowest derivation. */
    int scaled_input; /* Which one it is, or -1. */
} production;

typedef struct {
    const char *name;
    size_t first_production, production_count, line;
    unsigned height;
    const production *shallowest;
    /* A shortest way here from the start: the symbol `via` of a production of `parent`. */
    int parent;
    const production *parent_production;
    const symbol *via;
} rule;

struct grammar {
    char *path;
    GStringChunk *strings;
    rule *rules;
    production *productions;
    symbol *symbols;
    size_t rule_count, production_count;
};

/* Fills in heights and parents. Refuses a rule that is unreachable or never ends. */
bool rules_analyse(grammar *self, GError **error);

#endif
