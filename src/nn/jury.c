#include "nn/jury.h"

static double merit(const champion *self)
{
    return hypot(self->seen_error, self->hidden_error / 2);
}

guint jury_most_dispensable(const GArray *finalists)
{
    const champion *all = (champion *)finalists->data;
    guint worst = 0;
    for (guint f = 1; f < finalists->len; f++)
        worst = merit(&all[f]) > merit(&all[worst]) ? f : worst;
    return worst;
}

bool jury_choose(G_GNUC_UNUSED const evolver_context *context,
                 G_GNUC_UNUSED const nn_settings *settings, const coding *codings,
                 G_GNUC_UNUSED size_t coding_count, GArray *finalists, const sample *rows,
                 evolver_outcome *outcome, GError **error)
{
    const champion *all = (champion *)finalists->data, *best = all;
    for (guint f = 0; f < finalists->len; f++) {
        best = merit(&all[f]) < merit(best) ? &all[f] : best;
        for (size_t i = 0; i < codings->input_count; i++)
            outcome->agreement[i] += network_uses(all[f].net, i) / (double)finalists->len;
    }
    if (!isfinite(merit(best)))
        return error_failed(error, "no network is finite on the training rows");
    const coding *code = &codings[best->made.coding];
    g_ptr_array_add(outcome->front, scaling_lower(best->net, code->inputs, &code->target, rows));
    return true;
}
