#include "table/h5_private.h"

#include "base/memory.h"
#include "table/doubles.h"

#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <unistd.h>

bool h5_recognise(const char *path)
{
    /* Looking into a pipe would consume it. */
    if (!g_file_test(path, G_FILE_TEST_IS_REGULAR))
        return false;
    h5_release(&(h5_id){h5_start()});
    return H5Fis_hdf5(path) > 0;
}

h5_file *h5_open(const char *path, GError **error)
{
    if (access(path, R_OK) != 0) {
        error_set_at(error, path, 0, "%s", g_strerror(errno));
        return NULL;
    }
    g_auto(h5_id) properties = h5_start();
    hid_t id = H5Fopen(path, H5F_ACC_RDONLY, properties);
    /* Only the first look at a damaged header fails; later ones get what came before the damage. */
    g_auto(h5_id) root = H5Gopen2(id, "/", H5P_DEFAULT);
    if (root < 0) {
        H5Fclose(id);
        error_set_at(error, path, 0, "%s",
                     h5_recognise(path)
                         ? "the HDF5 file is damaged, cut short or still being written"
                         : "not an HDF5 file");
        return NULL;
    }
    h5_file *self = g_new(h5_file, 1);
    *self = (h5_file){.id = id, .path = g_strdup(path)};
    return self;
}

const char *h5_path(const h5_file *self)
{
    return self->path;
}

char *h5_format(const h5_file *self)
{
    return h5_text(self, "/", H5_FORMAT_KEY);
}

bool h5_expect_format(const h5_file *self, const char *format, int newest, GError **error)
{
    g_autofree char *found = h5_format(self);
    if (!found)
        return error_at(error, self->path, 0, "not an evowatt %s", format);
    if (!g_str_equal(found, format))
        return error_at(error, self->path, 0, "this is a %s, not a %s%s", found, format,
                        g_str_equal(found, "recording") ? "; 'evowatt align' makes a table of it"
                                                        : "");
    double version = h5_number(self, "/", H5_VERSION_KEY, 0);
    if (version > newest)
        return error_at(error, self->path, 0,
                        "a %s of version %g needs a newer evowatt; this one reads up to version %d",
                        format, version, newest);
    return version >= 1 || error_at(error, self->path, 0, "the %s has no version", format);
}

static bool unreadable(const h5_file *self, const char *name, GError **error)
{
    return error_at(error, self->path, 0, "cannot read '%s': the file is damaged", name);
}

static herr_t collect_link(G_GNUC_UNUSED hid_t group, const char *name, const H5L_info_t *info,
                           void *names)
{
    if (info->type == H5L_TYPE_HARD)
        g_strv_builder_add(names, name);
    return 0;
}

GStrv h5_list(const h5_file *self, const char *group, GError **error)
{
    g_auto(h5_id) id = H5Gopen2(self->id, group, H5P_DEFAULT);
    g_auto(h5_id) creation = H5Gget_create_plist(id);
    unsigned order = 0;
    H5Pget_link_creation_order(creation, &order);
    g_autoptr(GStrvBuilder) names = g_strv_builder_new();
    if (H5Literate(id, order ? H5_INDEX_CRT_ORDER : H5_INDEX_NAME, H5_ITER_INC, NULL, collect_link,
                   names) < 0) {
        unreadable(self, group, error);
        return NULL;
    }
    return g_strv_builder_end(names);
}

GStrv h5_fields(const h5_file *self, const char *name)
{
    g_auto(h5_id) dataset = H5Dopen2(self->id, name, H5P_DEFAULT);
    g_auto(h5_id) type = H5Dget_type(dataset);
    g_autoptr(GStrvBuilder) names = g_strv_builder_new();
    for (int i = 0; i < H5Tget_nmembers(type); i++) {
        char *field = H5Tget_member_name(type, (unsigned)i);
        g_strv_builder_add(names, field);
        H5free_memory(field);
    }
    return g_strv_builder_end(names);
}

static hid_t stored_type(hid_t dataset, const char *field)
{
    if (!field)
        return H5Dget_type(dataset);
    g_auto(h5_id) record = H5Dget_type(dataset);
    int index = H5Tget_member_index(record, field);
    return index < 0 ? H5I_INVALID_HID : H5Tget_member_type(record, (unsigned)index);
}

static h5_content content_of(hid_t type)
{
    switch (H5Tget_class(type)) {
    case H5T_INTEGER:
    case H5T_FLOAT:
    case H5T_ENUM:
        return H5_NUMBERS;
    case H5T_BITFIELD: /* The truth values of pandas. */
        return H5Tget_size(type) == 1 ? H5_NUMBERS : H5_OTHER;
    case H5T_STRING:
        return H5_TEXTS;
    case H5T_COMPOUND:
        return H5_RECORDS;
    case H5T_NO_CLASS:
        return H5_ABSENT;
    default:
        return H5_OTHER;
    }
}

