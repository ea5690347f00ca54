/* Expressions, as nodes in postfix order, and their one meaning in double precision. */
#ifndef EXPR_EXPR_H
#define EXPR_EXPR_H

#include "base/bytes.h"
#include "base/error.h"

#include <math.h>
#include <stdint.h>

/* X(operator, name, arity, its value from `a` and `b`) */
#define EXPR_OPERATORS(X)                                                                          \
    X(ADD, "+", 2, a + b)                                                                          \
    X(SUB, "-", 2, a - b)                                                                          \
    X(MUL, "*", 2, a *b)                                                                           \
    X(DIV, "/", 2, a / b)                                                                          \
    X(POW, "^", 2, b == 2 ? a * a : pow(a, b))                                                     \
    X(NEG, "-", 1, -a)                                                                             \
    X(MIN, "min", 2, a < b || isnan(a) ? a : b)                                                    \
    X(MAX, "max", 2, a > b || isnan(a) ? a : b)                                                    \
    X(PDIV, "pdiv", 2, b == 0 ? 1 : a / b)                                                         \
    X(ABS, "abs", 1, fabs(a))                                                                      \
    X(SQRT, "sqrt", 1, sqrt(a))                                                                    \
    X(EXP, "exp", 1, exp(a))                                                                       \
    X(LOG, "log", 1, log(a))                                                                       \
    X(RLOG, "rlog", 1, a == 0 ? 1 : log(fabs(a)))                                                  \
    X(SIN, "sin", 1, sin(a))                                                                       \
    X(COS, "cos", 1, cos(a))                                                                       \
    X(TANH, "tanh", 1, tanh(a))

typedef enum {
    EXPR_CONSTANT,
    EXPR_VARIABLE,
#define X(op, name, arity, value) EXPR_##op,
    EXPR_OPERATORS(X)
#undef X
        EXPR_OP_COUNT
} expr_op;

typedef struct {
    const char *name;
    int arity;
} expr_operator;

extern const expr_operator expr_operators[EXPR_OP_COUNT];

enum {
    EXPR_MOST_NODES = 20000,
    EXPR_DEEPEST = 200, /* Nested brackets, and so values waiting during evaluation. */
    EXPR_MOST_VARIABLES = UINT16_MAX,
    EXPR_MOST_TUNABLES = 16,
};

/* No padding, so that nodes can be hashed and compared as bytes. */
typedef struct {
    uint16_t op;
    uint16_t index; /* A variable's number. For a constant, its tunable slot plus 1, or 0. */
    uint32_t size;  /* The nodes in the subtree that ends here. */
    double value;
} expr_node;

/* Starts as {0}. While it is being built it is a stack of subtrees. */
typedef struct {
    expr_node *nodes;
    size_t count, capacity;
} expr;

void expr_clear(expr *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(expr, expr_clear)

/* A subtree is named by a pointer to its last node. */
static inline const expr_node *expr_root(const expr *self)
{
    return &self->nodes[self->count - 1];
}

static inline const expr_node *expr_right(const expr_node *node) /* Also a function's argument. */
{
    return node - 1;
}

static inline const expr_node *expr_left(const expr_node *node)
{
    return node - 1 - node[-1].size;
}

void expr_push_constant(expr *self, double value);
void expr_push_variable(expr *self, size_t index);
void expr_push(expr *self, expr_op op);                 /* Applies `op` to the last subtrees. */
void expr_push_tree(expr *self, const expr_node *root); /* `root` must not lie in `self`. */

/* Appends `source` with each variable i replaced by `replacements[i]`. */
void expr_push_substituted(expr *self, const expr *source, const expr *replacements);

expr expr_copy(const expr *self);
uint64_t expr_hash(const expr_node *root);
bool expr_uses(const expr *self, size_t variable);

void expr_pack(const expr *self, GByteArray *out);
expr expr_unpack(bytes_reader *in, size_t variables); /* Sets `in->failed` unless it is sound. */

/* Tunable constants, by slot. Each returns the number of slots in use. */
size_t expr_get_tunables(const expr *self, double values[EXPR_MOST_TUNABLES]);
size_t expr_set_tunables(expr *self, const double values[EXPR_MOST_TUNABLES]);

/* Rounds every constant to `digits` significant digits. */
void expr_round(expr *self, int digits);

double expr_apply(expr_op op, double a, double b); /* A function takes `a`. */
double expr_evaluate(const expr *self, const double *variables);

/* out[r] is the value on row `first + r` of `columns`, which has a column per variable. */
void expr_evaluate_rows(const expr *self, const double *const *columns, size_t first, size_t count,
                        double *out);

#endif
