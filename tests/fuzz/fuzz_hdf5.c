/* The input describes an HDF5 file, which is then read as a table, a log or a checkpoint, as its
 * first line says. Mutating a file's bytes would test little but the HDF5 library. Each other line
 * is
 *
 *     PATH group
 *     PATH link OTHER_PATH
 *     PATH[@ATTRIBUTE] TYPE SHAPE VALUE...
 *
 * A TYPE is one in `type_of`, or FIELD:TYPE,FIELD:TYPE... for records. A SHAPE is such as 3x2, or -
 * for one value. Values repeat as needed; a bytes value is the text itself, with shape -. */
#include "fuzz.h"

#include "search/checkpoint.h"
#include "support.h"

#include <hdf5.h>

enum { MOST_VALUES = 1000, MOST_RANK = 3, TEXT_BYTES = 24 };

static hid_t type_of(const char *name)
{
    if (g_str_equal(name, "text") || g_str_equal(name, "vartext")) {
        hid_t text = H5Tcopy(H5T_C_S1);
        H5Tset_size(text, *name == 'v' ? H5T_VARIABLE : TEXT_BYTES);
        return text;
    }
    return H5Tcopy(g_str_equal(name, "int")      ? H5T_NATIVE_INT64
                   : g_str_equal(name, "flag")   ? H5T_NATIVE_B8
                   : g_str_equal(name, "bytes")  ? H5T_NATIVE_UINT8
                   : g_str_equal(name, "opaque") ? H5T_NATIVE_OPAQUE
                                                 : H5T_NATIVE_DOUBLE);
}

static hid_t record_of(const char *listed)
{
    g_auto(GStrv) words = g_strsplit_set(listed, ":,", 0);
    hid_t record = H5Tcreate(H5T_COMPOUND, TEXT_BYTES * g_strv_length(words));
    for (size_t i = 0; words[i] && words[i + 1]; i += 2) {
        hid_t field = type_of(words[i + 1]);
        H5Tinsert(record, words[i], TEXT_BYTES * i, field);
        H5Tclose(field);
    }
    return record;
}

/* Stores one value of `type`, from the next of the words. */
static void store(char *to, hid_t type, GStrv words, size_t *used)
{
    H5T_class_t class = H5Tget_class(type);
    for (int i = 0; class == H5T_COMPOUND && i < H5Tget_nmembers(type); i++) {
        hid_t field = H5Tget_member_type(type, (unsigned)i);
        store(to + H5Tget_member_offset(type, (unsigned)i), field, words, used);
        H5Tclose(field);
    }
    if (class == H5T_COMPOUND)
        return;
    *used = words[*used] ? *used : 0;
    const char *word = words[(*used)++];
    if (class == H5T_FLOAT)
        *(double *)to = g_ascii_strtod(word, NULL);
    else if (class != H5T_STRING)
        memcpy(to, &(gint64){g_ascii_strtoll(word, NULL, 10)}, H5Tget_size(type));
    else if (H5Tis_variable_str(type))
        *(const char **)to = word;
    else
        g_strlcpy(to, word, TEXT_BYTES);
}

static hid_t space_of(const char *shape)
{
    g_auto(GStrv) words = g_strsplit(shape, "x", MOST_RANK);
    hsize_t sizes[MOST_RANK], room = MOST_VALUES;
    int rank = 0;
    for (; words[rank] && *shape != '-'; rank++) {
        sizes[rank] = g_ascii_strtoull(words[rank], NULL, 10) % (room + 1);
        room /= MAX(sizes[rank], 1);
    }
    return H5Screate_simple(rank, sizes, NULL);
}

static void put_values(hid_t file, char *path, GStrv words)
{
    bool raw = g_str_equal(words[0], "bytes");
    hid_t type = strchr(words[0], ':') ? record_of(words[0]) : type_of(words[0]);
    hid_t space =
        raw ? H5Screate_simple(1, &(hsize_t){strlen(words[2])}, NULL) : space_of(words[1]);
    size_t count = (size_t)H5Sget_simple_extent_npoints(space), width = H5Tget_size(type), used = 0;
    g_autofree char *values = raw ? g_strdup(words[2]) : g_malloc0_n(count + 1, width);
    for (size_t i = 0; !raw && i < count; i++)
        store(values + i * width, type, words + 2, &used);
    char *key = strchr(path, '@');
    if (key) {
        *key++ = '\0';
        hid_t made =
            H5Acreate_by_name(file, path, key, type, space, H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT);
        H5Awrite(made, type, values);
        H5Aclose(made);
    } else {
        hid_t made = H5Dcreate2(file, path, type, space, H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT);
        H5Dwrite(made, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, values);
        H5Dclose(made);
    }
    H5Sclose(space);
    H5Tclose(type);
}

static void build(const char *path, GStrv lines)
{
    H5Eset_auto2(H5E_DEFAULT, NULL, NULL);
    hid_t file = H5Fcreate(path, H5F_ACC_TRUNC, H5P_DEFAULT, H5P_DEFAULT);
    g_assert(file >= 0); /* It fails if a reader has left the file open. */
    for (; *lines; lines++) {
        g_auto(GStrv) words = g_strsplit(*lines, " ", 0);
        guint count = g_strv_length(words);
        if (count == 2)
            H5Gclose(H5Gcreate2(file, words[0], H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT));
        else if (count == 3)
            H5Lcreate_hard(file, words[2], file, words[0], H5P_DEFAULT, H5P_DEFAULT);
        else if (count > 3)
            put_values(file, words[0], words + 1);
    }
    H5Fclose(file);
}

bool fuzz_one(const char *data, G_GNUC_UNUSED size_t size, GError **error)
{
    const char *path = scratch_file("checkpoint.h5", NULL);
    g_auto(GStrv) lines = g_strsplit(data, "\n", 0);
    build(path, lines);
    if (g_str_has_prefix(data, "table"))
        return fuzz_table(path, error);
    if (g_str_has_prefix(data, "log"))
        return fuzz_log(path, NULL, error);
    g_autofree char *folder = g_path_get_dirname(path);
    g_autoptr(GError) damage = NULL;
    g_autoptr(checkpoint) saved = checkpoint_load(folder, &damage, error);
    return saved != NULL;
}
