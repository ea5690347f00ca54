/* nvidia-smi --query-gpu=... --format=csv, with or without the header and the units. */
#include "telemetry/formats/text.h"

enum { MOST_GPUS = 16, PREVIEW_ROWS = 256 };

typedef struct {
    telemetry_log *log;
    GStrv header;
    int time, identity; /* Columns, or -1. */
    size_t turns;       /* How many GPUs alternate, where no column tells them apart. */
    size_t rows;
    label_set gpus;
} reader;

static int stamp_column(GStrv cells)
{
    for (int i = 0; cells[i]; i++)
        if (strchr(cells[i], '/') && cell_is_date(cells[i]))
            return i;
    return -1;
}

/* The GPUs of one poll follow each other much more closely than polls do. */
static size_t count_turns(const line_reader *in)
{
    g_autoptr(line_reader) preview = line_reader_preview(in);
    g_autoptr(GString) buffer = g_string_new(NULL);
    double times[PREVIEW_ROWS];
    size_t count = 0;
    for (const char *line; count < PREVIEW_ROWS && (line = text_next_line(preview, buffer));) {
        g_auto(GStrv) cells = text_split(line, ',');
        int column = stamp_column(cells);
        stamp read;
        if (column >= 0 && stamp_parse(cells[column], DATE_YMD, &read))
            times[count++] = read.seconds;
    }
    for (size_t turns = 2; turns <= MOST_GPUS && 2 * turns <= count; turns++) {
        size_t polls = 0, bursts = 0;
        for (size_t first = 0; first + turns < count; first += turns, polls++) {
            double within = 0;
            for (size_t i = first + 1; i < first + turns; i++)
                within = MAX(within, times[i] - times[i - 1]);
            bursts += 2 * within < times[first + turns] - times[first + turns - 1];
        }
        if (bursts * 10 >= polls * 9)
            return turns;
    }
    return 1;
}

static void set_header(reader *self, GStrv cells, bool named)
{
    g_strfreev(self->header);
    self->header = g_strdupv(cells);
    self->time = named ? text_column(cells, "timestamp") : stamp_column(cells);
    self->identity = -1;
    for (const char *const *name = (const char *[]){"index", "uuid", "pci.bus_id", NULL};
         named && *name && self->identity < 0; name++)
        self->identity = text_column(cells, *name);
    for (int i = 0; !named && cells[i]; i++) {
        if (g_str_has_prefix(cells[i], "GPU-") || g_str_has_prefix(cells[i], "00000000:"))
            self->identity = i;
        g_free(self->header[i]);
        self->header[i] = g_strdup_printf("column%d", i + 1);
    }
}

static bool is_header(GStrv cells)
{
    for (; *cells; cells++)
        if (!g_ascii_islower(**cells))
            return false;
    return true;
}

static bool identifies(const char *name)
{
    static const char *const names[] = {"index", "count", "serial", "name", "compute_cap", NULL};
    return g_strv_contains(names, name) || g_str_has_prefix(name, "pci.") ||
           g_str_has_prefix(name, "inforom.") || g_str_has_suffix(name, "_version");
}

static bool read_state(const char *cell, double *value)
{
    *value = g_str_equal(cell, "Active");
    return *value == 1 || g_str_equal(cell, "Not Active") ||
           (*cell == 'P' && number_parse(cell + 1, value));
}

/* False if the cell of a known series is garbled. */
static bool add_cell(reader *self, const char *device, const char *header, const char *cell)
{
    g_autofree char *name = g_strndup(header, strcspn(header, " "));
    double value;
    const char *unit = "";
    bool state = read_state(cell, &value), valid = state || text_value(cell, &value, &unit);
    series *to = log_known(self->log, device, name);
    if (!to) {
        quantity about = cell_read_header(header);
        unit = about.unit ? about.unit : g_str_has_prefix(name, "temperature.") ? "degC" : unit;
        bool counter = strstr(name, "_counters.") || g_str_has_prefix(name, "ecc.errors.");
        if (!identifies(name) && valid && (*unit || !isnan(value)))
            to = log_series(self->log, device, name, unit,
                            state     ? SERIES_STATE
                            : counter ? SERIES_CUMULATIVE
                                      : SERIES_GAUGE);
        quantity_clear(&about);
    }
    if (to)
        text_add(self->log, to, value);
    return valid || !to;
}

static bool add_row(reader *self, GStrv cells)
{
    size_t gpu = self->rows++ % self->turns;
    double time_s, index;
    if (g_strv_length(cells) != g_strv_length(self->header) ||
        (self->time >= 0 && !log_time(self->log, cells[self->time], &time_s)))
        return false;
    if (self->identity >= 0)
        gpu = (size_t)(number_parse(cells[self->identity], &index) && index >= 0 && index < 1e6
                           ? index
                           : labels_code(&self->gpus, cells[self->identity]));
    g_autofree char *device =
        self->identity >= 0 || self->turns > 1 ? g_strdup_printf("gpu%zu", gpu) : NULL;
    bool whole = true;
    for (int i = 0; cells[i]; i++)
        whole &= i == self->time || add_cell(self, device, self->header[i], cells[i]);
    return whole;
}

static bool read_query(telemetry_log *log, line_reader *in, G_GNUC_UNUSED GError **error)
{
    reader self = {log, .turns = log->options->devices ? log->options->devices : count_turns(in)};
    g_autoptr(GString) buffer = g_string_new(NULL);
    for (const char *line; (line = text_read_line(log, in, buffer));) {
        g_auto(GStrv) cells = text_split(line, ',');
        if (!*line || ((!self.header || self.time < 0) && text_stamp_line(log, line)))
            continue;
        if (is_header(cells) && (strchr(line, '.') || strstr(line, "pstate"))) {
            set_header(&self, cells, true);
            self.rows = 0;
            continue;
        }
        if (!self.header && (stamp_column(cells) >= 0 || strstr(line, " W")))
            set_header(&self, cells, false);
        if (!self.header || !add_row(&self, cells))
            log_skip(log, line_reader_number(in));
    }
    if (self.identity < 0 && self.turns > 1)
        log_note(log, "no column names the GPU; the rows are read as %zu GPUs in turn", self.turns);
    g_strfreev(self.header);
    labels_clear(&self.gpus);
    return true;
}

#define FIELD "[a-z][\\w.]*(?: \\[[^\\]\\n]*\\])?"

const log_format format_nvidia_query = {
    .name = "nvidia-smi",
    .pattern =
        "^(?:" FIELD ", )*(?:(?:power|utilization|temperature|clocks|memory)\\.|(?=pstate))" FIELD
        "(?:, " FIELD ")*$"
        "|\\A(?:[^,\\n]+, )*\\d{4}/\\d\\d/\\d\\d \\d\\d:\\d\\d:\\d\\d\\.\\d{3}, "
        "|\\A(?:[^,\\n/:]+, )*\\d+\\.\\d\\d W(?:, |$)",
    .read = read_query};
