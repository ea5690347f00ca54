/* RAPL's energy counters, from powercap or else from perf events. A package includes its cores and
 * uncore but not DRAM, and psys overlaps them all, so each domain is a metric of its own. */
#include "base/number.h"
#include "telemetry/sensors/sensor.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/perf_event.h>
#include <sys/syscall.h>
#include <unistd.h>

static const struct {
    const char *metric, *powercap, *perf;
} domains[] = {{"rapl_package", "package-*", "energy-pkg"},
               {"rapl_dram", "dram", "energy-ram"},
               {"rapl_core", "core", "energy-cores"},
               {"rapl_uncore", "uncore", "energy-gpu"},
               {"rapl_psys", "psys*", "energy-psys"}};

typedef struct {
    char device[32];
    size_t domain;
    int descriptor;
    double range_uj;
    double perf_scale_j; /* 0 for a powercap file. */
} zone;

typedef struct {
    GArray *zones;
    bool denied[G_N_ELEMENTS(domains)]; /* Powercap refused a zone of this domain. */
} rapl;

static double line_number(char *line)
{
    double value = 0;
    if (line)
        number_parse(line, &value);
    g_free(line);
    return value;
}

static void clear_zone(gpointer data)
{
    close(((zone *)data)->descriptor);
}

/* Some AMD processors show their package's one counter once for each die. */
static bool mirrors_earlier(const rapl *self, const zone *die)
{
    const char *suffix = strstr(die->device, "-die");
    for (guint i = 0; suffix && i < self->zones->len; i++) {
        const zone *other = &g_array_index(self->zones, zone, i);
        if (other->domain != die->domain ||
            strncmp(other->device, die->device, (size_t)(suffix - die->device) + 1) != 0)
            continue;
        double before = sensor_file_number(other->descriptor);
        double value = sensor_file_number(die->descriptor);
        if (before <= value && value <= sensor_file_number(other->descriptor))
            return true;
    }
    return false;
}

/* `entry` is such as intel-rapl:1 for a package or intel-rapl:1:0 for a part of one. */
static void add_powercap_zone(rapl *self, const char *folder, const char *entry, GString *denied)
{
    int top = (int)strlen("intel-rapl:");
    top += (int)strcspn(entry + top, ":");
    g_autofree char *name = sensor_file_line("%s/%s/name", folder, entry);
    g_autofree char *package = sensor_file_line("%s/%.*s/name", folder, top, entry);
    g_autofree char *path = g_build_filename(folder, entry, "energy_uj", NULL);
    for (size_t i = 0; name && package && i < G_N_ELEMENTS(domains); i++) {
        if (!g_pattern_match_simple(domains[i].powercap, name))
            continue;
        zone made = {.domain = i, .descriptor = open(path, O_RDONLY | O_CLOEXEC)};
        if (made.descriptor < 0) {
            self->denied[i] = true;
            if (!denied->len)
                g_string_printf(denied, "%s: %s", path, g_strerror(errno));
            return;
        }
        g_strlcpy(made.device, package, sizeof made.device);
        if (g_str_has_prefix(package, "package-"))
            g_snprintf(made.device, sizeof made.device, "socket%s", strchr(package, '-') + 1);
        made.range_uj = line_number(sensor_file_line("%s/%s/max_energy_range_uj", folder, entry));
        if (mirrors_earlier(self, &made))
            clear_zone(&made);
        else
            g_array_append_val(self->zones, made);
    }
}

/* Intel's dies have a counter each, where AMD's repeat their package's. */
static bool dies_have_counters(void)
{
#ifdef __x86_64__
    return __builtin_cpu_is("intel");
#else
    return false;
#endif
}

static void add_perf_zones(rapl *self, const char *pmu, int cpu, const char *device, int *cause)
{
    for (size_t i = 0; i < G_N_ELEMENTS(domains); i++) {
        g_autofree char *event = sensor_file_line("%s/events/%s", pmu, domains[i].perf);
        bool platform_again = g_str_equal(domains[i].metric, "rapl_psys") && cpu > 0;
        if (!event || !g_str_has_prefix(event, "event=") || platform_again)
            continue;
        struct perf_event_attr request = {
            .type = (__u32)line_number(sensor_file_line("%s/type", pmu)),
            .size = sizeof request,
            .config = g_ascii_strtoull(strchr(event, '=') + 1, NULL, 0)};
        zone made = {.domain = i,
                     .perf_scale_j =
                         line_number(sensor_file_line("%s/events/%s.scale", pmu, domains[i].perf))};
        if (made.perf_scale_j <= 0)
            continue;
        g_strlcpy(made.device, device, sizeof made.device);
        made.descriptor =
            (int)syscall(SYS_perf_event_open, &request, -1, cpu, -1, PERF_FLAG_FD_CLOEXEC);
        if (made.descriptor >= 0)
            g_array_append_val(self->zones, made);
        else
            *cause = errno;
    }
}

