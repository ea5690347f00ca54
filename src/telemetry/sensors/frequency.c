/* The frequency of each hardware thread, from cpufreq or else from /proc/cpuinfo. */
#include "telemetry/sensors/sensor.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

typedef struct {
    char name[16];
    int descriptor;
} hardware_thread;

typedef struct {
    GArray *threads;
    int cpuinfo; /* -1 if cpufreq is there. */
    GString *text;
} frequency;

static void put(readings *out, const char *thread, const char *unit, double value)
{
    readings_put(out, &(channel){thread, "cpu_frequency", unit, .detail = true}, value);
}

static bool open_frequency(void *state, const sensor_context *context, GError **error)
{
    frequency *self = state;
    *self = (frequency){g_array_new(FALSE, FALSE, sizeof(hardware_thread)), -1, g_string_new(NULL)};
    g_autofree char *folder =
        g_build_filename(context->settings->sysfs_root, "devices/system/cpu", NULL);
    g_auto(GStrv) names = sensor_folder_list(folder, "cpu[0-9]*");
    for (GStrv name = names; *name; name++) {
        /* cpuinfo_cur_freq is for root only, and a model should not depend on who recorded. */
        g_autofree char *path = g_build_filename(folder, *name, "cpufreq/scaling_cur_freq", NULL);
        hardware_thread made = {.descriptor = open(path, O_RDONLY | O_CLOEXEC)};
        g_strlcpy(made.name, *name, sizeof made.name);
        if (!isnan(sensor_file_number(made.descriptor)))
            g_array_append_val(self->threads, made);
        else if (made.descriptor >= 0) /* It is offline. */
            close(made.descriptor);
    }
    if (self->threads->len)
        return true;
    self->cpuinfo = open("/proc/cpuinfo", O_RDONLY | O_CLOEXEC);
    if (!sensor_file_text(self->cpuinfo, self->text) || !strstr(self->text->str, "\ncpu MHz"))
        return sensor_absent(error, "neither cpufreq nor /proc/cpuinfo gives a frequency; load "
                                    "the processor's cpufreq driver, such as cppc_cpufreq");
    return true;
}

static bool read_cpuinfo(frequency *self, readings *out, GError **error)
{
    if (!sensor_file_text(self->cpuinfo, self->text))
        return error_failed(error, "/proc/cpuinfo: %s", g_strerror(errno));
    char thread[32] = "";
    for (char *rest = self->text->str, *line; (line = strsep(&rest, "\n"));) {
        const char *colon = strchr(line, ':');
        if (colon && g_str_has_prefix(line, "processor"))
            g_snprintf(thread, sizeof thread, "cpu%ld", strtol(colon + 1, NULL, 10));
        else if (colon && g_str_has_prefix(line, "cpu MHz"))
            put(out, thread, "MHz", g_ascii_strtod(colon + 1, NULL));
    }
    return true;
}

static bool read_frequency(void *state, readings *out, GError **error)
{
    frequency *self = state;
    if (self->cpuinfo >= 0)
        return read_cpuinfo(self, out, error);
    bool whole = true;
    for (guint i = 0; i < self->threads->len; i++) {
        const hardware_thread *each = &g_array_index(self->threads, hardware_thread, i);
        double frequency_khz = sensor_file_number(each->descriptor);
        if (isnan(frequency_khz) && whole)
            whole = error_failed(error, "%s: %s", each->name, g_strerror(errno));
        put(out, each->name, "kHz", frequency_khz);
    }
    return whole;
}

static void close_frequency(void *state)
{
    frequency *self = state;
    for (guint i = 0; i < self->threads->len; i++)
        close(g_array_index(self->threads, hardware_thread, i).descriptor);
    if (self->cpuinfo >= 0)
        close(self->cpuinfo);
    g_array_unref(self->threads);
    g_string_free(self->text, TRUE);
}

const sensor_type sensor_frequency = {"frequency", sizeof(frequency), .open = open_frequency,
                                      .read = read_frequency, .close = close_frequency};
