#include "expr/simplify.h"

/* A sum is a constant plus amount * tree for each part.
 * A product is a constant times tree ^ amount for each part. */
typedef struct {
    expr tree;
    uint64_t hash;
    double amount;
} part;

typedef struct {
    double constant;
    GArray *parts;
} collection;

static void part_clear(void *self)
{
    expr_clear(&((part *)self)->tree);
}

static collection collection_new(double constant)
{
    GArray *parts = g_array_new(FALSE, FALSE, sizeof(part));
    g_array_set_clear_func(parts, part_clear);
    return (collection){constant, parts};
}

static void collect(collection *self, const expr_node *root, double amount)
{
    uint64_t hash = expr_hash(root);
    for (guint i = 0; i < self->parts->len; i++) {
        part *like = &g_array_index(self->parts, part, i);
        if (like->hash == hash) {
            if ((like->amount += amount) == 0)
                g_array_remove_index(self->parts, i);
            return;
        }
    }
    part added = {.hash = hash, .amount = amount};
    expr_push_tree(&added.tree, root);
    g_array_append_val(self->parts, added);
}

/* `node` is already simplified. */
static void gather_factors(collection *product, const expr_node *node, double exponent)
{
    if (node->op == EXPR_CONSTANT) {
        product->constant *= pow(node->value, exponent);
    } else if (node->op == EXPR_MUL || node->op == EXPR_DIV) {
        gather_factors(product, expr_left(node), exponent);
        gather_factors(product, expr_right(node), node->op == EXPR_MUL ? exponent : -exponent);
    } else if (node->op == EXPR_NEG) {
        product->constant *= pow(-1, exponent);
        gather_factors(product, expr_right(node), exponent);
    } else if (node->op == EXPR_POW && expr_right(node)->op == EXPR_CONSTANT &&
               expr_right(node)->value == rint(expr_right(node)->value) &&
               expr_right(node)->value != 0) {
        gather_factors(product, expr_left(node), exponent * expr_right(node)->value);
    } else if (node->op == EXPR_SQRT) {
        collect(product, expr_right(node), exponent / 2);
    } else {
        collect(product, node, exponent);
    }
}

static int compare_factors(const void *left, const void *right)
{
    const part *a = left, *b = right;
    if ((a->amount < 0) != (b->amount < 0))
        return a->amount < 0 ? 1 : -1;
    if (a->tree.count != b->tree.count)
        return a->tree.count < b->tree.count ? -1 : 1;
    if (a->tree.nodes[0].index != b->tree.nodes[0].index)
        return a->tree.nodes[0].index - b->tree.nodes[0].index;
    return (a->hash > b->hash) - (a->hash < b->hash);
}

static void push_product(expr *out, double constant, GArray *factors)
{
    g_array_sort(factors, compare_factors);
    bool started = constant != 1 || factors->len == 0 || g_array_index(factors, part, 0).amount < 0;
    if (started)
        expr_push_constant(out, constant);
    for (guint i = 0; i < factors->len && constant != 0; i++) {
        const part *factor = &g_array_index(factors, part, i);
        expr_push_tree(out, expr_root(&factor->tree));
        if (fabs(factor->amount) == 0.5) {
            expr_push(out, EXPR_SQRT);
        } else if (fabs(factor->amount) != 1) {
            expr_push_constant(out, fabs(factor->amount));
            expr_push(out, EXPR_POW);
        }
        if (started)
            expr_push(out, factor->amount > 0 ? EXPR_MUL : EXPR_DIV);
        started = true;
    }
}

/* Appends `node` with its constant factor replaced by `constant`, and returns the old factor. */
static double push_rescaled(expr *out, const expr_node *node, double constant)
{
    collection product = collection_new(1);
    gather_factors(&product, node, 1);
    push_product(out, constant, product.parts);
    g_array_unref(product.parts);
    return product.constant;
}

/* `node` is already simplified. */
static void gather_terms(collection *sum, const expr_node *node, double weight)
{
    if (node->op == EXPR_ADD || node->op == EXPR_SUB) {
        gather_terms(sum, expr_left(node), weight);
        gather_terms(sum, expr_right(node), node->op == EXPR_ADD ? weight : -weight);
        return;
    }
    g_auto(expr) bare = {0};
    weight *= push_rescaled(&bare, node, 1);
    if (expr_root(&bare)->op == EXPR_CONSTANT)
        sum->constant += weight;
    else if (weight != 0)
        collect(sum, expr_root(&bare), weight);
}

static void push_sum(expr *out, const collection *sum)
{
    bool started = sum->constant != 0 || sum->parts->len == 0;
    if (started)
        expr_push_constant(out, sum->constant);
    for (guint i = 0; i < sum->parts->len; i++) {
        const part *term = &g_array_index(sum->parts, part, i);
        push_rescaled(out, expr_root(&term->tree), started ? fabs(term->amount) : term->amount);
        if (started)
            expr_push(out, term->amount > 0 ? EXPR_ADD : EXPR_SUB);
        started = true;
    }
}

/* The root of c * x is the root of c, times the root of x. */
static void pull_constant_from_root(expr *self)
{
    const expr_node *root = expr_root(self);
    bool is_power = root->op == EXPR_POW && expr_right(root)->op == EXPR_CONSTANT;
    if (!is_power && root->op != EXPR_SQRT)
        return;
    expr pulled = {0};
    double constant = push_rescaled(&pulled, is_power ? expr_left(root) : expr_right(root), 1);
    if (constant <= 0) {
        expr_clear(&pulled);
        return;
    }
    if (is_power)
        expr_push_constant(&pulled, expr_right(root)->value);
    expr_push(&pulled, root->op);
    expr_push_constant(&pulled, pow(constant, is_power ? expr_right(root)->value : 0.5));
    expr_push(&pulled, EXPR_MUL);
    expr_clear(self);
    *self = pulled;
}

static void push_simplified(expr *out, const expr_node *node)
{
    int arity = expr_operators[node->op].arity;
    if (arity == 0) {
        expr_push_tree(out, node);
        return;
    }
    g_auto(expr) whole = {0};
    if (arity == 2)
        push_simplified(&whole, expr_left(node));
    push_simplified(&whole, expr_right(node));
    const expr_node *first = whole.nodes, *last = expr_root(&whole);
    if (whole.count == (size_t)arity && first->op == EXPR_CONSTANT && last->op == EXPR_CONSTANT) {
        double value = expr_apply(node->op, first->value, last->value);
        if (isfinite(value))
            expr_push_constant(out, value);
        else
            expr_push_tree(out, node);
        return;
    }
    expr_push(&whole, node->op);
    pull_constant_from_root(&whole);
    collection sum = collection_new(0);
    gather_terms(&sum, expr_root(&whole), 1);

    /* A constant that overflowed, as in 1/(1/0), must stay as it was written. */
    bool finite = isfinite(sum.constant);
    for (guint i = 0; i < sum.parts->len; i++)
        finite &= isfinite(g_array_index(sum.parts, part, i).amount);
    if (finite)
        push_sum(out, &sum);
    else
        expr_push_tree(out, node);
    g_array_unref(sum.parts);
}

expr expr_simplify(const expr *self)
{
    expr result = {0};
    push_simplified(&result, expr_root(self));
    return result;
}
