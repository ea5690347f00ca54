/* ipmitool sdr, sdr elist, sensor, and dcmi power reading; once or in a loop. */
#include "telemetry/formats/text.h"

typedef struct {
    size_t in_preview; /* How often its name occurs there. */
    size_t namesakes;  /* How many sensors have that name. */
    size_t seen;       /* Since the stamp numbered `stamp`. */
    size_t stamp;
} sensor;

static sensor *find_sensor(GHashTable *sensors, const char *name)
{
    if (!g_hash_table_contains(sensors, name))
        g_hash_table_insert(sensors, g_strdup(name),
                            g_memdup2(&(sensor){.namesakes = 1}, sizeof(sensor)));
    return g_hash_table_lookup(sensors, name);
}

/* Several sensors may be called "Temp". Most names occur once a poll, which gives them away. */
static void count_namesakes(GHashTable *sensors, const line_reader *in)
{
    g_autoptr(line_reader) preview = line_reader_preview(in);
    g_autoptr(telemetry_log) scratch = log_new("", NULL);
    g_autoptr(GString) buffer = g_string_new(NULL);
    size_t stamps = 0;
    for (const char *line; (line = text_next_line(preview, buffer));) {
        g_auto(GStrv) cells = text_split(line, '|');
        if (text_stamp_line(scratch, line))
            stamps++;
        else if (g_strv_length(cells) >= 3)
            find_sensor(sensors, cells[0])->in_preview++;
    }
    g_autoptr(GList) all = g_hash_table_get_values(sensors);
    g_autoptr(GHashTable) tally = g_hash_table_new(NULL, NULL);
    size_t polls = 1, most = 0;
    for (const GList *each = all; each; each = each->next) {
        size_t count = ((sensor *)each->data)->in_preview;
        size_t same = GPOINTER_TO_SIZE(g_hash_table_lookup(tally, GSIZE_TO_POINTER(count))) + 1;
        g_hash_table_insert(tally, GSIZE_TO_POINTER(count), GSIZE_TO_POINTER(same));
        if (same > most || (same == most && count < polls)) {
            most = same;
            polls = MAX(count, 1);
        }
    }
    polls = stamps ? MIN(polls, stamps) : polls;
    for (const GList *each = all; each; each = each->next) {
        sensor *one = each->data;
        one->namesakes = MAX((one->in_preview + (polls - 1) / 2) / polls, 1);
    }
}

static void add_sensor(telemetry_log *log, GHashTable *sensors, GStrv cells, size_t stamps)
{
    guint count = g_strv_length(cells);
    bool elist = count == 5 && g_str_has_suffix(cells[1], "h");
    double value;
    const char *unit;
    text_value(cells[elist ? 4 : 1], &value, &unit);
    unit = count > 5 ? cells[2] : unit;
    sensor *known = find_sensor(sensors, cells[0]);
    known->seen = known->stamp == stamps ? known->seen : 0;
    known->stamp = stamps;
    size_t poll = known->seen / known->namesakes, copy = known->seen++ % known->namesakes;
    g_autofree char *name =
        copy ? g_strdup_printf("%s_%zu", cells[0], copy + 1) : g_strdup(cells[0]);
    /* States in hexadecimal and absent sensors have no unit, and make no series. */
    series *to = isnan(value) || !*unit ? log_known(log, NULL, name)
                                        : log_series(log, NULL, name, unit, SERIES_GAUGE);
    if (to && log->clock)
        text_add(log, to, value);
    else if (to)
        series_add(to, (double)poll, value);
}

static bool read_ipmitool(telemetry_log *log, line_reader *in, G_GNUC_UNUSED GError **error)
{
    g_autoptr(GHashTable) sensors = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    count_namesakes(sensors, in);
    g_autoptr(GRegex) dcmi =
        text_regex("^(Instantaneous power|IPMI timestamp|Power reading state|"
                   "Minimum during|Maximum during|Average power|Sampling period)"
                   "[^:]*:\\s*(.*)");
    g_autoptr(GString) buffer = g_string_new(NULL);
    size_t stamps = 0;
    double watts = NAN, time_s;
    for (const char *line; (line = text_read_line(log, in, buffer));) {
        g_auto(GStrv) cells = text_split(line, '|');
        g_auto(GStrv) part = cells[1] ? NULL : text_capture(dcmi, line);
        if (g_strv_length(cells) >= 3) {
            add_sensor(log, sensors, cells, stamps);
        } else if (text_stamp_line(log, line)) {
            stamps++;
        } else if (part && g_str_equal(part[1], "Instantaneous power")) {
            text_value(part[2], &watts, NULL);
        } else if (part && g_str_equal(part[1], "IPMI timestamp") && !stamps) {
            if (!log_time(log, part[2], &time_s))
                log_skip(log, line_reader_number(in));
        } else if (part && g_str_equal(part[1], "Power reading state")) {
            text_add(log, log_series(log, NULL, "power", "W", SERIES_GAUGE),
                     g_str_equal(part[2], "activated") ? watts : NAN);
            watts = NAN;
        } else if (*line && !part) {
            log_skip(log, line_reader_number(in));
        }
    }
    if (log->clock && !stamps)
        log_note(log, "the times are those of the BMC's clock");
    return true;
}

const log_format format_ipmitool = {
    .name = "ipmitool",
    .pattern = "^[^|\\n]+\\| *[-\\d.]+ +(\\| *)?(degrees [CF]|Watts|Volts|Amps|RPM|percent) *\\| "
               "*[a-z]{2}\\b"
               "|^[^|\\n]+\\| *[0-9A-F]{2}h *\\| *[a-z]+ *\\||^ *Instantaneous power reading:",
    .read = read_ipmitool};
