#include "nn/coding.h"

enum { MEASURED_ROWS = 4096 };

/* Of an input's range, or for the offset, of its mean. */
static const double margin_share = 0.25, least_scale_share = 0.25, offset_share = 0.1;

static void standardise(scaling *self, const float *column, size_t rows)
{
    double mean = 0, squares = 0;
    for (size_t r = 0; r < rows; r++) {
        double value = self->logarithmic ? log(column[r] + self->offset) : column[r];
        double step = value - mean;
        mean += step / (double)(r + 1);
        squares += step * (value - mean);
    }
    self->centre = mean;
    self->scale = sqrt(squares / (double)rows);
}

static scaling scale_input(const dataset_input *input, bool logarithmic, const float *column,
                           size_t rows)
{
    interval range = input->range;
    double width = range.high - range.low, margin = margin_share * width;
    scaling self = {.limits = {range.low - margin, range.high + margin}};
    if (range.low >= 0)
        self.limits.low = fmax(self.limits.low, range.low / 2);
    /* The offset keeps the difference between little and none from outweighing all others. */
    if ((self.logarithmic = logarithmic && range.low >= 0 && width > 0)) {
        self.offset = fmax(0, offset_share * input->mean - range.low);
        width = log((range.high + self.offset) / (range.low + self.offset));
    }
    standardise(&self, column, rows);
    /* By its deviation alone, a counter that is mostly idle would have huge peaks. */
    self.scale = width > 0 ? fmax(self.scale, least_scale_share * width) : 1;
    return self;
}

size_t coding_list(const dataset *data, const kernel *variant, coding all[CODINGS])
{
    random_stream random = random_open((random_key){.purpose = RANDOM_VIEW});
    g_autoptr(view) seen = view_new(data, variant, MEASURED_ROWS, &random);
    g_auto(batch) raw = batch_draw(seen, UINT64_MAX, &random);
    const float *target = data->matrix + dataset_offset(data, COLUMN_TARGET);
    size_t inputs = data->shape.input_count, count = CODINGS;
    for (size_t r = 0; r < data->shape.rows; r++)
        count = target[r] > 0 ? count : CODING_LOG_TARGET;
    for (size_t kind = 0; kind < count; kind++) {
        coding *self = &all[kind];
        const dataset_shape *shape = &data->shape;
        *self = (coding){data,
                         variant,
                         inputs,
                         g_new(scaling, inputs),
                         {.limits = {-INFINITY, INFINITY}},
                         shape->target_deviation};
        for (size_t i = 0; i < inputs; i++)
            self->inputs[i] = kind & CODING_LOG_TARGET
                                  ? all[kind & CODING_LOG_INPUTS].inputs[i]
                                  : scale_input(&data->inputs[i], kind & CODING_LOG_INPUTS,
                                                batch_column(&raw, i), raw.rows);
        self->target.centre = shape->target_mean;
        self->target.scale = shape->target_deviation;
        if (kind & CODING_LOG_TARGET) {
            self->target.logarithmic = true;
            standardise(&self->target, batch_target(&raw), raw.rows);
            self->target.scale = self->target.scale > 0 ? self->target.scale : 1;
            self->unit = self->target.scale *
                         (raw.absolute ? shape->target_mean
                                       : hypot(shape->target_mean, shape->target_deviation));
        }
    }
    return count;
}

void coding_clear(coding *self)
{
    g_clear_pointer(&self->inputs, g_free);
}

batch coding_apply(const coding *self, const batch *raw)
{
    batch coded = batch_new(raw->inputs, raw->rows, raw->absolute);
    g_auto(kernel_program) program = {0};
    for (size_t c = 0; c <= raw->inputs; c++) {
        g_auto(expr) formula =
            scaling_formula(c < raw->inputs ? &self->inputs[c] : &self->target, c);
        kernel_compile(&program, &formula, raw->stride);
        self->kernel->evaluate(&program, raw->matrix, 0, raw->rows, batch_column(&coded, c));
    }
    for (size_t r = raw->rows; r < coded.stride; r++)
        batch_target(&coded)[r] = 0;
    /* A miss in the logarithm costs in proportion to the target. */
    for (size_t r = 0; r < raw->rows; r++) {
        double slope = self->target.scale / self->unit;
        slope *= self->target.logarithmic ? batch_target(raw)[r] : 1;
        batch_roots(&coded)[r] = batch_roots(raw)[r] * (float)(raw->absolute ? sqrt(slope) : slope);
    }
    return coded;
}

void coding_predict(const coding *self, const network *net, const batch *coded, float *out)
{
    kernel_network weights = network_view(net);
    kernel_rows rows = batch_view(coded);
    self->kernel->network_predict(&weights, &rows, 0, kernel_network_rows(coded->rows), out);
    for (size_t r = 0; r < coded->rows; r++)
        out[r] = (float)scaling_undo(&self->target, out[r]);
}
