/* Numbering the distinct cells of a text column in order of appearance. */
#ifndef TABLE_LABELS_H
#define TABLE_LABELS_H

#include <glib.h>

typedef struct {
    GPtrArray *texts; /* NULL until the first label. */
    GHashTable *codes;
} label_set;

/* The index of `text`, which is added if new. NULL yields NaN. */
double labels_code(label_set *self, const char *text);

/* The index here of what `code` stands for in `texts`. NaN, or any number if `texts` is NULL, is
 * returned as it is. */
double labels_recode(label_set *self, const GPtrArray *texts, double code);

/* Hands over the texts, as table_add takes them, and clears `self`. */
GPtrArray *labels_finish(label_set *self);
void labels_clear(label_set *self);

#endif
