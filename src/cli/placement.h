/* Where srun or mpirun has put this process, so that each node is recorded once. */
#ifndef CLI_PLACEMENT_H
#define CLI_PLACEMENT_H

#include <glib.h>
#include <stdbool.h>

typedef struct {
    const char *node;
    bool first;      /* On its node. This one records. */
    bool shared;     /* A node may have several tasks. */
    bool many_nodes; /* Each needs a file of its own. */
} placement;

placement placement_find(void);

/* `path` with the node's name before its extension, if there are many. The caller frees it. */
char *placement_path(const placement *self, const char *path);

/* The other tasks on a node hold a lock, which their commands inherit, until they end. */
void placement_join(void);
bool placement_others_run(void);

#endif
