/* Samples appended to a file, each with a checksum, so that a kill spoils at most the last. */
#ifndef TELEMETRY_JOURNAL_H
#define TELEMETRY_JOURNAL_H

#include "telemetry/sensors/sample.h"

#include <stdio.h>

void journal_pack(GByteArray *out, const sensor_sample *next);

/* The next sample in `file`; NULL at its end or at one that is torn. The caller frees it. */
sensor_sample *journal_next(FILE *file);

#endif
