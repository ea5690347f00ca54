/* Tables as delimited text. */
#ifndef TABLE_CSV_H
#define TABLE_CSV_H

#include "table/table.h"

table *csv_read(const char *path, const char *const *wanted, GError **error);
bool csv_write(const table *self, const char *path, GError **error);

#endif
