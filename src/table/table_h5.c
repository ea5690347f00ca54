#include "table/table_h5.h"

#include "base/file.h"
#include "table/cell.h"
#include "table/doubles.h"
#include "table/h5.h"
#include "table/layout.h"

#include <math.h>

enum {
    TABLE_VERSION = 1,
    MOST_NESTING = 16,
    MOST_COLUMNS = LAYOUT_MOST_COLUMNS,
    SLAB_VALUES = 1 << 18
};

bool table_write_h5(const table *self, const char *path, GError **error)
{
    if (!file_check_destination(path, error))
        return false;
    g_autoptr(h5_file) file = h5_create(path, "table", TABLE_VERSION);
    size_t rows = table_rows(self);
    for (size_t i = 0; i < table_width(self); i++) {
        const table_column *column = table_at(self, i);
        const quantity *about = &column->about;
        /* To HDF5 a slash is a group, and a dot the current one. */
        g_autoptr(GString) name = g_string_new(g_str_equal(about->name, ".") ? "%2E" : about->name);
        g_string_replace(name, "/", "%2F", 0);
        if (column->labels) {
            g_autofree const char **texts = g_new(const char *, rows + 1);
            for (size_t row = 0; row < rows; row++)
                texts[row] = isnan(column->values[row]) ? "" : table_label(column, row);
            h5_put_texts(file, name->str, texts, rows);
        } else {
            h5_put_numbers(file, name->str, column->values, rows);
        }
        if (!g_str_equal(name->str, about->name))
            h5_set_text(file, name->str, "column", about->name);
        if (about->unit)
            h5_set_text(file, name->str, "unit", about->unit);
        if (about->kind)
            h5_set_text(file, name->str, "kind", about->kind);
        if (about->period_s > 0)
            h5_set_number(file, name->str, "period_s", about->period_s);
    }
    return h5_commit(file, error);
}

typedef struct {
    const h5_file *file;
    bool native;
    const char *const *wanted;
    table *result; /* Made when the first column tells the number of rows. */
    GError **error;
} reader;

#define refuse(in, ...) error_at((in)->error, h5_path((in)->file), 0, __VA_ARGS__)

/* `dataset`, if there is one, may have attributes that describe the column. */
static quantity describe(const reader *in, const char *header, const char *dataset)
{
    quantity about = in->native ? (quantity){.name = g_strdup(header)} : cell_read_header(header);
    if (dataset) {
        char *name = h5_text(in->file, dataset, "column");
        if (name) {
            g_free(about.name);
            about.name = name;
        }
        for (const char *const *key = (const char *[]){"unit", "units", NULL}; *key; key++)
            if (!about.unit)
                about.unit = h5_text(in->file, dataset, *key);
        about.kind = in->native ? h5_text(in->file, dataset, "kind") : NULL;
        about.period_s = h5_number(in->file, dataset, "period_s", 0);
        g_autofree char *pandas_type = h5_text(in->file, dataset, "value_type");
        if (!about.kind && pandas_type && g_str_has_prefix(pandas_type, "datetime"))
            about.kind = g_strdup("time");
    }
    return about;
}

/* Takes `about`, `values` and `texts`, even on failure. Without values, it is passed over. */
static bool add(reader *in, quantity about, size_t rows, double *values, GPtrArray *texts)
{
    if (values && !texts && !doubles_all_finite(values, rows))
        for (size_t row = 0; row < rows; row++)
            values[row] = isfinite(values[row]) ? values[row] : NAN;
    if (!in->result)
        in->result = table_new(h5_path(in->file), rows);
    bool fits = true;
    if (rows != table_rows(in->result))
        fits = refuse(in, "'%s' has %zu rows, but the columns before it have %zu", about.name, rows,
                      table_rows(in->result));
    else if (table_find(in->result, about.name))
        fits = refuse(in, "two columns are named '%s'", about.name);
    if (values)
        table_add(in->result, &about, values, texts);
    else
        table_pass_over(in->result, about.name);
    quantity_clear(&about);
    return fits;
}

