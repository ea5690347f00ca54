/* The final fit of a sum of terms, in double precision and by QR. */
#ifndef FIT_WEIGHTS_H
#define FIT_WEIGHTS_H

#include "fit/sample.h"

/* Fills in weights[0], the intercept, and weights[1 + t] for terms[t], under the sample's loss.
 * `ridge` is a share of each term's variance. False if a term is not finite on some row. */
bool weights_fit(const sample *rows, const expr *terms, size_t count, double ridge,
                 double *weights);

/* The intercept plus the weighted terms. With NULL `weights`, just the terms' sum. */
expr weights_sum(const expr *terms, size_t count, const double *weights);

/* Moves the terms' tunable constants downhill by Levenberg-Marquardt. With `weighted`, the weights
 * are fitted again at each step. */
void weights_tune_constants(const sample *rows, expr *terms, size_t count, bool weighted);

#endif
