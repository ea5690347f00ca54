/* Ranks, nodes and messages: the only code that calls MPI. Without a launcher there is one rank and
 * MPI is never started. Call from the main thread only. "Collective" means all ranks must call. */
#ifndef COMM_COMM_H
#define COMM_COMM_H

#include "base/error.h"

#include <stdint.h>

/* Collective. Refuses to run as one of several copies that cannot reach each other. */
bool comm_start(GError **error);
void comm_finish(void); /* Collective. Does nothing unless MPI was started. */

/* Collective. Until comm_finish, each rank listens for another's heartbeat, which a thread sends
 * however busy that rank is. After `patience_s` of silence it calls `lost` from its own such thread
 * and aborts the job. Returns false where the MPI library allows no such thread. */
bool comm_watch(double patience_s, void (*lost)(int rank, double silent_s));

int comm_rank(void);
int comm_size(void);
int comm_nodes(void);
char *comm_library(void); /* The MPI library's name and version. The caller frees it. */

/* Collective. True if no rank has set `error`; else all get that of the lowest rank which has. */
bool comm_agree(GError **error);

/* Collective. Each value becomes the largest among the ranks. */
void comm_maximum(double *values, size_t count);
void comm_sum(uint64_t *values, size_t count); /* Collective. Each becomes the ranks' sum. */

/* Collective. Every rank's `bytes` become rank 0's. */
void comm_broadcast(GByteArray *bytes);
void comm_broadcast_value(void *value, size_t size); /* The same, where all know the size. */

/* Collective. On rank 0, a GByteArray from each rank in order; elsewhere, an empty list. */
GPtrArray *comm_gather(const GByteArray *bytes);

/* Starts sending a copy of `bytes`. Messages between two ranks arrive in the order sent, and each
 * must be received. A rank may send to itself. */
void comm_send(int rank, const GByteArray *bytes);
GByteArray *comm_receive(int rank); /* Waits. The caller owns the result. */

/* Memory that exists once on each node, aligned to 64 bytes. */
typedef struct comm_shared comm_shared;
comm_shared *comm_shared_new(size_t bytes, GError **error); /* Collective; errors are agreed. */
void *comm_shared_memory(const comm_shared *self);
void comm_shared_publish(comm_shared *self); /* Collective: all see what rank 0 wrote. */
void comm_shared_free(comm_shared *self);    /* Collective. Accepts NULL. */

typedef struct {
    int threads;    /* That this rank will use. */
    int cores;      /* That this rank may run on. */
    int node_ranks; /* On this rank's node. */
    int node_cores; /* That are online on it. */
} comm_layout;

/* Collective. Sets the number of threads: `wanted`, or else OMP_NUM_THREADS, or else this rank's
 * share of the cores that it may run on. */
comm_layout comm_set_threads(int wanted);

#endif
