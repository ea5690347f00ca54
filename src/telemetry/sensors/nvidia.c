#include "telemetry/sensors/nvidia.h"

#include <dlfcn.h>

static const struct {
    size_t offset;
    const char *symbol;
} functions[] = {
    {offsetof(nvidia, init), "nvmlInit_v2"},
    {offsetof(nvidia, shutdown), "nvmlShutdown"},
    {offsetof(nvidia, error_text), "nvmlErrorString"},
    {offsetof(nvidia, count_devices), "nvmlDeviceGetCount_v2"},
    {offsetof(nvidia, device), "nvmlDeviceGetHandleByIndex_v2"},
    {offsetof(nvidia, power_mw), "nvmlDeviceGetPowerUsage"},
    {offsetof(nvidia, temperature), "nvmlDeviceGetTemperature"},
    {offsetof(nvidia, clock_mhz), "nvmlDeviceGetClockInfo"},
    {offsetof(nvidia, utilisation), "nvmlDeviceGetUtilizationRates"},
    {offsetof(nvidia, pstate), "nvmlDeviceGetPerformanceState"},
    {offsetof(nvidia, energy_mj), "nvmlDeviceGetTotalEnergyConsumption"},
    {offsetof(nvidia, fields), "nvmlDeviceGetFieldValues"},
    {offsetof(nvidia, gpm_support), "nvmlGpmQueryDeviceSupport"},
    {offsetof(nvidia, gpm_allocate), "nvmlGpmSampleAlloc"},
    {offsetof(nvidia, gpm_free), "nvmlGpmSampleFree"},
    {offsetof(nvidia, gpm_sample), "nvmlGpmSampleGet"},
    {offsetof(nvidia, gpm_metrics), "nvmlGpmMetricsGet"},
};

static bool load(nvidia *self, GError **error)
{
    /* It stays loaded: it has threads of its own. */
    void *library = dlopen("libnvidia-ml.so.1", RTLD_NOW);
    if (!library)
        return sensor_absent(error, "no libnvidia-ml.so.1. If there is an NVIDIA GPU, install its "
                                    "driver, or add the library's folder to LD_LIBRARY_PATH");
    for (size_t i = 0; i < G_N_ELEMENTS(functions); i++) {
        void *function = dlsym(library, functions[i].symbol);
        if (!function && functions[i].offset <= offsetof(nvidia, pstate))
            return error_failed(error, "libnvidia-ml.so.1 lacks %s; update the driver",
                                functions[i].symbol);
        G_STRUCT_MEMBER(void *, self, functions[i].offset) = function;
    }
    return true;
}

bool nvidia_open(nvidia *self, const sensor_context *context, GError **error)
{
    if (!load(self, error))
        return false;
    int status = self->init();
    if (status != 0)
        return error_failed(error, "NVML does not start (%s); see whether nvidia-smi works",
                            self->error_text(status));
    self->gpus = g_array_new(FALSE, FALSE, sizeof(nvidia_gpu));
    unsigned count = 0;
    self->count_devices(&count);
    for (unsigned i = 0; i < count; i++) {
        nvidia_gpu gpu;
        g_snprintf(gpu.name, sizeof gpu.name, "gpu%u", i);
        if ((status = self->device(i, &gpu.handle)) == 0)
            g_array_append_val(self->gpus, gpu);
        else
            g_string_append_printf(context->caveat, "%s%s is left out (%s)",
                                   context->caveat->len ? "; " : "", gpu.name,
                                   self->error_text(status));
    }
    return self->gpus->len || sensor_absent(error, "NVML offers this process no GPU; under Slurm, "
                                                   "ask for one with --gres=gpu:1");
}

void nvidia_close(nvidia *self)
{
    if (!self->gpus)
        return;
    g_array_unref(self->gpus);
    self->shutdown();
}
