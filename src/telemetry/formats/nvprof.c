/* nvprof --csv: the GPU trace, counters per launch, and the summary of counters per kernel.
 * Counters have no times: launches.c gives them those of a trace. */
#include "telemetry/formats/text.h"
#include "telemetry/launches.h"
#include "telemetry/units.h"

typedef struct {
    telemetry_log *log;
    GStrv header, units, cells;
    GHashTable *launches; /* How often each kernel has been seen. */
    double base_s, latest_s;
    size_t runs;
} reader;

static const char *cell(const reader *self, const char *name)
{
    int column = text_column(self->header, name);
    return column < 0 ? "" : self->cells[column];
}

/* In standard units. Each run of a concatenated file chooses its own. */
static double measure(const reader *self, int column, const char **unit)
{
    double value = NAN, factor;
    const char *own = "";
    if (column >= 0) {
        const char *level = strchr(self->cells[column], '('); /* "Low (1)" */
        if (level)
            number_scan(level + 1, level + strlen(level), '.', &value);
        else
            text_value(self->cells[column], &value, &own);
    }
    own = units_standard(*own || !self->units || column < 0 ? own : self->units[column], &factor);
    if (unit)
        *unit = own;
    return value * factor;
}

static double measure_named(const reader *self, const char *name)
{
    return measure(self, text_column(self->header, name), NULL);
}

static char *device_name(const reader *self)
{
    const char *number = strrchr(cell(self, "Device"), '(');
    return number ? g_strdup_printf("gpu%lu", strtoul(number + 1, NULL, 10)) : g_strdup("host");
}

/* Lists the launch, or with `each` the stand-in for all of a kernel's, and returns its index. */
static double add_launch(reader *self, const char *device, const char *name, bool each,
                         time_span span)
{
    const char *suffix = g_str_has_suffix(name, "]") ? g_strrstr(name, " [") : NULL;
    g_autofree char *kernel = g_strndup(name, suffix ? (gsize)(suffix - name) : strlen(name));
    char *all = launches_id(device, kernel, LAUNCHES_ALL);
    guint seen = GPOINTER_TO_UINT(g_hash_table_lookup(self->launches, all));
    if (each && seen) {
        g_free(all);
        return seen - 1;
    }
    g_autofree char *id = launches_id(device, kernel, each ? LAUNCHES_ALL : seen + 1);
    log_events_add(self->log->launches, id, device, span);
    g_hash_table_insert(self->launches, all,
                        GUINT_TO_POINTER(each ? self->log->launches->len : seen + 1));
    return self->log->launches->len - 1;
}

static void add_event(reader *self, const char *device, const char *metric, const char *unit,
                      time_span span, double value)
{
    series *to = log_series(self->log, device, metric, unit, SERIES_AMOUNT);
    to->sparse = true;
    series_add_over(to, span, value);
}

static bool add_activity(reader *self)
{
    double start = self->base_s + measure_named(self, "Start");
    double duration = measure_named(self, "Duration");
    const char *name = cell(self, "Name");
    if (isnan(start) || !self->units || duration < 0 ||
        (isnan(duration) && !strstr(name, "page fault")))
        return false;
    self->log->clock = STAMP_RELATIVE;
    time_span span = {start, start + (isnan(duration) ? 0 : duration)};
    self->latest_s = MAX(self->latest_s, span.end);
    g_autofree char *device = device_name(self);
    if (isnan(duration)) {
        add_event(self, device, "page_faults", NULL, span, 1);
        return true;
    }
    add_event(self, device, "busy_time", "s", span, duration);
    double threads = 1, bytes = measure_named(self, "Size");
    static const char *const sizes[] = {"Grid X",  "Grid Y",  "Grid Z",
                                        "Block X", "Block Y", "Block Z"};
    for (size_t i = 0; i < G_N_ELEMENTS(sizes); i++)
        threads *= measure_named(self, sizes[i]);
    if (!isnan(threads)) {
        add_launch(self, device, name, false, span);
        add_event(self, device, "kernel_time", "s", span, duration);
        add_event(self, device, "kernels", NULL, span, 1);
        add_event(self, device, "threads", NULL, span, threads);
    } else if (!isnan(bytes)) {
        add_event(self, device, "copied", "B", span, bytes);
    }
    return true;
}

static void add_counter(reader *self, const char *device, const char *name, int column,
                        double launch)
{
    const char *unit;
    double value = measure(self, column, &unit);
    series *to = log_known(self->log, device, name);
    if (!to) {
        bool ratio = g_regex_match_simple("ipc$|efficiency|utilization|occupancy|_per_|_rate$|"
                                          "throughput|overhead|^stall_|activity",
                                          name, 0, 0) ||
                     g_strcmp0(unit, "%") == 0;
        to = log_series(self->log, device, name, unit, ratio ? SERIES_MEAN : SERIES_AMOUNT);
    }
    series_add_over(to, (time_span){launch, launch}, value);
}

static bool add_counters(reader *self)
{
    const char *kernel = cell(self, "Kernel");
    if (!*kernel)
        return false;
    g_autofree char *device = device_name(self);
    int average = text_column(self->header, "Avg");
    double launch = add_launch(self, device, kernel, average >= 0, (time_span){NAN, NAN});
    if (average >= 0) {
        add_counter(self, device,
                    cell(self, *cell(self, "Metric Name") ? "Metric Name" : "Event Name"), average,
                    launch);
        return true;
    }
    for (int i = text_column(self->header, "Kernel") + 1; self->header[i]; i++)
        if (!g_str_equal(self->header[i], "Correlation_ID"))
            add_counter(self, device, self->header[i], i, launch);
    return true;
}

static bool read_nvprof(telemetry_log *log, line_reader *in, G_GNUC_UNUSED GError **error)
{
    g_autoptr(GHashTable) launches = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    reader self = {log, .launches = launches};
    g_autoptr(GString) buffer = g_string_new(NULL);
    bool in_table = false, after_header = false;
    for (const char *line; (line = text_read_line(log, in, buffer));) {
        g_auto(GStrv) cells = self.cells = text_split(line, ',');
        bool trace = text_column(self.header, "Start") >= 0, first = after_header;
        bool fits = self.header && g_strv_length(cells) == g_strv_length(self.header);
        after_header = text_column(cells, "Device") >= 0 &&
                       (text_column(cells, "Kernel") >= 0 || text_column(cells, "Start") >= 0);
        if (after_header) {
            g_strfreev(self.header);
            g_clear_pointer(&self.units, g_strfreev);
            self.header = g_steal_pointer(&cells);
            self.base_s = self.latest_s;
            self.runs += text_column(self.header, "Start") >= 0;
            in_table = true;
        } else if (!in_table || !*line || g_str_has_prefix(line, "==")) {
            /* The program's own output, and other tables, follow a message from nvprof. */
            in_table &= !*line || strstr(line, "Warning");
        } else if (fits && first && !*cell(&self, "Device") && !*cell(&self, "Name")) {
            self.units = g_steal_pointer(&cells);
        } else if (!fits || !(trace ? add_activity : add_counters)(&self)) {
            log_skip(log, line_reader_number(in));
        }
    }
    if (self.runs > 1)
        log_note(log, "%zu runs, each with its own clock, are laid end to end", self.runs);
    g_strfreev(self.header);
    g_strfreev(self.units);
    return true;
}

const log_format format_nvprof = {
    .name = "nvprof",
    .pattern =
        "\"Start\",\"Duration\",.*\"Device\"|\"Device\",(\"Context\",\"Stream\",)?\"Kernel\",",
    .read = read_nvprof};
