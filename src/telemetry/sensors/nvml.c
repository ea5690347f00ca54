/* NVIDIA GPUs' power, energy, temperature, clocks, pstate and utilisation, under the names that
 * nvidia-smi --query-gpu gives them, so that a model trained on its logs runs live. */
#include "telemetry/sensors/nvidia.h"

enum { FIELD_POWER_INSTANT = 186, TYPE_UNSIGNED = 1, PSTATE_UNKNOWN = 32 };

typedef struct {
    const nvidia *library;
    const nvidia_gpu *gpu;
    readings *out;
    GError *fault; /* The first. */
} visit;

/* What a GPU does not have, such as a K80's energy, is no series at all. */
static void put(visit *self, int status, channel which, double value)
{
    if (status == NVML_NOT_SUPPORTED)
        return;
    which.device = self->gpu->name;
    readings_put(self->out, &which, status == 0 ? value : NAN);
    if (status != 0 && !self->fault)
        (void)error_failed(&self->fault, "%s.%s: %s", which.device, which.metric,
                           self->library->error_text(status));
}

/* power.draw is a mean over the last second on recent GPUs, and the energy counter has been seen
 * to disagree with it, so all three are kept. */
static void read_power(visit *self)
{
    const nvidia *library = self->library;
    unsigned power_mw = 0;
    int status = library->power_mw(self->gpu->handle, &power_mw);
    put(self, status, (channel){.metric = "power.draw", .unit = "mW"}, power_mw);

    nvml_field instant = {.id = FIELD_POWER_INSTANT};
    /* Older drivers refuse the field in various ways. */
    if (library->fields && library->fields(self->gpu->handle, 1, &instant) == 0 &&
        instant.status == 0 && instant.type == TYPE_UNSIGNED)
        put(self, 0, (channel){.metric = "power.draw.instant", .unit = "mW"},
            instant.value.as_unsigned);

    unsigned long long energy_mj = 0;
    status =
        library->energy_mj ? library->energy_mj(self->gpu->handle, &energy_mj) : NVML_NOT_SUPPORTED;
    put(self, status, (channel){NULL, "power.energy", "mJ", SERIES_CUMULATIVE, .echoes = true},
        (double)energy_mj);
}

static void read_condition(visit *self)
{
    enum { CLOCK_SM = 1, CLOCK_MEMORY = 2, THERMOMETER_DIE = 0 };
    const nvidia *library = self->library;
    nvml_device gpu = self->gpu->handle;
    unsigned value = 0, percent[2] = {0};
    int status = library->temperature(gpu, THERMOMETER_DIE, &value);
    put(self, status, (channel){.metric = "temperature.gpu", .unit = "degC"}, value);
    status = library->clock_mhz(gpu, CLOCK_SM, &value);
    put(self, status, (channel){.metric = "clocks.current.sm", .unit = "MHz"}, value);
    status = library->clock_mhz(gpu, CLOCK_MEMORY, &value);
    put(self, status, (channel){.metric = "clocks.current.memory", .unit = "MHz"}, value);
    status = library->pstate(gpu, &value);
    put(self, status, (channel){.metric = "pstate", .kind = SERIES_STATE},
        value == PSTATE_UNKNOWN ? NAN : (double)value);
    status = library->utilisation(gpu, percent);
    put(self, status, (channel){.metric = "utilization.gpu", .unit = "%"}, percent[0]);
    put(self, status, (channel){.metric = "utilization.memory", .unit = "%"}, percent[1]);
}

static bool read_nvml(void *state, readings *out, GError **error)
{
    visit self = {.library = state, .out = out};
    for (guint i = 0; i < self.library->gpus->len; i++) {
        self.gpu = &g_array_index(self.library->gpus, nvidia_gpu, i);
        read_power(&self);
        read_condition(&self);
    }
    if (self.fault)
        g_propagate_error(error, self.fault);
    return !self.fault;
}

static bool open_nvml(void *state, const sensor_context *context, GError **error)
{
    return nvidia_open(state, context, error);
}

static void close_nvml(void *state)
{
    nvidia_close(state);
}

/* The driver refreshes these every 100 ms. */
const sensor_type sensor_nvml = {"nvml",
                                 sizeof(nvidia),
                                 .shortest_s = 0.1,
                                 .open = open_nvml,
                                 .read = read_nvml,
                                 .close = close_nvml};
