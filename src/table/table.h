/* A table: named columns of equal length. Never changed after loading, so threads may share one. */
#ifndef TABLE_TABLE_H
#define TABLE_TABLE_H

#include "base/error.h"
#include "base/quantity.h"

#include <stdio.h>

typedef struct table table;

typedef struct {
    quantity about;
    double *values;    /* One per row; NaN is a missing value. */
    GPtrArray *labels; /* For a text column, its distinct cells, which `values` index; or NULL. */
} table_column;

/* An empty table. `source` names it in messages. */
table *table_new(const char *source, size_t rows);
void table_free(table *self); /* Accepts NULL. */
G_DEFINE_AUTOPTR_CLEANUP_FUNC(table, table_free)

/* Appends a column and takes `values` and `labels`. With NULL `values`, all are missing. */
table_column *table_add(table *self, const quantity *about, double *values, GPtrArray *labels);

const char *table_source(const table *self);
size_t table_rows(const table *self);
size_t table_width(const table *self);
const table_column *table_at(const table *self, size_t index);
const table_column *table_find(const table *self, const char *name); /* NULL if absent. */

/* As table_find, but an absent column is an error that suggests the nearest name. */
const table_column *table_require(const table *self, const char *name, GError **error);

/* As table_require, but text in the column is an error that names its line and the cell. */
const table_column *table_require_numbers(const table *self, const char *name, GError **error);

/* True for a column of names, such as workloads or hosts. False for a column of numbers, and for
 * one that is text only because of stray cells, which table_require_numbers reports. */
bool table_holds_names(const table_column *column);

/* True for a column of time stamps or row numbers, which is no input unless it is named. */
bool table_holds_time(const table_column *column);

/* The line of the file that holds `row`, or 0 if the file has no lines. */
size_t table_line(const table *self, size_t row);

/* Records that `row` is on `line`, and so on down. Call it with rising rows, while loading. */
void table_set_line(table *self, size_t row, size_t line);

/* The cell of a text column, or NULL if it is missing. */
const char *table_label(const table_column *column, size_t row);

/* Reads HDF5 or delimited text, whichever `path` holds; "-" is text on standard input. */
table *table_read(const char *path, GError **error);

/* The same, but quicker: it may pass over the columns that are not among `wanted`. */
table *table_read_some(const char *path, const char *const *wanted, GError **error);

/* For readers. False if table_find could not give this column for any of `wanted`, in any case.
 * With NULL, all are wanted. */
bool table_may_want(const char *const *wanted, const char *name);

/* Records a column that was passed over, so that messages can still suggest it. */
void table_pass_over(table *self, const char *name);

/* Writes HDF5 if `path` ends in .h5 or .hdf5, else CSV, atomically; "-" is standard output. */
bool table_write(const table *self, const char *path, GError **error);

#endif
