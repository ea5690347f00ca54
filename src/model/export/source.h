/* What the exporters share. A user's text reaches source code only through these. */
#ifndef MODEL_EXPORT_SOURCE_H
#define MODEL_EXPORT_SOURCE_H

#include "expr/print.h"
#include "model/export.h"

/* The caller frees or clears each result. */

/* `prefix`, then the ASCII letters and digits of `name` with underscores for the rest. */
char *source_identifier(const char *prefix, const char *name);

/* A distinct identifier for each variable. Their prefixes keep them clear of keywords. */
GStrv source_variables(const model *self);

/* `text` in double quotes, as Python and PromQL read it. */
char *source_quoted(const char *text);

/* Words for a comment in any of the languages: the target's name and unit, or an input's unit
 * and range. Characters that could end the comment are replaced. */
char *source_describe_target(const model *self);
char *source_describe_input(const model_input *input);

/* `formula` with each subtree of constants replaced by its value, for languages in which plain
 * numbers follow other rules than arrays do. */
expr source_fold(const expr *formula);

/* Appends the formula with a line for each term; `line_break` goes between them. */
void source_write_sum(GString *out, const expr *formula, const expr_syntax *syntax, GStrv spellings,
                      const char *line_break);

bool source_uses(const model *self, expr_op op);

#endif
