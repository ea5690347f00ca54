/* Finding the reading in what a meter's command printed. */
#ifndef TELEMETRY_SENSORS_METER_H
#define TELEMETRY_SENSORS_METER_H

#include "base/error.h"

/* In `unit`: the first number that is followed by that unit or by a multiple of it, or else the
 * only number. The error does not quote `output`, which may hold a password. */
bool meter_parse(const char *output, const char *unit, double *value, GError **error);

#endif
