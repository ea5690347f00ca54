/* Opening, writing and closing. Reading is in h5_read.c. */
#include "table/h5_private.h"

#include "base/file.h"

#include <errno.h>
#include <math.h>
#include <unistd.h>

enum { CHUNK_BYTES = 1 << 18 };

hid_t h5_start(void)
{
    /* After a failed close, the library's exit handler would crash. */
    H5dont_atexit();
    H5Eset_auto2(H5E_DEFAULT, NULL, NULL);
    hid_t access = H5Pcreate(H5P_FILE_ACCESS);
    /* Files are replaced, never changed in place, and parallel file systems often lack locks. */
    H5Pset_file_locking(access, false, true);
    return access;
}

char *h5_library(void)
{
    unsigned major = 0, minor = 0, release = 0;
    H5get_libversion(&major, &minor, &release);
    return g_strdup_printf("%u.%u.%u", major, minor, release);
}

void h5_free(h5_file *self)
{
    if (!self)
        return;
    if (self->id >= 0)
        H5Fclose(self->id);
    if (self->draft)
        unlink(self->draft);
    g_free(self->draft);
    g_free(self->path);
    g_free(self);
}

static void check(h5_file *self, hid_t result)
{
    if (result < 0 && !self->failed) {
        self->failed = true;
        self->cause = errno;
    }
}

static hid_t ordered_group_properties(hid_t class)
{
    hid_t properties = H5Pcreate(class);
    H5Pset_link_creation_order(properties, H5P_CRT_ORDER_TRACKED | H5P_CRT_ORDER_INDEXED);
    H5Pset_obj_track_times(properties, false);
    return properties;
}

static hid_t link_properties(void)
{
    hid_t properties = H5Pcreate(H5P_LINK_CREATE);
    H5Pset_char_encoding(properties, H5T_CSET_UTF8);
    return properties;
}

/* Of fixed length, because text of variable length lies outside the checksums. */
static hid_t text_type(size_t size)
{
    hid_t type = H5Tcopy(H5T_C_S1);
    H5Tset_size(type, size);
    H5Tset_strpad(type, H5T_STR_NULLPAD);
    H5Tset_cset(type, H5T_CSET_UTF8);
    return type;
}

static void set_attribute(h5_file *self, const char *object, const char *key, hid_t type,
                          const void *data)
{
    if (self->failed)
        return;
    g_auto(h5_id) space = H5Screate(H5S_SCALAR);
    hid_t attribute = H5Acreate_by_name(self->id, object, key, type, space, H5P_DEFAULT,
                                        H5P_DEFAULT, H5P_DEFAULT);
    check(self, H5Awrite(attribute, type, data));
    check(self, H5Aclose(attribute));
}

void h5_set_text(h5_file *self, const char *object, const char *key, const char *text)
{
    g_auto(h5_id) type = text_type(MAX(strlen(text), 1));
    set_attribute(self, object, key, type, text);
}

void h5_set_number(h5_file *self, const char *object, const char *key, double value)
{
    set_attribute(self, object, key, H5T_NATIVE_DOUBLE, &value);
}

h5_file *h5_create(const char *path, const char *format, int version)
{
    g_auto(h5_id) access = h5_start();
    /* The oldest layout whose metadata has checksums throughout. */
    H5Pset_libver_bounds(access, H5F_LIBVER_V110, H5F_LIBVER_V110);
    g_auto(h5_id) creation = ordered_group_properties(H5P_FILE_CREATE);
    h5_file *self = g_new(h5_file, 1);
    *self = (h5_file){.path = g_strdup(path), .draft = file_draft_name(path)};
    check(self, self->id = H5Fcreate(self->draft, H5F_ACC_TRUNC, creation, access));
    errno = 0;
    h5_set_text(self, "/", H5_FORMAT_KEY, format);
    set_attribute(self, "/", H5_VERSION_KEY, H5T_NATIVE_INT, &version);
    return self;
}

void h5_put_group(h5_file *self, const char *name)
{
    if (self->failed)
        return;
    g_auto(h5_id) link = link_properties();
    g_auto(h5_id) creation = ordered_group_properties(H5P_GROUP_CREATE);
    check(self, H5Gclose(H5Gcreate2(self->id, name, link, creation, H5P_DEFAULT)));
}

/* Checksums need chunks. Even ones leave no padding to speak of in the last. */
static hsize_t chunk_length(size_t count, size_t item_bytes)
{
    size_t chunks = count * item_bytes / CHUNK_BYTES + 1;
    return (count + chunks - 1) / chunks;
}

