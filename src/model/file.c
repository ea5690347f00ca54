#include "model/file.h"

#include "base/file.h"
#include "expr/parse.h"
#include "expr/print.h"

static const char format_name[] = "evowatt-model";
enum { FORMAT_VERSION = 1, LARGEST_MODEL_BYTES = 32 << 20, LARGEST_RECORD_BYTES = 256 << 20 };

static json_t *read_json(const char *path, size_t limit_bytes, const char *format, int version,
                         GError **error)
{
    g_autofree char *text = file_read_text(path, limit_bytes, error);
    if (!text)
        return NULL;
    json_error_t cause;
    g_autoptr(json_t) json = json_loads(text, JSON_REJECT_DUPLICATES, &cause);
    json_int_t found = json_integer_value(json_object_get(json, "version"));
    if (!json)
        error_set_at(error, path, (size_t)MAX(cause.line, 0), "not JSON: %s", cause.text);
    else if (g_strcmp0(json_string_value(json_object_get(json, "format")), format) != 0)
        error_set_at(error, path, 0, "not an %s file", format);
    else if (found != version)
        error_set_at(error, path, 0, "has format version %lld, and this evowatt reads version %d",
                     found, version);
    else
        return g_steal_pointer(&json);
    return NULL;
}

json_t *json_file_read(const char *path, const char *format, int version, GError **error)
{
    return read_json(path, LARGEST_RECORD_BYTES, format, version, error);
}

bool json_file_write(const json_t *json, const char *path, GError **error)
{
    char *text = json_dumps(json, JSON_INDENT(2));
    g_autofree char *line = g_strconcat(text, "\n", NULL);
    free(text);
    return file_replace(path, line, error);
}

json_t *json_number(double value)
{
    return isfinite(value) ? json_real(value) : json_null();
}

const char *json_get_text(const json_t *object, const char *key)
{
    return json_string_value(json_object_get(object, key));
}

static double number_or_nan(const json_t *value)
{
    return json_is_number(value) ? json_number_value(value) : NAN;
}

double json_get_number(const json_t *object, const char *key)
{
    return number_or_nan(json_object_get(object, key));
}

double json_get_item(const json_t *array, size_t index)
{
    return number_or_nan(json_array_get(array, index));
}

static json_t *quantity_to_json(const quantity *about)
{
    return json_pack("{s:s, s:s*, s:s*, s:o*}", "name", about->name, "unit", about->unit, "kind",
                     about->kind, "period_s",
                     about->period_s > 0 ? json_real(about->period_s) : NULL);
}

static json_t *spread_to_json(const model_spread *spread)
{
    if (!spread->known)
        return NULL;
    json_t *quantiles = json_array();
    for (size_t q = 0; q < MODEL_QUANTILES; q++)
        json_array_append_new(quantiles, json_real(spread->quantiles[q]));
    return json_pack("{s:f, s:f, s:o}", "base", spread->base, "slope", spread->slope, "quantiles",
                     quantiles);
}

json_t *model_to_json(const model *self)
{
    json_t *inputs = json_array(), *steps = json_array();
    for (size_t i = 0; i < self->input_count; i++) {
        const model_input *input = &self->inputs[i];
        json_t *entry = quantity_to_json(&input->about);
        json_object_update_new(entry, json_pack("{s:s*, s:s*, s:f, s:f}", "column", input->column,
                                                "label", input->label, "min", input->range.low,
                                                "max", input->range.high));
        json_array_append_new(inputs, entry);
    }
    g_autofree const char **names = model_names(self);
    for (const model_step *step = self->steps; step < self->steps + self->step_count; step++) {
        g_autofree char *text = expr_print(expr_root(&step->formula), names);
        json_array_append_new(steps, json_pack("{s:s, s:s, s:o*}", "name", step->name, "formula",
                                               text, "part", step->is_part ? json_true() : NULL));
    }
    g_autofree char *formula = model_formula(self);
    return json_pack("{s:s, s:i, s:s, s:o, s:s, s:o, s:o, s:o*}", "format", format_name, "version",
                     FORMAT_VERSION, "method", self->method, "target",
                     quantity_to_json(&self->target), "formula", formula, "inputs", inputs, "steps",
                     steps, "spread", spread_to_json(&self->spread));
}

/* The strings are borrowed from `json`. */
static bool unpack_quantity(json_t *json, quantity *about, json_error_t *cause)
{
    return json_unpack_ex(json, cause, 0, "{s:s, s?s, s?s, s?F}", "name", &about->name, "unit",
                          &about->unit, "kind", &about->kind, "period_s", &about->period_s) == 0;
}

/* `known` maps each name so far to its variable, plus 1. */
static bool define(GHashTable *known, char *name, GError **error)
{
    return g_hash_table_insert(known, name, GUINT_TO_POINTER(g_hash_table_size(known) + 1)) ||
           error_input(error, "the name '%s' is used twice", name);
}

