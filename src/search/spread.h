/* How wide a model's prediction intervals are. */
#ifndef SEARCH_SPREAD_H
#define SEARCH_SPREAD_H

#include "search/problem.h"

/* Sets the model's spread from its held-out rows and the search's unseen predictions. */
void spread_calibrate(model *chosen, const problem *task, const double *predicted,
                      const GArray *unseen);

#endif
