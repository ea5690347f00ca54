#include "expr/print.h"

#include "base/number.h"
#include "expr/parse.h"

typedef enum { SUM, PRODUCT, SIGN, POWER, ATOM } precedence;

static precedence precedence_of(const expr_node *node)
{
    switch (node->op) {
    case EXPR_ADD:
    case EXPR_SUB:
        return SUM;
    case EXPR_MUL:
    case EXPR_DIV:
        return PRODUCT;
    case EXPR_NEG:
        return SIGN;
    case EXPR_POW:
        return POWER;
    default:
        return node->op == EXPR_CONSTANT && signbit(node->value) ? SIGN : ATOM;
    }
}

void expr_print_name(GString *out, const char *name)
{
    if (expr_is_plain_name(name)) {
        g_string_append(out, name);
        return;
    }
    g_autoptr(GString) escaped = g_string_new(name);
    g_string_replace(escaped, "`", "``", 0);
    g_string_append_printf(out, "`%s`", escaped->str);
}

static void print(GString *out, const expr_node *node, const char *const *names, precedence least)
{
    precedence own = precedence_of(node);
    const expr_operator *operator= & expr_operators[node->op];
    if (own < least)
        g_string_append_c(out, '(');
    if (node->op == EXPR_CONSTANT) {
        char text[NUMBER_TEXT_SIZE];
        number_format(node->value, text);
        g_string_append(out, text);
    } else if (node->op == EXPR_VARIABLE) {
        expr_print_name(out, names[node->index]);
    } else if (own == SIGN) {
        g_string_append_c(out, '-');
        print(out, expr_right(node), names, POWER);
    } else if (own == ATOM) {
        g_string_append_printf(out, "%s(", operator->name);
        if (operator->arity == 2) {
            print(out, expr_left(node), names, SUM);
            g_string_append(out, ", ");
        }
        print(out, expr_right(node), names, SUM);
        g_string_append_c(out, ')');
    } else {
        /* a + (b + c) keeps its brackets: floating-point sums depend on their order. */
        print(out, expr_left(node), names, own == POWER ? ATOM : own);
        g_string_append_printf(out, own == SUM ? " %s " : "%s", operator->name);
        bool signed_right = precedence_of(expr_right(node)) == SIGN;
        print(out, expr_right(node), names, signed_right ? ATOM : own + 1);
    }
    if (own < least)
        g_string_append_c(out, ')');
}

char *expr_print(const expr_node *root, const char *const *names)
{
    GString *out = g_string_new(NULL);
    print(out, root, names, SUM);
    return g_string_free(out, FALSE);
}
