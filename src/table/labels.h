/* Numbering the distinct cells of a text column in order of appearance. */
#ifndef TABLE_LABELS_H
#define TABLE_LABELS_H

#include <glib.h>

typedef struct {
    GPtrArray *texts; /* NULL until the first label. */
    GHashTable *codes;
} labels;

/* The index of `text`, which is added if new. NULL yields NaN. */
double labels_code(labels *self, const char *text);

/* Hands over the texts, as table_add takes them, and clears `self`. */
GPtrArray *labels_finish(labels *self);
void labels_clear(labels *self);

#endif
