/* What to sample, and how. One table drives the options and a campaign's keys. */
#ifndef TELEMETRY_SENSORS_SETTINGS_H
#define TELEMETRY_SENSORS_SETTINGS_H

#include "base/error.h"
#include "base/quantity.h"
#include "base/yaml.h"

/* The values of each setting as they were given, or NULL. */
typedef struct {
    GStrv period, sensors, events, counters, meter, pdu, outlet, oid, ganglia, sysfs;
    char *community; /* SNMP's, which is a secret; or NULL. */

    /* Set by sensor_settings_check. */
    double period_s;
    bool whole_node; /* Count events on every CPU, not for the command. */
    const char *sysfs_root;
} sensor_settings;

/* Shared with sensors' threads, which may outlive their user. */
sensor_settings *sensor_settings_new(void);
sensor_settings *sensor_settings_ref(sensor_settings *self);
void sensor_settings_unref(sensor_settings *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(sensor_settings, sensor_settings_unref)

/* `others`, then the options that fill in `self`. The caller frees the array. */
GOptionEntry *sensor_settings_options(sensor_settings *self, const GOptionEntry *others);

/* Takes from `map` the settings that no option gave. Refuses a key that is neither a setting nor
 * among the NULL-terminated `other_keys`. */
bool sensor_settings_read(sensor_settings *self, const yaml_value *map,
                          const char *const *other_keys, GError **error);

/* Checks and interprets the values. `period_s` and `whole_node` keep theirs if none was given. */
bool sensor_settings_check(sensor_settings *self, GError **error);

/* Splits "NAME=REST" or "NAME[UNIT]=REST", where the unit defaults to W. Returns REST, or NULL if
 * `text` has another form. The caller clears `named`. */
const char *sensor_settings_split(const char *text, quantity *named);

#endif
