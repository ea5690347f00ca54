/* Searching 64 bytes of a line_reader's line at a time. */
#ifndef TABLE_SPAN_H
#define TABLE_SPAN_H

#include "table/lines.h"

#include <stdint.h>
#ifdef __SSE2__
#include <emmintrin.h>
#endif

enum { SPAN_BYTES = 64 };
G_STATIC_ASSERT((int)SPAN_BYTES <= (int)LINE_SLACK);

typedef char span_lanes __attribute__((vector_size(16)));

/* A bit for each lane that a comparison found true. */
static inline uint64_t span_lane_bits(span_lanes found)
{
#ifdef __SSE2__
    return (unsigned)_mm_movemask_epi8((__m128i)found);
#else
    uint64_t halves[2], bits = 0;
    memcpy(halves, &found, sizeof halves);
    for (int i = 0; i < 2; i++)
        bits |= (GUINT64_FROM_LE(halves[i]) & 0x8080808080808080) * 0x2040810204081 >> 56 << 8 * i;
    return bits;
#endif
}

/* A bit for each byte from `at` that is `wanted` and lies before `end`, which `at` does. */
static inline uint64_t span_find(const char *at, const char *end, char wanted)
{
    uint64_t bits = 0;
    for (size_t i = 0; i < SPAN_BYTES; i += sizeof(span_lanes)) {
        span_lanes bytes;
        memcpy(&bytes, at + i, sizeof bytes);
        bits |= span_lane_bits((span_lanes)(bytes == wanted)) << i;
    }
    return bits & UINT64_MAX >> MAX(SPAN_BYTES - (end - at), 0);
}

#endif
