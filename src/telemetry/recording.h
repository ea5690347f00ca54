/* Writing a recording. HDF5 cannot be appended to safely, so while it runs the file is a small,
 * complete HDF5 header followed by a journal of samples. Finishing replaces it with plain HDF5.
 * formats/recording.c reads either. */
#ifndef TELEMETRY_RECORDING_H
#define TELEMETRY_RECORDING_H

#include "telemetry/sensors/sample.h"

#define RECORDING_FORMAT "recording"
enum {
    RECORDING_VERSION = 1,
    RECORDING_JOURNAL_AT = 16384,
    RECORDING_LONGEST_NAME = 200, /* Of a workload, so that the header ends before the journal. */
    RECORDING_CLOCKS = 2,         /* A row is the monotonic time, epoch time, then the channels. */
};

typedef struct recording recording;

recording *recording_create(const char *path, const char *workload, const char *host,
                            GError **error);

/* One that was not finished stays as a kill would leave it. Accepts NULL. */
void recording_free(recording *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(recording, recording_free)

void recording_add(recording *self, const sensor_sample *next);

/* Writes what was added, and syncs it every few seconds. After a failure, the next call retries. */
bool recording_flush(recording *self, GError **error);

/* `status` is the command's. On failure the file keeps the journal, which is still readable. */
bool recording_finish(recording *self, int status, GError **error);

#endif
