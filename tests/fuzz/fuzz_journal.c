/* The input is the samples of a recording that was killed, each after two bytes of its length.
 * They get the right checksums, which no mutation would pass. */
#include "fuzz.h"

#include "base/bytes.h"
#include "support.h"
#include "telemetry/recording.h"

static const char *header(void)
{
    static char *bytes;
    if (!bytes) {
        const char *path = scratch_file("header.h5", NULL);
        size_t size;
        recording_free(recording_create(path, "work", "host", NULL));
        g_assert(g_file_get_contents(path, &bytes, &size, NULL));
        bytes = g_realloc(bytes, RECORDING_JOURNAL_AT);
        memset(bytes + size, 0, RECORDING_JOURNAL_AT - size);
    }
    return bytes;
}

bool fuzz_one(const char *data, size_t size, GError **error)
{
    g_autoptr(GByteArray) file = g_byte_array_new();
    bytes_put(file, header(), RECORDING_JOURNAL_AT);
    for (size_t at = 2, length; at < size; at += length + 2) {
        length = MIN((size_t)((uint8_t)data[at - 2] | (uint8_t)data[at - 1] << 8), size - at);
        bytes_put_u64(file, bytes_hash(0, data + at, length));
        bytes_put_block(file, data + at, length);
    }
    return fuzz_log(fuzz_file("recording.h5", file->data, file->len), NULL, error);
}
