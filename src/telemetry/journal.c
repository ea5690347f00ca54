#include "telemetry/journal.h"

#include "base/bytes.h"

enum { MOST_BYTES = 64 << 20 };

static void put_optional(GByteArray *out, const char *text)
{
    bytes_put_text(out, text ? text : "");
}

static char *take_optional(bytes_reader *in)
{
    char *text = bytes_take_text(in);
    if (!*text)
        g_clear_pointer(&text, g_free);
    return text;
}

static void put_channel(GByteArray *out, const channel *each)
{
    put_optional(out, each->device);
    bytes_put_text(out, each->metric);
    put_optional(out, each->unit);
    bytes_put_u64(out, each->kind);
    bytes_put_double(out, each->wrap);
    bytes_put_u64(out, each->combine);
    bytes_put_u64(out, each->detail);
    bytes_put_u64(out, each->echoes);
    bytes_put_double(out, each->schedule_s);
}

static channel take_channel(bytes_reader *in)
{
    channel each;
    each.device = take_optional(in);
    each.metric = bytes_take_text(in);
    each.unit = take_optional(in);
    each.kind = (series_kind)bytes_take_count(in, SERIES_STATE);
    each.wrap = bytes_take_double(in);
    each.combine = (series_combine)bytes_take_count(in, COMBINE_NEVER);
    each.detail = bytes_take_u64(in);
    each.echoes = bytes_take_u64(in);
    each.schedule_s = bytes_take_double(in);
    return each;
}

void journal_pack(GByteArray *out, const sensor_sample *next)
{
    g_autoptr(GByteArray) body = g_byte_array_new();
    bytes_put_text(body, next->sensor);
    bytes_put_double(body, next->monotonic_s);
    bytes_put_double(body, next->epoch_s);
    put_optional(body, next->note);
    bytes_put_u64(body, next->added->len);
    for (guint i = 0; i < next->added->len; i++)
        put_channel(body, &g_array_index(next->added, channel, i));
    bytes_put(body, next->values->data, next->values->len * sizeof(double));

    bytes_put_u64(out, bytes_hash(0, body->data, body->len));
    bytes_put_block(out, body->data, body->len);
}

sensor_sample *journal_next(FILE *file)
{
    struct {
        uint64_t hash, size;
    } head;
    if (fread(&head, sizeof head, 1, file) != 1 || head.size > MOST_BYTES)
        return NULL;
    g_autofree uint8_t *body = g_malloc(head.size + 1);
    if (fread(body, head.size, 1, file) != 1 || bytes_hash(0, body, head.size) != head.hash)
        return NULL;

    bytes_reader in = {.next = body, .left = head.size};
    g_autofree char *sensor = bytes_take_text(&in);
    g_autoptr(sensor_sample) next = sensor_sample_new(sensor);
    next->monotonic_s = bytes_take_double(&in);
    next->epoch_s = bytes_take_double(&in);
    next->note = take_optional(&in);
    for (uint64_t left = bytes_take_u64(&in); left && !in.failed; left--) {
        channel each = take_channel(&in);
        g_array_append_val(next->added, each);
    }
    g_array_append_vals(next->values, in.next, (guint)(in.left / sizeof(double)));
    return in.failed ? NULL : g_steal_pointer(&next);
}
