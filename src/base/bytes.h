/* Packing values for messages and checkpoints, in the machine's (little-endian) byte order. */
#ifndef BASE_BYTES_H
#define BASE_BYTES_H

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

/* Reading past the end yields zeros and sets `failed`, so a caller checks once, at the end. */
typedef struct {
    const uint8_t *next;
    size_t left;
    bool failed;
} bytes_reader;

void bytes_put(GByteArray *out, const void *data, size_t size);
void bytes_put_u64(GByteArray *out, uint64_t value);
void bytes_put_double(GByteArray *out, double value);
void bytes_put_block(GByteArray *out, const void *data, size_t size); /* With its length. */
void bytes_put_text(GByteArray *out, const char *text);

bytes_reader bytes_read(const GByteArray *bytes);
void bytes_take(bytes_reader *in, void *data, size_t size);
uint64_t bytes_take_u64(bytes_reader *in);
uint64_t bytes_take_count(bytes_reader *in, uint64_t most); /* Fails, as 0, above `most`. */
double bytes_take_double(bytes_reader *in);
bytes_reader bytes_take_block(bytes_reader *in); /* Borrows from `in`. */
char *bytes_take_text(bytes_reader *in);         /* The caller frees it. */

/* A fast hash for keys and fingerprints. It is the same on every run and rank. */
uint64_t bytes_hash(uint64_t state, const void *data, size_t size);

static inline uint64_t bytes_mix(uint64_t state, uint64_t value)
{
    state = (state ^ value) * 0x9E3779B97F4A7C15U;
    state = (state ^ state >> 32) * 0xD6E8FEB86659FD93U;
    return state ^ state >> 29;
}

#endif
