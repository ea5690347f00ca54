/* A search's folder, read back. Values that its JSON files lack are NULL or NaN. */
#ifndef REPORT_RUN_H
#define REPORT_RUN_H

#include "model/file.h"
#include "table/table.h"

typedef struct {
    char *folder;
    model *model;
    json_t *summary, *plots;
    table *front, *history;
    size_t stage_count;
} fit_run;

/* One stage of a run, which it borrows. */
typedef struct {
    const fit_run *run;
    size_t number;
    json_t *facts, *plots;     /* Its objects in summary.json and plots.json. */
    const char *target, *unit; /* `unit` may be NULL. */
    const char *method;
    bool has_held_out;
    json_t *errors, *linear_errors; /* On the held-out rows if there are any, else on training. */
} fit_stage;

fit_run *fit_run_read(const char *folder, GError **error);
void fit_run_free(fit_run *self); /* Accepts NULL. */
G_DEFINE_AUTOPTR_CLEANUP_FUNC(fit_run, fit_run_free)

fit_stage fit_run_stage(const fit_run *self, size_t number);
fit_stage fit_run_last_stage(const fit_run *self);

/* A column of `front` or `history` that fit_run_read has checked. */
const double *fit_run_column(const table *source, const char *name);

#endif
