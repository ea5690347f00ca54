/* libevowatt: loads a model that `evowatt fit` wrote, and predicts with it.
 *
 * A loaded model never changes, so any number of threads may use one at once. Text is UTF-8, and
 * stays valid until its model is freed. */
#ifndef EVOWATT_H
#define EVOWATT_H

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

#pragma GCC visibility push(default)

typedef struct evowatt_model evowatt_model;

/* Reads a model.json. On failure, returns NULL and puts the cause in `message`, which has room for
 * `size` bytes and may be NULL. */
evowatt_model *evowatt_load(const char *path, char *message, size_t size);
void evowatt_free(evowatt_model *self); /* Accepts NULL. */

const char *evowatt_target_name(const evowatt_model *self);
const char *evowatt_target_unit(const evowatt_model *self); /* "" if unknown. */

/* A model has only the inputs that it uses, so their order differs between models. A text column
 * gives inputs named "column=text", each of which is 1 or 0. */
size_t evowatt_input_count(const evowatt_model *self);
long evowatt_input_find(const evowatt_model *self, const char *name); /* -1 if there is none. */

/* Past the last input, these give NULL or NaN. The minimum and maximum are those of training. */
const char *evowatt_input_name(const evowatt_model *self, size_t input);
const char *evowatt_input_unit(const evowatt_model *self, size_t input); /* "" if unknown. */
double evowatt_input_min(const evowatt_model *self, size_t input);
double evowatt_input_max(const evowatt_model *self, size_t input);

/* The prediction from a value for each input; NaN if one is NaN or the result is not finite.
 * Allocates nothing and takes no lock. */
double evowatt_predict(const evowatt_model *self, const double *inputs);

/* The same for many rows, faster: columns[i][r] is input i on row r. */
void evowatt_predict_rows(const evowatt_model *self, const double *const *columns, size_t rows,
                          double *predictions);

/* Half the width of the interval around `prediction` that holds the share `level`, from 0.01 to
 * 0.99, of the rows of new workloads. NaN for another level, or if the model has no intervals. */
double evowatt_half_width(const evowatt_model *self, double prediction, double level);

#pragma GCC visibility pop

#ifdef __cplusplus
}
#endif

#endif
