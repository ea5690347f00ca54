#include "telemetry/sensors/events.h"

#include <glib.h>
#include <math.h>

double events_since(event_reading *last, event_reading now)
{
    double count = (double)(now.count - last->count);
    double enabled_ns = (double)(now.enabled_ns - last->enabled_ns);
    double running_ns = (double)(now.running_ns - last->running_ns);
    if (running_ns == 0 && enabled_ns > 0)
        return NAN;
    *last = now;
    return running_ns < enabled_ns ? count * enabled_ns / running_ns : count;
}

double events_derive(const char *postfix, const double *natives, size_t count)
{
    double stack[32];
    size_t depth = 0;
    for (const char *next = postfix; *next; next += *next == '|') {
        if (strchr("+-*/", *next) && depth >= 2) {
            double right = stack[--depth], left = stack[depth - 1];
            stack[depth - 1] = *next == '+'   ? left + right
                               : *next == '-' ? left - right
                               : *next == '*' ? left * right
                                              : left / right;
            next++;
            continue;
        }
        const char *digits = next + (*next == 'N');
        char *end;
        size_t number = strtoul(digits, &end, 10);
        if (end == digits || depth == G_N_ELEMENTS(stack) || (digits > next && number >= count))
            return NAN;
        stack[depth++] = digits > next ? natives[number] : (double)number;
        next = end;
    }
    return depth == 1 ? stack[0] : NAN;
}
