/* The XML that gmond and gmetad serve: one snapshot, or many appended. */
#include "telemetry/formats/text.h"

/* Ganglia itself gives a host up after four times the longest silence that it promises. */
static const double silences_allowed = 4;

typedef struct {
    telemetry_log *log;
    char *host; /* NULL outside one. */
    bool alive;
    double now_s;
    GHashTable *hosts, *reporting;
} reader;

typedef struct {
    const char **names, **values;
} attributes;

static const char *text_of(attributes all, const char *name)
{
    int index = text_column((GStrv)all.names, name);
    return index < 0 ? "" : all.values[index];
}

static double number_of(attributes all, const char *name, double otherwise)
{
    double value;
    return number_parse(text_of(all, name), &value) ? value : otherwise;
}

static void add_metric(reader *self, attributes all)
{
    bool text = g_str_equal(text_of(all, "TYPE"), "string");
    bool constant = g_str_equal(text_of(all, "SLOPE"), "zero");
    series_kind kind =
        g_str_equal(text_of(all, "SLOPE"), "positive") ? SERIES_CUMULATIVE : SERIES_GAUGE;
    series *to =
        text ? log_text_series(self->log, self->host, text_of(all, "NAME"))
             : log_series(self->log, self->host, text_of(all, "NAME"), text_of(all, "UNITS"), kind);
    to->detail = true;
    if (to->max_gap_s == 0 && !constant)
        to->max_gap_s = silences_allowed * number_of(all, "TMAX", 0);
    /* A constant is rarely sent, and holds for as long as its host lives. */
    double time_s = self->now_s - (constant && self->alive ? 0 : number_of(all, "TN", 0));
    /* A snapshot repeats the readings that are not yet due, with ages rounded to seconds. */
    double value = number_of(all, "VAL", NAN);
    if (to->count && fabs(time_s - to->timeline->at[to->count - 1].end) <= 1 &&
        number_of(all, "TN", 0) > 1 && !(constant && self->alive))
        return;
    if (text)
        series_add_text(to, time_s, text_of(all, "VAL"));
    else
        series_add(to, time_s, value);
}

static void start_element(G_GNUC_UNUSED GMarkupParseContext *context, const char *element,
                          const char **names, const char **values, gpointer data,
                          G_GNUC_UNUSED GError **error)
{
    reader *self = data;
    attributes all = {names, values};
    if (g_str_equal(element, "GRID") || g_str_equal(element, "CLUSTER")) {
        self->now_s = number_of(all, "LOCALTIME", self->now_s);
        g_clear_pointer(&self->host, g_free);
    } else if (g_str_equal(element, "HOST")) {
        g_free(self->host);
        self->host = g_strdup(text_of(all, "NAME"));
        if (!g_hash_table_contains(self->hosts, self->host))
            g_hash_table_add(self->hosts, g_strdup(self->host));
        self->alive = number_of(all, "TN", 0) <= silences_allowed * number_of(all, "TMAX", 20);
    } else if (g_str_equal(element, "METRIC") && self->host && !isnan(self->now_s) &&
               !self->log->refusal) {
        g_hash_table_add(self->reporting, g_hash_table_lookup(self->hosts, self->host));
        add_metric(self, all);
    }
}

static bool read_xml(telemetry_log *log, line_reader *in, G_GNUC_UNUSED GError **error)
{
    static const GMarkupParser parser = {.start_element = start_element};
    g_autoptr(GHashTable) hosts = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GHashTable) reporting = g_hash_table_new(NULL, NULL);
    reader self = {log, .now_s = NAN, .hosts = hosts, .reporting = reporting};
    g_autoptr(GMarkupParseContext) snapshot = NULL;
    g_autoptr(GString) buffer = g_string_new(NULL);
    log->clock = STAMP_EPOCH;
    for (const char *line; (line = text_read_line(log, in, buffer));) {
        const char *start = strstr(line, "<GANGLIA_XML");
        if (start) {
            g_clear_pointer(&snapshot, g_markup_parse_context_free);
            snapshot = g_markup_parse_context_new(&parser, 0, &self, NULL);
            line = start;
        }
        if (!snapshot)
            continue;
        const char *end = strstr(line, "</GANGLIA_XML>");
        bool parsed = g_markup_parse_context_parse(snapshot, line, end ? end - line : -1, NULL) &&
                      g_markup_parse_context_parse(snapshot, "\n", 1, NULL);
        if (!parsed)
            log_skip(log, line_reader_number(in));
        if (!parsed || end)
            g_clear_pointer(&snapshot, g_markup_parse_context_free);
    }
    if (g_hash_table_size(reporting) < g_hash_table_size(hosts))
        log_note(log, "%u of %u hosts report metrics", g_hash_table_size(reporting),
                 g_hash_table_size(hosts));
    if (snapshot)
        log_note(log, "the last snapshot is cut short");
    g_free(self.host);
    return true;
}

const log_format format_ganglia_xml = {
    .name = "ganglia-xml", .pattern = "<GANGLIA_XML\\s", .read = read_xml};
