#include "table/doubles.h"

#include "base/memory.h"

#include <math.h>
#include <stdint.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { HUGE_PAGE_BYTES = 2 << 20 };

double *doubles_resize(double *values, size_t count)
{
    values = g_renew(double, values, MAX(count, 1));
    if (count * sizeof(double) >= HUGE_PAGE_BYTES) {
        size_t lead = (uintptr_t)values % (size_t)sysconf(_SC_PAGESIZE);
        madvise((void *)((uintptr_t)values - lead), lead + count * sizeof(double), MADV_HUGEPAGE);
    }
    return values;
}

double *doubles_missing(double *values, size_t count)
{
    values = doubles_resize(values, count);
    for (size_t i = 0; i < count; i++)
        values[i] = NAN;
    return values;
}

bool doubles_all_finite(const double *values, size_t count)
{
    /* A full exponent carries into the sign. Unlike isfinite, that compiles to vector code. */
    const uint64_t exponent = UINT64_C(0x7ff) << 52, one = UINT64_C(1) << 52;
    uint64_t carries = 0;
    for (size_t i = 0; i < count; i++) {
        uint64_t bits;
        memcpy(&bits, &values[i], sizeof bits);
        carries |= (bits & exponent) + one;
    }
    return carries >> 63 == 0;
}

bool doubles_check_room(const char *path, double rows, double columns, GError **error)
{
    double bytes = rows * columns * sizeof(double);
    return memory_holds(bytes) || error_at(error, path, 0,
                                           "a table of about %.0f x %.0f needs %.3g GB, which is "
                                           "larger than this machine's memory",
                                           rows, columns, bytes / 1e9);
}
