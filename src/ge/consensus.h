/* From the finalists of all islands to one formula of each size. */
#ifndef GE_CONSENSUS_H
#define GE_CONSENSUS_H

#include "ge/finalist.h"

bool consensus_choose(const evolver_context *context, const workshop *shop, GPtrArray *finalists,
                      const sample *rows, evolver_outcome *outcome, GError **error);

#endif