static bool is_empty(const char *text)
{
    return !*text;
}

/* By its header alone, which saves reading attributes. One with an escape is named by those. */
static bool is_wanted(const reader *in, const char *header)
{
    quantity about = describe(in, header, NULL);
    bool wanted = strchr(header, '%') || table_may_want(in->wanted, about.name);
    quantity_clear(&about);
    return wanted;
}

static bool add_vector(reader *in, const char *header, const char *dataset, const char *field,
                       h5_shape shape)
{
    if (!is_wanted(in, header))
        return add(in, describe(in, header, NULL), shape.rows, NULL, NULL);
    label_set codes = {0};
    double *values = shape.content == H5_TEXTS
                         ? h5_get_labels(in->file, dataset, field,
                                         in->native ? is_empty : cell_is_missing, &codes, in->error)
                         : h5_get_numbers(in->file, dataset, field, &shape.rows, in->error);
    return values && add(in, describe(in, header, field ? NULL : dataset), shape.rows, values,
                         labels_finish(&codes));
}

/* Reads a slab of rows at a time, so that the matrix is never held beside its columns. */
static bool add_matrix(reader *in, const char *dataset, GStrv headers)
{
    h5_shape shape = h5_describe(in->file, dataset, NULL);
    if (shape.content != H5_NUMBERS || shape.rank != 2 || shape.columns > MOST_COLUMNS)
        return refuse(in, "'%s' is not a matrix of numbers with at most %d columns", dataset,
                      MOST_COLUMNS);
    if (g_strv_length(headers) != shape.columns)
        return refuse(in, "'%s' has %zu columns, but there are %u names", dataset, shape.columns,
                      g_strv_length(headers));
    if (!doubles_check_room(h5_path(in->file), (double)shape.rows, (double)shape.columns,
                            in->error))
        return false;
    g_autoptr(GPtrArray) columns = g_ptr_array_new_with_free_func(g_free);
    for (size_t i = 0; i < shape.columns; i++)
        g_ptr_array_add(columns, doubles_resize(NULL, shape.rows));
    size_t slab_rows = SLAB_VALUES / MAX(shape.columns, 1);
    g_autofree double *slab = g_new(double, SLAB_VALUES);
    for (size_t first = 0; shape.columns && first < shape.rows; first += slab_rows) {
        size_t rows = MIN(slab_rows, shape.rows - first);
        if (!h5_read_rows(in->file, dataset, NULL, first, rows, slab, in->error))
            return false;
        for (size_t i = 0; i < shape.columns; i++)
            for (size_t row = 0; row < rows; row++)
                ((double *)columns->pdata[i])[first + row] = slab[row * shape.columns + i];
    }
    for (size_t i = 0; i < shape.columns; i++)
        if (!add(in, describe(in, headers[i], dataset), shape.rows,
                 g_steal_pointer(&columns->pdata[i]), NULL))
            return false;
    return true;
}

static bool pickled(reader *in, const char *group, const char *what)
{
    const char *path = h5_path(in->file);
    return refuse(in,
                  "pandas pickled the %s of this frame, which only Python reads. Save it again: "
                  "pandas.read_hdf('%s', '%s').to_hdf('plain.h5', key='df', format='table', "
                  "data_columns=True)",
                  what, path, group);
}

static bool add_records(reader *in, const char *dataset, const char *pandas_group)
{
    g_auto(GStrv) fields = h5_fields(in->file, dataset);
    if (!doubles_check_room(h5_path(in->file), (double)h5_describe(in->file, dataset, NULL).rows,
                            g_strv_length(fields), in->error))
        return false;
    for (GStrv field = fields; *field; field++) {
        if (pandas_group && g_str_has_prefix(*field, "values_block_"))
            return pickled(in, pandas_group, "column names");
        if (!(pandas_group && g_str_equal(*field, "index")) &&
            !add_vector(in, *field, dataset, *field, h5_describe(in->file, dataset, *field)))
            return false;
    }
    return true;
}

