#include "cli/application.h"
#include "cli/cli.h"

static void print_row(int width, const char *name, const json_t *errors)
{
    printf("%-*s %9lld", width, name, json_integer_value(json_object_get(errors, "rows")));
    for (const char *const *key = (const char *[]){"rmse", "mae", "mape", "r2", "max_error", NULL};
         *key; key++) {
        const json_t *value = json_object_get(errors, *key);
        if (json_is_number(value))
            printf(" %10.4g", json_number_value(value));
        else
            printf(" %10s", "-");
    }
    putchar('\n');
}

static void print_table(json_t *errors, const quantity *target)
{
    json_t *each, *by_name = json_object_get(errors, "workloads");
    const char *name;
    int width = 8;
    json_object_foreach(by_name, name, each) width = MAX(width, (int)strlen(name));
    printf("Errors in %s%s%s; mape in percent.\n", target->name, target->unit ? ", in " : "",
           target->unit ? target->unit : "");
    printf("%-*s %9s %10s %10s %10s %10s %10s\n", width, "workload", "rows", "rmse", "mae", "mape",
           "r2", "max_error");
    json_object_foreach(by_name, name, each) print_row(width, name, each);
    print_row(width, "overall", errors);
}

static int run(const cli_command *self, char **argv, GError **error)
{
    gboolean as_json = false;
    g_autofree char *group = NULL;
    const GOptionEntry options[] = {{"json", 0, 0, G_OPTION_ARG_NONE, &as_json, "Print JSON", NULL},
                                    {"group", 0, 0, G_OPTION_ARG_FILENAME, &group,
                                     "The column of workloads (workload)", "COLUMN"},
                                    {0}};
    g_auto(GStrv) arguments = cli_parse(self, argv, options, error);
    g_auto(application) applied = {0};
    g_auto(workloads) groups = {0};
    const table_column *target;
    if (!arguments ||
        !application_open(&applied, arguments[0], arguments[1], group ? group : WORKLOADS_COLUMN,
                          error) ||
        !(target = apply_require(applied.table, &applied.model->target, error)) ||
        !workloads_read(&groups, applied.table, group, error))
        return 0;

    g_autofree double *predicted = apply_predict(applied.model, &applied.inputs, applied.rows);
    g_autofree bool *complete = g_new(bool, applied.rows);
    size_t count = 0, undefined = 0;
    for (size_t r = 0; r < applied.rows; r++) {
        complete[r] = !isnan(target->values[r]) &&
                      (!isnan(predicted[r]) || apply_has_inputs(applied.model, &applied.inputs, r));
        count += complete[r];
        undefined += complete[r] && !isfinite(predicted[r]);
    }
    if (count == 0)
        return error_at(error, arguments[1], 0, "no row has the target and all the inputs");
    if (count < applied.rows)
        cli_note("left out %zu of %zu rows for missing values", applied.rows - count, applied.rows);
    if (undefined)
        cli_note("the formula is not finite on %zu rows, so neither are the errors", undefined);
    g_autoptr(json_t) errors =
        apply_score(predicted, target->values, complete, applied.rows, &groups);
    if (as_json)
        cli_print_json(errors);
    else
        print_table(errors, &applied.model->target);
    return 0;
}

const cli_command cli_score = {"score", "MODEL TABLE", "Measure a model's error on a table", 2, 2,
                               run};
