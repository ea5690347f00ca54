/* The rows that a model is fitted to, in double precision. Only rank 0 has them. */
#ifndef FIT_SAMPLE_H
#define FIT_SAMPLE_H

#include "base/random.h"
#include "model/model.h"

enum { MOST_FOLDS = 10 };

typedef enum { LOSS_SQUARED, LOSS_ABSOLUTE } loss;

/* What the user knows or demands of an input. */
typedef struct {
    int direction; /* +1 if the target may only rise with it, -1 if only fall, else 0. */
    bool required;
} input_rule;

/* A plain view: whoever makes one owns its arrays. */
typedef struct {
    size_t rows, input_count, fold_count;
    const model_input *inputs;
    const input_rule *rules;
    const quantity *target;
    const double *const *columns;
    const double *measured;
    const double *weight; /* 0 leaves a row out, and then its values may be NaN. */
    const uint8_t *fold;
    loss loss;
} sample;

/* A sample that owns its rows, and borrows the rest from the one it was drawn from. */
typedef struct {
    sample view;
    double **columns, *measured, *weight;
    uint8_t *fold;
} drawn_sample;

/* Copies up to `most` of the rows in use, at random, and leaves room for `spare` times as many. */
drawn_sample sample_draw(const sample *self, size_t most, size_t spare, random_stream *random);

/* Copies up to `most` of the rows in use, which must be at least one for each fold. The folds get
 * equal shares, so that a small one stays whole, and weights that keep what each counts for. */
drawn_sample sample_thin(const sample *self, size_t most);

/* The rows on which finished models are compared: all, or a fixed draw from a long table. */
drawn_sample sample_draw_for_ranking(const sample *self);
void drawn_sample_clear(drawn_sample *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(drawn_sample, drawn_sample_clear)

/* A model of the sample's target, with all of its inputs and no step yet. */
model *sample_new_model(const sample *self, const char *method);

/* The prediction for every row, by a model with the sample's inputs. The caller frees it. */
double *sample_predict(const sample *self, const model *candidate);

/* The weighted RMSE, or MAE, over the rows in use; infinite if any prediction is not finite. */
double sample_error(const sample *self, const double *predicted);
double sample_model_error(const sample *self, const model *candidate);

#endif
