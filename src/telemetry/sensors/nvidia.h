/* NVIDIA's management library, loaded at run time so that building needs neither CUDA nor a
 * driver. The declarations follow nvml.h of API 13. Each function returns 0 on success. */
#ifndef TELEMETRY_SENSORS_NVIDIA_H
#define TELEMETRY_SENSORS_NVIDIA_H

#include "telemetry/sensors/sensor.h"

enum { NVML_NOT_SUPPORTED = 3, NVML_GPM_METRIC_ROOM = 210 };

typedef struct nvml_device *nvml_device;
typedef struct nvml_gpm_sample *nvml_gpm_sample;

typedef struct {
    unsigned id, scope;
    long long timestamp_us, latency_us;
    int type, status;
    union {
        unsigned as_unsigned;
        double as_double;
    } value;
} nvml_field;

typedef struct {
    unsigned version, supported;
} nvml_gpm_support;

typedef struct {
    unsigned version, count;
    nvml_gpm_sample earlier, later;
    struct {
        unsigned id;
        int status;
        double value;
        const char *short_name, *long_name, *unit;
    } metrics[NVML_GPM_METRIC_ROOM];
} nvml_gpm_query;

typedef struct {
    nvml_device handle;
    char name[16]; /* "gpu0", in nvidia-smi's order. */
} nvidia_gpu;

/* A function that the driver is too old to have is NULL. Those down to `pstate` are required. */
typedef struct {
    int (*init)(void);
    int (*shutdown)(void);
    const char *(*error_text)(int status);
    int (*count_devices)(unsigned *count);
    int (*device)(unsigned index, nvml_device *device);
    int (*power_mw)(nvml_device device, unsigned *power);
    int (*temperature)(nvml_device device, int sensor, unsigned *degrees);
    int (*clock_mhz)(nvml_device device, int domain, unsigned *clock);
    int (*utilisation)(nvml_device device, unsigned percent[2]); /* GPU, memory. */
    int (*pstate)(nvml_device device, unsigned *state);
    int (*energy_mj)(nvml_device device, unsigned long long *energy);
    int (*fields)(nvml_device device, int count, nvml_field *fields);
    int (*gpm_support)(nvml_device device, nvml_gpm_support *support);
    int (*gpm_allocate)(nvml_gpm_sample *sample);
    int (*gpm_free)(nvml_gpm_sample sample);
    int (*gpm_sample)(nvml_device device, nvml_gpm_sample sample);
    int (*gpm_metrics)(nvml_gpm_query *query);

    GArray *gpus; /* Of nvidia_gpu; NULL until the library has started. */
} nvidia;

bool nvidia_open(nvidia *self, const sensor_context *context, GError **error);
void nvidia_close(nvidia *self); /* Also after a failed open. */

#endif
