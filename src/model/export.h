/* A model as source text for other programs. Each language has a file in export/. Where `predict`
 * leaves a cell empty, C and Python give NaN, and PromQL gives no sample. */
#ifndef MODEL_EXPORT_H
#define MODEL_EXPORT_H

#include "model/model.h"

/* The caller frees each result. */

/* `function` must be an identifier. NULL names the function after the target. */
char *export_c(const model *self, const char *function);
char *export_python(const model *self);
char *export_latex(const model *whole);

/* queries[i] gives input i, or is NULL for the metric of the input's name. Refuses a model whose
 * query would be too long. */
char *export_promql(const model *self, const char *const *queries, GError **error);

#endif
