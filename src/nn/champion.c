#include "nn/champion.h"

static void champion_clear(champion *self)
{
    g_free(self->net);
}

GArray *champion_list_new(void)
{
    GArray *all = g_array_new(FALSE, FALSE, sizeof(champion));
    g_array_set_clear_func(all, (GDestroyNotify)champion_clear);
    return all;
}

void champion_pack(const champion *self, GByteArray *out)
{
    bytes_put(out, self, offsetof(champion, net));
    network_pack(self->net, out);
}

void champion_unpack(bytes_reader *in, size_t count, const coding *codings, size_t coding_count,
                     GArray *all)
{
    for (; count && !in->failed; count--) {
        champion next;
        bytes_take(in, &next, offsetof(champion, net));
        next.net = network_unpack(in, codings->input_count);
        in->failed |= next.made.coding >= coding_count || next.made.hidden_fold >= MOST_FOLDS;
        g_array_append_val(all, next);
    }
}
