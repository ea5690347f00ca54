/* What the reading and the writing half of the HDF5 wrapper share. */
#ifndef TABLE_H5_PRIVATE_H
#define TABLE_H5_PRIVATE_H

#include "table/h5.h"

#include <hdf5.h>

#define H5_FORMAT_KEY "evowatt_format"
#define H5_VERSION_KEY "evowatt_version"

struct h5_file {
    hid_t id;
    char *path;
    char *draft; /* NULL when reading, and after the commit. */
    bool failed;
    int cause;
};

/* An identifier that is released at the end of its scope. Datasets that were written are closed
 * by hand instead, as a full disk may show only there. */
typedef hid_t h5_id;

static inline void h5_release(const h5_id *id)
{
    if (*id >= 0)
        H5Idec_ref(*id);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(h5_id, h5_release)

/* Prepares the library, and returns the access properties for any file. */
hid_t h5_start(void);

#endif
