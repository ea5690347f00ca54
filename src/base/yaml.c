#include "base/yaml.h"

#include "base/file.h"
#include "base/number.h"

#include <yaml.h>

enum { MOST_BYTES = 1 << 20, MOST_LEVELS = 32, MOST_VALUES = 100000, MOST_TEXT = 16 << 20 };

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(yaml_parser_t, yaml_parser_delete)
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(yaml_event_t, yaml_event_delete)

typedef struct {
    yaml_parser_t *parser;
    char *path;          /* Reference-counted, and shared by the values. */
    GHashTable *anchors; /* Name to a copy of the value. */
    size_t values, text_bytes;
    GError **error;
} loader;

void yaml_free(yaml_value *root)
{
    if (!root)
        return;
    for (size_t i = 0; i < root->count; i++)
        yaml_free(root->items[i]);
    g_ref_string_release(root->path);
    g_free(root->items);
    g_free(root->key);
    g_free(root->text);
    g_free(root);
}

static yaml_value *new_value(loader *in, yaml_shape shape, const char *text, size_t line, int level)
{
    in->text_bytes += text ? strlen(text) : 0;
    if (level > MOST_LEVELS) {
        error_set_at(in->error, in->path, line, "nested deeper than %d levels", MOST_LEVELS);
        return NULL;
    }
    if (++in->values > MOST_VALUES || in->text_bytes > MOST_TEXT) {
        error_set_at(in->error, in->path, line,
                     "more than %d values or %d bytes once aliases are copied out", MOST_VALUES,
                     MOST_TEXT);
        return NULL;
    }
    yaml_value *self = g_new(yaml_value, 1);
    *self = (yaml_value){shape, g_ref_string_acquire(in->path), line, .text = g_strdup(text)};
    return self;
}

static void append(yaml_value *self, yaml_value *item)
{
    self->items = g_renew(yaml_value *, self->items, self->count + 1);
    self->items[self->count++] = item;
}

static yaml_value *copy_value(loader *in, const yaml_value *from, int level)
{
    g_autoptr(yaml_value) self = new_value(in, from->shape, from->text, from->line, level);
    for (size_t i = 0; self && i < from->count; i++) {
        yaml_value *item = copy_value(in, from->items[i], level + 1);
        if (!item)
            return NULL;
        item->key = g_strdup(from->items[i]->key);
        in->text_bytes += item->key ? strlen(item->key) : 0;
        append(self, item);
    }
    return g_steal_pointer(&self);
}

static bool next_event(loader *in, yaml_event_t *event)
{
    yaml_event_delete(event);
    if (yaml_parser_parse(in->parser, event))
        return true;
    const char *context = in->parser->context;
    return error_at(in->error, in->path, in->parser->problem_mark.line + 1, "%s%s%s",
                    in->parser->problem, context ? " " : "", context ? context : "");
}

static yaml_value *read_value(loader *in, const yaml_event_t *start, int level);

/* Moves into `map` those entries of `defaults` whose keys are not among `keys`. */
static void merge(yaml_value *map, GHashTable *keys, yaml_value *defaults)
{
    for (size_t i = 0; i < defaults->count; i++)
        if (!g_hash_table_contains(keys, defaults->items[i]->key))
            append(map, g_steal_pointer(&defaults->items[i]));
}

static bool read_entries(loader *in, yaml_value *map, int level)
{
    g_autoptr(GHashTable) keys = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(yaml_value) defaults = NULL;
    g_auto(yaml_event_t) event = {0};
    while (next_event(in, &event)) {
        if (event.type == YAML_MAPPING_END_EVENT) {
            if (defaults)
                merge(map, keys, defaults);
            return true;
        }
        size_t line = event.start_mark.line + 1;
        if (event.type != YAML_SCALAR_EVENT)
            return error_at(in->error, in->path, line, "a key must be plain text");
        char *key = g_strdup((const char *)event.data.scalar.value);
        if (!g_hash_table_add(keys, key))
            return error_at(in->error, in->path, line, "the key '%s' is given twice", key);
        yaml_value *item = next_event(in, &event) ? read_value(in, &event, level + 1) : NULL;
        if (!item)
            return false;
        item->key = g_strdup(key);
        item->line = line;
        if (g_str_equal(key, "<<") && item->shape == YAML_IS_MAP)
            defaults = item;
        else
            append(map, item);
    }
    return false;
}

static bool read_items(loader *in, yaml_value *list, int level)
{
    g_auto(yaml_event_t) event = {0};
    while (next_event(in, &event)) {
        if (event.type == YAML_SEQUENCE_END_EVENT)
            return true;
        yaml_value *item = read_value(in, &event, level + 1);
        if (!item)
            return false;
        append(list, item);
    }
    return false;
}

static yaml_value *read_value(loader *in, const yaml_event_t *start, int level)
{
    size_t line = start->start_mark.line + 1;
    g_autoptr(yaml_value) self = NULL;
    const yaml_char_t *anchor;
    if (start->type == YAML_ALIAS_EVENT) {
        const char *name = (const char *)start->data.alias.anchor;
        const yaml_value *original = g_hash_table_lookup(in->anchors, name);
        if (!original)
            error_set_at(in->error, in->path, line,
                         "no anchor named '%s'; quote text that starts with *", name);
        return original ? copy_value(in, original, level) : NULL;
    }
    if (start->type == YAML_SCALAR_EVENT) {
        const char *text = (const char *)start->data.scalar.value;
        bool null = start->data.scalar.plain_implicit &&
                    (g_str_equal(text, "~") || g_str_equal(text, "null"));
        anchor = start->data.scalar.anchor;
        self = new_value(in, YAML_IS_SCALAR, null ? "" : text, line, level);
    } else {
        bool list = start->type == YAML_SEQUENCE_START_EVENT;
        anchor = list ? start->data.sequence_start.anchor : start->data.mapping_start.anchor;
        self = new_value(in, list ? YAML_IS_LIST : YAML_IS_MAP, NULL, line, level);
        if (self && !(list ? read_items : read_entries)(in, self, level))
            return NULL;
    }
    if (self && anchor) {
        yaml_value *copy = copy_value(in, self, level);
        if (!copy)
            return NULL;
        g_hash_table_insert(in->anchors, g_strdup((const char *)anchor), copy);
    }
    return g_steal_pointer(&self);
}

