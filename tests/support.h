/* What every unit test needs: cmocka, scratch files and two assertions. */
#ifndef TESTS_SUPPORT_H
#define TESTS_SUPPORT_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <glib.h>

/* A path in a folder that is removed at exit. If `text` is not NULL, the file is written. */
const char *scratch_file(const char *name, const char *text);

/* Within `tolerance` times the larger of 1 and |expected|. */
#define assert_close(actual, expected, tolerance)                                                  \
    support_check_close(actual, expected, tolerance, __FILE__, __LINE__)

/* `*error` is bad input whose message contains `part`. Clears it. */
#define assert_refused(error, part) support_check_refused(error, part, __FILE__, __LINE__)

void support_check_close(double actual, double expected, double tolerance, const char *file,
                         int line);
void support_check_refused(GError **error, const char *part, const char *file, int line);

#endif
