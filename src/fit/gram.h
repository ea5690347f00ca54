/* Least squares and cross-validation from dot products that are kept per fold. Once a new column's
 * products are known, fitting without any one fold costs no pass over the rows. */
#ifndef FIT_GRAM_H
#define FIT_GRAM_H

#include "fit/view.h"

/* Columns are numbered: the intercept, the response, then the terms. */
enum { GRAM_INTERCEPT, GRAM_RESPONSE, GRAM_TERMS, MOST_TERMS = KERNEL_MOST_UNKNOWNS - 2 };

/* A Gram matrix is a packed lower triangle of kernel_lanes. Lane f holds the product over fold f,
 * and the lane GRAM_SEEN holds it over all the folds that are not hidden. */
enum { GRAM_SEEN = MOST_FOLDS };

static inline size_t gram_entries(size_t terms)
{
    return (terms + GRAM_TERMS) * (terms + GRAM_TERMS + 1) / 2;
}

/* Fills in the row of column `number`, from `columns[0 .. number]`. */
void gram_add_row(kernel_lanes *gram, const view *seen, const float *const *columns, size_t number);

/* Some of a matrix's terms. */
typedef struct {
    size_t count;
    uint8_t terms[MOST_TERMS + 1];
} gram_subset;

/* Writes the matrix of those terms alone. */
void gram_select(kernel_lanes *out, const kernel_lanes *gram, const gram_subset *subset);

/* A term's variance over the seen folds. */
double gram_variance(const kernel_lanes *gram, size_t term);

/* In units of the standardised response: the intercept, then a weight per term of the subset. */
typedef struct {
    double weights[MOST_TERMS + 2];
    double seen_error; /* The mean loss on the folds that it was fitted to. */
} gram_fit;

/* fits[j] is the fit without the subset's term j, and fits[subset->count] is that with all. */
void gram_fit_each_without(const kernel_lanes *gram, const view *seen, const gram_subset *subset,
                           gram_fit *fits);

/* The mean loss of each fold. A seen fold is predicted from the other seen ones, and a hidden
 * fold from all of them. `weights` gets the fit to all seen folds. `ridge` is added to each term's
 * variance, as a share of it. `columns` are read only for an absolute loss. */
void gram_cross_validate(const kernel_lanes *gram, const view *seen, const gram_subset *subset,
                         double ridge, const float *const *columns, double *weights,
                         double losses[MOST_FOLDS]);

/* The same for weights that are given, not fitted. */
void gram_validate(const kernel_lanes *gram, const view *seen, const gram_subset *subset,
                   const double *weights, const float *const *columns, double losses[MOST_FOLDS]);

#endif
