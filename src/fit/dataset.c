#include "fit/dataset.h"

#include "base/bytes.h"

#include <gsl/gsl_statistics_double.h>
#include <stdlib.h>
#include <string.h>

static size_t matrix_floats(const dataset_shape *shape)
{
    return (shape->input_count + DATASET_EXTRA_COLUMNS) * shape->stride;
}

/* Fills in the shape, and returns the sample's row for each row of the matrix. Padding is marked
 * by a negative number: -1 - row. */
static long *lay_out(dataset_shape *shape, const sample *source)
{
    size_t counts[MOST_FOLDS] = {0}, filled[MOST_FOLDS] = {0};
    for (size_t r = 0; r < source->rows; r++)
        if (source->weight[r] > 0)
            counts[source->fold[r]]++;
    size_t numbers[MOST_FOLDS]; /* A small draw may leave a fold empty. */
    for (size_t f = 0; f < source->fold_count; f++) {
        size_t padded = (counts[f] + KERNEL_ALIGN - 1) / KERNEL_ALIGN * KERNEL_ALIGN;
        numbers[f] = shape->fold_count;
        if (padded)
            shape->folds[shape->fold_count++] = (row_span){shape->rows, padded};
        shape->rows += padded;
    }
    shape->stride = kernel_stride(shape->rows + DATASET_PROBE_ROWS);

    long *origins = g_new0(long, shape->stride);
    random_stream random = random_open((random_key){.purpose = RANDOM_SPLIT});
    for (size_t r = 0; r < source->rows; r++)
        if (source->weight[r] > 0) {
            size_t f = source->fold[r], last = filled[f]++;
            long *rows = origins + shape->folds[numbers[f]].first;
            size_t other = random_below(&random, (uint32_t)last + 1);
            rows[last] = rows[other];
            rows[other] = (long)r;
        }
    for (size_t f = 0; f < source->fold_count; f++)
        for (size_t r = counts[f]; r % KERNEL_ALIGN; r++) {
            long *rows = origins + shape->folds[numbers[f]].first;
            rows[r] = -1 - rows[r % counts[f]];
        }
    for (size_t r = shape->rows; r < shape->stride; r++) {
        long origin =
            origins[(r - shape->rows) % DATASET_PROBE_ROWS * shape->rows / DATASET_PROBE_ROWS];
        origins[r] = MIN(origin, -1 - origin);
    }
    return origins;
}

static size_t row_of(long origin)
{
    return (size_t)MAX(origin, -1 - origin);
}

static void measure(const sample *source, const double *values, double *mean, double *deviation)
{
    double total = 0, sum = 0, squares = 0;
    for (size_t r = 0; r < source->rows; r++)
        if (source->weight[r] > 0) {
            total += source->weight[r];
            sum += source->weight[r] * values[r];
        }
    *mean = sum / total;
    for (size_t r = 0; r < source->rows; r++)
        if (source->weight[r] > 0)
            squares += source->weight[r] * (values[r] - *mean) * (values[r] - *mean);
    *deviation = sqrt(squares / total);
}

/* A counter whose peak is far above its median has not shown how high it can go. */
static interval reach_of(interval range, const float *column, size_t rows)
{
    double values[1024], width = range.high - range.low;
    size_t count = MIN(rows, G_N_ELEMENTS(values));
    bool is_flag = true;
    for (size_t i = 0; i < count; i++) {
        values[i] = column[i * rows / count];
        is_flag &= values[i] == 0 || values[i] == 1;
    }
    if (range.low < 0)
        return (interval){range.low - width / 4, range.high + width / 4};
    double spikiness = range.high / gsl_stats_median(values, 1, count);
    if (is_flag && range.high <= 1)
        return range;
    return (interval){MAX(0, range.low - width / 4),
                      fmax(range.high + width / 4, range.high * fmin(sqrt(spikiness), 30))};
}

static void fill_input(dataset *self, const sample *source, size_t i, const long *origins)
{
    const dataset_shape *shape = &self->shape;
    dataset_input *input = &self->inputs[i];
    interval range = source->inputs[i].range;
    double largest = fmax(fabs(range.low), fabs(range.high));
    double scale = shape->scaled && largest > 0 ? exp2(ceil(log2(largest))) : 1;
    float *column = self->matrix + i * shape->stride;
    for (size_t r = 0; r < shape->stride; r++)
        column[r] = (float)(source->columns[i][row_of(origins[r])] / scale);
    *input = (dataset_input){.scale = scale, .range = {range.low / scale, range.high / scale}};
    input->rule.direction = source->rules[i].direction;
    input->rule.required = source->rules[i].required;
    input->reach = reach_of(input->range, column, shape->rows);
    measure(source, source->columns[i], &input->mean, &input->deviation);
    input->mean /= scale;
    input->deviation /= scale;
    self->names[i] = g_strdup(source->inputs[i].about.name);
}

