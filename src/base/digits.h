/* Eight bytes of text at a time, in one word whose lowest byte is the first. */
#ifndef BASE_DIGITS_H
#define BASE_DIGITS_H

#include <glib.h>
#include <stdint.h>

#define DIGITS_EACH(byte) (UINT64_C(0x0101010101010101) * (uint8_t)(byte))

/* In the result, the digit '7' is the byte 7. */
static inline uint64_t digits_load(const char *text)
{
    uint64_t bytes;
    memcpy(&bytes, text, sizeof bytes);
    return GUINT64_FROM_LE(bytes) ^ DIGITS_EACH('0');
}

/* The top bit of each byte that is no digit, in a word or a vector of words. */
#define DIGITS_OTHERS(bytes)                                                                       \
    (((bytes) | (((bytes)&DIGITS_EACH(0x7F)) + DIGITS_EACH(0x76))) & DIGITS_EACH(0x80))

static inline uint32_t digits_value(uint64_t bytes)
{
    bytes = (bytes * (10 << 8 | 1) >> 8) & 0x00FF00FF00FF00FF;
    bytes = (bytes * (100 << 16 | 1) >> 16) & 0x0000FFFF0000FFFF;
    return (uint32_t)(bytes * (UINT64_C(10000) << 32 | 1) >> 32);
}

#endif