static long find_known(const char *name, void *known)
{
    return (long)GPOINTER_TO_UINT(g_hash_table_lookup(known, name)) - 1;
}

static bool read_input(model *self, json_t *json, GHashTable *known, GError **error)
{
    model_input input = {0};
    json_error_t cause;
    if (!unpack_quantity(json, &input.about, &cause) ||
        json_unpack_ex(json, &cause, 0, "{s?s, s?s, s:F, s:F}", "column", &input.column, "label",
                       &input.label, "min", &input.range.low, "max", &input.range.high) != 0)
        return error_input(error, "input %zu: %s", self->input_count + 1, cause.text);
    if (!input.column != !input.label)
        return error_input(error, "input '%s' needs both 'column' and 'label'", input.about.name);
    model_add_input(self, &input);
    return define(known, input.about.name, error);
}

static bool read_step(model *self, json_t *json, GHashTable *known, GError **error)
{
    const char *name, *text;
    int is_part = false;
    json_error_t cause;
    if (json_unpack_ex(json, &cause, 0, "{s:s, s:s, s?b}", "name", &name, "formula", &text, "part",
                       &is_part) != 0)
        return error_input(error, "step %zu: %s", self->step_count + 1, cause.text);
    g_autofree const char **names = model_names(self);
    g_auto(expr) formula = {0};
    expr_scope scope = {.names = names,
                        .count = self->input_count + self->step_count,
                        .find = find_known,
                        .context = known};
    if (!expr_parse(&formula, text, &scope, error)) {
        g_prefix_error(error, "step '%s': ", name);
        return false;
    }
    model_add_step(self, name, &formula)->is_part = is_part;
    return define(known, (char *)name, error);
}

static bool read_spread(model_spread *spread, json_t *json, GError **error)
{
    json_t *quantiles = NULL;
    spread->known = json_unpack(json, "{s:F, s:F, s:o}", "base", &spread->base, "slope",
                                &spread->slope, "quantiles", &quantiles) == 0;
    spread->known &= spread->base >= 0 && spread->slope >= 0;
    for (size_t q = 0; q < MODEL_QUANTILES; q++)
        spread->known &= (spread->quantiles[q] = json_get_item(quantiles, q)) >= 0;
    return spread->known ||
           error_input(error, "'spread' needs 'base', 'slope' and %d 'quantiles', none below 0",
                       MODEL_QUANTILES);
}

static bool read_body(model *self, json_t *json, GError **error)
{
    json_t *inputs = json_object_get(json, "inputs"), *steps = json_object_get(json, "steps");
    json_t *spread = json_object_get(json, "spread");
    if (json_array_size(steps) == 0)
        return error_input(error, "'steps' must list at least one step");
    if (json_array_size(inputs) + json_array_size(steps) > MODEL_MOST_VARIABLES)
        return error_input(error, "more than %d inputs and steps", MODEL_MOST_VARIABLES);
    g_autoptr(GHashTable) known = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t i = 0; i < json_array_size(inputs); i++)
        if (!read_input(self, json_array_get(inputs, i), known, error))
            return false;
    for (size_t s = 0; s < json_array_size(steps); s++)
        if (!read_step(self, json_array_get(steps, s), known, error))
            return false;
    /* An edit to one copy alone would otherwise be ignored in silence. */
    g_autofree char *formula = model_formula(self);
    if (g_strcmp0(formula, json_string_value(json_object_get(json, "formula"))) != 0)
        return error_input(error, "'formula' differs from 'steps', which give: %s", formula);
    return !spread || read_spread(&self->spread, spread, error);
}

model *model_from_json(json_t *json, const char *path, GError **error)
{
    const char *method;
    json_t *target_json;
    quantity target = {0};
    json_error_t cause;
    if (json_unpack_ex(json, &cause, 0, "{s:s, s:o}", "method", &method, "target", &target_json) ||
        !unpack_quantity(target_json, &target, &cause)) {
        error_set_at(error, path, 0, "%s", cause.text);
        return NULL;
    }
    g_autoptr(model) self = model_new(method, &target);
    if (read_body(self, json, error))
        return g_steal_pointer(&self);
    g_prefix_error(error, "%s: ", path);
    return NULL;
}

model *model_read(const char *path, GError **error)
{
    g_autoptr(json_t) json =
        read_json(path, LARGEST_MODEL_BYTES, format_name, FORMAT_VERSION, error);
    return json ? model_from_json(json, path, error) : NULL;
}

bool model_write(const model *self, const char *path, GError **error)
{
    g_autoptr(json_t) json = model_to_json(self);
    return json_file_write(json, path, error);
}