bool yaml_names_file(const char *path)
{
    g_autofree char *lower = g_ascii_strdown(path, -1);
    return g_str_has_suffix(lower, ".yaml") || g_str_has_suffix(lower, ".yml");
}

yaml_value *yaml_load(const char *path, GError **error)
{
    g_autofree char *text = file_read_text(path, MOST_BYTES, error);
    if (!text)
        return NULL;
    /* They have no use here, and libyaml's time grows with the square of their number. */
    if (strstr(text, "%TAG")) {
        error_set_at(error, path, 0, "%%TAG directives are not supported");
        return NULL;
    }
    g_auto(yaml_parser_t) parser;
    yaml_parser_initialize(&parser);
    yaml_parser_set_input_string(&parser, (const yaml_char_t *)text, strlen(text));
    g_autoptr(GRefString) shared_path = g_ref_string_new(path);
    g_autoptr(GHashTable) anchors =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)yaml_free);
    loader in = {&parser, shared_path, anchors, .error = error};

    g_autoptr(yaml_value) root = NULL;
    g_auto(yaml_event_t) event = {0};
    while (next_event(&in, &event)) {
        if (event.type == YAML_STREAM_END_EVENT) {
            if (!root)
                error_set_at(error, path, 0, "the file is empty");
            return g_steal_pointer(&root);
        }
        if (event.type != YAML_DOCUMENT_START_EVENT)
            continue;
        if (root) {
            error_set_at(error, path, event.start_mark.line + 1, "more than one document");
            return NULL;
        }
        if (!next_event(&in, &event) || !(root = read_value(&in, &event, 1)))
            return NULL;
    }
    return NULL;
}

static bool unexpected(const yaml_value *self, const char *wanted, GError **error)
{
    g_autofree char *subject = self->key ? g_strdup_printf("'%s': ", self->key) : g_strdup("");
    if (self->text && *self->text)
        return yaml_fail(self, error, "%sexpected %s, found '%s'", subject, wanted, self->text);
    static const char *const found[] = {"nothing", "a list", "keys with values"};
    return yaml_fail(self, error, "%sexpected %s, found %s", subject, wanted, found[self->shape]);
}

bool yaml_expect(const yaml_value *self, yaml_shape shape, GError **error)
{
    static const char *const wanted[] = {"one value", "a list", "keys with values"};
    return self->shape == shape || unexpected(self, wanted[shape], error);
}

bool yaml_check_keys(const yaml_value *self, const char *const *known, GError **error)
{
    if (!yaml_expect(self, YAML_IS_MAP, error))
        return false;
    for (size_t i = 0; i < self->count; i++) {
        const yaml_value *item = self->items[i];
        if (g_strv_contains(known, item->key))
            continue;
        g_autofree char *hint = error_suggestion(item->key, known, g_strv_length((GStrv)known));
        return yaml_fail(item, error, "unknown key '%s'%s", item->key, hint);
    }
    return true;
}

const yaml_value *yaml_find(const yaml_value *map, const char *key)
{
    for (size_t i = 0; map && map->shape == YAML_IS_MAP && i < map->count; i++)
        if (g_str_equal(map->items[i]->key, key))
            return map->items[i];
    return NULL;
}

const yaml_value *yaml_require(const yaml_value *map, const char *key, GError **error)
{
    const yaml_value *found = yaml_find(map, key);
    if (!found && yaml_expect(map, YAML_IS_MAP, error))
        (void)yaml_fail(map, error, "the key '%s' is missing", key);
    return found;
}

bool yaml_text(const yaml_value *self, const char **text, GError **error)
{
    if (self && (!self->text || !*self->text))
        return unexpected(self, "one value", error);
    if (self)
        *text = self->text;
    return true;
}

bool yaml_number(const yaml_value *self, double *number, GError **error)
{
    return !self || (self->text && number_parse(self->text, number)) ||
           unexpected(self, "a number", error);
}

bool yaml_duration(const yaml_value *self, double *seconds, GError **error)
{
    return !self || (self->text && number_parse_duration(self->text, seconds)) ||
           unexpected(self, "a duration such as 250ms, 10s or 2h", error);
}

bool yaml_path(const yaml_value *self, char **path, GError **error)
{
    const char *text = NULL;
    if (!yaml_text(self, &text, error))
        return false;
    if (text) {
        g_autofree char *folder = g_path_get_dirname(self->path);
        *path = g_path_is_absolute(text) || g_str_equal(folder, ".")
                    ? g_strdup(text)
                    : g_build_filename(folder, text, NULL);
    }
    return true;
}

bool yaml_texts(const yaml_value *self, GStrv *texts, GError **error)
{
    if (!self)
        return true;
    bool list = self->shape == YAML_IS_LIST;
    size_t count = list ? self->count : 1;
    g_auto(GStrv) result = g_new0(char *, count + 1);
    for (size_t i = 0; i < count; i++) {
        const char *text = NULL;
        if (!yaml_text(list ? self->items[i] : self, &text, error))
            return false;
        result[i] = g_strdup(text);
    }
    *texts = g_steal_pointer(&result);
    return true;
}
