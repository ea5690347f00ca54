/* Refusing what cannot fit, since running out of memory is fatal. */
#ifndef BASE_MEMORY_H
#define BASE_MEMORY_H

#include <stdbool.h>

/* False if `bytes` is more than the machine has, or than `ulimit -v` allows. */
bool memory_holds(double bytes);

#endif
