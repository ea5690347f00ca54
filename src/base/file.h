/* Reading small text files, and replacing files so that a kill leaves the old or the new one. */
#ifndef BASE_FILE_H
#define BASE_FILE_H

#include "base/error.h"

/* The whole of a UTF-8 file, without its byte-order mark. Refuses one over `limit_bytes`.
 * The caller frees the result. */
char *file_read_text(const char *path, size_t limit_bytes, GError **error);

/* Writes `text` to `path` atomically and durably. */
bool file_replace(const char *path, const char *text, GError **error);

/* Refuses a path whose folder is missing, or that holds something other than a regular file. */
bool file_check_destination(const char *path, GError **error);

/* True if both exist and are one file, under whatever names or links. */
bool file_is_same(const char *one, const char *other);

/* The name under which to write what file_commit will move to `path`. The caller frees it. */
char *file_draft_name(const char *path);

/* Syncs the closed file `draft`, renames it to `path` and syncs the folder.
 * On failure the draft is removed and `path` is as it was. */
bool file_commit(const char *draft, const char *path, GError **error);

#endif
