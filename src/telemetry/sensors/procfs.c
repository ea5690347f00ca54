/* CPU time and load, memory, disks and network interfaces, from procfs. */
#include "telemetry/sensors/sensor.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

typedef struct {
    const char *path;
    int descriptor;
    GString *text;
    GStrv devices; /* The disks or interfaces to report. */
} procfs;

static bool load(procfs *self, GError **error)
{
    return sensor_file_text(self->descriptor, self->text) ||
           error_failed(error, "%s: %s", self->path, g_strerror(errno));
}

static bool open_file(procfs *self, const char *path, GError **error)
{
    self->path = path;
    self->text = g_string_new(NULL);
    self->descriptor = open(path, O_RDONLY | O_CLOEXEC);
    return self->descriptor >= 0 ||
           error_failed(error, "%s: %s; mount procfs there", path, g_strerror(errno));
}

static void close_file(void *state)
{
    procfs *self = state;
    if (self->descriptor >= 0)
        close(self->descriptor);
    g_string_free(self->text, TRUE);
    g_strfreev(self->devices);
}

enum { MOST_FIELDS = 10 };

typedef struct {
    const char *name;
    double field[MOST_FIELDS]; /* The numbers that follow the name; 0 where there are fewer. */
} entry;

/* Takes the next line from `*rest`. Its name is the word that follows `skipped` others. */
static bool next_entry(char **rest, int skipped, entry *out)
{
    char *line = strsep(rest, "\n"), *words = NULL;
    *out = (entry){.name = line ? strtok_r(line, " :", &words) : NULL};
    while (out->name && skipped--)
        out->name = strtok_r(NULL, " :", &words);
    for (size_t i = 0; out->name && words && i < MOST_FIELDS; i++)
        out->field[i] = (double)strtoull(words, &words, 10);
    return out->name;
}

static void put_total(readings *out, const char *device, const char *metric, const char *unit,
                      double value)
{
    readings_put(out, &(channel){device, metric, unit, SERIES_CUMULATIVE, .detail = device != NULL},
                 value);
}

static void put_gauge(readings *out, const char *metric, const char *unit, double value)
{
    readings_put(out, &(channel){.metric = metric, .unit = unit}, value);
}

static bool open_cpu(void *state, G_GNUC_UNUSED const sensor_context *context, GError **error)
{
    return open_file(state, "/proc/stat", error);
}

/* Idle time and iowait are left out: the kernel moves time between them, so both can fall. */
static void put_cpu_times(readings *out, const entry *cpu)
{
    enum { USER, NICE, SYSTEM, IDLE, IOWAIT, IRQ, SOFTIRQ };
    double ticks_per_s = (double)sysconf(_SC_CLK_TCK);
    double user_s = (cpu->field[USER] + cpu->field[NICE]) / ticks_per_s;
    double system_s = (cpu->field[SYSTEM] + cpu->field[IRQ] + cpu->field[SOFTIRQ]) / ticks_per_s;
    if (g_str_equal(cpu->name, "cpu")) {
        put_total(out, NULL, "cpu_user", "s", user_s);
        put_total(out, NULL, "cpu_system", "s", system_s);
    } else {
        put_total(out, cpu->name, "cpu_busy", "s", user_s + system_s);
    }
}

static bool read_cpu(void *state, readings *out, GError **error)
{
    procfs *self = state;
    if (!load(self, error))
        return false;
    entry line;
    for (char *rest = self->text->str; next_entry(&rest, 0, &line);)
        if (g_str_has_prefix(line.name, "cpu"))
            put_cpu_times(out, &line);
        else if (g_str_equal(line.name, "intr"))
            put_total(out, NULL, "interrupts", NULL, line.field[0]);
        else if (g_str_equal(line.name, "ctxt"))
            put_total(out, NULL, "context_switches", NULL, line.field[0]);
        else if (g_str_equal(line.name, "procs_blocked"))
            put_gauge(out, "tasks_blocked", NULL, line.field[0]);
    double minute;
    put_gauge(out, "load_one", NULL, getloadavg(&minute, 1) == 1 ? minute : NAN);
    return true;
}

static bool open_memory(void *state, G_GNUC_UNUSED const sensor_context *context, GError **error)
{
    return open_file(state, "/proc/meminfo", error);
}

