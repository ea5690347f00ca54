#include "ge/workshop.h"

#include "base/threads.h"

#include <stdlib.h>

enum { CACHE_BYTES = 16 << 20 };

workshop *workshop_new(const grammar *rules, const dataset *data, const kernel *variant,
                       const ge_settings *settings, prices costs)
{
    size_t rows = data->shape.rows;
    if (settings->sample_rows)
        rows = MIN(rows, MAX(settings->sample_rows, MOST_FOLDS * KERNEL_ALIGN));
    workshop *self = g_new(workshop, 1);
    *self = (workshop){.language = language_new(rules, data, settings->most_inputs),
                       .kernel = variant,
                       .settings = *settings,
                       .prices = costs,
                       .bench_count = (size_t)threads_count(),
                       .column_floats = kernel_stride(rows)};
    self->benches = g_new0(bench, self->bench_count);
    return self;
}

void workshop_free(workshop *self)
{
    if (!self)
        return;
    for (bench *each = self->benches; each < self->benches + self->bench_count; each++) {
        if (each->text)
            g_string_free(each->text, TRUE);
        expr_clear(&each->parsed);
        expr_clear(&each->scratch);
        kernel_program_clear(&each->program);
        g_free(each->gram);
        free(each->column);
        for (size_t c = 0; c < CACHED_COLUMNS; c++)
            free(each->cache[c].values);
    }
    language_clear(&self->language);
    g_free(self->benches);
    g_free(self);
}

bench *workshop_bench(const workshop *self)
{
    bench *own = &self->benches[threads_current()];
    if (!own->text) { /* On first use, so that the memory lies near the thread's core. */
        own->text = g_string_new(NULL);
        own->gram = g_new(kernel_lanes, gram_entries(self->settings.terms + 1));
        own->column = kernel_allocate(self->column_floats);
        size_t affordable = CACHE_BYTES / (self->column_floats * sizeof(float));
        own->cache_size = CLAMP(affordable, self->settings.terms + 1, CACHED_COLUMNS);
    }
    return own;
}

float *bench_cached_column(bench *self, const workshop *shop, uint64_t key, bool *fresh)
{
    cached_column *chosen = self->cache;
    *fresh = true;
    for (cached_column *each = self->cache; *fresh && each < self->cache + self->cache_size;
         each++) {
        *fresh = each->key != key || !each->values;
        if (!*fresh || each->last_used < chosen->last_used)
            chosen = each;
    }
    if (!chosen->values)
        chosen->values = kernel_allocate(shop->column_floats);
    chosen->key = key;
    chosen->last_used = ++self->clock;
    return chosen->values;
}