h5_shape h5_describe(const h5_file *self, const char *name, const char *field)
{
    g_auto(h5_id) object = H5Oopen(self->id, name, H5P_DEFAULT);
    if (object < 0 || H5Iget_type(object) == H5I_GROUP)
        return (h5_shape){.content = object < 0 ? H5_ABSENT : H5_GROUP};
    g_auto(h5_id) type = stored_type(object, field);
    g_auto(h5_id) space = H5Dget_space(object);
    hsize_t sizes[H5S_MAX_RANK] = {0};
    h5_shape shape = {content_of(type), H5Sget_simple_extent_dims(space, sizes, NULL), sizes[0], 1};
    if (shape.rank == 0)
        shape.rows = (size_t)H5Sget_simple_extent_npoints(space);
    for (int i = 1; i < shape.rank; i++)
        if (!g_size_checked_mul(&shape.columns, shape.columns, sizes[i]))
            shape.content = H5_OTHER;
    return shape;
}

/* Describes a dataset that must have `content` and fit in memory at `item_bytes` a value. */
static bool expect(const h5_file *self, const char *name, const char *field, h5_content content,
                   size_t item_bytes, h5_shape *shape, GError **error)
{
    *shape = h5_describe(self, name, field);
    const char *subject = field ? field : name;
    if (shape->content == H5_ABSENT)
        return error_at(error, self->path, 0, "'%s' is missing or damaged", subject);
    if (shape->content != content)
        return error_at(error, self->path, 0, "'%s' does not hold %s", subject,
                        content == H5_TEXTS ? "text" : "numbers");
    return memory_holds((double)shape->rows * (double)shape->columns * (double)item_bytes) ||
           error_at(error, self->path, 0, "'%s' is larger than this machine's memory", subject);
}

static bool read_as(const h5_file *self, const char *name, const char *field, hid_t type,
                    size_t first, size_t rows, void *data, GError **error)
{
    if (!rows)
        return true;
    g_auto(h5_id) dataset = H5Dopen2(self->id, name, H5P_DEFAULT);
    g_auto(h5_id) wanted = field ? H5Tcreate(H5T_COMPOUND, H5Tget_size(type)) : H5Tcopy(type);
    if (field)
        H5Tinsert(wanted, field, 0, type);
    g_auto(h5_id) space = H5Dget_space(dataset);
    hsize_t start[H5S_MAX_RANK] = {first}, sizes[H5S_MAX_RANK];
    int rank = H5Sget_simple_extent_dims(space, sizes, NULL);
    sizes[0] = rows;
    if (rank > 0)
        H5Sselect_hyperslab(space, H5S_SELECT_SET, start, NULL, sizes, NULL);
    g_auto(h5_id) memory = H5Screate_simple(rank, sizes, NULL);
    if (H5Dread(dataset, wanted, memory, space, H5P_DEFAULT, data) >= 0)
        return true;
    g_auto(h5_id) creation = H5Dget_create_plist(dataset);
    if (H5Pall_filters_avail(creation) == 0)
        return error_at(error, self->path, 0,
                        "'%s' has a compression that HDF5 lacks here; save it with gzip or none",
                        name);
    return unreadable(self, name, error);
}

bool h5_read_rows(const h5_file *self, const char *name, const char *field, size_t first,
                  size_t rows, double *values, GError **error)
{
    g_auto(h5_id) dataset = H5Dopen2(self->id, name, H5P_DEFAULT);
    g_auto(h5_id) type = stored_type(dataset, field);
    if (H5Tget_class(type) != H5T_BITFIELD)
        return read_as(self, name, field, H5T_NATIVE_DOUBLE, first, rows, values, error);
    size_t count = rows * h5_describe(self, name, field).columns;
    g_autofree uint8_t *flags = g_malloc0(count + 1);
    if (!read_as(self, name, field, H5T_NATIVE_B8, first, rows, flags, error))
        return false;
    for (size_t i = 0; i < count; i++)
        values[i] = flags[i];
    return true;
}

double *h5_get_numbers(const h5_file *self, const char *name, const char *field, size_t *count,
                       GError **error)
{
    h5_shape shape;
    if (!expect(self, name, field, H5_NUMBERS, sizeof(double), &shape, error))
        return NULL;
    *count = shape.rows * shape.columns;
    g_autofree double *values = doubles_resize(NULL, *count);
    return h5_read_rows(self, name, field, 0, shape.rows, values, error) ? g_steal_pointer(&values)
                                                                         : NULL;
}

GByteArray *h5_get_bytes(const h5_file *self, const char *name, GError **error)
{
    h5_shape shape;
    if (!expect(self, name, NULL, H5_NUMBERS, 1, &shape, error))
        return NULL;
    if (shape.rows * shape.columns > G_MAXUINT) {
        error_set_at(error, self->path, 0, "'%s' is larger than the limit of 4 GiB", name);
        return NULL;
    }
    g_autoptr(GByteArray) bytes = g_byte_array_new();
    g_byte_array_set_size(bytes, (guint)(shape.rows * shape.columns));
    return read_as(self, name, NULL, H5T_NATIVE_UINT8, 0, shape.rows, bytes->data, error)
               ? g_steal_pointer(&bytes)
               : NULL;
}

