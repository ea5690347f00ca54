/* The one error domain. Its codes are the program's exit statuses. */
#ifndef BASE_ERROR_H
#define BASE_ERROR_H

#include <glib.h>
#include <stdbool.h>
#include <stddef.h>

#define EVOWATT_ERROR (error_quark())
enum { ERROR_FAILED = 1, ERROR_INPUT = 2, ERROR_STOPPED_EARLY = 75 };

GQuark error_quark(void);

/* Each sets `error` and yields false, so that `return error_input(...)` reads naturally.
 * They are macros so that static analysis sees the false. */

/* Something failed that is not the user's input: a full disk, a lost rank. */
#define error_failed(error, ...)                                                                   \
    (g_set_error(error, EVOWATT_ERROR, ERROR_FAILED, __VA_ARGS__), false)

/* Bad usage or input. */
#define error_input(error, ...) (g_set_error(error, EVOWATT_ERROR, ERROR_INPUT, __VA_ARGS__), false)

/* Bad input, as "path:line: cause", or "path: cause" when `line` is 0. */
#define error_at(error, path, line, ...) (error_set_at(error, path, line, __VA_ARGS__), false)

void error_set_at(GError **error, const char *path, size_t line, const char *format, ...)
    G_GNUC_PRINTF(4, 5);

/* "; did you mean 'x'?" for the candidate nearest to `name`, or "" if none is near.
 * The caller frees the result. */
char *error_suggestion(const char *name, const char *const *candidates, size_t count);

#endif
