/* Lawson and Hanson's active-set method, on the normal equations. */
#include "fit/nonnegative.h"

#include <glib.h>
#include <gsl/gsl_errno.h>
#include <gsl/gsl_linalg.h>
#include <stdbool.h>

typedef struct {
    const double *products, *with_target;
    size_t count;
    double *weights;
    size_t *freed; /* The columns whose weights are not held at 0. */
    size_t free_count;
} solver;

/* The held column that would lower the error fastest, or `count` if none would. */
static size_t steepest(const solver *self)
{
    size_t chosen = self->count;
    double most = 1e-9;
    for (size_t c = 0; c < self->count; c++) {
        double slope = self->with_target[c];
        for (size_t f = 0; f < self->free_count; f++)
            slope -=
                self->products[c * self->count + self->freed[f]] * self->weights[self->freed[f]];
        if (self->weights[c] == 0 && slope > most) {
            most = slope;
            chosen = c;
        }
    }
    return chosen;
}

static bool solve_free(const solver *self, double *wanted)
{
    size_t size = self->free_count;
    g_autofree double *square = g_new(double, (size * size));
    for (size_t i = 0; i < size; i++) {
        wanted[i] = self->with_target[self->freed[i]];
        for (size_t j = 0; j < size; j++)
            square[i * size + j] = self->products[self->freed[i] * self->count + self->freed[j]];
    }
    gsl_matrix_view matrix = gsl_matrix_view_array(square, size, size);
    gsl_vector_view vector = gsl_vector_view_array(wanted, size);
    return gsl_linalg_cholesky_decomp1(&matrix.matrix) == GSL_SUCCESS &&
           gsl_linalg_cholesky_svx(&matrix.matrix, &vector.vector) == GSL_SUCCESS;
}

/* Moves the free weights towards `wanted` until one reaches 0, and holds that one. Returns whether
 * they got all the way. */
static bool advance(solver *self, const double *wanted)
{
    double share = 1;
    size_t blocked = self->free_count, kept = 0;
    for (size_t f = 0; f < self->free_count; f++) {
        double now = self->weights[self->freed[f]];
        if (wanted[f] <= 0 && now <= share * (now - wanted[f])) {
            share = now > 0 ? now / (now - wanted[f]) : 0;
            blocked = f;
        }
    }
    bool arrived = blocked == self->free_count;
    for (size_t f = 0; f < self->free_count; f++) {
        double *weight = &self->weights[self->freed[f]];
        *weight = f == blocked ? 0 : MAX(0, *weight + share * (wanted[f] - *weight));
        if (*weight > 0)
            self->freed[kept++] = self->freed[f];
    }
    self->free_count = kept;
    return arrived || kept == 0;
}

void nonnegative_solve(const double *products, const double *with_target, size_t count,
                       double *weights)
{
    g_autofree size_t *freed = g_new(size_t, count);
    g_autofree double *wanted = g_new(double, count);
    solver self = {products, with_target, count, weights, freed, 0};
    for (size_t c = 0; c < count; c++)
        weights[c] = 0;
    gsl_set_error_handler_off(); /* Its default aborts where rounding makes a matrix singular. */
    /* Rounding could also make one column come and go for ever. */
    for (size_t steps = 3 * count, added; steps && (added = steepest(&self)) < count; steps--) {
        freed[self.free_count++] = added;
        do {
            if (!solve_free(&self, wanted))
                return;
        } while (!advance(&self, wanted));
    }
}
