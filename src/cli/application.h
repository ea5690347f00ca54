/* A model and a table as `predict` and `score` take them. */
#ifndef CLI_APPLICATION_H
#define CLI_APPLICATION_H

#include "search/apply.h"

typedef struct {
    model *model;
    table *table;
    bound_inputs inputs;
    size_t rows;
} application;

/* Starts from {0}. The table is sure to have the model's inputs, and with a `group` also that
 * column and the target. Notes the rows that lie outside the training range. */
bool application_open(application *self, const char *model_path, const char *table_path,
                      const char *group, GError **error);
void application_clear(application *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(application, application_clear)

#endif
