#include "ge/finalist.h"

finalist *finalist_new(const individual *champion, const workshop *shop, const view *seen)
{
    finalist *self = g_rc_box_new0(finalist);
    self->fitness = champion->fitness;
    self->merit = 2 * log(individual_error(champion, seen)) + champion->price;
    for (size_t f = 0; f < MOST_FOLDS; f++)
        self->hidden_folds |= (uint64_t)seen->hidden[f] << f;
    self->formula = individual_formula(champion, shop);
    self->packed = g_byte_array_new();
    individual_pack(champion, self->packed);
    return self;
}

static void finalist_clear(void *self)
{
    expr_clear(&((finalist *)self)->formula);
    g_byte_array_unref(((finalist *)self)->packed);
}

void finalist_free(finalist *self)
{
    g_rc_box_release_full(self, finalist_clear);
}

void *finalist_share(const void *self, G_GNUC_UNUSED void *unused)
{
    return g_rc_box_acquire((finalist *)self);
}

void finalist_pack_all(const GPtrArray *all, GByteArray *out)
{
    bytes_put_u64(out, all->len);
    for (guint f = 0; f < all->len; f++) {
        const finalist *self = all->pdata[f];
        bytes_put_double(out, self->merit);
        bytes_put_double(out, self->fitness);
        bytes_put_u64(out, self->hidden_folds);
        expr_pack(&self->formula, out);
        bytes_put_block(out, self->packed->data, self->packed->len);
    }
}

void finalist_unpack_all(bytes_reader *in, const workshop *shop, GPtrArray *all)
{
    for (uint64_t left = bytes_take_u64(in); left && !in->failed; left--) {
        finalist *self = g_rc_box_new0(finalist);
        self->merit = bytes_take_double(in);
        self->fitness = bytes_take_double(in);
        self->hidden_folds = bytes_take_u64(in);
        self->formula = expr_unpack(in, shop->language.scope.count);
        bytes_reader packed = bytes_take_block(in);
        bytes_put(self->packed = g_byte_array_new(), packed.next, packed.left);
        g_ptr_array_add(all, self);
    }
}
