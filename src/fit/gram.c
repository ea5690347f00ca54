#include "fit/gram.h"

#define EACH_LANE(statement)                                                                       \
    for (int l = 0; l < KERNEL_LANES; l++)                                                         \
    statement

enum {
    MOST_COLUMNS = MOST_TERMS + 1 + GRAM_TERMS,
    MOST_ENTRIES = MOST_COLUMNS * (MOST_COLUMNS + 1) / 2
};

static size_t entry(size_t row, size_t column)
{
    return row >= column ? row * (row + 1) / 2 + column : column * (column + 1) / 2 + row;
}

void gram_add_row(kernel_lanes *gram, const view *seen, const float *const *columns, size_t number)
{
    kernel_lanes *row = gram + entry(number, 0);
    for (size_t c = 0; c <= number; c++)
        row[c] = (kernel_lanes){0};
    for (size_t f = 0, first = 0; f < seen->data->shape.fold_count;
         first += seen->slices[f++].rows) {
        double sums[MOST_COLUMNS];
        seen->kernel->dots(columns[number], columns, number + 1, first, seen->slices[f].rows, sums);
        for (size_t c = 0; c <= number; c++) {
            row[c].lane[f] = sums[c] * seen->factors[f];
            row[c].lane[GRAM_SEEN] += seen->hidden[f] ? 0 : row[c].lane[f];
        }
    }
}

/* The subset's columns as the solver wants them: the intercept, the terms, the response. */
static size_t solver_order(const gram_subset *subset, size_t *order)
{
    order[0] = GRAM_INTERCEPT;
    for (size_t t = 0; t < subset->count; t++)
        order[t + 1] = GRAM_TERMS + subset->terms[t];
    order[subset->count + 1] = GRAM_RESPONSE;
    return subset->count + 1;
}

void gram_select(kernel_lanes *out, const kernel_lanes *gram, const gram_subset *subset)
{
    size_t order[MOST_COLUMNS] = {GRAM_INTERCEPT, GRAM_RESPONSE};
    for (size_t t = 0; t < subset->count; t++)
        order[GRAM_TERMS + t] = GRAM_TERMS + subset->terms[t];
    for (size_t i = 0; i < GRAM_TERMS + subset->count; i++)
        for (size_t j = 0; j <= i; j++)
            *out++ = gram[entry(order[i], order[j])];
}

static double seen_product(const kernel_lanes *gram, size_t row, size_t column)
{
    return gram[entry(row, column)].lane[GRAM_SEEN];
}

double gram_variance(const kernel_lanes *gram, size_t term)
{
    double total = seen_product(gram, GRAM_INTERCEPT, GRAM_INTERCEPT);
    double mean = seen_product(gram, GRAM_TERMS + term, GRAM_INTERCEPT) / total;
    return seen_product(gram, GRAM_TERMS + term, GRAM_TERMS + term) / total - mean * mean;
}

/* The products are float sums, so each is uncertain by about 1e-7 of itself. A floor above that
 * keeps nearly equal terms from fitting the rounding, and errors from coming out negative. */
static const double precision = 2e-7;

static double penalty(const kernel_lanes *gram, size_t term, double ridge)
{
    return ridge * gram_variance(gram, term) * seen_product(gram, GRAM_INTERCEPT, GRAM_INTERCEPT) +
           precision * seen_product(gram, GRAM_TERMS + term, GRAM_TERMS + term);
}

void gram_fit_each_without(const kernel_lanes *gram, const view *seen, const gram_subset *subset,
                           gram_fit *fits)
{
    size_t order[MOST_COLUMNS], unknowns = solver_order(subset, order);
    double penalties[MOST_COLUMNS] = {0}, total = seen_product(gram, 0, 0);
    double squares = seen_product(gram, GRAM_RESPONSE, GRAM_RESPONSE);
    for (size_t t = 0; t < subset->count; t++)
        penalties[t + 1] = penalty(gram, subset->terms[t], 0);
    for (size_t first = 0; first <= subset->count; first += KERNEL_LANES) {
        kernel_lanes system[MOST_ENTRIES], solution[MOST_COLUMNS], *next = system;
        for (size_t i = 0; i <= unknowns; i++)
            for (size_t j = 0; j <= i; j++, next++) {
                double product = seen_product(gram, order[i], order[j]) + (i == j) * penalties[i];
                EACH_LANE(next->lane[l] = product);
            }
        /* A huge penalty takes a term out. */
        for (size_t t = first; t < MIN(subset->count, first + KERNEL_LANES); t++)
            system[entry(t + 1, t + 1)].lane[t - first] = 1e100;
        seen->kernel->solve(system, unknowns, solution);

        kernel_lanes explained = {0};
        for (size_t i = 0; i < unknowns; i++) {
            double product = seen_product(gram, order[i], GRAM_RESPONSE);
            EACH_LANE(explained.lane[l] += solution[i].lane[l] * product);
        }
        for (size_t t = first; t <= subset->count && t < first + KERNEL_LANES; t++) {
            for (size_t i = 0; i < unknowns; i++)
                fits[t].weights[i] = solution[i].lane[t - first];
            fits[t].seen_error =
                (fabs(squares - explained.lane[t - first]) + precision * squares) / total;
        }
    }
}

