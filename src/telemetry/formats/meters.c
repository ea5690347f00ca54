/* Meters' logs that are not plain columns: SPEC's PTDaemon, a WattsUp's serial line, and a shell
 * loop around `date -Ins`, whose stamp holds a comma. */
#include "telemetry/formats/text.h"
#include "telemetry/units.h"

/* Time,02-22-2023 13:16:21.988,Watts,14.35,Volts,245.82,...,Mark,name[,Ch1,Watts,...] */
static bool add_pairs(telemetry_log *log, GStrv cell)
{
    double time_s, value;
    if (g_strv_length(cell) < 4 || !g_str_equal(cell[0], "Time") ||
        !log_time(log, cell[1], &time_s))
        return false;
    const char *channel = NULL;
    for (cell += 2; *cell && cell[1]; cell += 2) {
        if (g_str_has_prefix(*cell, "Ch") && cell[2])
            channel = *cell++;
        if (g_str_equal(*cell, "Mark")) {
            series_add_text(log_text_series(log, NULL, "Mark"), time_s, cell[1]);
            continue;
        }
        if (!text_value(cell[1], &value, NULL))
            return false;
        /* It writes -1 for no reading and -2 for a failed one. */
        series_add(log_series(log, channel, *cell, units_in_name(*cell), SERIES_GAUGE), time_s,
                   value == -1 || value == -2 ? NAN : value);
    }
    return true;
}

/* #d,-,18,W,V,A,...; */
static bool add_record(telemetry_log *log, GStrv cells)
{
    static const struct {
        const char *name, *unit;
        double divisor;
    } fields[] = {{"watts", "W", 10}, {"volts", "V", 10}, {"amps", "A", 1000}};
    guint count = g_strv_length(cells);
    double announced, value;
    if (count < 6 || !g_str_has_suffix(cells[0], "#d") || !number_parse(cells[2], &announced) ||
        count != announced + 3 || !g_str_has_suffix(cells[count - 1], ";"))
        return false;
    for (size_t i = 0; i < G_N_ELEMENTS(fields); i++) {
        text_value(cells[3 + i], &value, NULL);
        text_add(log, log_series(log, NULL, fields[i].name, fields[i].unit, SERIES_GAUGE),
                 value / fields[i].divisor);
    }
    return true;
}

/* 2022-11-18T13:25:21,810987257+0000, 119200675253 */
static bool add_loop_row(telemetry_log *log, GStrv cells)
{
    if (!cells[1] && strstr(cells[0], "energy_uj") && !log->series->len)
        log_series(log, NULL, "energy_uj", "uJ", SERIES_CUMULATIVE);
    g_autofree char *text = g_strjoin(".", cells[0], cells[1], NULL);
    double time_s, value;
    if (!cells[1] || !cells[2] || !log_time(log, text, &time_s))
        return !log->clock; /* The loop's own banner comes first. */
    bool energy = log_known(log, NULL, "energy_uj"), whole = true;
    for (int i = 2; cells[i]; i++) {
        g_autofree char *name =
            energy && i == 2 ? g_strdup("energy_uj") : g_strdup_printf("column%d", i);
        whole &= text_value(cells[i], &value, NULL);
        series_add(log_series(log, NULL, name, NULL, SERIES_GAUGE), time_s, value);
    }
    return whole;
}

static bool read_rows(telemetry_log *log, line_reader *in, bool (*add)(telemetry_log *, GStrv))
{
    g_autoptr(GString) buffer = g_string_new(NULL);
    for (const char *line; (line = text_read_line(log, in, buffer));) {
        g_auto(GStrv) cells = text_split(line, ',');
        if (*line && !add(log, cells))
            log_skip(log, line_reader_number(in));
    }
    return true;
}

static bool read_ptdaemon(telemetry_log *log, line_reader *in, G_GNUC_UNUSED GError **error)
{
    log->order = log->order ? log->order : DATE_MDY;
    return read_rows(log, in, add_pairs);
}

static bool read_wattsup(telemetry_log *log, line_reader *in, G_GNUC_UNUSED GError **error)
{
    return read_rows(log, in, add_record);
}

static bool read_loop(telemetry_log *log, line_reader *in, G_GNUC_UNUSED GError **error)
{
    return read_rows(log, in, add_loop_row);
}

const log_format format_ptdaemon = {
    .name = "ptdaemon", .pattern = "^Time,\\d[^,\\n]+,Watts,", .read = read_ptdaemon};
const log_format format_wattsup = {
    .name = "wattsup", .pattern = "#d,-,\\d+,", .read = read_wattsup};
const log_format format_shell_loop = {.name = "shell-loop",
                                      .pattern =
                                          "^\\d{4}-\\d\\d-\\d\\dT[\\d:]{8},\\d{9}[-+][\\d:]+,",
                                      .read = read_loop};
