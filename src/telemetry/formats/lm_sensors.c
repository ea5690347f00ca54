/* sensors -u, once or in a loop: a chip, its labels, and under each the raw readings and limits. */
#include "telemetry/formats/text.h"

enum { TYPE = 1, NUMBER, READING, VALUE };

static void add_reading(telemetry_log *log, const char *chip, const char *label, GStrv part,
                        GHashTable *owners)
{
    static const char *const units[][2] = {{"temp", "degC"}, {"in", "V"},      {"curr", "A"},
                                           {"power", "W"},   {"energy", "J"},  {"fan", "RPM"},
                                           {"freq", "Hz"},   {"humidity", "%"}};
    const char *unit = NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(units); i++)
        unit = g_str_equal(part[TYPE], units[i][0]) ? units[i][1] : unit;
    /* Two features of a chip may share a label. The first keeps it plain. */
    g_autofree char *feature = g_strconcat(part[TYPE], part[NUMBER], NULL);
    g_autofree char *key = g_strconcat(chip, " ", label, NULL);
    if (!g_hash_table_contains(owners, key))
        g_hash_table_insert(owners, g_strdup(key), g_strdup(feature));
    bool first = g_str_equal(g_hash_table_lookup(owners, key), feature);
    g_autofree char *metric =
        g_strconcat(label, first ? "" : " ", first ? "" : feature,
                    g_str_equal(part[READING], "average") ? " average" : "", NULL);
    series *to = log_series(log, chip, metric, unit,
                            g_str_equal(part[TYPE], "energy") ? SERIES_CUMULATIVE : SERIES_GAUGE);
    to->combine = COMBINE_NEVER; /* The same label means different things on different chips. */
    double value;
    text_value(part[VALUE], &value, NULL);
    text_add(log, to, g_str_equal(part[TYPE], "temp") && value <= -127 ? NAN : value);
}

static bool read_sensors(telemetry_log *log, line_reader *in, G_GNUC_UNUSED GError **error)
{
    g_autoptr(GRegex) feature = text_regex("^([a-z]+)(\\d*)_(\\w+): +(\\S+)$");
    g_autoptr(GHashTable) owners = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    g_autoptr(GString) buffer = g_string_new(NULL), chip = g_string_new(NULL),
                       label = g_string_new(NULL);
    for (const char *line; (line = text_read_line(log, in, buffer));) {
        g_auto(GStrv) part = text_capture(feature, line);
        if (!*line || g_str_has_prefix(line, "Adapter:") || text_stamp_line(log, line))
            continue;
        if (part && chip->len && label->len) {
            if (g_str_equal(part[READING], "input") || g_str_equal(part[READING], "average"))
                add_reading(log, chip->str, label->str, part, owners);
        } else if (g_str_has_suffix(line, ":")) {
            g_string_truncate(g_string_assign(label, line), strlen(line) - 1);
        } else if (!strchr(line, ' ') && strchr(line, '-')) {
            g_string_assign(chip, line);
            g_string_truncate(label, 0);
        } else {
            log_skip(log, line_reader_number(in));
        }
    }
    return true;
}

const log_format format_lm_sensors = {.name = "lm-sensors",
                                      .pattern = ":[ \\r]*\\n +[a-z]+\\d+_(input|average): ",
                                      .read = read_sensors};
