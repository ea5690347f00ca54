/* From column names as users type them to the tables' own. */
#ifndef SEARCH_SPELLING_H
#define SEARCH_SPELLING_H

#include "search/job.h"

/* "power [W]" becomes `power`, and a name that a list has cut at its commas is joined again, so
 * that the rest of a search can compare names as text. A name that no column has is left as it is.
 * `tables` has a table for each stage. */
void spelling_follow_tables(job *whole, const GPtrArray *tables);

#endif
