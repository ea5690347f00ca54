/* The input is a unit on a line of its own, then what a meter's command printed. */
#include "fuzz.h"

#include "telemetry/sensors/meter.h"

#include <math.h>

bool fuzz_one(const char *data, G_GNUC_UNUSED size_t size, GError **error)
{
    size_t length = strcspn(data, "\n");
    g_autofree char *unit = g_strndup(data, length);
    double reading = NAN;
    if (meter_parse(data + length, unit, &reading, error)) {
        g_assert(isfinite(reading));
        return true;
    }
    (*error)->code = ERROR_INPUT; /* To the recorder it is a sensor's failure. */
    return false;
}
