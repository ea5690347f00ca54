/* What the readers of JSON formats share. */
#ifndef TELEMETRY_FORMATS_JSON_H
#define TELEMETRY_FORMATS_JSON_H

#include "model/file.h"
#include "telemetry/formats/format.h"

/* An array of the documents in the file: a polling loop appends several. Numbers are all real. */
json_t *json_read_documents(line_reader *in, GError **error);

#endif
