/* One copy of the data on each node. */
#include "comm/world.h"

#include <stdlib.h>
#include <sys/statvfs.h>

enum { ALIGNMENT = 64 };

struct comm_shared {
    char *base;
    size_t bytes;
    MPI_Win window; /* Used only where a node has several ranks. */
};

/* Where the window does not fit, Open MPI fails on one rank and leaves the others waiting. */
static bool check_room(size_t bytes, GError **error)
{
    const char *moved = getenv("OMPI_MCA_osc_sm_backing_directory");
    const char *folder = moved ? moved : "/dev/shm";
    struct statvfs disk;
    if (statvfs(folder, &disk) != 0 || (double)disk.f_bavail * disk.f_frsize > 1.05 * bytes)
        return true;
    return error_failed(error,
                        "%s has no room for the %zu MiB training set; set "
                        "OMPI_MCA_osc_sm_backing_directory to a folder that has",
                        folder, (bytes >> 20) + 1);
}

comm_shared *comm_shared_new(size_t bytes, GError **error)
{
    if (world.node_size > 1 && world.node_rank == 0)
        check_room(bytes, error);
    if (!comm_agree(error))
        return NULL;
    comm_shared *self = g_new(comm_shared, 1);
    self->bytes = bytes;
    if (world.node_size == 1) {
        self->base = g_malloc(bytes + ALIGNMENT);
        return self;
    }
    MPI_Aint size = world.node_rank == 0 ? (MPI_Aint)(bytes + ALIGNMENT) : 0;
    int unit;
    MPI_Win_allocate_shared(size, 1, MPI_INFO_NULL, world.node, &self->base, &self->window);
    MPI_Win_shared_query(self->window, 0, &size, &unit, &self->base);
    MPI_Win_fence(0, self->window);
    return self;
}

void *comm_shared_memory(const comm_shared *self)
{
    return self->base + -(uintptr_t)self->base % ALIGNMENT;
}

void comm_shared_publish(comm_shared *self)
{
    if (world.nodes > 1 && world.node_rank == 0)
        world_broadcast(comm_shared_memory(self), self->bytes, world.leaders);
    if (world.node_size > 1)
        MPI_Win_fence(0, self->window);
}

void comm_shared_free(comm_shared *self)
{
    if (!self)
        return;
    if (world.node_size == 1)
        g_free(self->base);
    else
        MPI_Win_free(&self->window);
    g_free(self);
}
