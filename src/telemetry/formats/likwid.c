/* likwid-perfctr -t: a row holds every thread's value of the first metric, then of the second... */
#include "telemetry/formats/text.h"

enum { GROUP, METRICS, THREADS, TIME, LEADING_CELLS };
enum { MOST_ROW_CELLS = 250000 };

typedef struct {
    telemetry_log *log;
    GStrv threads;
    GPtrArray *groups; /* The header of each. */
    double last_s;
} reader;

static series *find_series(telemetry_log *log, const char *thread, const char *header)
{
    g_autofree char *device = g_strconcat("cpu", thread, NULL);
    quantity about = cell_read_header(header);
    series *found = log_known(log, device, about.name);
    if (!found) {
        const char *unit = about.unit ? about.unit : "";
        /* Raw events are in capitals, and have underscores unlike CPI. */
        bool event = !*unit && strchr(about.name, '_') && !strpbrk(about.name, "aeiou");
        bool amount = event || g_str_equal(unit, "J") || g_str_equal(unit, "s") ||
                      g_str_has_suffix(unit, "Bytes");
        found = log_series(log, device, about.name, unit,
                           amount                   ? SERIES_AMOUNT
                           : g_str_equal(unit, "C") ? SERIES_GAUGE
                                                    : SERIES_MEAN);
        found->detail = true;
    }
    quantity_clear(&about);
    return found;
}

static bool add_row(reader *self, GStrv cells)
{
    double lead[LEADING_CELLS];
    for (int i = 0; i < LEADING_CELLS; i++)
        if (!cells[i] || !number_parse(cells[i], &lead[i]))
            return false;
    if (!self->threads || lead[GROUP] < 1 || lead[GROUP] > self->groups->len ||
        lead[TIME] <= self->last_s)
        return false;
    GStrv header = self->groups->pdata[(size_t)lead[GROUP] - 1];
    size_t threads = g_strv_length(self->threads), metrics = g_strv_length(header) - LEADING_CELLS;
    time_span interval = {self->last_s, lead[TIME]};
    self->last_s = lead[TIME];
    if (g_strv_length(cells) != LEADING_CELLS + metrics * threads)
        return false;
    for (size_t i = 0; i < metrics * threads; i++) {
        double value;
        text_value(cells[LEADING_CELLS + i], &value, NULL);
        series *to =
            find_series(self->log, self->threads[i % threads], header[LEADING_CELLS + i / threads]);
        series_add_over(to, interval, value);
    }
    return true;
}

static bool read_likwid(telemetry_log *log, line_reader *in, G_GNUC_UNUSED GError **error)
{
    g_autoptr(GPtrArray) groups = g_ptr_array_new_with_free_func((GDestroyNotify)g_strfreev);
    reader self = {log, .groups = groups};
    g_autoptr(GString) buffer = g_string_new(NULL);
    log->clock = STAMP_RELATIVE;
    for (const char *line; (line = text_read_line(log, in, buffer));) {
        const char *mark = strpbrk(line, "|,");
        char separator = mark ? *mark : ' ';
        if (g_str_has_prefix(line, "# Cores") || g_str_has_prefix(line, "# HWThreads")) {
            g_strfreev(self.threads);
            self.threads = text_split(line + strcspn(line, "0123456789"), separator);
            continue;
        }
        g_auto(GStrv) cells = *line == '#' ? text_split(line, separator)
                                           : text_split_most(line, separator, MOST_ROW_CELLS);
        if (g_str_has_prefix(line, "# GID") && g_strv_length(cells) > LEADING_CELLS)
            g_ptr_array_add(groups, g_steal_pointer(&cells));
        /* The program's own output is mixed in, and is no fault. */
        else if (cell_is_number(cells[0]) && cells[1] && !add_row(&self, cells))
            log_skip(log, line_reader_number(in));
    }
    g_strfreev(self.threads);
    return true;
}

const log_format format_likwid = {.name = "likwid", .pattern = "^# GID[|, ]", .read = read_likwid};
