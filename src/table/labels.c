#include "table/labels.h"

#include <math.h>

double labels_code(label_set *self, const char *text)
{
    if (!text)
        return NAN;
    if (!self->texts)
        *self = (label_set){g_ptr_array_new_with_free_func(g_free),
                            g_hash_table_new(g_str_hash, g_str_equal)};
    gpointer code;
    if (g_hash_table_lookup_extended(self->codes, text, NULL, &code))
        return GPOINTER_TO_UINT(code);
    char *copy = g_strdup(text);
    g_hash_table_insert(self->codes, copy, GUINT_TO_POINTER(self->texts->len));
    g_ptr_array_add(self->texts, copy);
    return self->texts->len - 1;
}

double labels_recode(label_set *self, const GPtrArray *texts, double code)
{
    return texts && !isnan(code) ? labels_code(self, texts->pdata[(size_t)code]) : code;
}

GPtrArray *labels_finish(label_set *self)
{
    g_clear_pointer(&self->codes, g_hash_table_unref);
    return g_steal_pointer(&self->texts);
}

void labels_clear(label_set *self)
{
    GPtrArray *texts = labels_finish(self);
    if (texts)
        g_ptr_array_unref(texts);
}
