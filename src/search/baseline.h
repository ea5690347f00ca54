/* The linear model that a search has to beat. */
#ifndef SEARCH_BASELINE_H
#define SEARCH_BASELINE_H

#include "search/problem.h"

/* Each row's prediction by ridge regression on the training rows, with the penalty chosen by
 * cross-validation. Of over 100 inputs it takes 100, first those that `chosen` uses. The caller
 * frees the result. */
double *baseline_predict(const problem *task, const model *chosen);

#endif
