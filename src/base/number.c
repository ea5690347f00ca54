#include "base/number.h"

#include <glib.h>
#include <math.h>
#include <stdint.h>
#include <string.h>

static const double exact_powers[] = {1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                      1e8,  1e9,  1e10, 1e11, 1e12, 1e13, 1e14, 1e15,
                                      1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22};

static const char *scan_digits(const char *next, const char *end, uint64_t *digits)
{
    for (; next < end && (unsigned)(*next - '0') < 10; next++)
        *digits = *digits * 10 + (uint64_t)(*next - '0');
    return next;
}

static const char *scan_exponent(const char *next, const char *end, long *exponent)
{
    if (next == end || (*next != 'e' && *next != 'E'))
        return next;
    const char *first = next + 1 + (next + 1 < end && (next[1] == '-' || next[1] == '+'));
    uint64_t digits = 0;
    const char *last = scan_digits(first, end, &digits);
    if (last == first)
        return next;
    long size = last - first > 6 ? 1000000 : (long)digits;
    *exponent += next[1] == '-' ? -size : size;
    return last;
}

const char *number_scan(const char *begin, const char *end, char point, double *value)
{
    const char *first = begin + (begin < end && (*begin == '-' || *begin == '+'));
    uint64_t digits = 0;
    const char *next = scan_digits(first, end, &digits);
    long count = next - first, exponent = 0;
    if (next < end && *next == point) {
        const char *fraction = next + 1;
        next = scan_digits(fraction, end, &digits);
        exponent = fraction - next;
        count -= exponent;
    }
    if (count == 0)
        return NULL;
    next = scan_exponent(next, end, &exponent);

    /* With both factors exact in a double, one rounding gives the right answer. */
    if (count <= 19 && digits < UINT64_C(1) << 53 && labs(exponent) <= 22) {
        double size = exponent < 0 ? (double)digits / exact_powers[-exponent]
                                   : (double)digits * exact_powers[exponent];
        *value = *begin == '-' ? -size : size;
        return next;
    }
    g_autofree char *copy = g_strndup(begin, (gsize)(next - begin));
    *value = g_ascii_strtod(g_strdelimit(copy, (char[]){point, '\0'}, '.'), NULL);
    return next;
}

bool number_parse(const char *text, double *value)
{
    const char *end = text + strlen(text);
    return number_scan(text, end, '.', value) == end && isfinite(*value);
}

size_t number_format(double value, char text[NUMBER_TEXT_SIZE])
{
    static const char *const formats[] = {"%.15g", "%.16g", "%.17g"};
    for (size_t i = 0; i < G_N_ELEMENTS(formats); i++)
        if (g_ascii_strtod(g_ascii_formatd(text, NUMBER_TEXT_SIZE, formats[i], value), NULL) ==
            value)
            break;
    return strlen(text);
}

bool number_parse_duration(const char *text, double *seconds)
{
    static const struct {
        const char *name;
        double seconds;
    } units[] = {{"ms", 1e-3}, {"min", 60}, {"s", 1}, {"m", 60}, {"h", 3600}, {"d", 86400}};
    if (number_parse(text, seconds))
        return *seconds >= 0;
    const char *end = text + strlen(text);
    *seconds = 0;
    do {
        double amount;
        if (!(text = number_scan(text, end, '.', &amount)) || amount < 0)
            return false;
        text += *text == ' ';
        size_t unit = 0;
        while (unit < G_N_ELEMENTS(units) && !g_str_has_prefix(text, units[unit].name))
            unit++;
        if (unit == G_N_ELEMENTS(units))
            return false;
        *seconds += amount * units[unit].seconds;
        text += strlen(units[unit].name);
    } while (text < end);
    return isfinite(*seconds);
}
