/* The clock that times and deadlines are on, which setting the date does not move. */
#ifndef BASE_CLOCK_H
#define BASE_CLOCK_H

#include <glib.h>

static inline double clock_monotonic_s(void)
{
    return (double)g_get_monotonic_time() / G_USEC_PER_SEC;
}

#endif
