#include "cli/placement.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <unistd.h>

static long setting(const char *name)
{
    const char *text = g_getenv(name);
    return text ? strtol(text, NULL, 10) : 0;
}

placement placement_find(void)
{
    const char *node = g_getenv("SLURMD_NODENAME");
    placement self = {node ? node : g_get_host_name(), .first = true};
    /* mpirun comes first: inside a Slurm job, its ranks inherit the variables of its daemon. */
    if (g_getenv("OMPI_COMM_WORLD_LOCAL_SIZE")) {
        self.first = setting("OMPI_COMM_WORLD_LOCAL_RANK") == 0;
        self.many_nodes = setting("OMPI_COMM_WORLD_SIZE") > setting("OMPI_COMM_WORLD_LOCAL_SIZE");
        self.shared = self.many_nodes || setting("OMPI_COMM_WORLD_LOCAL_SIZE") > 1;
    } else if (g_getenv("SLURM_STEP_NUM_TASKS")) {
        self.first = setting("SLURM_LOCALID") == 0;
        self.many_nodes = setting("SLURM_STEP_NUM_NODES") > 1;
        self.shared = setting("SLURM_STEP_NUM_TASKS") > setting("SLURM_STEP_NUM_NODES");
    }
    return self;
}

char *placement_path(const placement *self, const char *path)
{
    const char *slash = strrchr(path, '/'), *dot = strrchr(slash ? slash : path, '.');
    int stem = (int)(dot ? dot - path : (ptrdiff_t)strlen(path));
    return self->many_nodes ? g_strdup_printf("%.*s.%s%s", stem, path, self->node, path + stem)
                            : g_strdup(path);
}

static char *lock_name(void)
{
    const char *launch = g_getenv("PMIX_NAMESPACE");
    return g_strdup_printf("/evowatt-%u-%ld.%ld-%x", (unsigned)getuid(), setting("SLURM_JOB_ID"),
                           setting("SLURM_STEP_ID"), g_str_hash(launch ? launch : ""));
}

void placement_join(void)
{
    g_autofree char *name = lock_name();
    int lock = shm_open(name, O_RDONLY | O_CREAT, 0600);
    if (lock >= 0 && flock(lock, LOCK_SH) == 0)
        fcntl(lock, F_SETFD, 0);
}

bool placement_others_run(void)
{
    g_autofree char *name = lock_name();
    int lock = shm_open(name, O_RDONLY, 0);
    if (lock < 0)
        return false;
    bool held = flock(lock, LOCK_EX | LOCK_NB) != 0;
    close(lock);
    if (!held)
        shm_unlink(name);
    return held;
}
