/* What the units of an NVIDIA GPU are doing, from GPM (Hopper and newer). Each value is a mean over
 * the time since the previous reading. */
#include "telemetry/sensors/nvidia.h"

/* NVML's manual asks for more than 100 ms between two samples. */
static const double least_interval_s = 0.11;

static const struct {
    unsigned id;
    const char *metric, *unit;
} activities[] = {{2, "activity.sm", "%"},      {3, "activity.occupancy", "%"},
                  {4, "activity.integer", "%"}, {5, "activity.tensor", "%"},
                  {10, "activity.dram", "%"},   {11, "activity.fp64", "%"},
                  {12, "activity.fp32", "%"},   {13, "activity.fp16", "%"},
                  {20, "pcie.sent", "MiB/s"},   {21, "pcie.received", "MiB/s"}};

typedef struct {
    const nvidia_gpu *gpu;
    nvml_gpm_sample earlier, later;
    bool primed; /* `earlier` is from the previous reading. */
} watch;

typedef struct {
    nvidia library;
    GArray *watches;
    double last_s;
} gpm;

static bool open_gpm(void *state, const sensor_context *context, GError **error)
{
    gpm *self = state;
    nvidia *library = &self->library;
    self->watches = g_array_new(FALSE, FALSE, sizeof(watch));
    if (!nvidia_open(library, context, error))
        return false;
    for (guint i = 0; library->gpm_support && i < library->gpus->len; i++) {
        watch made = {.gpu = &g_array_index(library->gpus, nvidia_gpu, i)};
        nvml_gpm_support support = {.version = 1};
        if (library->gpm_support(made.gpu->handle, &support) != 0 || !support.supported)
            continue;
        int status = library->gpm_allocate(&made.earlier);
        if (status == 0)
            status = library->gpm_allocate(&made.later);
        g_array_append_val(self->watches, made);
        if (status != 0)
            return error_failed(error, "NVML: %s", library->error_text(status));
    }
    return self->watches->len ||
           sensor_absent(error, "no GPU supports GPM, which needs Hopper or newer");
}

static int read_gpu(const nvidia *library, watch *self, readings *out)
{
    nvml_gpm_query query = {.version = 1,
                            .count = G_N_ELEMENTS(activities),
                            .earlier = self->earlier,
                            .later = self->later};
    for (size_t i = 0; i < G_N_ELEMENTS(activities); i++)
        query.metrics[i].id = activities[i].id;
    int status = library->gpm_sample(self->gpu->handle, self->later);
    bool paired = self->primed && status == 0;
    self->primed = status == 0;
    self->earlier = query.later;
    self->later = query.earlier;
    if (paired)
        status = library->gpm_metrics(&query);
    for (size_t i = 0; i < G_N_ELEMENTS(activities); i++)
        readings_put(out,
                     &(channel){self->gpu->name, activities[i].metric, activities[i].unit,
                                .kind = SERIES_MEAN},
                     paired && status == 0 && query.metrics[i].status == 0 ? query.metrics[i].value
                                                                           : NAN);
    return status;
}

static bool read_gpm(void *state, readings *out, GError **error)
{
    gpm *self = state;
    double early_s = self->last_s + least_interval_s - clock_monotonic_s();
    if (early_s > 0)
        g_usleep((gulong)(early_s * G_USEC_PER_SEC));
    bool whole = true;
    for (guint i = 0; i < self->watches->len; i++) {
        watch *each = &g_array_index(self->watches, watch, i);
        int status = read_gpu(&self->library, each, out);
        if (status != 0 && whole)
            whole =
                error_failed(error, "%s: %s", each->gpu->name, self->library.error_text(status));
    }
    self->last_s = clock_monotonic_s();
    return whole;
}

static void close_gpm(void *state)
{
    gpm *self = state;
    for (guint i = 0; i < self->watches->len; i++) {
        const watch *each = &g_array_index(self->watches, watch, i);
        if (each->earlier)
            self->library.gpm_free(each->earlier);
        if (each->later)
            self->library.gpm_free(each->later);
    }
    g_array_unref(self->watches);
    nvidia_close(&self->library);
}

const sensor_type sensor_gpm = {
    "gpm", sizeof(gpm), .shortest_s = 0.2, .open = open_gpm, .read = read_gpm, .close = close_gpm};
