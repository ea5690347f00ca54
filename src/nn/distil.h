/* The default search's final choice: one network that learns what the jury says. */
#ifndef NN_DISTIL_H
#define NN_DISTIL_H

#include "nn/jury.h"
#include "nn/nn.h"

/* As the evolver's `choose`, from the champions of all islands. */
bool distil_choose(const evolver_context *context, const nn_settings *settings,
                   const coding *codings, const GArray *champions, const sample *rows,
                   evolver_outcome *outcome, GError **error);

#endif
