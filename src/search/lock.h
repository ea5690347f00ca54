/* One live search in a folder. The system ends a lock with its process, so none goes stale. */
#ifndef SEARCH_LOCK_H
#define SEARCH_LOCK_H

#include "base/error.h"

typedef struct folder_lock folder_lock;

/* Creates the folder if need be. Refuses one that another search holds. */
folder_lock *lock_take(const char *folder, GError **error);
void lock_free(folder_lock *self); /* Accepts NULL. */

/* False on a file system without locks, such as Lustre mounted without `flock`. */
bool lock_is_enforced(const folder_lock *self);

typedef enum { LOCK_IS_FREE, LOCK_IS_HELD, LOCK_IS_UNKNOWN } lock_state;

lock_state lock_inspect(const char *folder); /* Does not disturb a search that is starting. */

#endif
