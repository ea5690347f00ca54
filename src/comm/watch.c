/* Heartbeats round a ring of the ranks. MPI waits for ever for a rank that is dead or cut off, and
 * no limit on waiting could tell such a rank from one that has a long generation. */
#include "comm/world.h"

#include <unistd.h>

/* Silence is counted in beats, not by the clock, so a job may be suspended for any time. */
enum { BEATS_OF_PATIENCE = 100, ABORT_WITHIN_S = 10, PARTING_POLL_US = 200 };
enum { TAG_ALIVE, TAG_PARTING };

static struct {
    MPI_Comm ring;
    double patience_s;
    void (*lost)(int rank, double silent_s);
    GThread *thread;
    GAsyncQueue *stop;
} watch;

static int neighbour(int side)
{
    return (world.rank + side + world.size) % world.size;
}

static void give_up(void)
{
    watch.lost(neighbour(-1), watch.patience_s);
    alarm(ABORT_WITHIN_S); /* MPI_Abort may wait for the lost rank too. */
    MPI_Abort(MPI_COMM_WORLD, ERROR_FAILED);
}

/* Returns whether anything came. */
static bool listen_once(bool *parted)
{
    bool heard = false;
    for (;;) {
        int waiting;
        MPI_Status status;
        MPI_Iprobe(neighbour(-1), MPI_ANY_TAG, watch.ring, &waiting, &status);
        if (!waiting)
            return heard;
        MPI_Recv(NULL, 0, MPI_BYTE, neighbour(-1), status.MPI_TAG, watch.ring, MPI_STATUS_IGNORE);
        *parted |= status.MPI_TAG == TAG_PARTING;
        heard = true;
    }
}

static void beat(int tag)
{
    MPI_Request request;
    MPI_Isend(NULL, 0, MPI_BYTE, neighbour(+1), tag, watch.ring, &request);
    MPI_Request_free(&request);
}

static void *keep_watch(G_GNUC_UNUSED void *nothing)
{
    guint64 beat_us = (guint64)(watch.patience_s * G_USEC_PER_SEC / BEATS_OF_PATIENCE);
    bool parted = false;
    for (int silent = 0; !g_async_queue_timeout_pop(watch.stop, beat_us);) {
        beat(TAG_ALIVE);
        silent = listen_once(&parted) ? 0 : silent + 1;
        if (silent > BEATS_OF_PATIENCE)
            give_up();
    }
    /* MPI_Finalize needs every message to have been received. */
    beat(TAG_PARTING);
    for (guint64 waited_us = 0; listen_once(&parted), !parted; waited_us += PARTING_POLL_US) {
        if (waited_us > BEATS_OF_PATIENCE * beat_us)
            give_up();
        g_usleep(PARTING_POLL_US);
    }
    return NULL;
}

bool comm_watch(double patience_s, void (*lost)(int rank, double silent_s))
{
    if (world.size == 1)
        return true;
    if (!world.is_threaded)
        return false;
    MPI_Comm_dup(MPI_COMM_WORLD, &watch.ring);
    comm_broadcast_value(&patience_s, sizeof patience_s);
    watch.patience_s = patience_s;
    watch.lost = lost;
    watch.stop = g_async_queue_new();
    watch.thread = g_thread_new("heartbeat", keep_watch, NULL);
    return true;
}

void world_stop_watching(void)
{
    if (!watch.thread)
        return;
    g_async_queue_push(watch.stop, &watch);
    g_thread_join(g_steal_pointer(&watch.thread));
    g_async_queue_unref(watch.stop);
}
