/* A model applied to a table. */
#ifndef SEARCH_APPLY_H
#define SEARCH_APPLY_H

#include "fit/errors.h"
#include "table/table.h"

/* The table's values for each of a model's inputs. It borrows the table. */
typedef struct {
    const double **columns;
    GPtrArray *made; /* The columns that the table does not hold as they are. */
} bound_inputs;

/* Refuses an absent column, text among numbers, and a unit that differs from the model's. */
bool apply_bind(bound_inputs *self, const model *bound, const table *source, GError **error);
void bound_inputs_clear(bound_inputs *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(bound_inputs, bound_inputs_clear)

/* The column of numbers that `about` names, if its unit is not a different one. */
const table_column *apply_require(const table *source, const quantity *about, GError **error);

/* 1 where the column holds `label`, else 0; NaN where it is empty. The caller frees it. */
double *apply_indicator(const table_column *column, size_t rows, const char *label);

/* The prediction for each row; NaN where an input is missing. The caller frees it. */
double *apply_predict(const model *predictor, const bound_inputs *inputs, size_t rows);

bool apply_has_inputs(const model *predictor, const bound_inputs *inputs, size_t row);

/* A sentence on the rows that lie outside the training range, or NULL. The caller frees it. */
char *apply_describe_outside(const model *predictor, const bound_inputs *inputs, size_t rows);

/* Each row's workload, from a column of names or numbers. */
typedef struct {
    GPtrArray *names;
    int32_t *of_row; /* -1 where the cell is empty. NULL if the table has no workloads. */
} workloads;

#define WORKLOADS_COLUMN "workload"

/* The column of that name, in any case, or NULL. */
const table_column *workloads_default_column(const table *source);

/* From the column `name`, or else from the default one if there is one. */
bool workloads_read(workloads *self, const table *source, const char *name, GError **error);
void workloads_clear(workloads *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(workloads, workloads_clear)

/* The errors over the rows that `counted` marks, with those of each workload under "workloads". */
json_t *apply_score(const double *predicted, const double *measured, const bool *counted,
                    size_t rows, const workloads *groups);

#endif
