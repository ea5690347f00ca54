/* status.json: how a search is getting on. */
#ifndef SEARCH_STATUS_H
#define SEARCH_STATUS_H

#include "model/file.h"

/* The folder's status, with its best model so far under "model". "state" is running, finished,
 * stopped, failed, or killed for a search that is gone without a word. */
json_t *status_read(const char *folder, GError **error);

#endif
