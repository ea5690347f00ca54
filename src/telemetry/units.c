#include "telemetry/units.h"

#include <glib.h>

/* Monitoring tools count bytes in powers of 1024, however they spell the prefix. */
static const struct {
    const char *spellings, *standard;
    double factor;
} units[] = {
    {"W w Watts watts Watt watt", "W", 1},
    {"mW mw milliwatts", "W", 1e-3},
    {"uW uw \u00B5W microwatts", "W", 1e-6},
    {"kW kw KW", "W", 1e3},
    {"MW", "W", 1e6},
    {"J j Joules joules Ws", "J", 1},
    {"mJ mj millijoules", "J", 1e-3},
    {"uJ uj \u00B5J microjoules", "J", 1e-6},
    {"kJ kj", "J", 1e3},
    {"MJ", "J", 1e6},
    {"Wh wh", "J", 3600},
    {"kWh kwh KWh", "J", 3.6e6},
    {"degC degc C \u00B0C degrees_C celsius Celsius", "degC", 1},
    {"MHz mhz Mhz", "MHz", 1},
    {"GHz ghz", "MHz", 1e3},
    {"kHz khz KHz", "MHz", 1e-3},
    {"Hz hz hertz", "MHz", 1e-6},
    {"s sec secs seconds", "s", 1},
    {"ms msec milliseconds", "s", 1e-3},
    {"us usec \u00B5s microseconds", "s", 1e-6},
    {"ns nsec nanoseconds", "s", 1e-9},
    {"min minutes", "s", 60},
    {"h hours", "s", 3600},
    {"B bytes Bytes", "B", 1},
    {"KB kB KiB kb kib", "B", 0x1p10},
    {"MB MiB mb mib", "B", 0x1p20},
    {"GB GiB gb gib", "B", 0x1p30},
    {"TB TiB", "B", 0x1p40},
    {"MBytes", "B", 1e6}, /* likwid's. */
    {"GBytes", "B", 1e9},
    {"B/s bytes/sec bytes/s", "B/s", 1},
    {"KB/s kB/s KiB/s", "B/s", 0x1p10},
    {"MB/s MiB/s", "B/s", 0x1p20},
    {"GB/s GiB/s", "B/s", 0x1p30},
    {"MBytes/s", "B/s", 1e6},
    {"1/s /s /sec packets/sec", "1/s", 1},
    {"V v Volts volts", "V", 1},
    {"mV mv", "V", 1e-3},
    {"A Amps amps amperes", "A", 1},
    {"mA", "A", 1e-3},
    {"% percent pct", "%", 1},
    {"RPM rpm", "RPM", 1},
};

static bool spelled(const char *spellings, const char *unit)
{
    for (const char *next = spellings; *next; next += *next == ' ') {
        const char *letter = unit;
        while (*letter && *next != ' ' && (*letter == ' ' ? '_' : *letter) == *next) {
            letter++;
            next++;
        }
        if (!*letter && (!*next || *next == ' '))
            return true;
        next += strcspn(next, " ");
    }
    return false;
}

static size_t find(const char *unit)
{
    size_t index = 0;
    while (index < G_N_ELEMENTS(units) && !spelled(units[index].spellings, unit))
        index++;
    return index;
}

const char *units_standard(const char *unit, double *factor)
{
    *factor = 1;
    if (!unit || !unit[strspn(unit, " ")])
        return NULL;
    size_t index = find(unit);
    if (index == G_N_ELEMENTS(units))
        return unit;
    *factor = units[index].factor;
    return units[index].standard;
}

bool units_equal(const char *one, const char *other)
{
    double factors[2];
    return g_strcmp0(units_standard(one, &factors[0]), units_standard(other, &factors[1])) == 0 &&
           factors[0] == factors[1];
}

const char *units_in_name(const char *name)
{
    const char *word = name + strlen(name);
    while (word > name && !strchr("_ .", word[-1]))
        word--;
    g_autofree char *lower = g_ascii_strdown(name, -1);
    if (g_ascii_strcasecmp(word, "c") == 0 && strstr(lower, "temp"))
        return "degC";
    const size_t unknown = G_N_ELEMENTS(units);
    if (find(word) == unknown && find(lower + (word - name)) != unknown) /* ENERGY_WH */
        word = g_intern_string(lower + (word - name));
    /* Too often something else: the least value, a phase, a counter's total, a direction. */
    static const char *const doubtful[] = {"min", "h", "s", "A", "B", "C", "us", NULL};
    if (g_strv_contains(doubtful, word) || strlen(name) < 2)
        return NULL;
    return *word && find(word) != unknown ? word : NULL;
}

char *units_rate(const char *unit)
{
    return g_strcmp0(unit, "J") == 0 ? g_strdup("W") : g_strconcat(unit ? unit : "1", "/s", NULL);
}

bool units_add_up(const char *unit)
{
    return unit &&
           (g_str_has_suffix(unit, "/s") ||
            g_strv_contains((const char *[]){"W", "J", "B", "A", "VA", "CPUs", NULL}, unit));
}