static void fill(dataset *self, const sample *source, const long *origins)
{
    dataset_shape *shape = &self->shape;
    for (size_t i = 0; i < shape->input_count; i++)
        fill_input(self, source, i, origins);
    measure(source, source->measured, &shape->target_mean, &shape->target_deviation);
    if (shape->target_deviation == 0)
        shape->target_deviation = 1;
    double total = 0, used = 0;
    for (size_t r = 0; r < source->rows; r++) {
        total += source->weight[r];
        used += source->weight[r] > 0;
    }
    float *target = self->matrix + dataset_offset(self, COLUMN_TARGET);
    float *roots = self->matrix + dataset_offset(self, COLUMN_ROOT_WEIGHT);
    float *response = self->matrix + dataset_offset(self, COLUMN_RESPONSE);
    for (size_t r = 0; r < shape->stride; r++) {
        double measured = source->measured[row_of(origins[r])];
        target[r] = (float)measured;
        roots[r] = origins[r] < 0 ? 0 : (float)sqrt(source->weight[origins[r]] * used / total);
        response[r] = (float)(roots[r] * (measured - shape->target_mean) / shape->target_deviation);
    }
    for (size_t f = 0; f < shape->fold_count; f++) {
        const float *fold = roots + shape->folds[f].first;
        for (size_t r = 0; r < shape->folds[f].rows; r++)
            shape->fold_weights[f] += (double)fold[r] * fold[r];
        shape->total_weight += shape->fold_weights[f];
    }
}

static dataset *start(const sample *source, bool scaled, long **origins)
{
    dataset *self = g_new0(dataset, 1);
    if (source) {
        self->shape.input_count = source->input_count;
        self->shape.loss = source->loss;
        self->shape.scaled = scaled;
        *origins = lay_out(&self->shape, source);
    }
    return self;
}

static void allocate_inputs(dataset *self)
{
    self->inputs = g_new0(dataset_input, self->shape.input_count);
    self->names = g_new0(char *, self->shape.input_count + 1);
}

dataset *dataset_new(const sample *source, bool scaled)
{
    g_autofree long *origins = NULL;
    dataset *self = start(source, scaled, &origins);
    allocate_inputs(self);
    self->matrix = kernel_allocate(matrix_floats(&self->shape));
    fill(self, source, origins);
    return self;
}

static void broadcast_names(dataset *self)
{
    g_autoptr(GByteArray) bytes = g_byte_array_new();
    for (char **name = self->names; *name; name++)
        bytes_put_text(bytes, *name);
    comm_broadcast(bytes);
    bytes_reader in = bytes_read(bytes);
    for (size_t i = 0; i < self->shape.input_count; i++)
        if (!self->names[i])
            self->names[i] = bytes_take_text(&in);
}

dataset *dataset_share(const sample *source, bool scaled, GError **error)
{
    g_autofree long *origins = NULL;
    g_autoptr(dataset) self = start(source, scaled, &origins);
    comm_broadcast_value(&self->shape, sizeof self->shape);
    allocate_inputs(self);
    if (!(self->shared = comm_shared_new(matrix_floats(&self->shape) * sizeof(float), error)))
        return NULL;
    self->matrix = comm_shared_memory(self->shared);
    if (source)
        fill(self, source, origins);
    comm_broadcast_value(&self->shape, sizeof self->shape);
    comm_broadcast_value(self->inputs, self->shape.input_count * sizeof *self->inputs);
    broadcast_names(self);
    comm_shared_publish(self->shared);
    return g_steal_pointer(&self);
}

void dataset_free(dataset *self)
{
    if (!self)
        return;
    if (self->shared)
        comm_shared_free(self->shared);
    else
        free(self->matrix);
    g_free(self->inputs);
    g_strfreev(self->names);
    g_free(self);
}

uint64_t dataset_hash(const dataset *self)
{
    const dataset_shape *shape = &self->shape;
    uint64_t hash = bytes_hash(0, self->matrix, matrix_floats(shape) * sizeof(float));
    hash = bytes_hash(hash, shape->folds, sizeof shape->folds);
    for (size_t i = 0; i < shape->input_count; i++) {
        hash = bytes_hash(hash, &self->inputs[i].scale, sizeof(double));
        hash = bytes_hash(hash, self->names[i], strlen(self->names[i]));
    }
    return hash;
}
