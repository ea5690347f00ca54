/* OpenMP's few functions, for a build with or without it. */
#ifndef BASE_THREADS_H
#define BASE_THREADS_H

#ifdef _OPENMP
#include <omp.h>
#define THREADS_OR(with, without) (with)
#else
#define THREADS_OR(with, without) (without)
#endif

static inline int threads_count(void)
{
    return THREADS_OR(omp_get_max_threads(), 1);
}

static inline int threads_current(void)
{
    return THREADS_OR(omp_get_thread_num(), 0);
}

static inline int threads_processors(void)
{
    return THREADS_OR(omp_get_num_procs(), 1);
}

/* 0 keeps OpenMP's own choice. Returns the number now in use. */
static inline int threads_set(int count)
{
    if (count > 0)
        THREADS_OR(omp_set_num_threads(count), (void)0);
    return threads_count();
}

#endif
