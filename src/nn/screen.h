/* Among hundreds of inputs, gradient steps fit the noise before they find the few that matter. So a
 * round on a wide table keeps only those that a linear fit takes up, and some others by chance. */
#ifndef NN_SCREEN_H
#define NN_SCREEN_H

#include "nn/batch.h"

enum { SCREEN_MOST_INPUTS = 32 };

/* Clears some of `allowed`, if more than SCREEN_MOST_INPUTS are set. */
void screen_inputs(const batch *rows, const kernel *variant, bool *allowed, random_stream *random);

#endif
