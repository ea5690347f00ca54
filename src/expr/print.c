#include "expr/print.h"

#include "base/number.h"
#include "expr/parse.h"

#include <string.h>

/* a + (b + c) keeps its brackets: floating-point sums depend on their order. */
static const expr_form infix_forms[EXPR_OP_COUNT] = {
    [EXPR_ADD] = {"$a + $b", BINDS_SUM, BINDS_SUM, BINDS_PRODUCT},
    [EXPR_SUB] = {"$a - $b", BINDS_SUM, BINDS_SUM, BINDS_PRODUCT},
    [EXPR_MUL] = {"$a*$b", BINDS_PRODUCT, BINDS_PRODUCT, BINDS_POWER},
    [EXPR_DIV] = {"$a/$b", BINDS_PRODUCT, BINDS_PRODUCT, BINDS_POWER},
    [EXPR_POW] = {"$a^$b", BINDS_POWER, BINDS_ATOM, BINDS_ATOM},
    [EXPR_NEG] = {"-$a", BINDS_SIGN, BINDS_POWER, BINDS_SUM},
};

static const expr_form call_forms[EXPR_OP_COUNT] = {
#define X(op, name, arity, value)                                                                  \
    [EXPR_##op] = EXPR_CALL((arity) == 2 ? name "($a, $b)" : name "($a)"),
    EXPR_OPERATORS(X)
#undef X
};

typedef struct {
    GString *out;
    const expr_syntax *syntax;
    const char *const *names;
    bool spelled; /* The names go out as they are. */
} printer;

static const char *either(const char *text, const char *otherwise)
{
    return text ? text : otherwise;
}

static const expr_form *form_of(const expr_syntax *syntax, const expr_node *node)
{
    const expr_form *special = syntax->special ? syntax->special(node) : NULL;
    if (special)
        return special;
    if (syntax->forms[node->op].text)
        return &syntax->forms[node->op];
    return infix_forms[node->op].text ? &infix_forms[node->op] : &call_forms[node->op];
}

/* A negated constant is a constant, as it is to the parser, so that text prints back the same. */
static bool is_constant(const expr_node *node, double *value)
{
    double sign = 1;
    for (; node->op == EXPR_NEG; node = expr_right(node))
        sign = -sign;
    *value = sign * node->value;
    return node->op == EXPR_CONSTANT;
}

static expr_binding binding_of(const expr_syntax *syntax, const expr_node *node)
{
    if (node->op == EXPR_VARIABLE)
        return BINDS_ATOM;
    double value;
    if (!is_constant(node, &value))
        return form_of(syntax, node)->own;
    char text[NUMBER_TEXT_SIZE];
    if (syntax->scientific && number_format(value, text) && strchr(text, 'e'))
        return BINDS_PRODUCT;
    return signbit(value) ? BINDS_SIGN : BINDS_ATOM;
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

static void print_constant(GString *out, const expr_syntax *syntax, double value)
{
    const char *minus = either(syntax->minus, "-");
    if (signbit(value))
        g_string_append(out, minus);
    char text[NUMBER_TEXT_SIZE];
    number_format(fabs(value), text);
    char *exponent = strchr(text, 'e');
    if (!isfinite(value)) {
        g_string_append(out, either(isnan(value) ? syntax->not_a_number : syntax->infinity, text));
    } else if (exponent && syntax->scientific) {
        *exponent++ = '\0';
        g_autofree char *power =
            g_strdup_printf("%s%ld", *exponent == '-' ? minus : "", strtol(exponent + 1, NULL, 10));
        g_autoptr(GString) product = g_string_new(syntax->scientific);
        g_string_replace(product, "$a", text, 1);
        g_string_replace(product, "$b", power, 1);
        g_string_append(out, product->str);
    } else {
        g_string_append(out, text);
        g_string_append(out, strpbrk(text, ".e") ? "" : either(syntax->whole, ""));
    }
}

static void print(const printer *self, const expr_node *node, expr_binding least);

/* Prints the form from `text` on. `a` and `b` are its operands. */
static void print_form(const printer *self, const expr_form *form, const char *text,
                       const expr_node *a, const expr_node *b)
{
    for (const char *mark; (mark = strchr(text, '$')); text = mark + 2) {
        g_string_append_len(self->out, text, mark - text);
        if (mark[1] == 'a') {
            print(self, a, form->a);
        } else {
            /* Two signs never meet, as in a - -b. */
            bool signs_meet = form->b > BINDS_SUM && binding_of(self->syntax, b) == BINDS_SIGN;
            print(self, b, signs_meet ? BINDS_ATOM : form->b);
        }
    }
    g_string_append(self->out, text);
}

static void print(const printer *self, const expr_node *node, expr_binding least)
{
    bool bracketed = binding_of(self->syntax, node) < least;
    if (bracketed)
        g_string_append(self->out, either(self->syntax->open, "("));
    double value;
    if (is_constant(node, &value)) {
        print_constant(self->out, self->syntax, value);
    } else if (node->op == EXPR_VARIABLE && self->spelled) {
        g_string_append(self->out, self->names[node->index]);
    } else if (node->op == EXPR_VARIABLE) {
        expr_print_name(self->out, self->names[node->index]);
    } else {
        const expr_form *form = form_of(self->syntax, node);
        bool binary = expr_operators[node->op].arity == 2;
        print_form(self, form, form->text, binary ? expr_left(node) : expr_right(node),
                   expr_right(node));
    }
    if (bracketed)
        g_string_append(self->out, either(self->syntax->close, ")"));
}

void expr_write(GString *out, const expr_node *root, const expr_syntax *syntax,
                const char *const *spellings)
{
    print(&(printer){out, syntax, spellings, true}, root, BINDS_SUM);
}

char *expr_print(const expr_node *root, const char *const *names)
{
    static const expr_syntax own;
    GString *out = g_string_new(NULL);
    print(&(printer){out, &own, names, false}, root, BINDS_SUM);
    return g_string_free(out, FALSE);
}

GArray *expr_terms(const expr_node *root)
{
    guint count = 1;
    for (const expr_node *sum = root; sum->op == EXPR_ADD || sum->op == EXPR_SUB; count++)
        sum = expr_left(sum);
    GArray *terms = g_array_set_size(g_array_new(FALSE, FALSE, sizeof(expr_term)), count);
    expr_term *next = (expr_term *)terms->data + count;
    for (; root->op == EXPR_ADD || root->op == EXPR_SUB; root = expr_left(root))
        *--next = (expr_term){expr_right(root), root->op == EXPR_SUB};
    *--next = (expr_term){root, false};
    return terms;
}

void expr_write_term(GString *out, expr_term term, bool first, const expr_syntax *syntax,
                     const char *const *spellings)
{
    if (first) {
        expr_write(out, term.root, syntax, spellings);
        return;
    }
    expr_op op = term.subtracted ? EXPR_SUB : EXPR_ADD;
    const expr_form *form = syntax->forms[op].text ? &syntax->forms[op] : &infix_forms[op];
    print_form(&(printer){out, syntax, spellings, true}, form, form->text + strlen("$a "),
               term.root, term.root);
}
