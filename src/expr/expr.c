#include "expr/expr.h"

#include <string.h>

/* Within one bracket, a sum, a product and a function's other operands can be waiting. */
enum { MOST_WAITING = 5 * EXPR_DEEPEST };

const expr_operator expr_operators[EXPR_OP_COUNT] = {{"", 0},
                                                     {"", 0},
#define X(op, name, arity, value) {name, arity},
                                                     EXPR_OPERATORS(X)
#undef X
};

void expr_clear(expr *self)
{
    g_free(self->nodes);
    *self = (expr){0};
}

static expr_node *extend(expr *self, size_t count)
{
    if (self->count + count > self->capacity) {
        self->capacity = MAX(2 * self->capacity, self->count + count);
        self->nodes = g_renew(expr_node, self->nodes, self->capacity);
    }
    self->count += count;
    return &self->nodes[self->count - count];
}

void expr_push_constant(expr *self, double value)
{
    *extend(self, 1) = (expr_node){.op = EXPR_CONSTANT, .size = 1, .value = value};
}

void expr_push_variable(expr *self, size_t index)
{
    *extend(self, 1) = (expr_node){.op = EXPR_VARIABLE, .size = 1, .index = (uint16_t)index};
}

void expr_push(expr *self, expr_op op)
{
    expr_node *node = extend(self, 1);
    /* NOLINTNEXTLINE(clang-analyzer-core.*): growing the array keeps the operands. */
    uint32_t size = 1 + expr_right(node)->size;
    if (expr_operators[op].arity == 2)
        size += expr_left(node)->size;
    *node = (expr_node){.op = op, .size = size};
}

void expr_push_tree(expr *self, const expr_node *root)
{
    memcpy(extend(self, root->size), root + 1 - root->size, root->size * sizeof *root);
}

void expr_push_substituted(expr *self, const expr *source, const expr *replacements)
{
    for (const expr_node *node = source->nodes; node <= expr_root(source); node++) {
        if (node->op == EXPR_VARIABLE)
            expr_push_tree(self, expr_root(&replacements[node->index]));
        else if (node->op == EXPR_CONSTANT)
            expr_push_tree(self, node);
        else
            expr_push(self, node->op);
    }
}

expr expr_copy(const expr *self)
{
    expr copy = {0};
    expr_push_tree(&copy, expr_root(self));
    return copy;
}

uint64_t expr_hash(const expr_node *root)
{
    return bytes_hash(0, root + 1 - root->size, root->size * sizeof *root);
}

bool expr_uses(const expr *self, size_t variable)
{
    for (size_t i = 0; i < self->count; i++)
        if (self->nodes[i].op == EXPR_VARIABLE && self->nodes[i].index == variable)
            return true;
    return false;
}

void expr_pack(const expr *self, GByteArray *out)
{
    bytes_put_u64(out, self->count);
    bytes_put(out, self->nodes, self->count * sizeof *self->nodes);
}

expr expr_unpack(bytes_reader *in, size_t variables)
{
    expr self = {0};
    int subtrees = 0;
    for (size_t left = bytes_take_count(in, in->left / sizeof(expr_node)); left; left--) {
        expr_node node;
        bytes_take(in, &node, sizeof node);
        size_t indices = node.op == EXPR_VARIABLE ? variables : EXPR_MOST_TUNABLES + 1;
        if (node.op >= EXPR_OP_COUNT || expr_operators[node.op].arity > subtrees ||
            node.index >= indices || subtrees == MOST_WAITING) {
            subtrees = 0;
            break;
        }
        subtrees += 1 - expr_operators[node.op].arity;
        if (expr_operators[node.op].arity)
            expr_push(&self, node.op);
        else
            *extend(&self, 1) = (expr_node){node.op, node.index, 1, node.value};
    }
    in->failed |= subtrees != 1;
    return self;
}

size_t expr_get_tunables(const expr *self, double values[EXPR_MOST_TUNABLES])
{
    size_t slots = 0;
    for (const expr_node *node = self->nodes; node < self->nodes + self->count; node++)
        if (node->op == EXPR_CONSTANT && node->index) {
            values[node->index - 1] = node->value;
            slots = MAX(slots, node->index);
        }
    return slots;
}

size_t expr_set_tunables(expr *self, const double values[EXPR_MOST_TUNABLES])
{
    size_t slots = 0;
    for (expr_node *node = self->nodes; node < self->nodes + self->count; node++)
        if (node->op == EXPR_CONSTANT && node->index) {
            node->value = values[node->index - 1];
            slots = MAX(slots, node->index);
        }
    return slots;
}

