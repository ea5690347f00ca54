/* checkpoint.h5: all that a search needs to go on, on any number of ranks. On rank 0. */
#ifndef SEARCH_CHECKPOINT_H
#define SEARCH_CHECKPOINT_H

#include "model/file.h"

/* A finished stage keeps its islands too: its model and records are made from them again. */
typedef struct {
    uint64_t generations, data_hash;
    GPtrArray *states; /* What GATHER_STATE gave; empty before the first generation. */
} saved_stage;

/* Where the time went, over all starts. Loading and the final choice are not part of it. */
typedef struct {
    double elapsed_s;
    double computing_s, waiting_s; /* The mean of the ranks. */
    double busiest_s;              /* Computing, by the rank that did most of it in each leg. */
    double io_s;                   /* Checkpoints, with their best model so far. */
} search_times;

typedef struct {
    json_t *identity; /* From identity_of_stage, for each stage of the job. */
    json_t *layout;   /* Of the last start. */
    char *slurm_job;  /* Likewise, or NULL. */
    uint64_t starts;  /* Those that added a generation. */
    search_times times;
    double record, record_at_s; /* The latest stage's last notable best error, and its time. */
    GArray *stages;             /* Of saved_stage, for those that have begun. */
} checkpoint;

checkpoint *checkpoint_new(void);
void checkpoint_free(checkpoint *self); /* Accepts NULL. */
G_DEFINE_AUTOPTR_CLEANUP_FUNC(checkpoint, checkpoint_free)

/* Begins the stage if it is the next. The result is valid until another is begun. */
saved_stage *checkpoint_stage(checkpoint *self, size_t number);

bool checkpoint_exists(const char *folder);

/* The folder's newest good checkpoint. If that is the previous one, `damage` says what is wrong
 * with the newest. */
checkpoint *checkpoint_load(const char *folder, GError **damage, GError **error);

/* Moves a damaged newest one out of the way, so that it never replaces the good previous one. */
void checkpoint_set_aside(const char *folder);

/* The newest becomes the previous. On failure both are as they were. */
bool checkpoint_save(const checkpoint *self, const char *folder, GError **error);

#endif
