/* Tables as HDF5: our own layout of a dataset per column, and those of h5py and pandas. */
#ifndef TABLE_TABLE_H5_H
#define TABLE_TABLE_H5_H

#include "table/table.h"

table *table_read_h5(const char *path, const char *const *wanted, GError **error);
bool table_write_h5(const table *self, const char *path, GError **error);

bool table_h5_is_ours(const char *path); /* True for a file that table_write_h5 wrote. */

#endif