/* Each fold's loss with the weights in its own lane. */
static void fold_losses(const kernel_lanes *gram, const view *seen, const gram_subset *subset,
                        kernel_lanes *weights, const float *const *columns,
                        double losses[MOST_FOLDS])
{
    const dataset_shape *shape = &seen->data->shape;
    size_t order[MOST_COLUMNS], unknowns = solver_order(subset, order);
    EACH_LANE(weights[unknowns].lane[l] = -1);
    if (shape->loss == LOSS_ABSOLUTE) {
        for (size_t f = 0, first = 0; f < shape->fold_count; first += seen->slices[f++].rows) {
            const float *used[MOST_COLUMNS];
            float factors[MOST_COLUMNS];
            for (size_t i = 0; i <= unknowns; i++) {
                used[i] = columns[order[i]];
                factors[i] = (float)weights[i].lane[f];
            }
            losses[f] = seen->kernel->sum_absolute(used, factors, unknowns + 1, seen->undamping,
                                                   first, seen->slices[f].rows) *
                        seen->factors[f] / shape->fold_weights[f];
        }
        return;
    }
    kernel_lanes squares = {0}, floor = {0};
    for (size_t i = 0; i <= unknowns; i++) {
        kernel_lanes half = {0};
        for (size_t j = 0; j < i; j++) {
            const kernel_lanes *product = &gram[entry(order[i], order[j])];
            EACH_LANE(half.lane[l] += weights[j].lane[l] * product->lane[l]);
        }
        const kernel_lanes *own = &gram[entry(order[i], order[i])];
        EACH_LANE(floor.lane[l] += weights[i].lane[l] * weights[i].lane[l] * own->lane[l]);
        EACH_LANE(squares.lane[l] += 2 * weights[i].lane[l] * half.lane[l]);
    }
    for (size_t f = 0; f < shape->fold_count; f++)
        losses[f] = (fabs(squares.lane[f] + floor.lane[f]) + precision * floor.lane[f]) /
                    shape->fold_weights[f];
}

void gram_cross_validate(const kernel_lanes *gram, const view *seen, const gram_subset *subset,
                         double ridge, const float *const *columns, double *weights,
                         double losses[MOST_FOLDS])
{
    size_t order[MOST_COLUMNS], unknowns = solver_order(subset, order);
    kernel_lanes system[MOST_ENTRIES], solution[MOST_COLUMNS], left_out = {0}, *next = system;
    for (size_t f = 0; f < seen->data->shape.fold_count; f++)
        left_out.lane[f] = !seen->hidden[f];
    for (size_t i = 0; i <= unknowns; i++)
        for (size_t j = 0; j <= i; j++, next++) {
            const kernel_lanes *product = &gram[entry(order[i], order[j])];
            double total = product->lane[GRAM_SEEN];
            if (i == j && i > 0 && i < unknowns)
                total += penalty(gram, subset->terms[i - 1], ridge);
            EACH_LANE(next->lane[l] = total - left_out.lane[l] * product->lane[l]);
        }
    seen->kernel->solve(system, unknowns, solution);
    for (size_t i = 0; i < unknowns; i++)
        weights[i] = solution[i].lane[GRAM_SEEN];
    fold_losses(gram, seen, subset, solution, columns, losses);
}

void gram_validate(const kernel_lanes *gram, const view *seen, const gram_subset *subset,
                   const double *weights, const float *const *columns, double losses[MOST_FOLDS])
{
    kernel_lanes spread[MOST_COLUMNS];
    for (size_t i = 0; i <= subset->count; i++)
        EACH_LANE(spread[i].lane[l] = weights[i]);
    fold_losses(gram, seen, subset, spread, columns, losses);
}
