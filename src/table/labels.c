#include "table/labels.h"

#include <math.h>

double labels_code(labels *self, const char *text)
{
    if (!text)
        return NAN;
    if (!self->texts)
        *self = (labels){g_ptr_array_new_with_free_func(g_free),
                         g_hash_table_new(g_str_hash, g_str_equal)};
    gpointer code;
    if (g_hash_table_lookup_extended(self->codes, text, NULL, &code))
        return GPOINTER_TO_UINT(code);
    char *copy = g_strdup(text);
    g_hash_table_insert(self->codes, copy, GUINT_TO_POINTER(self->texts->len));
    g_ptr_array_add(self->texts, copy);
    return self->texts->len - 1;
}

GPtrArray *labels_finish(labels *self)
{
    g_clear_pointer(&self->codes, g_hash_table_unref);
    return g_steal_pointer(&self->texts);
}

void labels_clear(labels *self)
{
    GPtrArray *texts = labels_finish(self);
    if (texts)
        g_ptr_array_unref(texts);
}
