#include "telemetry/sensors/sensor.h"

#include "base/number.h"
#include "telemetry/units.h"

#include <dirent.h>
#include <errno.h>
#include <fnmatch.h>
#include <poll.h>
#include <unistd.h>

void readings_begin(readings *self, const char *sensor)
{
    self->round = sensor_sample_new(sensor);
    self->next = 0;
    g_array_set_size(self->round->values, self->channels->len);
    for (guint i = 0; i < self->channels->len; i++)
        g_array_index(self->round->values, double, i) = NAN;
}

void readings_put(readings *self, const channel *which, double raw)
{
    /* Channels come in the same order each time, so the first guess is nearly always right. */
    size_t count = self->channels->len;
    for (size_t tried = 0; tried < count; tried++) {
        size_t i = (self->next + tried) % count;
        const channel *known = &g_array_index(self->channels, channel, i);
        if (g_str_equal(known->metric, which->metric) && !g_strcmp0(known->device, which->device)) {
            g_array_index(self->round->values, double, i) = raw;
            self->next = i + 1;
            return;
        }
    }
    channels_add(self->channels, which);
    channels_add(self->round->added, which);
    g_array_append_val(self->round->values, raw);
}

series_kind sensor_kind_of_unit(const char *unit)
{
    return g_strcmp0(units_standard(unit, &(double){0}), "J") ? SERIES_GAUGE : SERIES_CUMULATIVE;
}

char *sensor_file_line(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *path = g_strdup_vprintf(format, arguments), *text = NULL;
    va_end(arguments);
    return g_file_get_contents(path, &text, NULL, NULL) ? g_strndup(text, strcspn(text, "\n"))
                                                        : NULL;
}

double sensor_file_number(int descriptor)
{
    char text[NUMBER_TEXT_SIZE];
    ssize_t got = pread(descriptor, text, sizeof text, 0);
    double value = NAN;
    if (got >= 0 && !number_scan(text, text + got, '.', &value)) {
        errno = ENODATA;
        return NAN;
    }
    return value;
}

bool sensor_file_text(int descriptor, GString *text)
{
    char block[16384];
    ssize_t got;
    g_string_truncate(text, 0);
    while ((got = pread(descriptor, block, sizeof block, (off_t)text->len)) > 0)
        g_string_append_len(text, block, got);
    return got == 0;
}

GStrv sensor_folder_list(const char *folder, const char *pattern)
{
    g_autoptr(GStrvBuilder) names = g_strv_builder_new();
    g_autofree struct dirent **entries = NULL;
    for (int i = 0, count = scandir(folder, &entries, NULL, versionsort); i < count; i++) {
        if (fnmatch(pattern, entries[i]->d_name, FNM_PERIOD) == 0)
            g_strv_builder_add(names, entries[i]->d_name);
        free(entries[i]);
    }
    return g_strv_builder_end(names);
}

GArray *sensor_cpu_list(const char *text)
{
    GArray *cpus = g_array_new(FALSE, FALSE, sizeof(int));
    for (char *end; text && g_ascii_isdigit(*text); text = end + (*end == ',')) {
        int first = (int)strtol(text, &end, 10);
        int last = *end == '-' ? (int)strtol(end + 1, &end, 10) : first;
        for (int cpu = first; cpu <= last; cpu++)
            g_array_append_val(cpus, cpu);
    }
    return cpus;
}

static bool await_input(int descriptor, double deadline_s)
{
    double left_s = deadline_s - clock_monotonic_s();
    errno = ETIMEDOUT;
    return left_s > 0 && poll(&(struct pollfd){descriptor, POLLIN, 0}, 1, (int)(left_s * 1e3)) > 0;
}

bool sensor_receive(int descriptor, GString *text, size_t limit_bytes, double deadline_s)
{
    char block[16384];
    while (await_input(descriptor, deadline_s)) {
        ssize_t got = read(descriptor, block, sizeof block);
        if (got <= 0)
            return got == 0;
        g_string_append_len(text, block, got);
        errno = EMSGSIZE;
        if (text->len > limit_bytes)
            break;
    }
    return false;
}
