/* A job file that lists workloads to record, with repeats and idle gaps. */
#ifndef CLI_CAMPAIGN_H
#define CLI_CAMPAIGN_H

#include "telemetry/sensors/settings.h"

typedef struct {
    char *name;     /* Of its file: "lud.2", or "lud.2.idle" for the gap before that run. */
    char *workload; /* Its label. */
    char *script;   /* For sh. It fails if any of the workload's commands does. */
    double limit_s; /* 0 for none. */
    bool idle;
} campaign_run;

/* The runs (campaign_run) in order. Fills in the settings that no option gave. */
GArray *campaign_read(const char *path, sensor_settings *settings, GError **error);

#endif
