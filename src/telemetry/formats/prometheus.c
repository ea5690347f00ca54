/* The JSON results of Prometheus range queries, with or without their envelope. */
#include "telemetry/formats/json.h"
#include "telemetry/formats/text.h"
#include "telemetry/units.h"

/* How long Prometheus goes on serving a sample. */
static const double lookback_s = 300;

enum { MOST_TELLING_LABELS = 100 };

/* Gathers the results by metric. A query that drops the name is known by the key it is under. */
static void gather(json_t *node, const char *key, json_t *by_metric)
{
    const char *member;
    json_t *child;
    size_t index;
    if (json_is_array(json_object_get(node, "values")) &&
        json_is_object(json_object_get(node, "metric"))) {
        const char *name = json_get_text(json_object_get(node, "metric"), "__name__");
        name = name ? name : key;
        if (!json_object_get(by_metric, name))
            json_object_set_new(by_metric, name, json_array());
        json_array_append(json_object_get(by_metric, name), node);
        return;
    }
    json_array_foreach(node, index, child) gather(child, key, by_metric);
    json_object_foreach(node, member, child)
        gather(child, g_str_equal(member, "data") || g_str_equal(member, "result") ? key : member,
               by_metric);
}

/* The labels whose values tell the results of one metric apart. */
static GHashTable *telling_labels(const json_t *results)
{
    GHashTable *telling = g_hash_table_new(g_str_hash, g_str_equal);
    json_t *first = json_object_get(json_array_get(results, 0), "metric"), *value;
    const char *label;
    for (size_t i = 1;
         i < json_array_size(results) && g_hash_table_size(telling) <= MOST_TELLING_LABELS; i++) {
        json_t *labels = json_object_get(json_array_get(results, i), "metric");
        json_object_foreach(labels, label,
                            value) if (!json_equal(value, json_object_get(first, label)))
            g_hash_table_add(telling, (gpointer)label);
        json_object_foreach(first, label, value) if (!json_object_get(labels, label))
            g_hash_table_add(telling, (gpointer)label);
    }
    return telling;
}

static series *make_series(telemetry_log *log, const char *device, const char *name)
{
    static const char *const dcgm[][2] = {{"*_POWER_USAGE", "W"}, {"*_ENERGY_CONSUMPTION", "mJ"},
                                          {"*_TEMP", "degC"},     {"*_CLOCK", "MHz"},
                                          {"*_UTIL", "%"},        {"*_FB_*", "MiB"}};
    bool total = g_str_has_suffix(name, "_total");
    g_autofree char *stem = g_strndup(name, strlen(name) - (total ? strlen("_total") : 0));
    const char *unit = units_in_name(stem);
    for (size_t i = 0; g_str_has_prefix(name, "DCGM_") && i < G_N_ELEMENTS(dcgm); i++)
        unit = g_pattern_match_simple(dcgm[i][0], name) ? dcgm[i][1] : unit;
    bool counts = total || g_str_has_suffix(name, "_ENERGY_CONSUMPTION");
    series *made = log_series(log, device, name, unit, counts ? SERIES_CUMULATIVE : SERIES_GAUGE);
    /* Energy always flows, so an unchanged total is an old sample and not zero watts. */
    made->echoes = made->kind == SERIES_CUMULATIVE && g_strcmp0(made->unit, "J") == 0;
    if (made->echoes && made->max_gap_s == 0)
        made->max_gap_s = lookback_s;
    return made;
}

static void add_results(telemetry_log *log, const char *name, const json_t *results)
{
    g_autoptr(GHashTable) telling = telling_labels(results);
    if (g_hash_table_size(telling) > MOST_TELLING_LABELS)
        log_refuse(log, "the series of '%s' differ in more than %d labels", name,
                   MOST_TELLING_LABELS);
    g_autoptr(GList) labels = g_list_sort(g_hash_table_get_keys(telling), (GCompareFunc)strcmp);
    for (size_t i = 0; i < json_array_size(results) && !log->refusal; i++) {
        const json_t *result = json_array_get(results, i),
                     *points = json_object_get(result, "values");
        g_autoptr(GString) device = g_string_new(NULL);
        for (const GList *label = labels; label; label = label->next) {
            const char *value = json_get_text(json_object_get(result, "metric"), label->data);
            if (value)
                g_string_append_printf(device, "%s%s_%s", device->len ? "." : "",
                                       (char *)label->data, value);
        }
        series *to = make_series(log, device->len ? device->str : NULL, name);
        for (size_t j = 0; j < json_array_size(points); j++) {
            const json_t *time = json_array_get(json_array_get(points, j), 0);
            const json_t *cell = json_array_get(json_array_get(points, j), 1);
            double value = json_is_number(cell) ? json_number_value(cell) : NAN;
            if (json_is_string(cell))
                text_value(json_string_value(cell), &value, NULL);
            if (json_is_number(time))
                series_add(to, json_number_value(time), value);
        }
        if (to->echoes && to->count > 1)
            to->max_gap_s =
                MAX(to->max_gap_s, 2 * (to->timeline->at[1].end - to->timeline->at[0].end));
    }
}

static bool read_prometheus(telemetry_log *log, line_reader *in, GError **error)
{
    g_autoptr(json_t) documents = json_read_documents(in, error), by_metric = json_object();
    if (!documents)
        return false;
    gather(documents, "value", by_metric);
    const char *name;
    json_t *results;
    json_object_foreach(by_metric, name, results) add_results(log, name, results);
    log->clock = STAMP_EPOCH;
    return true;
}

const log_format format_prometheus = {.name = "prometheus",
                                      .pattern =
                                          "\\A\\s*[\\[{](?s:.*?)\"(metric|resultType)\"\\s*:",
                                      .read = read_prometheus};
