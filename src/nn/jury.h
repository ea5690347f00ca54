/* The default search's final choice. */
#ifndef NN_JURY_H
#define NN_JURY_H

#include "nn/champion.h"
#include "nn/nn.h"

/* The one to drop from a list that has grown too long. */
guint jury_most_dispensable(const GArray *finalists);

bool jury_choose(const evolver_context *context, const nn_settings *settings, const coding *codings,
                 size_t coding_count, GArray *finalists, const sample *rows,
                 evolver_outcome *outcome, GError **error);

#endif
