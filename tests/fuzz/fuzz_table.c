/* The input is a table's file. fuzz_hdf5.c reaches further into the HDF5 reader. */
#include "fuzz.h"

bool fuzz_one(const char *data, size_t size, GError **error)
{
    return fuzz_table(fuzz_file("table", data, size), error);
}
