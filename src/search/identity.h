/* What makes two commands the same search, so that one may go on from the other's checkpoint. */
#ifndef SEARCH_IDENTITY_H
#define SEARCH_IDENTITY_H

#include "search/settings.h"

/* The settings that shape the search, and checksums of the grammar and of each column. */
json_t *identity_of_stage(const settings *stage, const sample *rows, GError **error);

/* What differs between two lists of them, in words, or NULL. The caller frees it. */
char *identity_difference(const json_t *saved, const json_t *now);

#endif
