/* Text to expression, with the precedence of ordinary algebra (and of Python). */
#ifndef EXPR_PARSE_H
#define EXPR_PARSE_H

#include "expr/expr.h"

/* What names mean. `names[i]` is variable i; backticks quote an awkward name. */
typedef struct {
    const char *const *names;
    size_t count;
    /* For a grammar's text. x[i] and x[:, i] are variable i; z[i] is variable `count + i`, which
     * stands for that input scaled; c[i] is a tunable constant, and each c[] is a new one. */
    bool subscripts;
    size_t *fault; /* If not NULL, gets the offset in the text at which parsing failed. */
    /* Optional, for many names: gives a name's variable, or -1. `names` then serve only hints. */
    long (*find)(const char *name, void *context);
    void *context;
} expr_scope;

/* Replaces the contents of `self`. An error gives the cause without a file or line. */
bool expr_parse(expr *self, const char *text, const expr_scope *scope, GError **error);

bool expr_is_plain_name(const char *name);

#endif
