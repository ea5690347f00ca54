#include "cli/application.h"

#include "cli/cli.h"

bool application_open(application *self, const char *model_path, const char *table_path,
                      GError **error)
{
    if (!(self->model = cli_read_model(model_path, error)) ||
        !(self->table = table_read(table_path, error)) ||
        !apply_bind(&self->inputs, self->model, self->table, error))
        return false;
    self->rows = table_rows(self->table);
    g_autofree char *outside = apply_describe_outside(self->model, &self->inputs, self->rows);
    if (outside)
        cli_note("%s", outside);
    return true;
}

void application_clear(application *self)
{
    bound_inputs_clear(&self->inputs);
    table_free(self->table);
    model_free(self->model);
}
