/* From a search's outcome to the model that the user gets. On rank 0. */
#ifndef SEARCH_DELIVER_H
#define SEARCH_DELIVER_H

#include "search/problem.h"

/* Drops from the front what cannot be proved to obey the user's directions, and holds the rest to
 * the floor. Applies --pick if this is the last stage. */
bool deliver_constrain(evolver_outcome *outcome, problem *task, const settings *stage, bool is_last,
                       GError **error);

/* The last step's formula, without the floor that deliver_constrain may have put under it. */
const expr_node *deliver_sum(const model *delivered);

/* Fits the weights of the last step's terms again, on all complete rows. */
void deliver_refit(model *chosen, problem *task, const settings *stage);

/* For each input, how much the training error rises when its values are shuffled, in the target's
 * unit. The caller frees the result. */
double *deliver_importance(const model *chosen, const problem *task);

#endif
