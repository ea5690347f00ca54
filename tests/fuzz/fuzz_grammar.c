/* The input is a grammar. */
#include "fuzz.h"

#include "grammar/grammar.h"

enum { CODONS = 32, WRAPS = 2 };

bool fuzz_one(const char *data, G_GNUC_UNUSED size_t size, GError **error)
{
    static const char *const names[] = {"x", "y", "odd `name"};
    const expr_scope scope = {.names = names, .count = 3, .subscripts = true};
    g_autoptr(grammar) rules = grammar_parse(data, "fuzz.bnf", names, scope.count, error);
    if (!rules)
        return false;
    random_stream random = random_open((random_key){.seed = 1});
    uint32_t codons[CODONS];
    for (size_t i = 0; i < CODONS; i++)
        codons[i] = random_bits(&random);
    g_autoptr(GString) text = g_string_new(NULL), trace = g_string_new(NULL);
    grammar_choice choices[CODONS * (WRAPS + 1)];
    grammar_map(rules, &(grammar_mapping){codons, CODONS, WRAPS, text, choices, trace, 0});
    if (!grammar_check(rules, &scope, error))
        return false;

    for (unsigned slack = 0; slack < 4; slack++) {
        grammar_growth growth = {.random = &random, .codons = codons, .capacity = CODONS};
        if (!grammar_grow(rules, 0, slack, &growth))
            continue;
        grammar_mapping mapping = {.codons = codons, .count = growth.count, .text = text};
        g_assert(!grammar_map(rules, &mapping) || mapping.used == growth.count);
    }
    return true;
}