/* A frame's column names, which are numbers if it was given none. */
static GStrv frame_names(reader *in, const char *dataset)
{
    if (h5_describe(in->file, dataset, NULL).content != H5_NUMBERS)
        return h5_get_texts(in->file, dataset, NULL, in->error);
    size_t count;
    g_autofree double *numbers = h5_get_numbers(in->file, dataset, NULL, &count, in->error);
    GStrv names = numbers ? g_new0(char *, count + 1) : NULL;
    for (size_t i = 0; names && i < count; i++)
        names[i] = g_strdup_printf("%g", numbers[i]);
    return names;
}

/* The fixed layout of pandas groups columns into a block per type; axis0 has their true order. */
static bool add_frame(reader *in, const char *group)
{
    g_autofree char *axis = g_build_path("/", group, "axis0", NULL);
    h5_content content = h5_describe(in->file, axis, NULL).content;
    if (content == H5_ABSENT)
        return refuse(in,
                      "the frame has columns on several levels; flatten them and save it again");
    if (content == H5_OTHER)
        return pickled(in, group, "column names");
    g_auto(GStrv) order = frame_names(in, axis);
    if (!order)
        return false;
    reader blocks = {in->file, .error = in->error};
    bool read = true;
    for (int i = 0; read && i < h5_number(in->file, group, "nblocks", 0); i++) {
        g_autofree char *items = g_strdup_printf("%s/block%d_items", group, i);
        g_autofree char *values = g_strdup_printf("%s/block%d_values", group, i);
        g_auto(GStrv) names = frame_names(in, items);
        h5_shape shape = h5_describe(in->file, values, NULL);
        read =
            names && (shape.content != H5_NUMBERS ? pickled(in, group, "text columns")
                      : shape.rank == 1 && *names ? add_vector(&blocks, *names, values, NULL, shape)
                                                  : add_matrix(&blocks, values, names));
    }
    g_autoptr(table) unordered = blocks.result;
    if (!read || !unordered)
        return read;
    in->result = table_new(h5_path(in->file), table_rows(unordered));
    g_autofree char *index = g_build_path("/", group, "axis1", NULL);
    g_autofree char *index_name = h5_text(in->file, index, "name");
    /* "N." is None, pickled: an index without a name is only row numbers. */
    if (index_name && !g_str_equal(index_name, "N.") &&
        !add_vector(in, index_name, index, NULL, h5_describe(in->file, index, NULL)))
        return false;
    for (GStrv name = order; *name; name++) {
        table_column *column = (table_column *)table_require(unordered, *name, in->error);
        if (!column)
            return false;
        table_add(in->result, &column->about, g_steal_pointer(&column->values), NULL);
    }
    return true;
}

static const char *const name_keys[] = {"columns",  "column_names",  "names", "header",
                                        "colnames", "feature_names", NULL};

/* From an attribute of the matrix or its group, or a dataset beside it; else NAME0, NAME1... */
static GStrv matrix_names(reader *in, const char *group, const char *name, size_t columns)
{
    g_autofree char *dataset = g_build_path("/", group, name, NULL);
    for (const char *const *key = name_keys; *key; key++) {
        g_autofree char *beside = g_build_path("/", group, *key, NULL);
        GStrv names = h5_texts(in->file, dataset, *key);
        names = names ? names : h5_texts(in->file, group, *key);
        names = names ? names : h5_get_texts(in->file, beside, NULL, NULL);
        if (names && names[0] && !names[1]) {
            g_auto(GStrv) joined = names;
            names = g_strsplit(joined[0], ",", 0);
            for (GStrv each = names; *each; each++)
                g_strstrip(*each);
        }
        if (names)
            return names;
    }
    GStrv names = g_new0(char *, MIN(columns, MOST_COLUMNS) + 1);
    for (size_t i = 0; i < MIN(columns, MOST_COLUMNS); i++)
        names[i] = g_strdup_printf("%s%zu", name, i);
    return names;
}

