#include "cli/cli.h"

#include "grammar/grammar.h"

#include <stdio.h>

static int run(const cli_command *self, char **argv, GError **error)
{
    gboolean traced = false;
    int wraps = 3;
    g_autofree char *listed = NULL;
    const GOptionEntry options[] = {
        {"trace", 0, 0, G_OPTION_ARG_NONE, &traced, "Show each step", NULL},
        {"wraps", 0, 0, G_OPTION_ARG_INT, &wraps, "How often to start the codons again (3)", "N"},
        {"inputs", 0, 0, G_OPTION_ARG_FILENAME, &listed, "The inputs, if the grammar asks", "A,B"},
        {0}};
    g_auto(GStrv) arguments = cli_parse(self, argv, options, error);
    g_autofree char *source = arguments ? grammar_source(arguments[0], error) : NULL;
    g_auto(GStrv) inputs = g_strsplit(listed ? listed : "", ",", 0);
    g_autoptr(grammar) rules = source ? grammar_parse(source, arguments[0], (const char **)inputs,
                                                      g_strv_length(inputs), error)
                                      : NULL;
    if (!rules)
        return 0;
    if (wraps < 0)
        return error_input(error, "--wraps cannot be negative");

    size_t count = g_strv_length(arguments) - 1;
    g_autofree uint32_t *codons = g_new(uint32_t, count);
    for (size_t c = 0; c < count; c++) {
        guint64 codon;
        if (!g_ascii_string_to_unsigned(arguments[c + 1], 10, 0, UINT32_MAX, &codon, NULL))
            return error_input(error, "expected a codon from 0 to %u, found '%s'", UINT32_MAX,
                               arguments[c + 1]);
        codons[c] = (uint32_t)codon;
    }
    g_autoptr(GString) text = g_string_new(NULL), trace = g_string_new(NULL);
    grammar_mapping mapping = {.codons = codons,
                               .count = count,
                               .wraps = (size_t)wraps,
                               .text = text,
                               .trace = traced ? trace : NULL};
    bool mapped = grammar_map(rules, &mapping);
    fputs(trace->str, stdout);
    if (!mapped)
        return error_failed(error, "the derivation is unfinished after %zu codons and %d wraps",
                            mapping.used, wraps);
    puts(text->str);
    return 0;
}

const cli_command cli_decode = {
    "decode", "GRAMMAR CODON...", "Print the expression that a chromosome maps to",
    2,        G_MAXINT,           run};
