/* Readings of the target that are far beyond all others, such as a meter's 65535. */
#ifndef SEARCH_WILD_H
#define SEARCH_WILD_H

#include "search/problem.h"

/* Refuses a few such rows where squared errors would let them decide the model. The papers'
 * presets take the rows as they are. */
bool wild_check(const problem *task, const settings *stage, GError **error);

#endif
