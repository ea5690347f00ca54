#include "base/number.h"

#include "base/digits.h"

#include <glib.h>
#include <math.h>
#include <stdint.h>
#include <string.h>

static const double exact_powers[] = {1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                      1e8,  1e9,  1e10, 1e11, 1e12, 1e13, 1e14, 1e15,
                                      1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22};

/* Takes eight bytes at a time while it can: a loop per digit mispredicts at every number's end. */
static inline const char *scan_digits(const char *next, const char *end, uint64_t *digits)
{
    static const uint32_t shifts[] = {1,      10,      100,      1000,     10000,
                                      100000, 1000000, 10000000, 100000000};
    while (end - next >= 8) {
        uint64_t bytes = digits_load(next), others = DIGITS_OTHERS(bytes);
        unsigned count = others ? (unsigned)__builtin_ctzll(others) / 8 : 8;
        if (count == 0)
            return next;
        *digits = *digits * shifts[count] + digits_value(bytes << (64 - 8 * count));
        next += count;
        if (others)
            return next;
    }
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

/* 5^0 .. 5^27, the most that fit in 64 bits, each with the leading 64 bits of its inverse. */
enum { MOST_FIVES = 27 };
#define FIVE(x)                                                                                    \
    {                                                                                              \
        x, (uint64_t)((((__uint128_t)1 << (127 - __builtin_clzll(x))) - 1) / (x))                  \
    }
#define SEVEN_FIVES(x)                                                                             \
    FIVE(x), FIVE((x)*5), FIVE((x)*25), FIVE((x)*125), FIVE((x)*625), FIVE((x)*3125),              \
        FIVE((x)*15625)
static const struct {
    uint64_t power, inverse;
} fives_table[] = {SEVEN_FIVES(UINT64_C(1)), SEVEN_FIVES(UINT64_C(78125)),
                   SEVEN_FIVES(UINT64_C(6103515625)), SEVEN_FIVES(UINT64_C(476837158203125))};

static double power_of_two(long exponent)
{
    uint64_t bits = (uint64_t)(exponent + 1023) << 52;
    double power;
    memcpy(&power, &bits, sizeof power);
    return power;
}

/* In exact integer arithmetic, rounded once by the conversion. */
static double scale_exactly(uint64_t digits, long exponent)
{
    uint64_t fives = fives_table[labs(exponent)].power;
    if (exponent >= 0 || digits == 0)
        return (double)((__uint128_t)digits * fives) * power_of_two(exponent);
    /* A quotient of 62 or 63 bits, whose last says whether anything remained. The product with the
     * inverse is short by less than 2, which matters only if that carries into the rounding. */
    int shift = 62 + __builtin_clzll(digits) - __builtin_clzll(fives);
    uint64_t estimate = (uint64_t)((__uint128_t)(digits << __builtin_clzll(digits)) *
                                       fives_table[-exponent].inverse >>
                                   65);
    if ((uint8_t)(estimate + 2) > 2)
        return (double)(int64_t)(estimate | 1) * power_of_two(exponent - shift);
    __uint128_t dividend = (__uint128_t)digits << shift;
    uint64_t quotient = (uint64_t)(dividend / fives);
    return (double)(int64_t)(quotient | (quotient * fives != (uint64_t)dividend)) *
           power_of_two(exponent - shift);
}

static __attribute__((noinline)) double scan_long(const char *begin, const char *end, char point,
                                                  uint64_t digits, long count, long exponent)
{
    for (const char *next = begin;
         count > 19 && next < end && (*next < '1' || *next > '9') && (*next | 32) != 'e'; next++)
        count -= *next == '0';
    if (count <= 19 && labs(exponent) <= MOST_FIVES)
        return scale_exactly(digits, exponent) * (*begin == '-' ? -1 : 1);
    g_autofree char *copy = g_strndup(begin, (gsize)(end - begin));
    return g_ascii_strtod(g_strdelimit(copy, (char[]){point, '\0'}, '.'), NULL);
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
    if (count <= 19 && digits < UINT64_C(1) << 53 && exponent >= -22 && exponent <= 22) {
        double size = exponent < 0 ? (double)(int64_t)digits / exact_powers[-exponent]
                                   : (double)(int64_t)digits * exact_powers[exponent];
        *value = *begin == '-' ? -size : size;
        return next;
    }
    *value = scan_long(begin, next, point, digits, count, exponent);
    return next;
}

bool number_parse(const char *text, double *value)
{
    const char *end = text + strlen(text);
    return number_scan(text, end, '.', value) == end && isfinite(*value);
}

/* The fewest digits that, times 10^`*exponent`, read back as `size`, which is within 1e-10 .. 1e15.
 * There the number and the midpoints to its neighbours, scaled to 17 digits, fit in 128 bits. */
static uint64_t shortest_digits(double size, int *exponent)
{
    uint64_t bits;
    memcpy(&bits, &size, sizeof bits);
    int binary = (int)(bits >> 52) - 1023, scale = 16 - (binary * 78913 >> 18); /* log10(2) */
    uint64_t fraction = bits & ((UINT64_C(1) << 52) - 1), fives = fives_table[scale].power;
    int shift = 54 - binary - scale;
    __uint128_t exact = (__uint128_t)((fraction | UINT64_C(1) << 52) * 4) * fives;
    uint64_t low = (uint64_t)((exact - (fraction ? 2 * fives : fives)) >> shift) + 1;
    uint64_t high = (uint64_t)((exact + 2 * fives - 1) >> shift), unit = 1;
    for (*exponent = -scale; (low + 9999) / 10000 <= high / 10000; *exponent += 4) {
        low = (low + 9999) / 10000;
        high /= 10000;
        unit *= 10000;
    }
    for (; (low + 9) / 10 <= high / 10; ++*exponent) {
        low = (low + 9) / 10;
        high /= 10;
        unit *= 10;
    }
    if (low == high)
        return low;
    uint64_t digits = (uint64_t)(exact >> shift) / unit;
    __uint128_t step = (__uint128_t)unit << shift, twice_rest = 2 * (exact - digits * step);
    digits += twice_rest > step || (twice_rest == step && digits % 2);
    return CLAMP(digits, low, high);
}

/* As %g lays it out. */
static size_t format_short(double value, char *text)
{
    int exponent = 0;
    double size = fabs(value);
    uint64_t digits =
        size == (double)(int64_t)size ? (uint64_t)size : shortest_digits(size, &exponent);
    char buffer[20], *end = buffer + sizeof buffer, *first = end, *out = text;
    for (; digits >= 100; digits /= 100) {
        *--first = (char)('0' + digits % 100 % 10);
        *--first = (char)('0' + digits % 100 / 10);
    }
    for (bool any = false; digits || !any; digits /= 10, any = true)
        *--first = (char)('0' + digits % 10);
    int whole = (int)(end - first) + exponent, power = whole < -3 ? whole - 1 : 0;
    whole -= power;
    if (signbit(value))
        *out++ = '-';
    out =
        whole > 0 ? mempcpy(out, first, (size_t)whole) : mempcpy(out, "0.000", (size_t)(2 - whole));
    if (whole > 0 && (first += whole) < end)
        *out++ = '.';
    out = mempcpy(out, first, (size_t)(end - first));
    if (power)
        out =
            mempcpy(out, (char[]){'e', '-', (char)('0' - power / 10), (char)('0' - power % 10)}, 4);
    *out = '\0';
    return (size_t)(out - text);
}

size_t number_format(double value, char text[NUMBER_TEXT_SIZE])
{
    if (value == 0 || (fabs(value) >= 1e-10 && fabs(value) < 1e15))
        return format_short(value, text);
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
