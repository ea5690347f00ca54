#include "base/bytes.h"

#include <string.h>

G_STATIC_ASSERT(G_BYTE_ORDER == G_LITTLE_ENDIAN);

void bytes_put(GByteArray *out, const void *data, size_t size)
{
    if (size)
        g_byte_array_append(out, data, (guint)size);
}

void bytes_put_u64(GByteArray *out, uint64_t value)
{
    bytes_put(out, &value, sizeof value);
}

void bytes_put_double(GByteArray *out, double value)
{
    bytes_put(out, &value, sizeof value);
}

void bytes_put_block(GByteArray *out, const void *data, size_t size)
{
    bytes_put_u64(out, size);
    bytes_put(out, data, size);
}

void bytes_put_text(GByteArray *out, const char *text)
{
    bytes_put_block(out, text, strlen(text));
}

bytes_reader bytes_read(const GByteArray *bytes)
{
    return (bytes_reader){.next = bytes->data, .left = bytes->len};
}

void bytes_take(bytes_reader *in, void *data, size_t size)
{
    if (size == 0)
        return;
    if (size > in->left) {
        *in = (bytes_reader){.failed = true};
        memset(data, 0, size);
        return;
    }
    memcpy(data, in->next, size);
    in->next += size;
    in->left -= size;
}

uint64_t bytes_take_u64(bytes_reader *in)
{
    uint64_t value;
    bytes_take(in, &value, sizeof value);
    return value;
}

uint64_t bytes_take_count(bytes_reader *in, uint64_t most)
{
    uint64_t count = bytes_take_u64(in);
    if (count <= most)
        return count;
    *in = (bytes_reader){.failed = true};
    return 0;
}

double bytes_take_double(bytes_reader *in)
{
    double value;
    bytes_take(in, &value, sizeof value);
    return value;
}

bytes_reader bytes_take_block(bytes_reader *in)
{
    size_t size = bytes_take_count(in, in->left - MIN(in->left, sizeof(uint64_t)));
    bytes_reader block = {.next = in->next, .left = size, .failed = in->failed};
    if (size) {
        in->next += size;
        in->left -= size;
    }
    return block;
}

char *bytes_take_text(bytes_reader *in)
{
    bytes_reader block = bytes_take_block(in);
    return g_strndup(block.left ? (const char *)block.next : "", block.left);
}

uint64_t bytes_hash(uint64_t state, const void *data, size_t size)
{
    const uint8_t *next = data;
    state = bytes_mix(state, size);
    /* Whole columns go through four chains, which the processor runs side by side. */
    if (size >= 4096) {
        uint64_t chains[] = {state, state + 1, state + 2, state + 3}, words[4];
        for (; size >= sizeof words; size -= sizeof words, next += sizeof words) {
            memcpy(words, next, sizeof words);
            for (size_t i = 0; i < 4; i++)
                chains[i] = bytes_mix(chains[i], words[i]);
        }
        for (size_t i = 0; i < 4; i++)
            state = bytes_mix(state, chains[i]);
    }
    for (uint64_t word; size >= sizeof word; size -= sizeof word, next += sizeof word) {
        memcpy(&word, next, sizeof word);
        state = bytes_mix(state, word);
    }
    uint64_t tail = 0;
    while (size)
        tail = tail << 8 | next[--size];
    return bytes_mix(state, tail);
}
