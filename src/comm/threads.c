/* How many threads a rank should run. */
#include "comm/world.h"

#include "base/threads.h"

#include <math.h>
#include <sched.h>
#include <stdlib.h>
#include <unistd.h>

/* A core that n ranks of this node may run on counts 1/n for each of them. */
static double share_of_cores(int *cores)
{
    cpu_set_t allowed;
    CPU_ZERO(&allowed);
    sched_getaffinity(0, sizeof allowed, &allowed);
    int users[CPU_SETSIZE];
    for (int core = 0; core < CPU_SETSIZE; core++)
        users[core] = CPU_ISSET(core, &allowed) != 0;
    if (world.node_size > 1)
        MPI_Allreduce(MPI_IN_PLACE, users, CPU_SETSIZE, MPI_INT, MPI_SUM, world.node);
    double share = 0;
    for (int core = 0; core < CPU_SETSIZE; core++)
        if (CPU_ISSET(core, &allowed))
            share += 1.0 / users[core];
    /* With OMP_PROC_BIND, OpenMP has already narrowed this thread to one of the rank's cores. */
    *cores = MAX(CPU_COUNT(&allowed), threads_processors());
    return *cores > CPU_COUNT(&allowed) ? *cores * share / MAX(1, CPU_COUNT(&allowed)) : share;
}

/* A container's limit on processor time, in cores. */
static double quota_cores(void)
{
    g_autofree char *text = NULL;
    if (!g_file_get_contents("/sys/fs/cgroup/cpu.max", &text, NULL, NULL))
        return INFINITY;
    char *next;
    double quota = g_ascii_strtod(text, &next), period = g_ascii_strtod(next, NULL);
    return quota > 0 && period > 0 ? quota / period : INFINITY;
}

comm_layout comm_set_threads(int wanted)
{
    comm_layout layout = {.node_ranks = world.node_size,
                          .node_cores = (int)sysconf(_SC_NPROCESSORS_ONLN)};
    double share = fmin(share_of_cores(&layout.cores), quota_cores() / world.node_size);
    const char *allocated = getenv("SLURM_CPUS_PER_TASK");
    if (allocated)
        share = fmin(share, g_ascii_strtod(allocated, NULL));
    if (!wanted && !getenv("OMP_NUM_THREADS"))
        wanted = MAX(1, (int)(share + 0.01));
    layout.threads = threads_set(wanted);
    return layout;
}
