/* Expression to text. expr_parse reads it back with exactly the same values. */
#ifndef EXPR_PRINT_H
#define EXPR_PRINT_H

#include "expr/expr.h"

/* The caller frees the result. */
char *expr_print(const expr_node *root, const char *const *names);

/* Appends `name`, in backticks unless it is plain. */
void expr_print_name(GString *out, const char *name);

#endif
