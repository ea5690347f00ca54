/* model.json. Formulas are stored as text, so what a person reads is what is evaluated. */
#ifndef MODEL_FILE_H
#define MODEL_FILE_H

#include "model/model.h"

#include <jansson.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(json_t, json_decref)

model *model_read(const char *path, GError **error);
bool model_write(const model *self, const char *path, GError **error);

json_t *model_to_json(const model *self);
model *model_from_json(json_t *json, const char *path, GError **error);

/* For all of our JSON files. Each has the keys "format" and "version". */
json_t *json_file_read(const char *path, const char *format, int version, GError **error);
bool json_file_write(const json_t *json, const char *path, GError **error);
json_t *json_number(double value); /* null where it is not finite. */

/* NULL, or NaN, where there is no such value. */
const char *json_get_text(const json_t *object, const char *key);
double json_get_number(const json_t *object, const char *key);
double json_get_item(const json_t *array, size_t index);

#endif
