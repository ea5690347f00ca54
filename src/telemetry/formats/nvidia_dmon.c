/* nvidia-smi dmon: a line of names and one of units, then a row per GPU and poll. */
#include "telemetry/formats/text.h"

static bool add_row(telemetry_log *log, GStrv names, GStrv units, GStrv cells)
{
    int date = text_column(names, "Date"), time = text_column(names, "Time");
    int gpu = text_column(names, "gpu");
    guint width = names ? g_strv_length(names) : 0;
    if (!names || gpu < 0 || !units || g_strv_length(units) != width ||
        g_strv_length(cells) != width || !cell_is_number(cells[gpu]))
        return false;
    if (time >= 0) {
        g_autofree char *text = g_strjoin(" ", date >= 0 ? cells[date] : "", cells[time], NULL);
        double time_s;
        if (!log_time(log, g_strchug(text), &time_s))
            return false;
    }
    g_autofree char *device = g_strconcat("gpu", cells[gpu], NULL);
    bool whole = true;
    for (int i = 0; cells[i]; i++) {
        if (i == date || i == time || i == gpu)
            continue;
        double value;
        whole &= text_value(cells[i], &value, NULL);
        text_add(log, log_series(log, device, names[i], units[i], SERIES_GAUGE), value);
    }
    return whole;
}

static bool read_dmon(telemetry_log *log, line_reader *in, G_GNUC_UNUSED GError **error)
{
    g_auto(GStrv) names = NULL, units = NULL;
    g_autoptr(GString) buffer = g_string_new(NULL);
    for (const char *line; (line = text_read_line(log, in, buffer));) {
        g_auto(GStrv) cells = text_split(line + (*line == '#'), strchr(line, ',') ? ',' : ' ');
        GStrv *header = text_column(cells, "gpu") >= 0   ? &names
                        : text_column(cells, "Idx") >= 0 ? &units
                                                         : NULL;
        if (header) {
            g_strfreev(*header);
            *header = g_steal_pointer(&cells);
        } else if (*line && !add_row(log, names, units, cells)) {
            log_skip(log, line_reader_number(in));
        }
    }
    return true;
}

const log_format format_nvidia_dmon = {.name = "nvidia-smi-dmon",
                                       .pattern = "^#.*\\bgpu\\b(?!.*\\bpid\\b).*\\s+^#.*\\bIdx\\b",
                                       .read = read_dmon};
