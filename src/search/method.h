/* From a stage's settings to the evolver that carries them out. */
#ifndef SEARCH_METHOD_H
#define SEARCH_METHOD_H

#include "search/settings.h"

typedef struct {
    char *grammar_text; /* Empty for a network. */
    grammar *rules;
    dataset *data;
    evolver *evolver;
    double goal_error; /* The stage is over once its best error is below this. */
} method;

/* Checks, on rank 0 and before any search, that the settings suit these inputs. */
bool method_check(const settings *stage, const sample *rows, GError **error);

/* Collective. `rows` is NULL except on rank 0, and `context` gets its dataset from them. */
method *method_new(const settings *stage, const sample *rows, evolver_context context,
                   GError **error);
void method_free(method *self); /* Collective. Accepts NULL. */
G_DEFINE_AUTOPTR_CLEANUP_FUNC(method, method_free)

uint32_t method_default_islands(const settings *stage);

#endif
