/* The one wrapper of HDF5. Objects are named by their path in the file, such as "/" or "a/b".
 * HDF5 is not thread-safe: use it from one thread at a time. */
#ifndef TABLE_H5_H
#define TABLE_H5_H

#include "base/error.h"
#include "table/labels.h"

#include <stdint.h>

typedef struct h5_file h5_file;

/* Closes the file. One that was created and not committed is discarded. Accepts NULL. */
void h5_free(h5_file *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(h5_file, h5_free)

char *h5_library(void); /* The version of the library in use. The caller frees it. */

/* Writing goes to a draft, with checksums on data and metadata. The same calls give the same
 * bytes. The first failure is remembered, later calls do nothing, and h5_commit reports it. */

/* `format` says what the file holds, such as "table", and `version` in which layout. */
h5_file *h5_create(const char *path, const char *format, int version);

void h5_put_group(h5_file *self, const char *name); /* It keeps its members' order. */
void h5_put_numbers(h5_file *self, const char *name, const double *values, size_t count);
void h5_put_bytes(h5_file *self, const char *name, const void *data, size_t size);
void h5_put_texts(h5_file *self, const char *name, const char *const *texts, size_t count);
void h5_set_text(h5_file *self, const char *object, const char *key, const char *text);
void h5_set_number(h5_file *self, const char *object, const char *key, double value);

/* Adds rows to a matrix that the first call makes. If it widens, the earlier rows get NaN. */
void h5_append_rows(h5_file *self, const char *name, const double *values, size_t rows,
                    size_t columns);

/* Closes the draft and moves it to `path`, durably. On failure `path` is as it was. */
bool h5_commit(h5_file *self, GError **error);

/* Reading. */

typedef enum { H5_ABSENT, H5_GROUP, H5_NUMBERS, H5_TEXTS, H5_RECORDS, H5_OTHER } h5_content;

typedef struct {
    h5_content content;
    int rank;
    size_t rows, columns; /* The first dimension, and the product of the others. */
} h5_shape;

bool h5_recognise(const char *path); /* True for a regular file with HDF5's signature. */
h5_file *h5_open(const char *path, GError **error);
const char *h5_path(const h5_file *self);

/* What h5_create was told, or NULL for another program's file. The caller frees it. */
char *h5_format(const h5_file *self);

/* Refuses any other format, and a version above `newest`. */
bool h5_expect_format(const h5_file *self, const char *format, int newest, GError **error);

/* A group's members, in order of creation where that was kept, else by name. Links to other
 * places or files are left out. The caller frees the result. */
GStrv h5_list(const h5_file *self, const char *group, GError **error);

/* The names of the fields of a dataset of records. The caller frees the result. */
GStrv h5_fields(const h5_file *self, const char *name);

/* In these, `field` picks one field of a dataset of records, and is otherwise NULL. */
h5_shape h5_describe(const h5_file *self, const char *name, const char *field);

/* Reads `rows` rows from `first` into `values`, which has room for rows x columns. */
bool h5_read_rows(const h5_file *self, const char *name, const char *field, size_t first,
                  size_t rows, double *values, GError **error);

/* Each reads a whole dataset. The caller frees the result. */
double *h5_get_numbers(const h5_file *self, const char *name, const char *field, size_t *count,
                       GError **error);
GStrv h5_get_texts(const h5_file *self, const char *name, const char *field, GError **error);
GByteArray *h5_get_bytes(const h5_file *self, const char *name, GError **error);

/* As h5_get_texts, but each text is a code in `labels`, or NaN if `is_missing` says so. */
double *h5_get_labels(const h5_file *self, const char *name, const char *field,
                      bool (*is_missing)(const char *), label_set *labels, GError **error);

/* Attributes: NULL, or `otherwise`, if there is none of that type. The caller frees text. */
char *h5_text(const h5_file *self, const char *object, const char *key);
GStrv h5_texts(const h5_file *self, const char *object, const char *key);
double h5_number(const h5_file *self, const char *object, const char *key, double otherwise);

#endif