void expr_round(expr *self, int digits)
{
    char format[16], text[G_ASCII_DTOSTR_BUF_SIZE];
    g_snprintf(format, sizeof format, "%%.%dg", digits);
    for (expr_node *node = self->nodes; node < self->nodes + self->count; node++)
        if (node->op == EXPR_CONSTANT)
            node->value =
                g_ascii_strtod(g_ascii_formatd(text, sizeof text, format, node->value), NULL);
}

double expr_apply(expr_op op, double a, double b)
{
    switch (op) {
#define X(op, name, arity, value)                                                                  \
    case EXPR_##op:                                                                                \
        return value;
        EXPR_OPERATORS(X)
#undef X
    default:
        g_assert_not_reached();
    }
}

/* NOLINTBEGIN(clang-analyzer-core.*): in postfix order, operands are on the stack. */
double expr_evaluate(const expr *self, const double *variables)
{
    double stack[MOST_WAITING], *waiting = stack, top = 0;
    for (const expr_node *node = self->nodes; node <= expr_root(self); node++) {
        switch (node->op) {
        case EXPR_CONSTANT:
        case EXPR_VARIABLE:
            *waiting++ = top;
            top = node->op == EXPR_CONSTANT ? node->value : variables[node->index];
            break;
#define X(op, name, arity, value)                                                                  \
    case EXPR_##op: {                                                                              \
        G_GNUC_UNUSED double a = (arity) == 2 ? *--waiting : top, b = top;                         \
        top = value;                                                                               \
        break;                                                                                     \
    }
            EXPR_OPERATORS(X)
#undef X
        }
    }
    return top;
}
/* NOLINTEND(clang-analyzer-core.*) */

enum { BLOCK_ROWS = 128 };

/* Returns where the values are: in `out`, or for a variable in its own column. */
static const double *evaluate_block(const expr_node *root, const double *const *columns,
                                    size_t first, size_t count, double *out);

/* NOLINTBEGIN(bugprone-macro-parentheses): a value is a whole expression. */
#define FOR_ROWS(left, right, value)                                                               \
    for (size_t r = 0; r < count; r++) {                                                           \
        G_GNUC_UNUSED double a = left, b = right;                                                  \
        out[r] = value;                                                                            \
    }
/* NOLINTEND(bugprone-macro-parentheses) */

/* Weights and limits stay in a register: `left` or `right` is NULL where it is a constant. Kept out
 * of line, so that a long chain of sums recurses without a buffer in each frame. */
G_GNUC_NO_INLINE static void apply_to_block(const expr_node *node, const double *const *columns,
                                            size_t first, size_t count, const double *left,
                                            double *out)
{
    double buffer[BLOCK_ROWS], constant = left ? expr_right(node)->value : expr_left(node)->value;
    const double *right = left;
    if (expr_operators[node->op].arity == 2)
        right = left && expr_right(node)->op == EXPR_CONSTANT
                    ? NULL
                    : evaluate_block(expr_right(node), columns, first, count,
                                     left == out ? buffer : out);
    /* NOLINTBEGIN(clang-analyzer-core.NullDereference): only one of two operands is ever NULL. */
    switch (node->op) {
#define X(op, name, arity, value)                                                                  \
    case EXPR_##op:                                                                                \
        if ((arity) == 2 && !left)                                                                 \
            FOR_ROWS(constant, right[r], value)                                                    \
        else if ((arity) == 2 && !right)                                                           \
            FOR_ROWS(left[r], constant, value)                                                     \
        else                                                                                       \
            FOR_ROWS(left[r], right[r], value)                                                     \
        break;
        EXPR_OPERATORS(X)
#undef X
    }
    /* NOLINTEND(clang-analyzer-core.NullDereference) */
}

static const double *evaluate_block(const expr_node *root, const double *const *columns,
                                    size_t first, size_t count, double *out)
{
    if (root->op == EXPR_VARIABLE)
        return columns[root->index] + first;
    if (root->op == EXPR_CONSTANT) {
        double value = root->value;
        for (size_t r = 0; r < count; r++)
            out[r] = value;
        return out;
    }
    bool binary = expr_operators[root->op].arity == 2;
    const expr_node *operand = binary ? expr_left(root) : expr_right(root);
    const double *left = binary && operand->op == EXPR_CONSTANT
                             ? NULL
                             : evaluate_block(operand, columns, first, count, out);
    apply_to_block(root, columns, first, count, left, out);
    return out;
}

void expr_evaluate_rows(const expr *self, const double *const *columns, size_t first, size_t count,
                        double *out)
{
    for (size_t done = 0; done < count; done += BLOCK_ROWS) {
        size_t rows = MIN(BLOCK_ROWS, count - done);
        const double *values =
            evaluate_block(expr_root(self), columns, first + done, rows, out + done);
        if (values != out + done)
            memcpy(out + done, values, rows * sizeof *out);
    }
}
