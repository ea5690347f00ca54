/* The interface of every live source. A sensor is opened, read and closed on a thread of its own,
 * so it may block. */
#ifndef TELEMETRY_SENSORS_SENSOR_H
#define TELEMETRY_SENSORS_SENSOR_H

#include "telemetry/sensors/sample.h"
#include "telemetry/sensors/settings.h"

#include <sys/types.h>

/* How long a device or a program gets to answer. */
enum { SENSOR_TIMEOUT_S = 5 };

/* An error code beside ERROR_FAILED (denied or broken) and ERROR_INPUT (a wrong setting): the
 * machine or the build has no such thing. Yields false. */
enum { SENSOR_ABSENT = 3 };
#define sensor_absent(error, ...)                                                                  \
    (g_set_error(error, EVOWATT_ERROR, SENSOR_ABSENT, __VA_ARGS__), false)

typedef struct {
    const sensor_settings *settings;
    const char *argument; /* The address or the command, for a sensor that the user names. */
    size_t index, count;  /* Its place among those of its type. */
    pid_t command;        /* The process being recorded, which has not begun yet; or 0. */
    GString *caveat;      /* For what the user should know about a sensor that opens. */
} sensor_context;

/* Collects one round of readings. */
typedef struct {
    GArray *channels; /* All so far. */
    sensor_sample *round;
    size_t next;
} readings;

typedef struct {
    const char *name;
    size_t size;                  /* Of its state, which starts as zeros. */
    double shortest_s, longest_s; /* The periods at which it is worth reading; 0 for no limit. */
    /* A message says why the sensor is unusable and how to fix that. It holds no credentials. */
    bool (*open)(void *state, const sensor_context *context, GError **error);
    /* Puts what it can. A channel that is left out, or put as NaN, has a gap. */
    bool (*read)(void *state, readings *out, GError **error);
    void (*close)(void *state); /* Also after a failed open. */
    const char *lacks;          /* Instead of all that, the library that this build is without. */
} sensor_type;

extern const sensor_type sensor_rapl, sensor_temperature, sensor_frequency, sensor_counters,
    sensor_cpu, sensor_memory, sensor_disk, sensor_network, sensor_nvml, sensor_gpm, sensor_pdu,
    sensor_ganglia, sensor_meter;

/* Starts a round, in which every known channel is missing until it is put. */
void readings_begin(readings *self, const char *sensor);
void readings_put(readings *self, const channel *which, double raw);

/* For a reading that the user names: energy is a running total, and the rest are gauges. */
series_kind sensor_kind_of_unit(const char *unit);

/* The first line of the small file whose path is formatted, or NULL. The caller frees it. */
char *sensor_file_line(const char *format, ...) G_GNUC_PRINTF(1, 2);

/* The number that an open sysfs file holds now; NaN, with errno set, if it gives none. */
double sensor_file_number(int descriptor);

/* Reads all of an open procfs file afresh into `text`. */
bool sensor_file_text(int descriptor, GString *text);

/* The names in `folder` that match the glob `pattern`, with numbers in order. The caller frees. */
GStrv sensor_folder_list(const char *folder, const char *pattern);

/* The numbers (int) in the kernel's list of CPUs, such as "0-3,8". NULL gives none. */
GArray *sensor_cpu_list(const char *text);

/* Appends what arrives on `descriptor` until its end. False, with errno set, at the deadline or
 * past `limit_bytes`. */
bool sensor_receive(int descriptor, GString *text, size_t limit_bytes, double deadline_s);

#endif
