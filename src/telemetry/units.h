/* The units that series are held in: W, J, degC, MHz, s, B, V, A, % and their rates. */
#ifndef TELEMETRY_UNITS_H
#define TELEMETRY_UNITS_H

#include <stdbool.h>

/* The standard unit for `unit` and the factor that leads there. An unknown unit is returned as it
 * is, with a factor of 1; NULL and "" give NULL. */
const char *units_standard(const char *unit, double *factor);

bool units_equal(const char *one, const char *other); /* However spelt, as "W" and "Watts". */

/* The unit that a name such as "power_w" or "energy_uj" ends in, or NULL. */
const char *units_in_name(const char *name);

/* `unit` per second: W for J, "1/s" for a plain count. The caller frees it. */
char *units_rate(const char *unit);

/* True if devices' values add up, as watts do and temperatures do not. */
bool units_add_up(const char *unit);

#endif
