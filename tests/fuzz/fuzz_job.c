/* The input is a job file. */
#include "fuzz.h"

bool fuzz_one(const char *data, size_t size, GError **error)
{
    g_autoptr(job) whole = fuzz_job(data, size, error);
    for (size_t s = 0; whole && s < whole->count; s++) {
        g_assert(job_time_share(whole, s) > 0 && job_time_share(whole, s) <= 1);
        json_decref(settings_to_json(&whole->stages[s], 0));
    }
    return whole != NULL;
}
