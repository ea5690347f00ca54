#include "island/history.h"

static bool is_kept(const history *self, uint64_t generation)
{
    return generation % (UINT64_C(1) << self->thinning) == 0;
}

void history_add(history *self, uint64_t generation, island_status status)
{
    if (self->count && !is_kept(self, self->entries[self->count - 1].generation))
        self->count--;
    if (self->count > HISTORY_LENGTH) {
        self->thinning++;
        size_t kept = 0;
        for (size_t i = 0; i < self->count; i++)
            if (is_kept(self, self->entries[i].generation))
                self->entries[kept++] = self->entries[i];
        self->count = MIN(kept, HISTORY_LENGTH);
    }
    self->entries[self->count++] = (history_entry){generation, status};
}

void history_pack(const history *self, GByteArray *out)
{
    bytes_put_u64(out, self->thinning);
    bytes_put_u64(out, self->count);
    bytes_put(out, self->entries, self->count * sizeof *self->entries);
}

void history_unpack(history *self, bytes_reader *in)
{
    self->thinning = bytes_take_count(in, 62);
    self->count = bytes_take_count(in, HISTORY_LENGTH + 1);
    bytes_take(in, self->entries, self->count * sizeof *self->entries);
}
