/* Islands to bytes and back, and their way to and from rank 0. */
#include "island/island.h"

void island_pack(const archipelago *self, const island *source, GByteArray *out)
{
    history_pack(&source->history, out);
    bytes_put_block(out, source->arrived->data, source->arrived->len);
    bytes_put_block(out, source->received->data, source->received->len);
    self->method->class->pack(source->state, out);
}

static void take_mail(GByteArray *mail, bytes_reader *in)
{
    bytes_reader block = bytes_take_block(in);
    bytes_put(mail, block.next, block.left);
}

void island_reset(const archipelago *self, island *target)
{
    target->history.count = target->history.thinning = 0;
    g_byte_array_set_size(target->arrived, 0);
    g_byte_array_set_size(target->received, 0);
    self->method->class->island_free(target->state);
    target->state = self->method->class->island_new(self->method, target->number);
}

bool island_unpack(const archipelago *self, island *target, bytes_reader in)
{
    island_reset(self, target);
    history_unpack(&target->history, &in);
    take_mail(target->arrived, &in);
    take_mail(target->received, &in);
    self->method->class->unpack(target->state, &in);
    return !in.failed && in.left == 0;
}

GPtrArray *archipelago_gather(archipelago *self, gathered what)
{
    g_autoptr(GByteArray) own = g_byte_array_new(), part = g_byte_array_new();
    for (const island *each = self->islands; each < self->islands + self->count; each++) {
        g_byte_array_set_size(part, 0);
        if (what == GATHER_STATE)
            island_pack(self, each, part);
        else if (what == GATHER_FINALISTS)
            self->method->class->finalists(each->state, part);
        else
            history_pack(&each->history, part);
        bytes_put_block(own, part->data, part->len);
    }
    g_autoptr(GPtrArray) ranks = comm_gather(own);
    GPtrArray *all = g_ptr_array_new_with_free_func((GDestroyNotify)g_byte_array_unref);
    g_autofree bytes_reader *readers = g_new(bytes_reader, ranks->len);
    for (guint rank = 0; rank < ranks->len; rank++)
        readers[rank] = bytes_read(ranks->pdata[rank]);
    for (uint32_t i = 0; ranks->len && i < self->method->context.island_count; i++) {
        bytes_reader block = bytes_take_block(&readers[self->owners[i]]);
        g_ptr_array_add(all, g_byte_array_new());
        bytes_put(all->pdata[i], block.next, block.left);
    }
    return all;
}

/* Migrants are unpacked only when they are taken in, which is tried here first. */
static bool restore(const archipelago *self, island *target, const GByteArray *state)
{
    if (!island_unpack(self, target, bytes_read(state)))
        return false;
    bytes_put(target->arrived, target->received->data, target->received->len);
    return migration_take_in(self, target) && island_unpack(self, target, bytes_read(state));
}

bool archipelago_restore(archipelago *self, GPtrArray *states, uint64_t generations, GError **error)
{
    for (guint i = 0; states && i < states->len; i++)
        comm_send(self->owners[i], states->pdata[i]);
    for (island *each = self->islands; each < self->islands + self->count; each++) {
        g_autoptr(GByteArray) state = comm_receive(0);
        if (!restore(self, each, state) && !*error)
            (void)error_input(error, "the state of island %u is damaged", each->number);
    }
    self->generations = generations;
    return comm_agree(error);
}
