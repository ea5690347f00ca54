/* What `fit` shows while it runs, and at the end. */
#ifndef CLI_FIT_OUTPUT_H
#define CLI_FIT_OUTPUT_H

#include "search/search.h"

void fit_print_note(const char *sentence);

/* A bar on a terminal, and otherwise a line now and then. */
void fit_print_progress(const search_progress *now);

/* Shows the result of the search whose files are in `folder`, and writes its report there. */
bool fit_present(const json_t *summary, const char *folder, GError **error);

#endif
