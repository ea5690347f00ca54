/* The part of a dataset that one island sees: some rows of each fold, some folds, some inputs. */
#ifndef FIT_VIEW_H
#define FIT_VIEW_H

#include "fit/dataset.h"

typedef struct {
    const dataset *data;
    const kernel *kernel;
    row_span slices[MOST_FOLDS]; /* Of the matrix. */
    size_t rows;                 /* A column of the view holds the slices one after another. */
    double factors[MOST_FOLDS];  /* Make each slice weigh as much as its whole fold. */
    bool hidden[MOST_FOLDS];     /* Folds that are scored, but have no part in fitness. */
    bool *allowed;               /* For each input. */
    float *roots, *response;     /* The view's copies of those columns. */
    /* For an absolute loss. Least squares approaches it when each row's root weight is damped
     * by how far a pilot formula missed it. `undamping` turns a column of misses into the loss. */
    float *damping, *undamping;
    uint64_t rows_hash; /* Equal for views whose columns are the same. */
} view;

/* Sees every fold and every input that varies, and at most about `most_rows` rows (0: all). */
view *view_new(const dataset *data, const kernel *variant, size_t most_rows, random_stream *random);
void view_free(view *self); /* Accepts NULL. */
G_DEFINE_AUTOPTR_CLEANUP_FUNC(view, view_free)

/* Hides a random share of the inputs, up to `most_share`: some views hide few, so that a law with
 * many inputs can be found whole. Required inputs stay, and so does at least one. */
void view_hide_inputs(view *self, double most_share, random_stream *random);

/* Fills `column` with the program's values times the view's root weights. Extends the program.
 * `column` has room for kernel_stride(rows) floats. */
void view_evaluate_weighted(const view *self, kernel_program *program, float *column);

/* `pilot` predicts the target from the matrix's columns. */
void view_damp(view *self, const expr *pilot);

#endif