/* Text as the library gave it: pointers to free, or padded cells that need not end in NUL. */
typedef struct {
    char *data;
    size_t count, width;
    bool variable, spaced;
} raw_texts;

static raw_texts allocate_texts(hid_t type, size_t count)
{
    size_t width = H5Tget_size(type);
    return (raw_texts){g_try_malloc0_n(count + 1, width), count, width,
                       H5Tis_variable_str(type) > 0, H5Tget_strpad(type) == H5T_STR_SPACEPAD};
}

static void clear_texts(raw_texts *self)
{
    for (size_t i = 0; self->data && self->variable && i < self->count; i++)
        H5free_memory(((char **)self->data)[i]);
    g_free(self->data);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(raw_texts, clear_texts)

static char *text_at(const raw_texts *self, size_t index)
{
    const char *cell = self->data + index * self->width;
    if (self->variable)
        return g_utf8_make_valid(*(char **)cell ? *(char **)cell : "", -1);
    char *text = g_utf8_make_valid(cell, (gssize)strnlen(cell, self->width));
    return self->spaced ? g_strchomp(text) : text;
}

static bool repeats(const raw_texts *self, size_t index)
{
    const char *cell = self->data + index * self->width;
    return index > 0 && (self->variable ? g_strcmp0(((char **)cell)[0], ((char **)cell)[-1])
                                        : memcmp(cell, cell - self->width, self->width)) == 0;
}

static GStrv unpack_texts(const raw_texts *self)
{
    GStrv texts = g_new0(char *, self->count + 1);
    for (size_t i = 0; i < self->count; i++)
        texts[i] = text_at(self, i);
    return texts;
}

static bool read_texts(const h5_file *self, const char *name, const char *field, raw_texts *raw,
                       GError **error)
{
    g_auto(h5_id) dataset = H5Dopen2(self->id, name, H5P_DEFAULT);
    g_auto(h5_id) stored = stored_type(dataset, field);
    g_auto(h5_id) type = H5Tget_native_type(stored, H5T_DIR_DEFAULT);
    h5_shape shape;
    if (!expect(self, name, field, H5_TEXTS, H5Tget_size(type) + 32, &shape, error))
        return false;
    *raw = allocate_texts(type, shape.rows * shape.columns);
    return raw->data ? read_as(self, name, field, type, 0, shape.rows, raw->data, error)
                     : unreadable(self, name, error);
}

GStrv h5_get_texts(const h5_file *self, const char *name, const char *field, GError **error)
{
    g_auto(raw_texts) raw = {0};
    return read_texts(self, name, field, &raw, error) ? unpack_texts(&raw) : NULL;
}

double *h5_get_labels(const h5_file *self, const char *name, const char *field,
                      bool (*is_missing)(const char *), label_set *labels, GError **error)
{
    g_auto(raw_texts) raw = {0};
    if (!read_texts(self, name, field, &raw, error))
        return NULL;
    double *codes = doubles_resize(NULL, raw.count), code = NAN;
    for (size_t i = 0; i < raw.count; codes[i++] = code)
        if (!repeats(&raw, i)) {
            g_autofree char *text = text_at(&raw, i);
            code = labels_code(labels, is_missing(text) ? NULL : text);
        }
    return codes;
}

GStrv h5_texts(const h5_file *self, const char *object, const char *key)
{
    g_auto(h5_id) attribute = H5Aopen_by_name(self->id, object, key, H5P_DEFAULT, H5P_DEFAULT);
    if (attribute < 0)
        return NULL;
    g_auto(h5_id) type = H5Aget_type(attribute);
    g_auto(h5_id) space = H5Aget_space(attribute);
    hssize_t count = H5Sget_simple_extent_npoints(space);
    if (content_of(type) != H5_TEXTS || count < 1)
        return NULL;
    g_auto(raw_texts) raw = allocate_texts(type, (size_t)count);
    return raw.data && H5Aread(attribute, type, raw.data) >= 0 ? unpack_texts(&raw) : NULL;
}

char *h5_text(const h5_file *self, const char *object, const char *key)
{
    g_auto(GStrv) texts = h5_texts(self, object, key);
    return texts && !texts[1] ? g_strdup(texts[0]) : NULL;
}

double h5_number(const h5_file *self, const char *object, const char *key, double otherwise)
{
    g_auto(h5_id) attribute = H5Aopen_by_name(self->id, object, key, H5P_DEFAULT, H5P_DEFAULT);
    g_auto(h5_id) space = H5Aget_space(attribute);
    double value;
    return H5Sget_simple_extent_npoints(space) == 1 &&
                   H5Aread(attribute, H5T_NATIVE_DOUBLE, &value) >= 0
               ? value
               : otherwise;
}
