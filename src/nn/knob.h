#include <stdlib.h>
#define KNOB(name, fallback)                                                                       \
    ({                                                                                             \
        static double v_ = NAN;                                                                    \
        if (isnan(v_)) {                                                                           \
            const char *t_ = getenv("N_" #name);                                                   \
            v_ = t_ ? atof(t_) : (fallback);                                                       \
        }                                                                                          \
        v_;                                                                                        \
    })
