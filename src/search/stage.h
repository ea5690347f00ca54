/* A running job, and one stage of it. For this folder only. */
#ifndef SEARCH_STAGE_H
#define SEARCH_STAGE_H

#include "base/clock.h"
#include "island/archipelago.h"
#include "search/checkpoint.h"
#include "search/lock.h"
#include "search/pace.h"
#include "search/records.h"
#include "search/search.h"

typedef struct {
    const job *whole;
    const search_listener *listener;
    const kernel *kernel;
    uint32_t islands;

    /* The rest is used on rank 0 only. */
    GPtrArray *tables;   /* For each stage. */
    GPtrArray *held_out; /* For each stage, the workloads that later stages hold out. */
    problem *first;    /* The first stage's, from the check of the job until that stage takes it. */
    GPtrArray *models; /* Of the finished stages. */
    records records;
    json_t *summary; /* Of the model in model.json. */

    folder_lock *lock;
    checkpoint *saved; /* Its times are always current, and its islands as last saved. */
    json_t *layout;    /* Of this process. */
    bool progressed;   /* This process has added a generation. */
    double loading_s, choosing_s;

    /* On the monotonic clock. The search's clock reads 0 at `origin_s`, once that is set. */
    double launch_s, origin_s, allocation_end_s;
    double checkpoint_due_s, status_due_s;
    double saving_s; /* How long the last checkpoint took. */
    json_t *status;  /* What status.json holds. */
} search;

/* A stage under way. */
typedef struct {
    size_t number;
    problem *task; /* On rank 0. */
    evolver *evolver;
    archipelago *islands;
    archipelago_state now;

    /* On rank 0. */
    pace pace;
    uint64_t first_generations, saved_generations; /* When this process took over, and on disk. */
    double evolving_s;                             /* In this process. */
    double preview_due_s;
    double pass_s; /* From pace_pass. */
} running_stage;

/* Tells the listener, on rank 0. */
void search_note(const search *self, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* On rank 0. Locks the folder, and sets `saved` to the checkpoint that is there or to a new one.
 * Changes nothing in a folder that it refuses. */
bool search_claim(search *self, json_t *identity, GError **error);

/* Collective. Searches, and on rank 0 adds the stage's model and records, and writes them. */
bool stage_run(search *self, size_t number, GError **error);

/* On rank 0. Appends the stage's model to `models`, and returns its object in the records. */
json_t *stage_conclude(search *self, size_t number, problem *task, evolver *chooser,
                       const GPtrArray *finalists, const GPtrArray *histories, GError **error);

/* Each is collective, and can fail on rank 0 only. */

bool stage_save(search *self, running_stage *stage, GError **error); /* The checkpoint. */

/* Chooses a model and writes it: the last stage's as model.json with its records, and an earlier
 * one's as stageN.json. A preview leaves the search as it was. */
bool stage_publish(search *self, const running_stage *stage, GError **error);
bool stage_preview(search *self, const running_stage *stage, GError **error);

/* On rank 0. When that stage's time is up, judging by the running one's table. NaN without a
 * --time. */
double stage_budget(const search *self, const running_stage *stage, size_t number);

/* On rank 0. Tells the listener and, now and then, status.json. */
void stage_report(search *self, const running_stage *stage, bool is_final);

/* On rank 0. Writes status.json for the last time. `cause` is NULL for a finished search. */
void search_report_end(search *self, const GError *cause);

#endif
