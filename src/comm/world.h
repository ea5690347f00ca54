/* The communicators, for this folder only. */
#ifndef COMM_WORLD_H
#define COMM_WORLD_H

#include "comm/comm.h"

#include <mpi.h>

typedef struct {
    bool started;
    bool is_threaded; /* Any thread may call MPI. */
    int rank, size, node_rank, node_size, nodes;
    MPI_Comm node, leaders; /* The ranks of this node, and the first rank of each node. */
} comm_world;

extern comm_world world;

/* As MPI_Bcast from rank 0, for any size. */
void world_broadcast(void *data, size_t size, MPI_Comm among);

/* Waits for all messages that this rank has sent. */
void world_finish_sending(void);

void world_stop_watching(void); /* Collective. */

#endif
