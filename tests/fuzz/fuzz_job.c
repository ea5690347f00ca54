/* The input is a job file. */
#include "fuzz.h"

#include "search/job.h"

bool fuzz_one(const char *data, size_t size, GError **error)
{
    size_t count = 0;
    while (settings_table[count].name)
        count++;
    g_autofree const char **options = g_new0(const char *, count);
    g_autoptr(job) whole = job_load(fuzz_file("job.yaml", data, size), options, error);
    for (size_t s = 0; whole && s < whole->count; s++) {
        g_assert(job_time_share(whole, s) > 0 && job_time_share(whole, s) <= 1);
        json_decref(settings_to_json(&whole->stages[s], 0));
    }
    return whole != NULL;
}
