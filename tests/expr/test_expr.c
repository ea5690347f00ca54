#include "support.h"

#include "expr/bound.h"
#include "expr/parse.h"
#include "expr/print.h"
#include "expr/simplify.h"
#include "random_expr.h"

static const char *const names[] = {"a", "b", "odd `name"};
static const expr_scope scope = {.names = names, .count = 3, .subscripts = true};

static double value_of(const char *text)
{
    g_auto(expr) parsed = {0};
    assert_true(expr_parse(&parsed, text, &scope, NULL));
    return expr_evaluate(&parsed, (double[]){2, -3, 0});
}

static void precedence_is_that_of_algebra(G_GNUC_UNUSED void **state)
{
    assert_close(value_of("1+a*b-8/a/a"), -7, 0);
    assert_close(value_of("-a^2 + 2**-1 + a^3^2"), 508.5, 0);
    assert_close(value_of("x[0]*x[:, 1] + `odd ``name` + 1.5e-1"), -5.85, 1e-15);
}

static void protected_functions_match_their_peers(G_GNUC_UNUSED void **state)
{
    assert_close(value_of("pdiv(a, x[2])"), 1, 0);
    assert_close(value_of("plog(b)"), log(4), 1e-15);
    assert_close(value_of("rlog(0) + rlog(b)"), 1 + log(3), 1e-15);
    assert_close(value_of("psqrt(b) - psqrt2(b)"), 2 * sqrt(3), 1e-15);
    assert_close(value_of("ppow(b, 2) - ppow2(b, 2)"), 18, 0);
    assert_close(value_of("aq(a, b)"), 2 / sqrt(10), 1e-15);
    assert_close(value_of("np.sin(ln(a))"), sin(log(2)), 1e-15);
}

static void bad_text_is_refused(G_GNUC_UNUSED void **state)
{
    g_autofree char *deep = g_strnfill(100000, '(');
    const char *const cases[][2] = {
        {"a+", "found the end"},   {"aa", "did you mean 'a'"}, {"f(a)", "unknown function 'f'"},
        {"x[3]", "past the last"}, {"min(a)", "expected ','"}, {"a b", "expected an operator"},
        {"`a", "closing"},         {deep, "nested more than"}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_auto(expr) parsed = {0};
        GError *error = NULL;
        assert_false(expr_parse(&parsed, cases[i][0], &scope, &error));
        assert_refused(&error, cases[i][1]);
    }
}

static void numbered_constants_are_shared_and_others_are_not(G_GNUC_UNUSED void **state)
{
    g_auto(expr) parsed = {0};
    assert_true(expr_parse(&parsed, "c[7] + c[]*c[7] - c[] + 5", &scope, NULL));
    assert_int_equal(expr_set_tunables(&parsed, (double[EXPR_MOST_TUNABLES]){2, 10, 1}), 3);
    assert_close(expr_evaluate(&parsed, NULL), 26, 0);
}

static void simplifying_gathers_factors_and_terms(G_GNUC_UNUSED void **state)
{
    const char *const cases[][2] = {{"1 + 3*((a/2)*(b/4)^2*(a/2))", "1 + 0.046875*a^2*b^2"},
                                    {"a*b + 2*b*a - 4*tanh(2*(a/8))", "3*a*b - 4*tanh(0.25*a)"},
                                    {"sqrt(a)*b*sqrt(a)*sqrt(b)", "a*b^1.5"},
                                    {"6*sqrt(a/4) + 0*b + a - a", "3*sqrt(a)"}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_auto(expr) parsed = {0};
        assert_true(expr_parse(&parsed, cases[i][0], &scope, NULL));
        g_auto(expr) simple = expr_simplify(&parsed);
        g_autofree char *text = expr_print(expr_root(&simple), names);
        assert_string_equal(text, cases[i][1]);
    }
}

