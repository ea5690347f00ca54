/* A job: one search, or several stages, each of which may use the models of the earlier ones. */
#ifndef SEARCH_JOB_H
#define SEARCH_JOB_H

#include "search/settings.h"

typedef struct {
    settings *stages;
    size_t count;
} job;

/* `path` is a YAML job file or a table. options[i] is the command line's text for
 * settings_table[i], or NULL, and overrides the file. */
job *job_load(const char *path, const char *const *options, GError **error);
void job_free(job *self); /* Accepts NULL. */
G_DEFINE_AUTOPTR_CLEANUP_FUNC(job, job_free)

/* The share of the job's time by which that stage must end. Stages share it equally, but the two
 * of a grey-box model count as one. */
double job_time_share(const job *self, size_t number);

/* The number of the stage that predicts `target` (for a grey-box model, its second), or -1. */
long job_find_stage(const job *self, const char *target);

static inline const settings *job_last(const job *self)
{
    return &self->stages[self->count - 1];
}

#endif
