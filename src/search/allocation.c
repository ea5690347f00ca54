#include "search/allocation.h"

#include "base/number.h"

#include <glib.h>
#include <math.h>
#include <stdio.h>

const char *allocation_job(void)
{
    const char *job = g_getenv("SLURM_JOB_ID");
    return job && g_ascii_string_to_unsigned(job, 10, 0, G_MAXUINT64, NULL, NULL) ? job : NULL;
}

bool allocation_was_requeued(void)
{
    return g_getenv("SLURM_RESTART_COUNT") != NULL;
}

static double ask_for_end_s(const char *job)
{
    /* popen does not fork, which some interconnects forbid. */
    FILE *answer =
        popen("SLURM_TIME_FORMAT=%s squeue -h -j \"$SLURM_JOB_ID\" -o '%A %e' 2>&1", "r");
    if (!answer)
        return NAN;
    /* One task of an array has the array's own number, and gets a line for every task. */
    g_autofree char *prefix = g_strconcat(job, " ", NULL);
    double end_s = NAN;
    for (char line[256]; fgets(line, sizeof line, answer);)
        if (g_str_has_prefix(line, prefix) &&
            !number_parse(g_strchomp(line + strlen(prefix)), &end_s))
            end_s = INFINITY;
    pclose(answer);
    return end_s;
}

double allocation_left_s(void)
{
    if (!allocation_job())
        return INFINITY;
    const char *told = g_getenv("SLURM_JOB_END_TIME"); /* From Slurm 23.02 on. */
    double end_s;
    if (!told || !number_parse(told, &end_s))
        end_s = ask_for_end_s(allocation_job());
    return end_s - (double)g_get_real_time() / G_USEC_PER_SEC;
}