static void check_properties(const expr *source, random_stream *random, int *bounded)
{
    static const interval box[] = {{0.5, 2}, {-1, 1}, {2, 3}};
    double at[3], rows[1];
    for (int i = 0; i < 3; i++)
        at[i] = box[i].low + random_unit(random) * (box[i].high - box[i].low);
    double value = expr_evaluate(source, at);
    if (!isfinite(value))
        return;
    expr_evaluate_rows(source, (const double *[]){at, at + 1, at + 2}, 0, 1, rows);
    assert_close(rows[0], value, 0);

    g_auto(expr) simple = expr_simplify(source);
    assert_close(expr_evaluate(&simple, at), value, 1e-6);

    interval range = expr_bound(expr_root(source), box);
    if (!interval_is_finite(range))
        return;
    ++*bounded;
    assert_close(CLAMP(value, range.low, range.high), value, 1e-12);

    /* By the mean value theorem, any chord's slope lies within the bounds on the derivative. */
    interval slope = expr_bound_slope(expr_root(source), box, 0);
    double from = at[0];
    at[0] = from < 1.25 ? 2 : 0.5;
    double chord = (expr_evaluate(source, at) - value) / (at[0] - from);
    assert_close(CLAMP(chord, slope.low, slope.high), chord, 1e-9 * fmax(1, fabs(value)));
}

/* The one difference that text cannot show: to the parser, a negated constant is a constant. */
static expr fold_signs(const expr *source)
{
    expr folded = {0};
    for (const expr_node *node = source->nodes; node <= expr_root(source); node++)
        if (node->size == 1)
            expr_push_tree(&folded, node);
        else if (node->op == EXPR_NEG && expr_root(&folded)->op == EXPR_CONSTANT)
            folded.nodes[folded.count - 1].value *= -1;
        else
            expr_push(&folded, node->op);
    return folded;
}

static void printed_text_parses_to_the_same_nodes(G_GNUC_UNUSED void **state)
{
    random_stream random = random_open((random_key){.seed = 6});
    for (int i = 0; i < 5000; i++) {
        g_auto(expr) source = {0}, again = {0};
        push_random_expr(&source, &random, 3, 1 + i % 7);
        for (expr_node *node = source.nodes; i % 2 && node <= expr_root(&source); node++)
            if (node->op == EXPR_CONSTANT)
                node->value *= exp(40 * random_normal(&random));
        g_autofree char *text = expr_print(expr_root(&source), names);
        assert_true(expr_parse(&again, text, &scope, NULL));
        g_auto(expr) expected = fold_signs(&source);
        assert_int_equal(again.count, expected.count);
        assert_memory_equal(again.nodes, expected.nodes, again.count * sizeof *again.nodes);
    }
}

static void packed_nodes_cannot_overrun_the_evaluator(G_GNUC_UNUSED void **state)
{
    enum { OPERANDS = 2000 };
    g_auto(expr) deep = {0};
    for (int i = 0; i < OPERANDS; i++)
        expr_push_constant(&deep, 1);
    for (int i = 1; i < OPERANDS; i++)
        expr_push(&deep, EXPR_ADD);
    g_autoptr(GByteArray) bytes = g_byte_array_new();
    expr_pack(&deep, bytes);
    bytes_reader in = bytes_read(bytes);
    expr unpacked = expr_unpack(&in, 0);
    expr_clear(&unpacked);
    assert_true(in.failed);
}

static void random_expressions_keep_their_meaning(G_GNUC_UNUSED void **state)
{
    random_stream random = random_open((random_key){.seed = 2});
    int bounded = 0;
    for (int i = 0; i < 10000; i++) {
        g_auto(expr) source = {0};
        push_random_expr(&source, &random, 3, 1 + i % 4);
        check_properties(&source, &random, &bounded);
    }
    assert_true(bounded > 4000);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(precedence_is_that_of_algebra),
        cmocka_unit_test(protected_functions_match_their_peers),
        cmocka_unit_test(bad_text_is_refused),
        cmocka_unit_test(numbered_constants_are_shared_and_others_are_not),
        cmocka_unit_test(simplifying_gathers_factors_and_terms),
        cmocka_unit_test(printed_text_parses_to_the_same_nodes),
        cmocka_unit_test(packed_nodes_cannot_overrun_the_evaluator),
        cmocka_unit_test(random_expressions_keep_their_meaning),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
