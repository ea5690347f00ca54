#include "base/quantity.h"

#include <glib.h>

quantity quantity_copy(const quantity *self)
{
    return (quantity){g_strdup(self->name), g_strdup(self->unit), g_strdup(self->kind),
                      self->period_s};
}

void quantity_clear(quantity *self)
{
    g_free(self->name);
    g_free(self->unit);
    g_free(self->kind);
    *self = (quantity){0};
}
