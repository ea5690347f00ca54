/* What several models' predictions for one row come to. */
#ifndef FIT_VOTES_H
#define FIT_VOTES_H

#include <stddef.h>

typedef struct {
    double value;  /* The mean with the outer quarters pulled in: smoother than the median, and hard
                      to upset. */
    double spread; /* As a standard deviation, from the quartiles. */
} verdict;

/* Reorders the votes, which must be finite. Both figures are NaN if there are none. */
verdict votes_count(float *votes, size_t count);

#endif