static hid_t create_dataset(h5_file *self, const char *name, hid_t type, hsize_t count)
{
    g_auto(h5_id) space = H5Screate_simple(1, &count, NULL);
    g_auto(h5_id) link = link_properties();
    g_auto(h5_id) creation = H5Pcreate(H5P_DATASET_CREATE);
    H5Pset_obj_track_times(creation, false);
    if (count) {
        H5Pset_chunk(creation, 1, (hsize_t[]){chunk_length(count, H5Tget_size(type))});
        if (H5Tget_class(type) == H5T_STRING)
            H5Pset_deflate(creation, 1);
        H5Pset_fletcher32(creation);
    }
    hid_t dataset = H5Dcreate2(self->id, name, type, space, link, creation, H5P_DEFAULT);
    check(self, dataset);
    return dataset;
}

static void put(h5_file *self, const char *name, hid_t type, const void *data, size_t count)
{
    if (self->failed)
        return;
    hid_t dataset = create_dataset(self, name, type, count);
    if (count)
        check(self, H5Dwrite(dataset, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, data));
    check(self, H5Dclose(dataset));
}

void h5_put_numbers(h5_file *self, const char *name, const double *values, size_t count)
{
    put(self, name, H5T_NATIVE_DOUBLE, values, count);
}

void h5_put_bytes(h5_file *self, const char *name, const void *data, size_t size)
{
    put(self, name, H5T_NATIVE_UINT8, data, size);
}

void h5_put_texts(h5_file *self, const char *name, const char *const *texts, size_t count)
{
    if (self->failed)
        return;
    size_t width = 1;
    for (size_t i = 0; i < count; i++)
        width = MAX(width, strlen(texts[i]));
    g_auto(h5_id) type = text_type(width);
    hid_t dataset = create_dataset(self, name, type, count);
    hsize_t chunk = chunk_length(count, width);
    g_autofree char *padded = g_malloc_n(chunk, width);
    for (hsize_t first = 0; first < count && !self->failed; first += chunk) {
        hsize_t length = MIN(chunk, count - first);
        for (size_t i = 0; i < length; i++)
            strncpy(padded + i * width, texts[first + i], width);
        g_auto(h5_id) memory = H5Screate_simple(1, &length, NULL);
        g_auto(h5_id) space = H5Dget_space(dataset);
        H5Sselect_hyperslab(space, H5S_SELECT_SET, &first, NULL, &length, NULL);
        check(self, H5Dwrite(dataset, type, memory, space, H5P_DEFAULT, padded));
    }
    check(self, H5Dclose(dataset));
}

static hid_t create_matrix(h5_file *self, const char *name, hsize_t rows, hsize_t columns)
{
    g_auto(h5_id) space =
        H5Screate_simple(2, (hsize_t[]){0, 0}, (hsize_t[]){H5S_UNLIMITED, H5S_UNLIMITED});
    g_auto(h5_id) link = link_properties();
    g_auto(h5_id) creation = H5Pcreate(H5P_DATASET_CREATE);
    H5Pset_obj_track_times(creation, false);
    H5Pset_chunk(creation, 2, (hsize_t[]){MAX(rows, 64), columns});
    H5Pset_fill_value(creation, H5T_NATIVE_DOUBLE, &(double){NAN});
    H5Pset_shuffle(creation);
    H5Pset_deflate(creation, 1);
    H5Pset_fletcher32(creation);
    return H5Dcreate2(self->id, name, H5T_NATIVE_DOUBLE, space, link, creation, H5P_DEFAULT);
}

void h5_append_rows(h5_file *self, const char *name, const double *values, size_t rows,
                    size_t columns)
{
    if (self->failed || !rows)
        return;
    hid_t dataset = H5Lexists(self->id, name, H5P_DEFAULT) > 0
                        ? H5Dopen2(self->id, name, H5P_DEFAULT)
                        : create_matrix(self, name, rows, columns);
    hsize_t size[2] = {0}, added[] = {rows, columns};
    g_auto(h5_id) before = H5Dget_space(dataset);
    H5Sget_simple_extent_dims(before, size, NULL);
    check(self, H5Dset_extent(dataset, (hsize_t[]){size[0] + rows, MAX(size[1], columns)}));
    g_auto(h5_id) memory = H5Screate_simple(2, added, NULL);
    g_auto(h5_id) space = H5Dget_space(dataset);
    H5Sselect_hyperslab(space, H5S_SELECT_SET, (hsize_t[]){size[0], 0}, NULL, added, NULL);
    check(self, H5Dwrite(dataset, H5T_NATIVE_DOUBLE, memory, space, H5P_DEFAULT, values));
    check(self, H5Dclose(dataset));
}

bool h5_commit(h5_file *self, GError **error)
{
    if (self->id >= 0)
        check(self, H5Fclose(self->id));
    self->id = H5I_INVALID_HID; /* Closing again after a failure would crash. */
    if (self->failed)
        return error_failed(error, "%s: cannot write: %s", self->path,
                            self->cause ? g_strerror(self->cause) : "HDF5 refused the data");
    g_autofree char *draft = g_steal_pointer(&self->draft);
    return file_commit(draft, self->path, error);
}
