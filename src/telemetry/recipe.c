#include "telemetry/recipe.h"

#include "base/number.h"

#include <glob.h>

void recipe_defaults_clear(recipe_defaults *self)
{
    g_free(self->format);
    g_free(self->zone);
    g_free(self->date_order);
    g_free(self->resample);
}

static void clear_rule(gpointer data)
{
    g_clear_pointer(&((series_rule *)data)->sentinels, g_array_unref);
}

static void free_request(gpointer data)
{
    log_request *self = data;
    g_strfreev(self->paths);
    g_strfreev(self->match);
    g_clear_pointer(&self->options.zone, g_time_zone_unref);
    g_array_unref(self->options.rules);
    g_free(self);
}

static recipe *recipe_new(void)
{
    recipe *self = g_new(recipe, 1);
    *self = (recipe){.logs = g_ptr_array_new_with_free_func(free_request),
                     .columns = g_array_new(FALSE, FALSE, sizeof(column_request)),
                     .phases = log_events_new()};
    return self;
}

void recipe_free(recipe *self)
{
    if (!self)
        return;
    g_ptr_array_unref(self->logs);
    g_array_unref(self->columns);
    g_array_unref(self->phases);
    yaml_free(self->document);
    g_free(self->path);
    g_free(self);
}

/* Puts the place of `value`, if any, before the error. Yields false. */
static bool locate(const yaml_value *value, GError **error)
{
    if (value)
        g_prefix_error(error, "%s:%zu: ", value->path, value->line);
    return false;
}

/* Reads `value` or else `text` as one of `names`. With neither, `index` stays. "mean" may stand for
 * "interval mean". */
static bool read_choice(const yaml_value *value, const char *text, const char *const *names,
                        int *index, GError **error)
{
    if (!yaml_text(value, &text, error))
        return false;
    for (int i = 0; text && names[i]; i++) {
        const char *last_word = strrchr(names[i], ' ');
        if (g_str_equal(text, names[i]) || (last_word && g_str_equal(text, last_word + 1))) {
            *index = i;
            return true;
        }
    }
    g_autofree char *all = g_strjoinv(", ", (GStrv)names);
    return !text || error_input(error, "'%s' is not one of %s", text, all) || locate(value, error);
}

static bool read_zone(const yaml_value *value, const char *text, GTimeZone **zone, GError **error)
{
    if (!yaml_text(value, &text, error))
        return false;
    /* In POSIX's "UTC+2" the sign is the opposite of what people mean. */
    bool signed_name =
        text && (g_str_has_prefix(text, "UTC") || g_str_has_prefix(text, "GMT")) && text[3];
    return !text || (!signed_name && (*zone = g_time_zone_new_identifier(text))) ||
           error_input(error, "unknown zone '%s'; write one such as Europe/Madrid, UTC or +01:00",
                       text) ||
           locate(value, error);
}

static bool read_sentinels(const yaml_value *value, series_rule *rule, GError **error)
{
    if (!value)
        return true;
    rule->sentinels = g_array_new(FALSE, FALSE, sizeof(double));
    bool list = value->shape == YAML_IS_LIST;
    for (size_t i = 0; i < (list ? value->count : 1); i++) {
        double number;
        if (!yaml_number(list ? value->items[i] : value, &number, error))
            return false;
        g_array_append_val(rule->sentinels, number);
    }
    return true;
}

static series_rule *add_rule(log_request *request, const char *pattern, size_t line)
{
    GArray *rules = request->options.rules;
    g_array_append_val(rules, ((series_rule){pattern, .kind = -1, .method = -1, .line = line}));
    return &g_array_index(rules, series_rule, rules->len - 1);
}

static bool read_rule(log_request *request, const yaml_value *entry, GError **error)
{
    static const char *const keys[] = {"name", "unit",    "kind",     "scale",
                                       "wrap", "missing", "resample", NULL};
    series_rule *rule = add_rule(request, entry->key, entry->line);
    if (entry->shape == YAML_IS_SCALAR)
        return yaml_text(entry, &rule->name, error);
    return yaml_check_keys(entry, keys, error) &&
           yaml_text(yaml_find(entry, "name"), &rule->name, error) &&
           yaml_text(yaml_find(entry, "unit"), &rule->unit, error) &&
           read_choice(yaml_find(entry, "kind"), NULL, series_kind_names, &rule->kind, error) &&
           read_choice(yaml_find(entry, "resample"), NULL, resample_method_names, &rule->method,
                       error) &&
           yaml_number(yaml_find(entry, "scale"), &rule->scale, error) &&
           yaml_number(yaml_find(entry, "wrap"), &rule->wrap, error) &&
           read_sentinels(yaml_find(entry, "missing"), rule, error);
}

/* The log's own value; else none if the command line has one; else the recipe's. */
static const yaml_value *inherited(const recipe *self, const yaml_value *entry, const char *key,
                                   const char *given)
{
    const yaml_value *own = yaml_find(entry, key);
    return own || given ? own : yaml_find(self->document, key);
}

