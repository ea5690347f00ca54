#include "search/identity.h"

#include <inttypes.h>

enum { MOST_NAMED = 8 };

static json_t *checksum(const void *data, size_t size)
{
    return json_sprintf("%016" PRIx64, bytes_hash(0, data, size));
}

json_t *identity_of_stage(const settings *stage, const sample *rows, GError **error)
{
    g_autofree char *rules = grammar_source(stage->grammar, error);
    if (!rules)
        return NULL;
    size_t bytes = rows->rows * sizeof(double);
    json_t *columns = json_object(), *order = json_array();
    json_object_set_new(columns, rows->target->name, checksum(rows->measured, bytes));
    for (size_t i = 0; i < rows->input_count; i++) {
        json_object_set_new(columns, rows->inputs[i].about.name, checksum(rows->columns[i], bytes));
        json_array_append_new(order, json_string(rows->inputs[i].about.name));
    }
    json_t *chosen = settings_to_json(stage, SETTING_OF_RUN);
    json_object_del(chosen, "islands"); /* A command that leaves it out takes the saved number. */
    return json_pack("{s:o, s:o, s:I, s:o, s:o, s:[o, o]}", "settings", chosen, "grammar",
                     checksum(rules, strlen(rules)), "rows", (json_int_t)rows->rows, "columns",
                     columns, "inputs", order, "split", checksum(rows->weight, bytes),
                     checksum(rows->fold, rows->rows));
}

static bool differs(const json_t *saved, const json_t *now, const char *key)
{
    return !json_equal(json_object_get(saved, key), json_object_get(now, key));
}

static char *value_text(const json_t *value)
{
    if (!value)
        return g_strdup("not set");
    char *dumped = json_dumps(value, JSON_ENCODE_ANY | JSON_REAL_PRECISION(15));
    char *text = g_strdup(dumped);
    free(dumped);
    return text;
}

static void compare_settings(const json_t *saved, const json_t *now, GPtrArray *found)
{
    for (const setting *each = settings_table; each->name; each++) {
        const json_t *before = json_object_get(saved, each->name);
        const json_t *after = json_object_get(now, each->name);
        if (before == after || json_equal(before, after))
            continue;
        g_autofree char *was = value_text(before), *is = value_text(after);
        g_ptr_array_add(found, g_strdup_printf("--%s was %s and is %s", each->name, was, is));
    }
}

static void compare_columns(json_t *saved, json_t *now, GPtrArray *found)
{
    for (void *at = json_object_iter(saved); at; at = json_object_iter_next(saved, at)) {
        const char *name = json_object_iter_key(at);
        if (differs(saved, now, name))
            g_ptr_array_add(found, g_strdup_printf("column '%s' %s", name,
                                                   json_object_get(now, name) ? "has other values"
                                                                              : "is gone"));
    }
    for (void *at = json_object_iter(now); at; at = json_object_iter_next(now, at))
        if (!json_object_get(saved, json_object_iter_key(at)))
            g_ptr_array_add(found, g_strdup_printf("column '%s' is new", json_object_iter_key(at)));
}

/* Causes come before their effects, which are named only where nothing else explains them. */
static void compare_stage(const json_t *saved, const json_t *now, GPtrArray *found)
{
    compare_settings(json_object_get(saved, "settings"), json_object_get(now, "settings"), found);
    if (differs(saved, now, "grammar"))
        g_ptr_array_add(found, g_strdup("the grammar has another text"));
    if (differs(saved, now, "rows"))
        g_ptr_array_add(found, g_strdup_printf("the table had %lld rows and has %lld",
                                               json_integer_value(json_object_get(saved, "rows")),
                                               json_integer_value(json_object_get(now, "rows"))));
    if (!found->len)
        compare_columns(json_object_get(saved, "columns"), json_object_get(now, "columns"), found);
    if (!found->len && differs(saved, now, "inputs"))
        g_ptr_array_add(found, g_strdup("the input columns are in another order"));
    if (!found->len && differs(saved, now, "split"))
        g_ptr_array_add(found, g_strdup("the rows have other workloads or weights"));
}

char *identity_difference(const json_t *saved, const json_t *now)
{
    size_t count = json_array_size(now);
    if (json_array_size(saved) != count)
        return g_strdup_printf("the number of stages was %zu and is %zu", json_array_size(saved),
                               count);
    g_autoptr(GPtrArray) found = g_ptr_array_new_with_free_func(g_free);
    size_t stage = 0;
    for (; stage < count && !found->len; stage++)
        compare_stage(json_array_get(saved, stage), json_array_get(now, stage), found);
    if (!found->len)
        return NULL;
    GString *text = g_string_new(NULL);
    if (count > 1)
        g_string_printf(text, "in stage %zu, ", stage);
    for (guint f = 0; f < MIN(found->len, MOST_NAMED); f++)
        g_string_append_printf(text, "%s%s", f ? ", " : "", (const char *)found->pdata[f]);
    if (found->len > MOST_NAMED)
        g_string_append_printf(text, ", and %u more", found->len - MOST_NAMED);
    return g_string_free(text, FALSE);
}
