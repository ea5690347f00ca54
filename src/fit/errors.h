/* The error measures that are reported to users. Rows are not weighted. */
#ifndef FIT_ERRORS_H
#define FIT_ERRORS_H

#include "model/file.h"

/* Starts as {0}. */
typedef struct {
    size_t rows, nonzero_rows;
    double squares, absolutes, relatives, largest;
    double origin, excess, excess_squares; /* The first measurement, and all the others' over it. */
} error_sums;

typedef struct {
    size_t rows;
    double rmse, mae, max_error;
    double mape; /* In percent, over the rows whose measurement is not 0. */
    double r2;
    double cv; /* The coefficient of variation: RMSE over the mean measurement. */
} error_measures;

/* A prediction that is not finite makes the errors infinite. */
static inline void errors_add(error_sums *self, double predicted, double measured)
{
    double miss = isnan(predicted) ? INFINITY : fabs(predicted - measured);
    if (!self->rows++)
        self->origin = measured;
    self->squares += miss * miss;
    self->absolutes += miss;
    self->largest = MAX(self->largest, miss);
    if (measured != 0) {
        self->nonzero_rows++;
        self->relatives += miss / fabs(measured);
    }
    double excess = measured - self->origin;
    self->excess += excess;
    self->excess_squares += excess * excess;
}

error_measures errors_measure(const error_sums *self);
json_t *errors_to_json(const error_measures *self);

#endif