/* `entry` is NULL for a log that is named on the command line. */
static log_request *add_request(recipe *self, const yaml_value *entry,
                                const recipe_defaults *defaults, GError **error)
{
    log_request *request = g_new(log_request, 1);
    *request = (log_request){
        .line = entry ? entry->line : 0,
        .options = {defaults->format, .rules = g_array_new(FALSE, FALSE, sizeof(series_rule))}};
    g_array_set_clear_func(request->options.rules, clear_rule);
    g_ptr_array_add(self->logs, request);
    series_rule *all = add_rule(request, "*", request->line);
    int order = DATE_UNKNOWN;
    bool read = read_zone(inherited(self, entry, "zone", defaults->zone), defaults->zone,
                          &request->options.zone, error) &&
                read_choice(inherited(self, entry, "date_order", defaults->date_order),
                            defaults->date_order, date_order_names, &order, error) &&
                read_choice(inherited(self, entry, "resample", defaults->resample),
                            defaults->resample, resample_method_names, &all->method, error) &&
                yaml_duration(inherited(self, entry, "max_gap", NULL), &request->options.max_gap_s,
                              error) &&
                read_sentinels(yaml_find(entry, "missing"), all, error);
    request->options.order = (date_order)order;
    return read ? request : NULL;
}

static bool read_paths(log_request *request, const yaml_value *file, GError **error)
{
    g_autofree char *pattern = NULL;
    if (!file || !yaml_path(file, &pattern, error))
        return false;
    glob_t found;
    if (g_file_test(pattern, G_FILE_TEST_EXISTS)) {
        request->paths = g_strdupv((char *[]){pattern, NULL});
    } else if (glob(pattern, 0, NULL, &found) == 0) {
        request->paths = g_strdupv(found.gl_pathv);
        globfree(&found);
    }
    return request->paths || yaml_fail(file, error, "no file '%s'", pattern);
}

static bool read_offset(log_request *request, const yaml_value *entry, GError **error)
{
    const yaml_value *offset = yaml_find(entry, "offset"), *match = yaml_find(entry, "match");
    const char *text = NULL;
    if (!yaml_text(offset, &text, error) || !yaml_texts(match, &request->match, error) ||
        !yaml_duration(yaml_find(entry, "within"), &request->within_s, error))
        return false;
    request->finds_offset = g_strcmp0(text, "auto") == 0;
    request->has_offset = text && !request->finds_offset;
    if (request->has_offset &&
        !number_parse_duration(text + (*text == '-' || *text == '+'), &request->offset_s))
        return yaml_fail(offset, error,
                         "'offset': expected auto or a duration such as -2.3s, found '%s'", text);
    if (request->has_offset && *text == '-')
        request->offset_s = -request->offset_s;
    if (match && g_strv_length(request->match) != 2)
        return yaml_fail(match, error, "'match': expected a series of this log and one of another");
    return request->finds_offset || !(match || request->within_s > 0) ||
           yaml_fail(entry, error, "'match' and 'within' go with offset: auto");
}

static bool read_log(recipe *self, const yaml_value *entry, const recipe_defaults *defaults,
                     GError **error)
{
    static const char *const keys[] = {
        "file",    "format",   "zone",    "date_order", "anchor",    "offset", "match",
        "within",  "period",   "max_gap", "time",       "time_unit", "device", "devices",
        "missing", "resample", "prefix",  "host",       "workload",  "series", NULL};
    log_request *request = add_request(self, entry, defaults, error);
    if (!request || entry->shape == YAML_IS_SCALAR)
        return request && read_paths(request, entry, error);
    log_options *options = &request->options;
    const struct {
        const char *key, **text;
    } texts[] = {{"format", &options->format},       {"time", &options->time_column},
                 {"time_unit", &options->time_unit}, {"device", &options->device_column},
                 {"anchor", &request->anchor},       {"prefix", &request->prefix},
                 {"host", &request->host},           {"workload", &request->workload}};
    const yaml_value *rules = yaml_find(entry, "series");
    double devices = 0;
    bool read = yaml_check_keys(entry, keys, error) &&
                read_paths(request, yaml_require(entry, "file", error), error) &&
                yaml_duration(yaml_find(entry, "period"), &options->period_s, error) &&
                yaml_number(yaml_find(entry, "devices"), &devices, error) &&
                read_offset(request, entry, error) &&
                (!rules || yaml_expect(rules, YAML_IS_MAP, error));
    options->devices = (size_t)CLAMP(devices, 0, 1e6);
    for (size_t i = 0; read && i < G_N_ELEMENTS(texts); i++)
        read = yaml_text(yaml_find(entry, texts[i].key), texts[i].text, error);
    for (size_t i = 0; read && rules && i < rules->count; i++)
        read = read_rule(request, rules->items[i], error);
    return read;
}

