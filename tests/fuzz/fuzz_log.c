/* The input is a line with a format's name, or an empty one to have it recognised, then a log. */
#include "fuzz.h"

bool fuzz_one(const char *data, size_t size, GError **error)
{
    size_t length = strcspn(data, "\n"), start = MIN(length + 1, size);
    g_autofree char *format = length ? g_strndup(data, length) : NULL;
    return fuzz_log(fuzz_file("log", data + start, size - start), format, error);
}
