/* What the harnesses share. A harness reads its input as the program would, uses the result, and
 * aborts where a promise is broken. */
#ifndef TESTS_FUZZ_H
#define TESTS_FUZZ_H

#include "search/job.h"
#include "telemetry/recipe.h"

#include <stdint.h>

/* Each harness defines this. A NUL follows the data. Returns false if the input was refused. */
bool fuzz_one(const char *data, size_t size, GError **error);

/* Runs fuzz_one, and checks that a refusal is one of bad input. Returns it, or NULL. */
GError *fuzz_run(const void *data, size_t size);

/* Writes a scratch file, and returns its path. */
const char *fuzz_file(const char *name, const void *data, size_t size);

/* Reads and describes the logs, and aligns them unless that makes very many rows. */
bool fuzz_align(const recipe *plan, GError **error);
bool fuzz_log(const char *path, const char *format, GError **error);

job *fuzz_job(const char *text, size_t size, GError **error); /* From a file, without options. */

/* Reads a table, looks at each column and writes it out. */
bool fuzz_table(const char *path, GError **error);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

#endif
