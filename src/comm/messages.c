/* Messages from one rank to another. */
#include "comm/world.h"

#include "base/bytes.h"

enum { TAG_MESSAGE, TAG_GATHER };

typedef struct {
    MPI_Request request;
    GByteArray *bytes;
} sending;

static GQueue in_flight = G_QUEUE_INIT, to_self = G_QUEUE_INIT;

static GByteArray *copy(const GByteArray *bytes)
{
    GByteArray *result = g_byte_array_sized_new(bytes->len);
    bytes_put(result, bytes->data, bytes->len);
    return result;
}

static void release_sent(bool wait)
{
    for (sending *oldest; (oldest = g_queue_peek_head(&in_flight));) {
        int done = true;
        if (wait)
            MPI_Wait(&oldest->request, MPI_STATUS_IGNORE);
        else
            MPI_Test(&oldest->request, &done, MPI_STATUS_IGNORE);
        if (!done)
            return;
        g_byte_array_unref(oldest->bytes);
        g_free(g_queue_pop_head(&in_flight));
    }
}

void world_finish_sending(void)
{
    release_sent(true);
}

void comm_send(int rank, const GByteArray *bytes)
{
    if (rank == world.rank) {
        g_queue_push_tail(&to_self, copy(bytes));
        return;
    }
    release_sent(false);
    sending *message = g_new(sending, 1);
    message->bytes = copy(bytes);
    MPI_Isend(message->bytes->data, (int)bytes->len, MPI_BYTE, rank, TAG_MESSAGE, MPI_COMM_WORLD,
              &message->request);
    g_queue_push_tail(&in_flight, message);
}

static GByteArray *receive(int rank, int tag)
{
    MPI_Status status;
    int size;
    MPI_Probe(rank, tag, MPI_COMM_WORLD, &status);
    MPI_Get_count(&status, MPI_BYTE, &size);
    GByteArray *bytes = g_byte_array_set_size(g_byte_array_new(), (guint)size);
    MPI_Recv(bytes->data, size, MPI_BYTE, rank, tag, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    return bytes;
}

GByteArray *comm_receive(int rank)
{
    return rank == world.rank ? g_queue_pop_head(&to_self) : receive(rank, TAG_MESSAGE);
}

GPtrArray *comm_gather(const GByteArray *bytes)
{
    GPtrArray *all = g_ptr_array_new_with_free_func((GDestroyNotify)g_byte_array_unref);
    if (world.rank != 0) {
        MPI_Send(bytes->data, (int)bytes->len, MPI_BYTE, 0, TAG_GATHER, MPI_COMM_WORLD);
        return all;
    }
    g_ptr_array_add(all, copy(bytes));
    for (int rank = 1; rank < world.size; rank++)
        g_ptr_array_add(all, receive(rank, TAG_GATHER));
    return all;
}
