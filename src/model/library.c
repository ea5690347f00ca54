/* The public interface, over the program's own model. */
#include "evowatt.h"

#include "model/file.h"

struct evowatt_model {
    model *inner;
};

evowatt_model *evowatt_load(const char *path, char *message, size_t size)
{
    g_autoptr(GError) error = NULL;
    model *inner = model_read(path, &error);
    if (inner)
        return g_memdup2(&(evowatt_model){inner}, sizeof(evowatt_model));
    if (message)
        g_strlcpy(message, error->message, size);
    return NULL;
}

void evowatt_free(evowatt_model *self)
{
    if (self)
        model_free(self->inner);
    g_free(self);
}

static const char *unit_of(const quantity *about)
{
    return about->unit ? about->unit : "";
}

const char *evowatt_target_name(const evowatt_model *self)
{
    return self->inner->target.name;
}

const char *evowatt_target_unit(const evowatt_model *self)
{
    return unit_of(&self->inner->target);
}

size_t evowatt_input_count(const evowatt_model *self)
{
    return self->inner->input_count;
}

long evowatt_input_find(const evowatt_model *self, const char *name)
{
    for (size_t i = 0; i < self->inner->input_count; i++)
        if (g_str_equal(self->inner->inputs[i].about.name, name))
            return (long)i;
    return -1;
}

const char *evowatt_input_name(const evowatt_model *self, size_t input)
{
    return input < self->inner->input_count ? self->inner->inputs[input].about.name : NULL;
}

const char *evowatt_input_unit(const evowatt_model *self, size_t input)
{
    return input < self->inner->input_count ? unit_of(&self->inner->inputs[input].about) : NULL;
}

double evowatt_input_min(const evowatt_model *self, size_t input)
{
    return input < self->inner->input_count ? self->inner->inputs[input].range.low : NAN;
}

double evowatt_input_max(const evowatt_model *self, size_t input)
{
    return input < self->inner->input_count ? self->inner->inputs[input].range.high : NAN;
}

double evowatt_predict(const evowatt_model *self, const double *inputs)
{
    const model *inner = self->inner;
    double variables[inner->input_count + inner->step_count];
    for (size_t i = 0; i < inner->input_count; i++) {
        if (isnan(inputs[i]))
            return NAN;
        variables[i] = inputs[i];
    }
    double prediction = model_predict(inner, variables);
    return isfinite(prediction) ? prediction : NAN;
}

void evowatt_predict_rows(const evowatt_model *self, const double *const *columns, size_t rows,
                          double *predictions)
{
    g_autofree double **steps = g_new0(double *, self->inner->step_count);
    steps[self->inner->step_count - 1] = predictions;
    model_predict_rows(self->inner, columns, rows, steps);
    for (size_t r = 0; r < rows; r++)
        predictions[r] = isfinite(predictions[r]) ? predictions[r] : NAN;
}

double evowatt_half_width(const evowatt_model *self, double prediction, double level)
{
    bool known = self->inner->spread.known && level >= 0.01 && level <= 0.99;
    return known ? model_half_width(self->inner, prediction, level) : NAN;
}