static bool add_dataset(reader *in, const char *group, const char *name, h5_shape shape,
                        bool beside_matrix)
{
    g_autofree char *dataset = g_build_path("/", group, name, NULL);
    bool names_matrix =
        beside_matrix && shape.content == H5_TEXTS && g_strv_contains(name_keys, name);
    if (shape.content == H5_ABSENT)
        return refuse(in, "cannot read '%s': the file is damaged", name);
    if (shape.content == H5_GROUP || shape.rank == 0 || names_matrix)
        return true;
    if (shape.content == H5_RECORDS && shape.columns == 1)
        return add_records(in, dataset, NULL);
    if (shape.columns == 1)
        return add_vector(in, name, dataset, NULL, shape);
    g_auto(GStrv) names = matrix_names(in, group, name, shape.columns);
    return add_matrix(in, dataset, names);
}

static bool add_group(reader *in, const char *group, int depth)
{
    g_autofree char *pandas_type = h5_text(in->file, group, "pandas_type");
    if (g_strcmp0(pandas_type, "frame") == 0)
        return add_frame(in, group);
    if (g_strcmp0(pandas_type, "frame_table") == 0) {
        g_autofree char *dataset = g_build_path("/", group, "table", NULL);
        g_autofree char *categories = g_build_path("/", group, "meta", NULL);
        if (h5_describe(in->file, categories, NULL).content == H5_GROUP)
            return refuse(in, "the frame has categorical columns, stored as codes; convert them "
                              "with .astype(str) and save it again");
        return add_records(in, dataset, group);
    }
    g_auto(GStrv) members = h5_list(in->file, group, in->error);
    if (!members)
        return false;
    g_autoptr(GPtrArray) groups = g_ptr_array_new_with_free_func(g_free);
    g_autofree h5_shape *shapes = g_new(h5_shape, g_strv_length(members));
    bool has_matrix = false;
    double rows = 0, columns = 0;
    for (GStrv member = members; *member; member++) {
        g_autofree char *path = g_build_path("/", group, *member, NULL);
        h5_shape shape = shapes[member - members] = h5_describe(in->file, path, NULL);
        has_matrix |= shape.columns > 1;
        if (shape.rank > 0 && (shape.columns > 1 || is_wanted(in, *member))) {
            rows = MAX(rows, (double)shape.rows);
            columns += (double)shape.columns;
        }
        if (shape.content == H5_GROUP)
            g_ptr_array_add(groups, g_steal_pointer(&path));
    }
    if (!doubles_check_room(h5_path(in->file), rows, columns, in->error))
        return false;
    for (GStrv member = members; *member; member++)
        if (!add_dataset(in, group, *member, shapes[member - members], has_matrix))
            return false;
    if (in->result || !groups->len || depth == MOST_NESTING)
        return true;
    if (groups->len > 1)
        return refuse(in, "holds several groups, such as '%s' and '%s'; save one table per file",
                      (char *)groups->pdata[0], (char *)groups->pdata[1]);
    return add_group(in, groups->pdata[0], depth + 1);
}

table *table_read_h5(const char *path, const char *const *wanted, GError **error)
{
    g_autoptr(h5_file) file = h5_open(path, error);
    if (!file)
        return NULL;
    g_autofree char *format = h5_format(file);
    if (format && !h5_expect_format(file, "table", TABLE_VERSION, error))
        return NULL;
    reader in = {file, format != NULL, wanted, NULL, error};
    bool read = add_group(&in, "/", 0) && (in.result || refuse(&in, "holds no columns"));
    g_autoptr(table) result = in.result;
    return read ? g_steal_pointer(&result) : NULL;
}

bool table_h5_is_ours(const char *path)
{
    g_autoptr(h5_file) file = h5_recognise(path) ? h5_open(path, NULL) : NULL;
    return file && h5_expect_format(file, "table", TABLE_VERSION, NULL);
}
