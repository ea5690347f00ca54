/* A YAML file as a tree of scalars, lists and maps, each of which knows its line. */
#ifndef BASE_YAML_H
#define BASE_YAML_H

#include "base/error.h"

typedef enum { YAML_IS_SCALAR, YAML_IS_LIST, YAML_IS_MAP } yaml_shape;

typedef struct yaml_value yaml_value;
struct yaml_value {
    yaml_shape shape;
    char *path; /* Of its file. */
    size_t line;
    char *key;  /* Its key in the map that holds it, or NULL. */
    char *text; /* A scalar's text, "" for null; NULL for a list or a map. */
    size_t count;
    yaml_value **items; /* A list's items or a map's values, in the file's order. */
};

bool yaml_names_file(const char *path); /* Whether it ends in .yaml or .yml, in any case. */

/* Reads the one document in `path`. Aliases are copied out and `<<` merges maps. Refuses repeated
 * keys, and more than 1 MiB, 32 levels or 100,000 values. */
yaml_value *yaml_load(const char *path, GError **error);
void yaml_free(yaml_value *root); /* Accepts NULL. */
G_DEFINE_AUTOPTR_CLEANUP_FUNC(yaml_value, yaml_free)

/* Bad input at `value`, as "path:line: cause". Yields false. */
#define yaml_fail(value, error, ...) error_at(error, (value)->path, (value)->line, __VA_ARGS__)

bool yaml_expect(const yaml_value *self, yaml_shape shape, GError **error);

/* Checks that `self` is a map with no key outside the NULL-terminated `known`. */
bool yaml_check_keys(const yaml_value *self, const char *const *known, GError **error);

const yaml_value *yaml_find(const yaml_value *map, const char *key); /* NULL if absent. */
const yaml_value *yaml_require(const yaml_value *map, const char *key, GError **error);

/* Each reads `self` into its result. A NULL `self`, as yaml_find gives for an absent key, succeeds
 * and leaves the result as it was. */
bool yaml_text(const yaml_value *self, const char **text, GError **error); /* Borrowed. */
bool yaml_number(const yaml_value *self, double *number, GError **error);
bool yaml_duration(const yaml_value *self, double *seconds, GError **error);
/* A path, resolved against the file's folder. The caller frees it. */
bool yaml_path(const yaml_value *self, char **path, GError **error);
/* A list of scalars, or one scalar. The caller frees it. */
bool yaml_texts(const yaml_value *self, GStrv *texts, GError **error);

#endif
