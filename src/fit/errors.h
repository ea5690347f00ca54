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
void errors_add(error_sums *self, double predicted, double measured);
error_measures errors_measure(const error_sums *self);
json_t *errors_to_json(const error_measures *self);

#endif
