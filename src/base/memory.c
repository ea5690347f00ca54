#include "base/memory.h"

#include <sys/resource.h>
#include <unistd.h>

bool memory_holds(double bytes)
{
    struct rlimit allowed;
    getrlimit(RLIMIT_AS, &allowed);
    return bytes <= (double)sysconf(_SC_PHYS_PAGES) * (double)sysconf(_SC_PAGESIZE) &&
           bytes <= (double)allowed.rlim_cur;
}