static bool read_columns(recipe *self, const yaml_value *map, GError **error)
{
    if (map && !yaml_expect(map, YAML_IS_MAP, error))
        return false;
    for (size_t i = 0; map && i < map->count; i++) {
        const yaml_value *entry = map->items[i], *formula = entry;
        column_request request = {entry->key, entry->key, .path = entry->path, .line = entry->line};
        if (entry->shape != YAML_IS_SCALAR &&
            !(yaml_check_keys(entry, (const char *[]){"formula", "unit", NULL}, error) &&
              (formula = yaml_require(entry, "formula", error)) &&
              yaml_text(yaml_find(entry, "unit"), &request.unit, error)))
            return false;
        /* A name alone keeps the series of that name. */
        if (g_strcmp0(entry->text, "") != 0 && !yaml_text(formula, &request.text, error))
            return false;
        g_array_append_val(self->columns, request);
    }
    return true;
}

static bool read_moment(const yaml_value *value, const log_options *options, double *time_s,
                        GError **error)
{
    const char *text = NULL;
    if (!value || !yaml_text(value, &text, error))
        return false;
    return log_moment(options, text, time_s) ||
           yaml_fail(value, error, "'%s': expected a time such as 2024-03-01 12:00:05, found '%s'",
                     value->key, text);
}

static bool read_phases(recipe *self, const yaml_value *list, const log_options *options,
                        GError **error)
{
    if (!yaml_expect(list, YAML_IS_LIST, error))
        return false;
    for (size_t i = 0; i < list->count; i++) {
        const yaml_value *entry = list->items[i];
        const char *name = NULL;
        time_span span;
        if (!yaml_check_keys(entry, (const char *[]){"name", "from", "to", NULL}, error) ||
            !yaml_text(yaml_require(entry, "name", error), &name, error) || !name ||
            !read_moment(yaml_require(entry, "from", error), options, &span.start, error) ||
            !read_moment(yaml_require(entry, "to", error), options, &span.end, error))
            return false;
        if (span.end <= span.start)
            return yaml_fail(entry, error, "'%s' does not end after it starts", name);
        guint place = log_events_after(self->phases, span.start);
        const log_event *next =
            place < self->phases->len ? &g_array_index(self->phases, log_event, place) : NULL;
        if (next && next->span.start < span.end)
            return yaml_fail(entry, error, "'%s' overlaps '%s'", name, next->name);
        g_array_insert_vals(self->phases, place, &(log_event){NULL, g_strdup(name), span}, 1);
    }
    return true;
}

static bool read_document(recipe *self, const recipe_defaults *defaults, GError **error)
{
    static const char *const keys[] = {"logs",       "period",    "rows",    "zone",
                                       "date_order", "resample",  "max_gap", "columns",
                                       "derived",    "workloads", NULL};
    const yaml_value *root = self->document, *logs, *phases = yaml_find(root, "workloads");
    if (!yaml_check_keys(root, keys, error) || !(logs = yaml_require(root, "logs", error)) ||
        !yaml_expect(logs, YAML_IS_LIST, error) ||
        !yaml_duration(yaml_find(root, "period"), &self->period_s, error) ||
        !yaml_text(yaml_find(root, "rows"), &self->follow, error))
        return false;
    if (!logs->count)
        return yaml_fail(logs, error, "'logs' is empty");
    if (yaml_find(root, "period") && (self->follow || self->period_s == 0))
        return yaml_fail(yaml_find(root, "period"), error,
                         "give either a 'period' above 0 or 'rows'");
    self->only_columns = yaml_find(root, "columns") != NULL;
    if (self->only_columns && yaml_find(root, "derived"))
        return yaml_fail(yaml_find(root, "derived"), error,
                         "with 'columns', list derived columns there too");
    for (size_t i = 0; i < logs->count; i++)
        if (!read_log(self, logs->items[i], defaults, error))
            return false;
    g_autoptr(GTimeZone) zone = NULL;
    return read_columns(self, yaml_find(root, self->only_columns ? "columns" : "derived"), error) &&
           (!phases || (read_zone(inherited(self, NULL, "zone", defaults->zone), defaults->zone,
                                  &zone, error) &&
                        read_phases(self, phases, &(log_options){.zone = zone}, error)));
}

recipe *recipe_read(const char *path, const recipe_defaults *defaults, GError **error)
{
    g_autoptr(recipe) self = recipe_new();
    self->path = g_strdup(path);
    self->document = yaml_load(path, error);
    return self->document && read_document(self, defaults, error) ? g_steal_pointer(&self) : NULL;
}

recipe *recipe_for_logs(GStrv paths, const recipe_defaults *defaults, GError **error)
{
    g_autoptr(recipe) self = recipe_new();
    log_request *request = add_request(self, NULL, defaults, error);
    if (request)
        request->paths = g_strdupv(paths);
    return request ? g_steal_pointer(&self) : NULL;
}
