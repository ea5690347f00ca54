/* What one stage learns from: its inputs, and its rows split into folds and a held-out part.
 * Only rank 0 has one. */
#ifndef SEARCH_PROBLEM_H
#define SEARCH_PROBLEM_H

#include "fit/shift.h"
#include "search/apply.h"
#include "search/job.h"

typedef struct {
    const job *whole;
    size_t number;
    const table *source;
    /* The finished models of the earlier stages. With NULL, a stand-in column takes the place of
     * each, which lets a job be checked before any search starts. */
    model *const *earlier;
    /* The names of the workloads that later stages hold out, and so this one must. It adds its own.
     */
    GHashTable *held_out;
} problem_source;

typedef struct {
    const table *source;
    sample training;
    const sample *kept;      /* The same or, past --max-rows, a draw from it. */
    shifted_sample searched; /* Those as the evolvers see them. */
    bool *is_held_out;
    size_t training_rows, held_out_rows;
    bool folds_are_blocks;
    workloads groups;
    GPtrArray *notes; /* Sentences for the user. */

    /* The arrays that `training` shows. */
    GArray *inputs, *rules;
    GPtrArray *columns, *made;
    double *weight;     /* 0 for rows that are held out or incomplete. */
    double *all_weight; /* 0 only for rows that are incomplete. */
    uint8_t *fold;
    drawn_sample thinned;
} problem;

problem *problem_new(const problem_source *from, GError **error); /* Borrows the table. */
void problem_free(problem *self);                                 /* Accepts NULL. */
G_DEFINE_AUTOPTR_CLEANUP_FUNC(problem, problem_free)

void problem_note(problem *self, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* The range of `column` over the rows with a positive `weight`. */
interval problem_range(const problem *self, const double *column, const double *weight);

bool problem_excludes(const settings *stage, const char *name);

/* The columns that are inputs if the user names none. Notes the others. The caller frees it. */
GPtrArray *problem_default_inputs(problem *self, const problem_source *from);

/* The steps of problem_new, each in its own file. */
bool problem_choose_inputs(problem *self, const problem_source *from, GError **error);
bool problem_split(problem *self, const problem_source *from, GError **error);

#endif
