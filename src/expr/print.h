/* Expression to text, in our own syntax or in another language's. */
#ifndef EXPR_PRINT_H
#define EXPR_PRINT_H

#include "expr/expr.h"

/* How tightly a piece of text binds, from the loosest. */
typedef enum { BINDS_SUM, BINDS_PRODUCT, BINDS_SIGN, BINDS_POWER, BINDS_ATOM } expr_binding;

/* In `text`, $a and $b stand for the operands. An operand that binds less tightly than `a` or `b`
 * asks for is put in brackets. */
typedef struct {
    const char *text;
    expr_binding own, a, b;
} expr_form;

#define EXPR_CALL(text)                                                                            \
    {                                                                                              \
        text, BINDS_ATOM, BINDS_SUM, BINDS_SUM                                                     \
    }

/* Where a language departs from our own syntax. Whatever it leaves NULL is as in ours. */
typedef struct {
    expr_form forms[EXPR_OP_COUNT];
    const expr_form *(*special)(const expr_node *node); /* A form for this node alone, or NULL. */
    const char *open, *close, *minus;
    const char *whole;      /* What follows a whole number, such as ".0". */
    const char *scientific; /* A product of the digits $a and ten to the power $b. */
    const char *infinity, *not_a_number;
} expr_syntax;

/* Appends the subtree. `spellings` has the text for each variable, which must bind as an atom. */
void expr_write(GString *out, const expr_node *root, const expr_syntax *syntax,
                const char *const *spellings);

/* In our own syntax, which expr_parse reads back with exactly the same values. The caller frees
 * the result. */
char *expr_print(const expr_node *root, const char *const *names);

/* Appends `name`, in backticks unless it is plain. */
void expr_print_name(GString *out, const char *name);

/* One of the parts of a sum. */
typedef struct {
    const expr_node *root;
    bool subtracted;
} expr_term;

/* The terms that are added up from left to right, or just `root`. The caller frees the array. */
GArray *expr_terms(const expr_node *root);

/* Appends a term as it stands in its sum: with its operator in front, unless it is the `first`. */
void expr_write_term(GString *out, expr_term term, bool first, const expr_syntax *syntax,
                     const char *const *spellings);

#endif