static bool read_memory(void *state, readings *out, GError **error)
{
    procfs *self = state;
    if (!load(self, error))
        return false;
    double total_kib = NAN;
    entry line;
    for (char *rest = self->text->str; next_entry(&rest, 0, &line);)
        if (g_str_equal(line.name, "MemTotal"))
            total_kib = line.field[0];
        else if (g_str_equal(line.name, "MemAvailable"))
            put_gauge(out, "memory_used", "KiB", total_kib - line.field[0]);
        else if (g_str_equal(line.name, "Cached"))
            put_gauge(out, "memory_cached", "KiB", line.field[0]);
    return true;
}

/* Partitions, RAID sets, bridges and bonds repeat the traffic of the hardware under them, and only
 * hardware has a `device`. */
static GStrv list_hardware(const sensor_context *context, const char *class)
{
    g_autofree char *folder = g_build_filename(context->settings->sysfs_root, class, NULL);
    g_auto(GStrv) names = sensor_folder_list(folder, "*");
    g_autoptr(GStrvBuilder) found = g_strv_builder_new();
    for (GStrv name = names; *name; name++) {
        g_autofree char *link = g_build_filename(folder, *name, "device", NULL);
        if (g_file_test(link, G_FILE_TEST_EXISTS))
            g_strv_builder_add(found, *name);
    }
    return g_strv_builder_end(found);
}

static bool open_disk(void *state, const sensor_context *context, GError **error)
{
    procfs *self = state;
    self->devices = list_hardware(context, "block");
    return open_file(self, "/proc/diskstats", error) &&
           (*self->devices || sensor_absent(error, "sysfs shows no disk; in a container, give "
                                                   "--sysfs the host's"));
}

static bool read_disk(void *state, readings *out, GError **error)
{
    enum { SECTORS_READ = 2, SECTORS_WRITTEN = 6, BUSY_MS = 9, SECTOR_BYTES = 512 };
    procfs *self = state;
    if (!load(self, error))
        return false;
    entry disk;
    for (char *rest = self->text->str; next_entry(&rest, 2, &disk);) {
        if (!g_strv_contains((const char **)self->devices, disk.name))
            continue;
        put_total(out, disk.name, "disk_read", "B", disk.field[SECTORS_READ] * SECTOR_BYTES);
        put_total(out, disk.name, "disk_written", "B", disk.field[SECTORS_WRITTEN] * SECTOR_BYTES);
        put_total(out, disk.name, "disk_busy", "ms", disk.field[BUSY_MS]);
    }
    return true;
}

static bool open_network(void *state, const sensor_context *context, GError **error)
{
    procfs *self = state;
    self->devices = list_hardware(context, "class/net");
    if (!*self->devices) { /* A container's interfaces are all virtual. */
        g_autofree char *folder =
            g_build_filename(context->settings->sysfs_root, "class/net", NULL);
        g_strfreev(self->devices);
        self->devices = sensor_folder_list(folder, "e*");
    }
    return open_file(self, "/proc/net/dev", error) &&
           (*self->devices || sensor_absent(error, "sysfs shows no network interface; in a "
                                                   "container, use the host's network"));
}

static bool read_network(void *state, readings *out, GError **error)
{
    enum { BYTES_IN, PACKETS_IN, BYTES_OUT = 8, PACKETS_OUT };
    procfs *self = state;
    if (!load(self, error))
        return false;
    entry link;
    for (char *rest = self->text->str; next_entry(&rest, 0, &link);) {
        if (!g_strv_contains((const char **)self->devices, link.name))
            continue;
        put_total(out, link.name, "network_received", "B", link.field[BYTES_IN]);
        put_total(out, link.name, "network_sent", "B", link.field[BYTES_OUT]);
        put_total(out, link.name, "network_packets", NULL,
                  link.field[PACKETS_IN] + link.field[PACKETS_OUT]);
    }
    return true;
}

#define PROCFS_SENSOR(name)                                                                        \
    {                                                                                              \
#name, sizeof(procfs), .open = open_##name, .read = read_##name, .close = close_file       \
    }
const sensor_type sensor_cpu = PROCFS_SENSOR(cpu);
const sensor_type sensor_memory = PROCFS_SENSOR(memory);
const sensor_type sensor_disk = PROCFS_SENSOR(disk);
const sensor_type sensor_network = PROCFS_SENSOR(network);
