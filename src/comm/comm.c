/* Starting, stopping and collective operations. */
#include "comm/world.h"

#include "base/bytes.h"

#include <stdlib.h>
#include <string.h>

comm_world world = {.size = 1, .node_size = 1, .nodes = 1};

bool comm_start(GError **error)
{
    /* MPI_Init costs a third of a second without a launcher, and needs ssh on the path. */
    if (!getenv("OMPI_COMM_WORLD_SIZE") && !getenv("PMIX_RANK") && !getenv("PMI_RANK")) {
        const char *tasks = getenv("SLURM_STEP_NUM_TASKS");
        return !tasks || strtol(tasks, NULL, 10) <= 1 ||
               error_input(error,
                           "srun started %s copies without MPI, and all would write the same "
                           "files; use srun --mpi=pmix",
                           tasks);
    }
    int provided;
    MPI_Init_thread(NULL, NULL, MPI_THREAD_MULTIPLE, &provided);
    world.is_threaded = provided == MPI_THREAD_MULTIPLE;
    world.started = true;
    MPI_Comm_rank(MPI_COMM_WORLD, &world.rank);
    MPI_Comm_size(MPI_COMM_WORLD, &world.size);
    MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, world.rank, MPI_INFO_NULL,
                        &world.node);
    MPI_Comm_rank(world.node, &world.node_rank);
    MPI_Comm_size(world.node, &world.node_size);
    int leads = world.node_rank == 0;
    MPI_Comm_split(MPI_COMM_WORLD, leads ? 0 : MPI_UNDEFINED, world.rank, &world.leaders);
    MPI_Allreduce(&leads, &world.nodes, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    return true;
}

void comm_finish(void)
{
    if (!world.started)
        return;
    world_finish_sending();
    /* A launcher kills all ranks when one exits with a failure: none may leave before rank 0 has
     * printed the reason. */
    MPI_Barrier(MPI_COMM_WORLD);
    world_stop_watching();
    MPI_Finalize();
    world.started = false;
}

int comm_rank(void)
{
    return world.rank;
}

int comm_size(void)
{
    return world.size;
}

int comm_nodes(void)
{
    return world.nodes;
}

char *comm_library(void)
{
    char text[MPI_MAX_LIBRARY_VERSION_STRING];
    int length;
    MPI_Get_library_version(text, &length);
    return g_strndup(text, strcspn(text, ",\n"));
}

void comm_maximum(double *values, size_t count)
{
    if (world.size > 1)
        MPI_Allreduce(MPI_IN_PLACE, values, (int)count, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
}

void comm_sum(uint64_t *values, size_t count)
{
    if (world.size > 1)
        MPI_Allreduce(MPI_IN_PLACE, values, (int)count, MPI_UINT64_T, MPI_SUM, MPI_COMM_WORLD);
}

void world_broadcast(void *data, size_t size, MPI_Comm among)
{
    const size_t piece = 1 << 28;
    for (size_t done = 0; done < size; done += piece)
        MPI_Bcast((char *)data + done, (int)MIN(piece, size - done), MPI_BYTE, 0, among);
}

static void broadcast_from(int rank, GByteArray *bytes)
{
    if (world.size == 1)
        return;
    unsigned size = bytes->len;
    MPI_Bcast(&size, 1, MPI_UNSIGNED, rank, MPI_COMM_WORLD);
    MPI_Bcast(g_byte_array_set_size(bytes, size)->data, (int)size, MPI_BYTE, rank, MPI_COMM_WORLD);
}

void comm_broadcast(GByteArray *bytes)
{
    broadcast_from(0, bytes);
}

void comm_broadcast_value(void *value, size_t size)
{
    if (world.size > 1)
        world_broadcast(value, size, MPI_COMM_WORLD);
}

bool comm_agree(GError **error)
{
    double lowest = *error ? world.size - world.rank : 0;
    comm_maximum(&lowest, 1);
    if (lowest == 0)
        return true;
    g_autoptr(GByteArray) bytes = g_byte_array_new();
    if (*error) {
        bytes_put_u64(bytes, (*error)->domain == EVOWATT_ERROR ? (*error)->code : ERROR_FAILED);
        bytes_put_text(bytes, (*error)->message);
        g_clear_error(error);
    }
    int rank = world.size - (int)lowest;
    broadcast_from(rank, bytes);
    bytes_reader in = bytes_read(bytes);
    int code = (int)bytes_take_u64(&in);
    g_autofree char *message = bytes_take_text(&in);
    g_set_error_literal(error, EVOWATT_ERROR, code, message);
    if (rank != 0)
        g_prefix_error(error, "rank %d: ", rank);
    return false;
}
