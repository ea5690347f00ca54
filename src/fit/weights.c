#include "fit/weights.h"

#include <gsl/gsl_errno.h>
#include <gsl/gsl_linalg.h>
#include <gsl/gsl_multifit_nlinear.h>
#include <string.h>

enum { TILE_ROWS = 256, REWEIGHTINGS = 12 };

static double dot(const double *a, const double *b, size_t count)
{
    double sums[4] = {0};
    for (size_t r = 0; r < count; r += 4)
        for (size_t k = 0; k < 4; k++)
            sums[k] += a[r + k] * b[r + k];
    return sums[0] + sums[1] + (sums[2] + sums[3]);
}

/* Folds a tile of columns into the triangle R by Householder reflections, so that a table of any
 * length needs no more memory than one tile. */
static void absorb(gsl_matrix *triangle, double *tile)
{
    for (size_t j = 0; j < triangle->size1; j++) {
        double *column = tile + j * TILE_ROWS, *row = gsl_matrix_ptr(triangle, j, 0);
        double below = dot(column, column, TILE_ROWS);
        if (below == 0)
            continue;
        double diagonal = -copysign(sqrt(row[j] * row[j] + below), row[j]);
        double head = row[j] - diagonal;
        row[j] = diagonal;
        for (size_t k = j + 1; k < triangle->size1; k++) {
            double *other = tile + k * TILE_ROWS;
            double amount = (head * row[k] + dot(column, other, TILE_ROWS)) / (diagonal * head);
            row[k] += amount * head;
            for (size_t r = 0; r < TILE_ROWS; r++)
                other[r] += amount * column[r];
        }
    }
}

/* The intercept, the terms and the target, each times the root of the row's weight. With
 * `previous` weights, a row also counts less the further it missed, which leads to the least
 * absolute error. */
static void fill_tile(double *tile, const sample *rows, const expr *terms, size_t count,
                      size_t first, const double *previous, double smallest_miss)
{
    size_t length = MIN(TILE_ROWS, rows->rows - first);
    for (size_t t = 0; t < count; t++)
        expr_evaluate_rows(&terms[t], rows->columns, first, length, tile + (t + 1) * TILE_ROWS);
    for (size_t r = 0; r < TILE_ROWS; r++) {
        double weight = r < length ? rows->weight[first + r] : 0;
        if (weight > 0) {
            tile[r] = 1;
            tile[(count + 1) * TILE_ROWS + r] = rows->measured[first + r];
        }
        if (weight > 0 && previous) {
            double miss = -rows->measured[first + r];
            for (size_t c = 0; c <= count; c++)
                miss += previous[c] * tile[c * TILE_ROWS + r];
            weight /= fmax(fabs(miss), smallest_miss);
        }
        double root = sqrt(weight);
        for (size_t c = 0; c <= count + 1; c++)
            tile[c * TILE_ROWS + r] = weight > 0 ? root * tile[c * TILE_ROWS + r] : 0;
    }
}

/* The ridge is a row for each term, with a floor that keeps R regular. */
static void add_ridge(gsl_matrix *triangle, double *tile, double ridge)
{
    memset(tile, 0, triangle->size1 * TILE_ROWS * sizeof *tile);
    for (size_t c = 1; c + 1 < triangle->size1; c++) {
        double spread = 0, mean = gsl_matrix_get(triangle, 0, c);
        for (size_t r = 1; r <= c; r++)
            spread += pow(gsl_matrix_get(triangle, r, c), 2);
        double floor = 1e-20 * (spread + mean * mean) + DBL_MIN;
        tile[c * TILE_ROWS + c % TILE_ROWS] = sqrt(ridge * spread + floor);
    }
    absorb(triangle, tile);
}

bool weights_fit(const sample *rows, const expr *terms, size_t count, double ridge, double *weights)
{
    gsl_matrix *triangle = gsl_matrix_alloc(count + 2, count + 2);
    g_autofree double *tile = g_new0(double, (count + 2) * TILE_ROWS);
    double smallest_miss = 0;
    for (int pass = 0; pass <= (rows->loss == LOSS_ABSOLUTE ? REWEIGHTINGS : 0); pass++) {
        gsl_matrix_set_zero(triangle);
        for (size_t first = 0; first < rows->rows; first += TILE_ROWS) {
            fill_tile(tile, rows, terms, count, first, pass ? weights : NULL, smallest_miss);
            absorb(triangle, tile);
        }
        if (pass == 0) {
            double rmse = gsl_matrix_get(triangle, count + 1, count + 1) / triangle->data[0];
            smallest_miss = 1e-3 * fabs(rmse) + 1e-100;
        }
        add_ridge(triangle, tile, ridge);
        gsl_matrix_view square = gsl_matrix_submatrix(triangle, 0, 0, count + 1, count + 1);
        gsl_vector_view target = gsl_matrix_subcolumn(triangle, count + 1, 0, count + 1);
        gsl_vector_view solution = gsl_vector_view_array(weights, count + 1);
        gsl_linalg_R_solve(&square.matrix, &target.vector, &solution.vector);
    }
    gsl_matrix_free(triangle);
    return isfinite(weights[0]); /* It depends on all the others. */
}

