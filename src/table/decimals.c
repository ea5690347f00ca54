/* A cell is taken as up to three words of eight bytes, the last first. No step branches on its
 * length or on where its point is. What is rare, such as an exponent, is left to number_scan.
 * Each step is a loop of its own, since one long chain would stall the processor. */
#include "table/decimals.h"

#include "base/digits.h"
#include "base/number.h"
#include "table/lines.h"

#include <math.h>

#define INLINE static inline __attribute__((always_inline))

enum { LANES = 4, GROUPS = 32, BATCH = LANES * GROUPS, MOST_WORDS = 3, LONGEST = 8 * MOST_WORDS };
G_STATIC_ASSERT((int)LONGEST <= (int)LINE_SLACK);

typedef uint64_t words __attribute__((vector_size(8 * LANES)));
typedef uint32_t halves __attribute__((vector_size(8 * LANES)));
typedef uint16_t quarters __attribute__((vector_size(8 * LANES)));
typedef double reals __attribute__((vector_size(8 * LANES)));

typedef union {
    uint64_t cell[BATCH];
    words group[GROUPS];
} per_cell;

typedef struct {
    size_t groups;
    const char *ends[BATCH];
    per_cell lengths, signs, points, bytes[MOST_WORDS];
    per_cell digits; /* Without the point. */
    per_cell places; /* After the point. */
    per_cell faults; /* 0 while the cell can be read here. */
} batch;

/* All ones in the lanes that are not 0. */
INLINE words any(words lanes)
{
    return -((lanes | -lanes) >> 63);
}

/* As digits_value, with the multiplications that vector units have. */
INLINE words word_value(words bytes)
{
    halves pairs = (halves)((quarters)bytes * (10 << 8 | 1) >> 8);
    words fours = (words)(pairs * (100 << 16 | 1) >> 16);
    return (words)((halves)fours * (halves)((words){0} + 10000)) + (fours >> 32);
}

/* For lanes below 2^52. */
INLINE reals to_reals(words lanes)
{
    return (reals)(lanes | UINT64_C(0x433) << 52) - 0x1p52;
}

INLINE reals leading_half(reals lanes)
{
    reals spread = lanes * (0x1p27 + 1);
    return spread - (spread - lanes);
}

/* Correctly rounded, for digits that a double cannot hold: the quotient is corrected by its exact
 * remainder. Lanes that are too near a tie to tell are added to `faults`. */
INLINE reals divide_long(words digits, reals power, words *faults)
{
    reals high = to_reals(digits >> 32) * 0x1p32, low = to_reals(digits & UINT32_MAX);
    reals sum = high + low, quotient = sum / power, product = quotient * power;
    reals q_high = leading_half(quotient), q_low = quotient - q_high;
    reals p_high = leading_half(power), p_low = power - p_high;
    reals lost = q_high * p_high - product + q_high * p_low + q_low * p_high + q_low * p_low;
    reals correction = (sum - product - lost + (low - (sum - high))) / power;
    reals result = quotient + correction * (1 + 0x1p-40);
    *faults |= (words)result ^ (words)(quotient + correction * (1 - 0x1p-40));
    return result;
}

INLINE text_range cell_at(const cell_run *run, size_t index)
{
    const int32_t *bounds = run->bounds + index * run->stride;
    text_range cell = {run->text + (bounds[0] + 1), run->text + bounds[1]};
    while (G_UNLIKELY(*cell.begin == ' ') && cell.begin < cell.end)
        cell.begin++;
    return cell;
}

/* Returns how many words the longest cell needs. */
INLINE size_t locate(batch *self, cell_run run, size_t first, size_t count)
{
    size_t longest = 0;
    for (size_t i = 0; i < count; i++) {
        text_range cell = cell_at(&run, first + i);
        size_t minus = *cell.begin == '-', length = (size_t)(cell.end - cell.begin) - minus;
        length = length > LONGEST ? 0 : length;
        self->ends[i] = cell.end;
        self->lengths.cell[i] = length;
        self->signs.cell[i] = minus;
        longest = MAX(longest, length);
    }
    for (size_t i = 0; i < count; i++)
        self->points.cell[i] = (uint8_t)(run.points[first + i] ^ '0');
    for (size_t i = count; i % LANES; i++) {
        self->ends[i] = self->ends[0];
        self->lengths.cell[i] = self->signs.cell[i] = self->points.cell[i] = 0;
    }
    self->groups = (count + LANES - 1) / LANES;
    return (longest + 7) / 8;
}

/* What precedes a cell becomes leading zeros. */
INLINE void load(batch *self, size_t word_count)
{
    static const uint64_t window[2 * MOST_WORDS] = {0, 0, 0, UINT64_MAX, UINT64_MAX, UINT64_MAX};
    size_t count = self->groups * LANES;
#pragma GCC unroll 4
    for (size_t i = 0; i < count; i++) {
        const char *end = self->ends[i], *mask = (const char *)window + self->lengths.cell[i];
        for (size_t w = 0; w < word_count; w++) {
            uint64_t kept;
            memcpy(&kept, mask + LONGEST - 8 * (w + 1), sizeof kept);
            self->bytes[w].cell[i] = digits_load(end - 8 * (w + 1)) & GUINT64_FROM_LE(kept);
        }
    }
}

