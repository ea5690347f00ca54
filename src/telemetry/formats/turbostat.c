/* turbostat: for each interval a header, the summary row, and a row per CPU. */
#include "telemetry/formats/text.h"

typedef struct {
    telemetry_log *log;
    GStrv names;
    int time, package, core, cpu; /* Columns, or -1. */
    bool repeats_header;
    size_t rows;      /* Since the header. */
    double command_s; /* How long the command ran that turbostat was given. */
} reader;

static bool names_place(const char *name)
{
    static const char *const places[] = {"Package", "Die",  "L3",     "Node", "Core",
                                         "CPU",     "APIC", "X2APIC", "usec", "Time_Of_Day_Seconds",
                                         NULL};
    return g_strv_contains(places, name);
}

static series *find_series(telemetry_log *log, const char *device, const char *name)
{
    series *found = log_known(log, device, name);
    if (found)
        return found;
    static const struct {
        const char *pattern, *unit;
        series_kind kind;
    } columns[] = {{"*Watt", "W", SERIES_MEAN},   {"*_J", "J", SERIES_AMOUNT},
                   {"*MHz*", "MHz", SERIES_MEAN}, {"*Tmp", "degC", SERIES_GAUGE},
                   {"*%*", "%", SERIES_MEAN},     {"IPC", NULL, SERIES_MEAN},
                   {"*RPS", "1/s", SERIES_MEAN},  {"*", NULL, SERIES_AMOUNT}};
    size_t i = 0;
    while (!g_pattern_match_simple(columns[i].pattern, name))
        i++;
    found = log_series(log, device, name, columns[i].unit, columns[i].kind);
    found->detail = device != NULL;
    return found;
}

static bool per_package(const char *name)
{
    return g_ascii_strncasecmp(name, "Pkg", 3) == 0 || g_str_has_prefix(name, "RAM") ||
           g_str_has_prefix(name, "GFX") || g_str_has_prefix(name, "Unc");
}

static bool add_row(reader *self, GStrv cells)
{
    int count = (int)g_strv_length(cells), place = MAX(self->package, MAX(self->core, self->cpu));
    if (count > (int)g_strv_length(self->names) || count <= MAX(place, self->time))
        return false;
    for (int i = 0; i < count; i++)
        if (!cell_is_number(cells[i]) && !cell_is_missing(cells[i]) && *cells[i] != '*')
            return false;
    /* Without a column for the place, the summary is the row under the header; --Summary prints
     * only summaries, under one header. */
    bool summary = place >= 0 ? *cells[place] == '-' : !self->rows || !self->repeats_header;
    double time_s;
    /* A CPU's own stamp is a few milliseconds early; all take that of the interval's first row. */
    if (self->time >= 0 && (summary || !self->rows) &&
        !log_time(self->log, cells[self->time], &time_s))
        return false;
    self->rows++;
    if (!summary && place < 0)
        return true;
    g_autofree char *package =
        g_strconcat("package", self->package >= 0 ? cells[self->package] : "0", NULL);
    g_autofree char *cpu = self->cpu >= 0 ? g_strconcat("cpu", cells[self->cpu], NULL)
                           : self->core >= 0
                               ? g_strconcat(package, ".core", cells[self->core], NULL)
                               : g_strdup(package);
    for (int i = 0; i < count; i++) {
        const char *name = self->names[i];
        if (names_place(name))
            continue;
        double value;
        text_value(cells[i], &value, NULL);
        series *to = find_series(self->log,
                                 summary             ? NULL
                                 : per_package(name) ? package
                                                     : cpu,
                                 name);
        /* Stars mark energy that was read too late to rule out a wrap. */
        if (strchr(cells[i], '*'))
            value = NAN;
        if (self->command_s > 0 && self->log->clock == STAMP_RELATIVE)
            series_add_over(
                to, (time_span){self->log->last_time - self->command_s, self->log->last_time},
                value);
        else
            text_add(self->log, to, value);
    }
    return !summary || count == (int)g_strv_length(self->names);
}

#define HEADER                                                                                     \
    "^[ \\t]*(?:[\\w%.+-]+[ \\t]+)*(?:Avg_MHz|Busy%|%Busy|Bzy_MHz|PkgWatt|CorWatt|RAMWatt|Pkg_J)"  \
    "(?:[ \\t]+[\\w%.+-]+)*[ \\t]*$"

static bool repeats_header(const line_reader *in, const GRegex *header)
{
    g_autoptr(line_reader) preview = line_reader_preview(in);
    g_autoptr(GString) buffer = g_string_new(NULL);
    int headers = 0;
    for (const char *line; headers < 2 && (line = text_next_line(preview, buffer));)
        headers += g_regex_match(header, line, 0, NULL);
    return headers > 1;
}

static bool read_turbostat(telemetry_log *log, line_reader *in, G_GNUC_UNUSED GError **error)
{
    g_autoptr(GRegex) header = text_regex(HEADER);
    reader self = {log, .time = -1, .repeats_header = repeats_header(in, header)};
    g_autoptr(GString) buffer = g_string_new(NULL);
    for (const char *line; (line = text_read_line(log, in, buffer));) {
        g_auto(GStrv) cells = text_split(line, ' ');
        if (g_ascii_isalpha(*line) && g_regex_match(header, line, 0, NULL)) {
            g_strfreev(self.names);
            self.names = g_steal_pointer(&cells);
            self.time = text_column(self.names, "Time_Of_Day_Seconds");
            self.package = text_column(self.names, "Package");
            self.core = text_column(self.names, "Core");
            self.cpu = text_column(self.names, "CPU");
            self.rows = 0;
            if (self.time < 0 && self.command_s > 0 && log->clock <= STAMP_RELATIVE) {
                log->last_time = self.command_s + (log->clock ? log->last_time : 0);
                log->clock = STAMP_RELATIVE;
            }
        } else if (!*line || (self.time < 0 && text_stamp_line(log, line)) ||
                   (text_column(cells, "sec") == 1 && number_parse(cells[0], &self.command_s))) {
            continue;
        } else if (self.names && !add_row(&self, cells)) {
            log_skip(log, line_reader_number(in));
        }
    }
    g_strfreev(self.names);
    return true;
}

const log_format format_turbostat = {
    .name = "turbostat", .pattern = HEADER, .read = read_turbostat};
