/* PromQL has no variables and no conditional. Steps are written out where they are used, and a
 * choice is a chain of filters joined by `or`, whose last link catches what is left. */
#include "model/export/source.h"

#include "expr/parse.h"

/* The depth bounds our recursion, and the nodes of all steps together our memory. */
enum { MOST_NODES = 100000, MOST_STEP_NODES = 20 * MOST_NODES, DEEPEST = EXPR_MOST_NODES / 2 };

#define CHOICE(text)                                                                               \
    {                                                                                              \
        text, BINDS_ATOM, BINDS_ATOM, BINDS_ATOM                                                   \
    }

/* Comparisons between two plain numbers are not filters, and functions do not take numbers. */
static const expr_form *with_a_number(const expr_node *node)
{
    static const expr_form clamps[2][2] = {
        {EXPR_CALL("clamp_max($a, $b)"), EXPR_CALL("clamp_max($b, $a)")},
        {EXPR_CALL("clamp_min($a, $b)"), EXPR_CALL("clamp_min($b, $a)")}};
    static const expr_form quotient = CHOICE("($a/$b)"), one = CHOICE("($a^0)");
    if (expr_operators[node->op].arity != 2)
        return NULL;
    bool left = expr_left(node)->op == EXPR_CONSTANT, right = expr_right(node)->op == EXPR_CONSTANT;
    if ((node->op == EXPR_MIN || node->op == EXPR_MAX) && (left || right))
        return &clamps[node->op == EXPR_MAX][left];
    if (node->op == EXPR_PDIV && right)
        return expr_right(node)->value == 0 ? &one : &quotient;
    return NULL;
}

static const expr_syntax promql = {
    .forms = {[EXPR_MIN] = CHOICE("($a <= $b or $b < $a or $a + $b)"),
              [EXPR_MAX] = CHOICE("($a >= $b or $b > $a or $a + $b)"),
              [EXPR_PDIV] = CHOICE("($a/($b != 0) or ($a + $b)^0)"),
              [EXPR_RLOG] = CHOICE("(ln(abs($a) != 0) or $a^0)"),
              [EXPR_LOG] = EXPR_CALL("ln($a)")},
    .special = with_a_number,
    .infinity = "Inf",
    .not_a_number = "NaN"};

typedef struct {
    double nodes, depth;
} extent;

/* An upper bound for the query, given that for each variable. */
static extent measure(const expr_node *node, const extent *variables)
{
    int arity = expr_operators[node->op].arity;
    if (arity == 0)
        return node->op == EXPR_VARIABLE ? variables[node->index] : (extent){1, 1};
    extent b = measure(expr_right(node), variables);
    extent a = arity == 2 ? measure(expr_left(node), variables) : (extent){0, 0};
    bool repeats = promql.forms[node->op].a == BINDS_ATOM && !with_a_number(node);
    return (extent){1 + (repeats ? 3 : 1) * (a.nodes + b.nodes), 1 + fmax(a.depth, b.depth)};
}

static bool is_small_enough(const model *self)
{
    g_autofree extent *all = g_new0(extent, self->input_count + self->step_count);
    double nodes = 0;
    for (size_t v = 0; v < self->input_count + self->step_count; v++) {
        all[v] = v < self->input_count
                     ? (extent){1, 1}
                     : measure(expr_root(&self->steps[v - self->input_count].formula), all);
        if (all[v].nodes > MOST_NODES || all[v].depth > DEEPEST ||
            (nodes += all[v].nodes) > MOST_STEP_NODES)
            return false;
    }
    return true;
}

static char *selector(const char *name)
{
    static const char *const keywords[] = {
        "and",    "atan2",       "avg",        "bool",        "bottomk",      "by",     "count",
        "end",    "group",       "group_left", "group_right", "count_values", "inf",    "ignoring",
        "limitk", "limit_ratio", "max",        "min",         "nan",          "offset", "on",
        "or",     "quantile",    "start",      "stddev",      "stdvar",       "sum",    "topk",
        "unless", "without",     NULL};
    g_autofree char *lower = g_ascii_strdown(name, -1);
    if (expr_is_plain_name(name) && !g_strv_contains(keywords, lower))
        return g_strdup(name);
    g_autofree char *quoted = source_quoted(name);
    return g_strdup_printf("{__name__=%s}", quoted);
}

/* True if a NaN among the inputs need not make the result NaN. */
static bool hides_nan(const expr *formula)
{
    for (const expr_node *node = formula->nodes; node <= expr_root(formula); node++)
        if (node->op == EXPR_PDIV ||
            (node->op == EXPR_POW &&
             (expr_right(node)->op != EXPR_CONSTANT || expr_right(node)->value == 0)))
            return true;
    return false;
}

char *export_promql(const model *self, const char *const *queries, GError **error)
{
    if (!is_small_enough(self)) {
        (void)error_input(error,
                          "as one query, this model would have more than %d nodes or %d levels",
                          MOST_NODES, DEEPEST);
        return NULL;
    }
    g_autofree char *target = source_describe_target(self);
    GString *out = g_string_new(NULL);
    g_string_append_printf(out, "# Predicts %s. Written by evowatt.\n", target);
    g_auto(GStrv) spellings = g_new0(char *, self->input_count + 1);
    for (size_t i = 0; i < self->input_count; i++)
        spellings[i] =
            queries[i] ? g_strdup_printf("(%s)", queries[i]) : selector(self->inputs[i].about.name);
    g_auto(expr) whole = model_flatten(self);
    g_auto(expr) folded = source_fold(&whole);
    g_string_append(out, expr_root(&folded)->op == EXPR_CONSTANT ? "vector(\n  " : "(\n  ");
    source_write_sum(out, &folded, &promql, spellings, "\n  ");
    g_string_append(out, "\n) > -Inf < +Inf\n");
    size_t guarded = hides_nan(&folded) ? self->input_count : 0;
    for (size_t i = 0; i < guarded; i++)
        g_string_append_printf(out, "unless %s != %s\n", spellings[i], spellings[i]);
    return g_string_free(out, FALSE);
}
