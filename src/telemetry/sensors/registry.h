/* The sensors that there are, and those that some settings ask for. */
#ifndef TELEMETRY_SENSORS_REGISTRY_H
#define TELEMETRY_SENSORS_REGISTRY_H

#include "telemetry/sensors/sensor.h"

typedef struct {
    const sensor_type *type;
    char *name; /* Its type's, with a number if there are several. */
    const char *argument;
    size_t index, count;
    bool named; /* The user asked for it, so its absence deserves an explanation. */
} sensor_choice;

/* The sensors that need no address, NULL-terminated. The caller frees the array. */
const char **registry_local_names(void);

/* Of sensor_choice, which borrow from `settings`. */
GArray *registry_choose(const sensor_settings *settings);

#endif