/* The digits before the point move up into its place. */
INLINE void remove_point(batch *self, size_t g, size_t word_count)
{
    words marks = {0}, seen = {0}, moved = {0}, faults = {0}, points = self->points.group[g];
    for (int shift = 8; shift < 64; shift *= 2)
        points |= points << shift;
    for (size_t w = 0; w < word_count; w++) {
        words bytes = self->bytes[w].group[g];
        words mark = DIGITS_OTHERS(bytes) >> 7, whole_mark = (mark << 8) - mark;
        faults |= (bytes ^ points) & whole_mark;
        marks += mark;
        seen |= any(mark);
        words before = (mark - 1) & seen, moving = bytes & before;
        self->bytes[w].group[g] = (bytes & ~(before | whole_mark)) | moving << 8;
        if (w)
            self->bytes[w - 1].group[g] |= moving >> 56;
        moved += before & DIGITS_EACH(1);
    }
    for (int shift = 8; shift < 64; shift *= 2)
        moved += moved >> shift;
    self->places.group[g] = (8 * word_count - 1 - moved) & seen & 31;
    words several_points = marks & ((marks - 1) | ~DIGITS_EACH(1));
    words no_digit = (self->lengths.group[g] + seen - 1) >> 63;
    self->faults.group[g] = faults | several_points | no_digit;
}

INLINE void join_digits(batch *self, size_t g, size_t word_count)
{
    words digits = {0};
    for (size_t w = word_count; w-- > 0;)
        digits = digits * 100000000 + word_value(self->bytes[w].group[g]);
    self->digits.group[g] = digits;
    /* Only 19 digits are sure to fit, and only powers to 10^22 are exact. */
    if (word_count == MOST_WORDS)
        self->faults.group[g] |=
            self->bytes[MOST_WORDS - 1].group[g] << 24 | (22 - self->places.group[g]) >> 63;
    else
        self->faults.group[g] |= digits >> 52;
}

INLINE words scale(batch *self, size_t g, size_t word_count)
{
    static const double tens[32] = {1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                    1e8,  1e9,  1e10, 1e11, 1e12, 1e13, 1e14, 1e15,
                                    1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22};
    const uint64_t *places = self->places.cell + g * LANES;
    reals power = {tens[places[0]], tens[places[1]], tens[places[2]], tens[places[3]]};
    words digits = self->digits.group[g], faults = self->faults.group[g];
    reals size =
        word_count < MOST_WORDS ? to_reals(digits) / power : divide_long(digits, power, &faults);
    self->faults.group[g] = faults;
    return (words)size | self->signs.group[g] << 63;
}

INLINE void convert(batch *self, size_t word_count, size_t count, double *values)
{
    size_t groups = self->groups;
    load(self, word_count);
    for (size_t g = 0; g < groups; g++)
        remove_point(self, g, word_count);
    for (size_t g = 0; g < groups; g++)
        join_digits(self, g, word_count);
    for (size_t g = 0; g < groups; g++) {
        words bits = scale(self, g, word_count);
        if (LANES * (g + 1) <= count)
            memcpy(values + LANES * g, &bits, sizeof bits);
        else
            memcpy(values + LANES * g, &(words[]){bits}, count % LANES * sizeof *values);
    }
}

static bool read_slowly(const cell_run *run, size_t index, double *value)
{
    text_range cell = cell_at(run, index);
    if (number_scan(cell.begin, cell.end, run->points[index], value) == cell.end &&
        isfinite(*value))
        return true;
    *value = NAN;
    return false;
}

INLINE size_t read_all(const cell_run *run, double *values)
{
    batch self;
    size_t others = 0;
    for (size_t first = 0; first < run->count; first += BATCH) {
        size_t count = MIN(BATCH, run->count - first);
        size_t word_count = locate(&self, *run, first, count);
        if (word_count <= 1)
            convert(&self, 1, count, values + first);
        else if (word_count == 2)
            convert(&self, 2, count, values + first);
        else
            convert(&self, MOST_WORDS, count, values + first);
        uint64_t faults = 0;
        for (size_t i = 0; i < count; i++)
            faults |= self.faults.cell[i];
        for (size_t i = 0; faults && i < count; i++)
            others += self.faults.cell[i] && !read_slowly(run, first + i, values + first + i);
    }
    return others;
}

#ifdef __x86_64__
__attribute__((target("avx2"))) static size_t read_with_avx2(const cell_run *run, double *values)
{
    return read_all(run, values);
}
#endif

size_t decimals_read(const cell_run *cells, double *values)
{
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx2"))
        return read_with_avx2(cells, values);
#endif
    return read_all(cells, values);
}
