/* Finding by correlation how far one series must move to match another. */
#ifndef TELEMETRY_LAG_H
#define TELEMETRY_LAG_H

#include "telemetry/series.h"

typedef struct {
    double shift_s;     /* To add to the moving series' times. */
    double correlation; /* There. NaN if no shift could be judged. */
    double rival_s; /* A distant shift that matches about as well, as in a periodic load; or NaN. */
} lag;

/* Tries the shifts within `allowed` that overlap at least half of the shorter series. */
lag lag_find(const series *moving, const series *fixed, time_span allowed);

#endif
