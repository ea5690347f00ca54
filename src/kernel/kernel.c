#include "kernel/kernel.h"

#include <string.h>

extern const kernel kernel_baseline, kernel_avx2, kernel_avx512;

static const kernel *const variants[] = {
    &kernel_baseline,
#ifdef __x86_64__
    &kernel_avx2,
    &kernel_avx512,
#endif
};

size_t kernel_count(void)
{
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma"))
        return __builtin_cpu_supports("avx512f") ? 3 : 2;
#endif
    return 1;
}

const kernel *kernel_at(size_t level)
{
    return variants[level];
}

bool kernel_find(const char *name, size_t *level, GError **error)
{
    for (*level = kernel_count(); (*level)-- > 0;)
        if (!name || g_str_equal(name, variants[*level]->name))
            return true;
    return error_input(error, "this processor cannot run the kernel '%s'; its best is '%s'", name,
                       variants[kernel_count() - 1]->name);
}

size_t kernel_stride(size_t rows)
{
    return ((rows + KERNEL_OVERRUN + KERNEL_ALIGN - 1) / KERNEL_ALIGN | 1) * KERNEL_ALIGN;
}

float *kernel_allocate(size_t floats)
{
    size_t line = KERNEL_ALIGN * sizeof(float), bytes = (floats / KERNEL_ALIGN + 1) * line;
    float *memory = aligned_alloc(line, bytes);
    if (!memory)
        g_error("out of memory for %zu bytes", bytes);
    return memset(memory, 0, bytes);
}