/* The mask names one CPU for each package or die. Returns why an event was refused, or 0. */
static int open_perf(rapl *self, const char *root)
{
    g_autofree char *pmu = g_build_filename(root, "bus/event_source/devices/power", NULL);
    g_autofree char *mask = sensor_file_line("%s/cpumask", pmu);
    g_autoptr(GArray) cpus = sensor_cpu_list(mask);
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    int cause = 0;
    for (guint i = 0; i < cpus->len; i++) {
        int cpu = g_array_index(cpus, int, i);
        int package = (int)line_number(sensor_file_line(
            "%s/devices/system/cpu/cpu%d/topology/physical_package_id", root, cpu));
        bool first = g_hash_table_add(seen, GINT_TO_POINTER(package));
        g_autofree char *device = first ? g_strdup_printf("socket%d", package)
                                        : g_strdup_printf("socket%d-cpu%d", package, cpu);
        if (first || dies_have_counters())
            add_perf_zones(self, pmu, cpu, device, &cause);
    }
    return cause;
}

static void open_powercap(rapl *self, const char *folder, GString *denied)
{
    /* Not intel-rapl-mmio, which shows a package a second time. */
    g_auto(GStrv) entries = sensor_folder_list(folder, "intel-rapl:*");
    for (GStrv entry = entries; *entry; entry++)
        add_powercap_zone(self, folder, *entry, denied);
    /* With a package left out, the sum over packages would pass for the whole. */
    for (guint i = self->zones->len; i-- > 0;)
        if (self->denied[g_array_index(self->zones, zone, i).domain])
            g_array_remove_index(self->zones, i);
}

static bool open_rapl(void *state, const sensor_context *context, GError **error)
{
    rapl *self = state;
    self->zones = g_array_new(FALSE, FALSE, sizeof(zone));
    g_array_set_clear_func(self->zones, clear_zone);
    const char *root = context->settings->sysfs_root;
    g_autofree char *folder = g_build_filename(root, "class/powercap", NULL);
    g_autoptr(GString) denied = g_string_new(NULL);
    open_powercap(self, folder, denied);
    guint from_powercap = self->zones->len;
    if (from_powercap && !denied->len)
        return true;

    int cause = open_perf(self, root);
    if (!cause && self->zones->len > from_powercap) {
        g_array_remove_range(self->zones, 0, from_powercap);
        return true;
    }
    g_array_set_size(self->zones, from_powercap);
    if (!denied->len && !cause)
        return sensor_absent(error,
                             "no RAPL zone in %s, and no perf events for it. On an Intel or AMD "
                             "processor, outside a virtual machine: modprobe intel_rapl_msr",
                             folder);
    if (cause)
        g_string_append_printf(denied, "%sperf events: %s", denied->len ? "; " : "",
                               g_strerror(cause));
    g_string_append_printf(denied,
                           ". As root: chmod a+r %s/intel-rapl:*/energy_uj, or sysctl "
                           "kernel.perf_event_paranoid=0",
                           folder);
    if (!from_powercap)
        return error_failed(error, "%s", denied->str);
    g_string_append(context->caveat, denied->str);
    return true;
}

static double read_zone(const zone *self)
{
    guint64 count;
    if (self->perf_scale_j == 0)
        return sensor_file_number(self->descriptor);
    if (read(self->descriptor, &count, sizeof count) != sizeof count)
        return NAN;
    return (double)count * self->perf_scale_j;
}

static bool read_rapl(void *state, readings *out, GError **error)
{
    const rapl *self = state;
    bool whole = true;
    for (guint i = 0; i < self->zones->len; i++) {
        const zone *each = &g_array_index(self->zones, zone, i);
        double energy = read_zone(each);
        if (isnan(energy) && whole)
            whole = error_failed(error, "%s.%s: %s", each->device, domains[each->domain].metric,
                                 g_strerror(errno));
        readings_put(out,
                     &(channel){each->device, domains[each->domain].metric,
                                each->perf_scale_j > 0 ? "J" : "uJ", SERIES_CUMULATIVE,
                                each->range_uj, .detail = true},
                     energy);
    }
    return whole;
}

static void close_rapl(void *state)
{
    g_array_unref(((rapl *)state)->zones);
}

/* A counter can wrap within minutes, and two wraps between readings would look like one. */
const sensor_type sensor_rapl = {"rapl",
                                 sizeof(rapl),
                                 .longest_s = 20,
                                 .open = open_rapl,
                                 .read = read_rapl,
                                 .close = close_rapl};
