#include "support.h"

#include "grammar/grammar.h"

static const char *const inputs[] = {"clock", "cache misses"};
static const expr_scope scope = {.names = inputs, .count = 2, .subscripts = true};

static void assert_maps(const char *source, const uint32_t *codons, size_t count, size_t wraps,
                        const char *expected)
{
    g_autoptr(grammar) rules = grammar_parse(source, "test.bnf", inputs, 2, NULL);
    g_autoptr(GString) text = g_string_new(NULL);
    assert_non_null(rules);
    grammar_mapping mapping = {.codons = codons, .count = count, .wraps = wraps, .text = text};
    assert_int_equal(grammar_map(rules, &mapping), expected != NULL);
    if (expected)
        assert_string_equal(text->str, expected);
}

static void the_papers_example_needs_one_wrap(G_GNUC_UNUSED void **state)
{
    g_autofree char *source = grammar_source("figure1", NULL);
    const uint32_t codons[] = {21, 64, 17, 62, 38, 254, 2};
    assert_maps(source, codons, 7, 1, "log(z)*y");
    assert_maps(source, codons, 7, 0, NULL);
}

static void the_dialects_of_other_tools_load(G_GNUC_UNUSED void **state)
{
    const char *ponyge = "# A comment\r\n<e> ::= <e>+<e>|\r\n  pdiv(<e>,<e>) # and another\r\n"
                         "  | np.sin(x[:, <i>]) | <c><c>.<c> | c[<i>]\r\n"
                         "<i> ::= GE_RANGE:dataset_n_vars\r\n<c> ::= GE_RANGE:10";
    assert_maps(ponyge, (uint32_t[]){1, 2, 3, 3, 4, 0, 17}, 7, 0, "pdiv(np.sin(x[:,1]),40.7)");
    const char *quoted = "<a> ::= '#|<' <b> \"\\\"\" <v>\n<b> ::= \"\" | x\n<v> ::= GE_INPUTS";
    assert_maps(quoted, (uint32_t[]){0, 1}, 2, 0, "#|<\"`cache misses`");
}

static void faults_are_reported_with_their_line(G_GNUC_UNUSED void **state)
{
    const char *const cases[][2] = {
        {"<e> ::= <var>\n | <vra>\n<var> ::= 1", ":2: <vra> is not defined; did you mean '<var>'"},
        {"<e> ::= 1\n\n<f> ::= 2", ":3: <f> is unreachable"},
        {"<e> ::= <f>\n<f> ::= (<f>)", ":2: <f> never ends"},
        {"<e> ::= 1\n<e> ::= 2", ":2: <e> is already defined on line 1"},
        {"<e> ::= <f>\n<f> ::=", ":2: <f> has no choices"},
        {"<e> ::= 'a\n", ":1: the quote ' is not closed"},
        {"e = 1", ":1: expected a rule"},
        {"<e> ::= GE_RANGE:99999999999", ":1: expected GE_RANGE:N"},
        {"# nothing", "holds no rule"},
        {"<e> ::= <v>+1\n<v> ::= clokc", ":2: no input is named 'clokc'; did you mean 'clock'"},
        {"<e> ::= <f>(<v>)\n<v> ::= clock\n<f> ::= sin\n | sinh", ":4: unknown function 'sinh'"},
        {"<e> ::= x[<i>]\n<i> ::= GE_RANGE:3", ":2: x[2] is past the last of 2 inputs"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        GError *error = NULL;
        g_autoptr(grammar) rules = grammar_parse(cases[i][0], "test.bnf", inputs, 2, &error);
        assert_false(rules && grammar_check(rules, &scope, &error));
        assert_refused(&error, cases[i][1]);
    }
}

static void grown_codons_map_exactly(G_GNUC_UNUSED void **state)
{
    g_autofree char *source = grammar_source("power", NULL);
    g_autoptr(grammar) rules = grammar_parse(source, "power", inputs, 2, NULL);
    g_autoptr(GString) text = g_string_new(NULL);
    assert_true(grammar_check(rules, &scope, NULL));
    random_stream random = random_open((random_key){.seed = 1});
    for (unsigned i = 0; i < 500; i++) {
        uint32_t codons[256];
        grammar_growth growth = {.random = &random,
                                 .allowed_inputs = (bool[]){false, true},
                                 .codons = codons,
                                 .capacity = 256};
        assert_true(grammar_grow(rules, 0, i % 4, &growth));
        grammar_mapping mapping = {.codons = codons, .count = growth.count, .text = text};
        assert_true(grammar_map(rules, &mapping));
        assert_int_equal(mapping.used, growth.count);
        assert_true(strstr(text->str, "z[1]") && !strstr(text->str, "z[0]"));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_papers_example_needs_one_wrap),
        cmocka_unit_test(the_dialects_of_other_tools_load),
        cmocka_unit_test(faults_are_reported_with_their_line),
        cmocka_unit_test(grown_codons_map_exactly),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
