/* A model: inputs, then named expressions, each of which may use the inputs and the earlier
 * steps. The last step is the prediction. Formulas, stages and networks all take this form. */
#ifndef MODEL_MODEL_H
#define MODEL_MODEL_H

#include "base/quantity.h"
#include "expr/bound.h"

enum { MODEL_MOST_VARIABLES = 4096, MODEL_QUANTILES = 99 };

typedef struct {
    quantity about;
    /* If set, the input is 1 where the text column `column` holds `label`, and 0 elsewhere. */
    char *column, *label;
    interval range; /* Over the training rows. */
} model_input;

/* The table's column that the input is read from. */
static inline const char *model_input_column(const model_input *self)
{
    return self->label ? self->column : self->about.name;
}

/* Variable i is input i, and variable `input_count + s` is step s. */
typedef struct {
    char *name;
    expr formula;
    bool is_part; /* A quantity of its own, such as a device's power, not a hidden node. */
} model_step;

/* The error at a prediction p is below quantiles[q] * (base + slope * |p|) for q + 1 percent of
 * the rows of unseen workloads. */
typedef struct {
    bool known;
    double base, slope, quantiles[MODEL_QUANTILES];
} model_spread;

typedef struct {
    char *method;
    quantity target;
    model_input *inputs;
    model_step *steps;
    size_t input_count, step_count;
    model_spread spread;
} model;

/* Inputs are added before steps. Everything is copied. */
model *model_new(const char *method, const quantity *target);
void model_add_input(model *self, const model_input *input);
model_step *model_add_step(model *self, const char *name, const expr *formula);
model *model_copy(const model *self);
void model_free(model *self); /* Accepts NULL. */
G_DEFINE_AUTOPTR_CLEANUP_FUNC(model, model_free)

model_input model_input_copy(const model_input *self);
void model_input_clear(model_input *self);

/* One model with the steps of `models` in order, as parts, and only the inputs and steps that the
 * last one needs. An input named like an earlier model's target is that model's prediction. */
model *model_chain(const model *const *models, size_t count);

/* The same model, for typesetting: a long sum inside a function becomes a step of its own, which
 * can be broken into lines. The last step has the target's name, and counts as a part. */
model *model_outline(const model *self);

/* The name of each variable. The caller frees the array, not the names. */
const char **model_names(const model *self);

/* The model as text: one expression, after "name = expression; " for each earlier step. */
char *model_formula(const model *self);
size_t model_nodes(const model *self);

/* The prediction as one expression of the inputs. The caller clears it. */
expr model_flatten(const model *self);

/* `variables` holds the inputs, and has room for the steps, which this fills in. */
double model_predict(const model *self, double *variables);

/* Fills steps[s][r] for `rows` rows of `inputs`. A NULL steps[s] is not kept.
 * A row with a missing input gives NaN. An input that no step uses may be NULL. */
void model_predict_rows(const model *self, const double *const *inputs, size_t rows,
                        double *const *steps);

/* Half the width of the interval that holds `level` of the rows, for 0.01 <= level <= 0.99. */
double model_half_width(const model *self, double prediction, double level);

#endif
