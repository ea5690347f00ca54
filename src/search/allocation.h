/* What Slurm says about the job that this process runs in. */
#ifndef SEARCH_ALLOCATION_H
#define SEARCH_ALLOCATION_H

#include <stdbool.h>

const char *allocation_job(void); /* Its number, or NULL outside Slurm. */
bool allocation_was_requeued(void);

/* Until its time limit: infinite if there is none, and NaN if Slurm does not say. */
double allocation_left_s(void);

#endif
