#include "search/apply.h"

#include "base/number.h"
#include "table/doubles.h"
#include "telemetry/units.h"

const table_column *apply_require(const table *source, const quantity *about, GError **error)
{
    const table_column *column = table_require_numbers(source, about->name, error);
    if (!column || !about->unit || !column->about.unit ||
        units_equal(about->unit, column->about.unit))
        return column;
    error_set_at(error, table_source(source), 0, "'%s' is in %s, and the model takes it in %s",
                 about->name, column->about.unit, about->unit);
    return NULL;
}

double *apply_indicator(const table_column *column, size_t rows, const char *label)
{
    double *values = g_new(double, rows), code = NAN;
    guint index;
    if (!column->labels) /* A table in which every one of the names looks like a number. */
        code = number_parse(label, &code) ? code : NAN;
    else if (g_ptr_array_find_with_equal_func(column->labels, label, g_str_equal, &index))
        code = index;
    for (size_t r = 0; r < rows; r++)
        values[r] = isnan(column->values[r]) ? NAN : (double)(column->values[r] == code);
    return values;
}

bool apply_bind(bound_inputs *self, const model *bound, const table *source, GError **error)
{
    self->columns = g_new(const double *, bound->input_count);
    self->made = g_ptr_array_new_with_free_func(g_free);
    for (size_t i = 0; i < bound->input_count; i++) {
        const model_input *input = &bound->inputs[i];
        const table_column *column = input->label ? table_require(source, input->column, error)
                                                  : apply_require(source, &input->about, error);
        if (!column)
            return false;
        if (input->label)
            g_ptr_array_add(self->made, apply_indicator(column, table_rows(source), input->label));
        self->columns[i] = input->label ? self->made->pdata[self->made->len - 1] : column->values;
    }
    return true;
}

void bound_inputs_clear(bound_inputs *self)
{
    g_clear_pointer(&self->columns, g_free);
    g_clear_pointer(&self->made, g_ptr_array_unref);
}

double *apply_predict(const model *predictor, const bound_inputs *inputs, size_t rows)
{
    g_autofree double **steps = g_new0(double *, predictor->step_count);
    double *predicted = steps[predictor->step_count - 1] = doubles_resize(NULL, rows);
    model_predict_rows(predictor, inputs->columns, rows, steps);
    return predicted;
}

bool apply_has_inputs(const model *predictor, const bound_inputs *inputs, size_t row)
{
    for (size_t i = 0; i < predictor->input_count; i++)
        if (isnan(inputs->columns[i][row]))
            return false;
    return true;
}

char *apply_describe_outside(const model *predictor, const bound_inputs *inputs, size_t rows)
{
    g_autofree bool *outside = g_new0(bool, rows);
    g_autoptr(GString) list = g_string_new(NULL);
    for (size_t i = 0; i < predictor->input_count; i++) {
        interval range = predictor->inputs[i].range;
        const double *values = inputs->columns[i];
        size_t count = 0;
        for (size_t r = 0; r < rows; r++) {
            bool beyond = (values[r] < range.low) | (values[r] > range.high);
            outside[r] |= beyond;
            count += beyond;
        }
        if (count)
            g_string_append_printf(list, "%s%s (%zu)", list->len ? ", " : "",
                                   predictor->inputs[i].about.name, count);
    }
    size_t total = 0;
    for (size_t r = 0; r < rows; r++)
        total += outside[r];
    return total ? g_strdup_printf("%zu of %zu rows lie outside the training range, in %s", total,
                                   rows, list->str)
                 : NULL;
}

const table_column *workloads_default_column(const table *source)
{
    for (size_t c = 0; c < table_width(source); c++)
        if (g_ascii_strcasecmp(table_at(source, c)->about.name, WORKLOADS_COLUMN) == 0)
            return table_at(source, c);
    return NULL;
}

bool workloads_read(workloads *self, const table *source, const char *name, GError **error)
{
    *self = (workloads){.names = g_ptr_array_new_with_free_func(g_free)};
    const table_column *column =
        name ? table_require(source, name, error) : workloads_default_column(source);
    if (!column)
        return !name;
    self->of_row = g_new0(int32_t, table_rows(source));
    g_autoptr(GHashTable) numbers = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t r = 0; r < table_rows(source); r++) {
        double value = column->values[r];
        if (isnan(value) || (r && value == column->values[r - 1])) {
            self->of_row[r] = isnan(value) ? -1 : self->of_row[r - 1];
            continue;
        }
        char text[NUMBER_TEXT_SIZE];
        number_format(value, text);
        const char *label = column->labels ? table_label(column, r) : text;
        if (!g_hash_table_contains(numbers, label)) {
            g_ptr_array_add(self->names, g_strdup(label));
            g_hash_table_insert(numbers, self->names->pdata[self->names->len - 1],
                                GUINT_TO_POINTER(self->names->len - 1));
        }
        self->of_row[r] = GPOINTER_TO_INT(g_hash_table_lookup(numbers, label));
    }
    return true;
}

void workloads_clear(workloads *self)
{
    g_clear_pointer(&self->names, g_ptr_array_unref);
    g_clear_pointer(&self->of_row, g_free);
}

static json_t *sums_to_json(const error_sums *sums)
{
    error_measures measures = errors_measure(sums);
    return errors_to_json(&measures);
}

json_t *apply_score(const double *predicted, const double *measured, const bool *counted,
                    size_t rows, const workloads *groups)
{
    error_sums overall = {0};
    g_autofree error_sums *each = g_new0(error_sums, groups->names->len + 1);
    for (size_t r = 0; r < rows; r++)
        if (counted[r]) {
            errors_add(&overall, predicted[r], measured[r]);
            if (groups->of_row && groups->of_row[r] >= 0)
                errors_add(&each[groups->of_row[r]], predicted[r], measured[r]);
        }
    json_t *json = sums_to_json(&overall), *by_name = json_object();
    for (guint w = 0; w < groups->names->len; w++)
        if (each[w].rows)
            json_object_set_new(by_name, groups->names->pdata[w], sums_to_json(&each[w]));
    json_object_set_new(json, "workloads", by_name);
    return json;
}
