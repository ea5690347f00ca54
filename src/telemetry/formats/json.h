/* What the readers of JSON formats share. */
#ifndef TELEMETRY_FORMATS_JSON_H
#define TELEMETRY_FORMATS_JSON_H

#include "telemetry/formats/format.h"

#include <jansson.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(json_t, json_decref)

/* An array of the documents in the file: a polling loop appends several. Numbers are all real. */
json_t *json_read_documents(line_reader *in, GError **error);

const char *json_text_at(const json_t *object, const char *key); /* NULL if there is none. */
double json_number_at(const json_t *object, const char *key);    /* NaN likewise. */

#endif
