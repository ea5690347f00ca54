#include "cli/application.h"

#include "cli/cli.h"

static table *read_table(const char *path, const model *predictor, const char *group,
                         GError **error)
{
    size_t count = predictor->input_count;
    g_autofree const char **wanted = g_new0(const char *, count + 3);
    for (size_t i = 0; i < count; i++)
        wanted[i] = model_input_column(&predictor->inputs[i]);
    wanted[count] = group;
    wanted[count + 1] = group ? predictor->target.name : NULL;
    return table_read_some(path, wanted, error);
}

bool application_open(application *self, const char *model_path, const char *table_path,
                      const char *group, GError **error)
{
    if (!(self->model = cli_read_model(model_path, error)) ||
        !(self->table = read_table(table_path, self->model, group, error)) ||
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