expr weights_sum(const expr *terms, size_t count, const double *weights)
{
    expr sum = {0};
    if (weights || count == 0)
        expr_push_constant(&sum, weights ? weights[0] : 0);
    for (size_t t = 0; t < count; t++) {
        bool first = sum.count == 0;
        if (weights)
            expr_push_constant(&sum, fabs(weights[t + 1]));
        expr_push_tree(&sum, expr_root(&terms[t]));
        if (weights)
            expr_push(&sum, EXPR_MUL);
        if (!first)
            expr_push(&sum, weights && weights[t + 1] < 0 ? EXPR_SUB : EXPR_ADD);
    }
    return sum;
}

typedef struct {
    const sample *rows;
    expr *terms;
    size_t count;
    bool weighted;
    double (*starts)[EXPR_MOST_TUNABLES];
    size_t *slots;
} tuning;

/* Each constant is its start times 1 + x, so that every x has a scale of 1. */
static void set_constants(const tuning *self, const gsl_vector *x)
{
    for (size_t t = 0, next = 0; t < self->count; t++) {
        double values[EXPR_MOST_TUNABLES];
        for (size_t s = 0; s < self->slots[t]; s++)
            values[s] = self->starts[t][s] * (1 + gsl_vector_get(x, next++));
        expr_set_tunables(&self->terms[t], values);
    }
}

static int find_misses(const gsl_vector *x, void *context, gsl_vector *misses)
{
    const tuning *self = context;
    const sample *rows = self->rows;
    set_constants(self, x);
    g_autofree double *weights = g_new0(double, self->count + 1);
    if (self->weighted)
        weights_fit(rows, self->terms, self->count, 0, weights);
    g_auto(expr) sum = weights_sum(self->terms, self->count, self->weighted ? weights : NULL);
    g_autofree double *predicted = g_new(double, rows->rows);
    expr_evaluate_rows(&sum, rows->columns, 0, rows->rows, predicted);
    for (size_t r = 0; r < rows->rows; r++) {
        double miss = rows->weight[r] > 0 ? predicted[r] - rows->measured[r] : 0;
        if (rows->loss == LOSS_ABSOLUTE)
            miss = copysign(sqrt(fabs(miss)), miss);
        gsl_vector_set(misses, r, isfinite(miss) ? sqrt(rows->weight[r]) * miss : 1e100);
    }
    return GSL_SUCCESS;
}

void weights_tune_constants(const sample *rows, expr *terms, size_t count, bool weighted)
{
    g_autofree double *starts = g_new0(double, (count * EXPR_MOST_TUNABLES));
    g_autofree size_t *slots = g_new0(size_t, count);
    tuning state = {rows, terms, count, weighted, (void *)starts, slots};
    size_t unknowns = 0;
    for (size_t t = 0; t < count; t++)
        unknowns += slots[t] = expr_get_tunables(&terms[t], state.starts[t]);
    if (unknowns == 0 || unknowns >= rows->rows)
        return;

    gsl_set_error_handler_off(); /* Its default aborts where a step makes no progress. */
    gsl_multifit_nlinear_parameters options = gsl_multifit_nlinear_default_parameters();
    options.h_df = 1e-6;
    gsl_multifit_nlinear_fdf problem = {
        .f = find_misses, .n = rows->rows, .p = unknowns, .params = &state};
    gsl_multifit_nlinear_workspace *work =
        gsl_multifit_nlinear_alloc(gsl_multifit_nlinear_trust, &options, rows->rows, unknowns);
    gsl_vector *origin = gsl_vector_calloc(unknowns);
    int reason;
    gsl_multifit_nlinear_init(origin, &problem, work);
    gsl_multifit_nlinear_driver(10, 1e-6, 1e-8, 0, NULL, NULL, &reason, work);
    set_constants(&state, gsl_multifit_nlinear_position(work));
    gsl_vector_free(origin);
    gsl_multifit_nlinear_free(work);
}
