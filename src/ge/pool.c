#include "ge/pool.h"

#include "expr/print.h"
#include "fit/nonnegative.h"

#include <stdlib.h>

/* Above the rounding of the float products, which could else make nearly equal terms singular. */
static const double least_ridge = 1e-6;
/* A term that takes power away mostly makes up for another's excess on one workload. */
static const double subtracted_ridge_factor = 30;

typedef struct {
    float *values;   /* On all rows. */
    float *standard; /* Centred, weighted and of length 1, on the measured rows. */
    double mean, deviation;
    bool subtracted;
} column;

static void column_clear(void *self)
{
    free(((column *)self)->values);
    free(((column *)self)->standard);
}

/* Takes `values`. `shares` add up to 1. The deviation is 0 or NaN if nothing can be learnt. */
static column column_new(float *values, const double *shares, const pool_rows *rows)
{
    column self = {values, kernel_allocate(rows->stride), 0, 0, false};
    for (size_t r = 0; r < rows->measured_rows; r++)
        self.mean += shares[r] * values[r];
    for (size_t r = 0; r < rows->measured_rows; r++)
        self.deviation += shares[r] * (values[r] - self.mean) * (values[r] - self.mean);
    self.deviation = sqrt(self.deviation);
    for (size_t r = 0; r < rows->measured_rows && self.deviation > 0; r++)
        self.standard[r] = (float)(sqrt(shares[r]) * (values[r] - self.mean) / self.deviation);
    return self;
}

static void add_terms(GArray *columns, const finalist *member, const double *shares,
                      const pool_rows *rows)
{
    g_autoptr(GArray) terms = expr_terms(expr_root(&member->formula));
    g_auto(kernel_program) program = {0};
    for (guint t = 1; t < terms->len; t++) { /* The first is the intercept. */
        expr_term each = g_array_index(terms, expr_term, t);
        g_auto(expr) formula = {0};
        expr_push_tree(&formula, each.root);
        kernel_compile(&program, &formula, rows->stride);
        kernel_then_constant(&program, EXPR_MUL, each.subtracted ? -1 : 1);
        float *values = kernel_allocate(rows->stride);
        rows->kernel->evaluate(&program, rows->matrix, 0, rows->source->rows, values);
        column added = column_new(values, shares, rows);
        added.subtracted = each.subtracted;
        if (added.deviation > 1e-5 * fabs(added.mean))
            g_array_append_val(columns, added);
        else
            column_clear(&added);
    }
}

static double *share_out(const pool_rows *rows, uint64_t hidden_folds)
{
    double *shares = g_new(double, rows->measured_rows), total = 0;
    for (size_t r = 0; r < rows->measured_rows; r++)
        total += shares[r] =
            hidden_folds >> rows->source->fold[r] & 1 ? 0 : rows->source->weight[r];
    for (size_t r = 0; r < rows->measured_rows; r++)
        shares[r] /= total;
    return shares;
}

static void fit(const column *terms, size_t count, const column *target, const pool_rows *rows,
                double ridge, double *weights)
{
    size_t length = (rows->measured_rows + KERNEL_ALIGN - 1) / KERNEL_ALIGN * KERNEL_ALIGN;
    g_autofree const float **standard = g_new(const float *, count);
    g_autofree double *products = g_new(double, (count * count));
    g_autofree double *with_target = g_new(double, count);
    for (size_t i = 0; i < count; i++) {
        standard[i] = terms[i].standard;
        rows->kernel->dots(standard[i], standard, i + 1, 0, length, products + i * count);
        for (size_t j = 0; j < i; j++)
            products[j * count + i] = products[i * count + j];
        double distrust = terms[i].subtracted ? subtracted_ridge_factor : 1;
        products[i * count + i] += distrust * ridge * (double)count / 100 + least_ridge;
    }
    rows->kernel->dots(target->standard, standard, count, 0, length, with_target);
    nonnegative_solve(products, with_target, count, weights);
}

void pool_predict(const GPtrArray *members, const pool_rows *rows, uint64_t hidden_folds,
                  double ridge, float *predicted)
{
    g_autofree double *shares = share_out(rows, hidden_folds);
    g_autoptr(GArray) columns = g_array_new(FALSE, FALSE, sizeof(column));
    g_array_set_clear_func(columns, column_clear);
    for (guint m = 0; m < members->len; m++)
        add_terms(columns, members->pdata[m], shares, rows);
    float *measured = kernel_allocate(rows->stride);
    for (size_t r = 0; r < rows->measured_rows; r++)
        measured[r] = (float)rows->source->measured[r];
    column target = column_new(measured, shares, rows);

    const column *terms = (column *)columns->data;
    g_autofree double *weights = g_new(double, columns->len);
    fit(terms, columns->len, &target, rows, ridge, weights);
    for (size_t r = 0; r < rows->source->rows; r++)
        predicted[r] = (float)target.mean;
    for (guint t = 0; t < columns->len; t++) {
        double weight = weights[t] * target.deviation / terms[t].deviation;
        for (size_t r = 0; weight > 0 && r < rows->source->rows; r++)
            predicted[r] += (float)(weight * (terms[t].values[r] - terms[t].mean));
    }
    column_clear(&target);
}
