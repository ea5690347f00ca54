/* Reading a log file of any known format. */
#ifndef TELEMETRY_FORMATS_FORMAT_H
#define TELEMETRY_FORMATS_FORMAT_H

#include "table/h5.h"
#include "table/lines.h"
#include "telemetry/log.h"

/* A format is a file in this folder and a line in formats.def. Its reader adds series to the log
 * and sets the clock; the log is settled afterwards. */
typedef struct {
    const char *name;
    /* Text: a regular expression, with ^ and $ at each line, that the start of the file matches. */
    const char *pattern;
    bool (*read)(telemetry_log *log, line_reader *in, GError **error);
    /* HDF5. */
    bool (*recognise_h5)(const h5_file *file);
    bool (*read_h5)(telemetry_log *log, const h5_file *file, GError **error);
} log_format;

/* Recognises and reads `path`. `options` are as for log_new. For one thread at a time. */
telemetry_log *log_read(const char *path, const log_options *options, GError **error);

#endif
