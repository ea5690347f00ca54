#include "ge/finalist.h"

finalist *finalist_new(const individual *champion, const workshop *shop, const view *seen)
{
    finalist *self = g_new0(finalist, 1);
    self->error = individual_error(champion, seen, true);
    self->merit = 2 * log(self->error) + champion->price;
    for (size_t f = 0; f < MOST_FOLDS; f++)
        self->hidden_folds |= (uint64_t)seen->hidden[f] << f;
    self->formula = individual_formula(champion, shop);
    self->packed = g_byte_array_new();
    individual_pack(champion, self->packed);
    return self;
}

void finalist_free(finalist *self)
{
    if (!self)
        return;
    expr_clear(&self->formula);
    g_byte_array_unref(self->packed);
    g_free(self);
}

void finalist_pack(const finalist *self, GByteArray *out)
{
    bytes_put_double(out, self->merit);
    bytes_put_double(out, self->error);
    bytes_put_u64(out, self->hidden_folds);
    expr_pack(&self->formula, out);
    bytes_put_block(out, self->packed->data, self->packed->len);
}

void finalist_unpack_all(bytes_reader *in, const workshop *shop, GPtrArray *all)
{
    for (uint64_t left = bytes_take_u64(in); left && !in->failed; left--) {
        finalist *self = g_new0(finalist, 1);
        self->merit = bytes_take_double(in);
        self->error = bytes_take_double(in);
        self->hidden_folds = bytes_take_u64(in);
        self->formula = expr_unpack(in, shop->language.scope.count);
        bytes_reader packed = bytes_take_block(in);
        bytes_put(self->packed = g_byte_array_new(), packed.next, packed.left);
        g_ptr_array_add(all, self);
    }
}
