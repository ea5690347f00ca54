#include "ge/term.h"

static void term_clear(void *self)
{
    expr_clear(&((term *)self)->formula);
}

term *term_ref(term *self)
{
    return g_atomic_rc_box_acquire(self);
}

void term_unref(term *self)
{
    if (self)
        g_atomic_rc_box_release_full(self, term_clear);
}

/* A few rows tell where the term's values lie, and whether another term has the same ones. */
static bool probe(term *self, const workshop *shop, bench *own)
{
    const dataset *data = shop->language.data;
    _Alignas(64) float values[DATASET_PROBE_ROWS + KERNEL_OVERRUN];
    kernel_compile(&own->program, &self->formula, data->shape.stride);
    shop->kernel->evaluate(&own->program, data->matrix, data->shape.rows, DATASET_PROBE_ROWS,
                           values);
    double sum = 0, spread = 0;
    for (size_t r = 0; r < DATASET_PROBE_ROWS; r++)
        sum += values[r];
    self->centre = (float)(sum / DATASET_PROBE_ROWS);
    size_t varying = 0;
    for (size_t r = 0; r < DATASET_PROBE_ROWS; r++) {
        spread += fabs(values[r] - self->centre) / DATASET_PROBE_ROWS;
        varying += values[r] != values[DATASET_PROBE_ROWS - 1 - r];
    }
    if (!isfinite(spread))
        return false;
    self->scale = (float)(1 / (spread > 1e-30 ? spread : fmax(fabs(self->centre), 1e-6)));
    self->meaning = self->hash;
    if (varying < DATASET_PROBE_ROWS / 4 || shop->settings.weights == WEIGHTS_NONE)
        return true;
    int16_t shape[DATASET_PROBE_ROWS];
    for (size_t r = 0; r < DATASET_PROBE_ROWS; r++)
        shape[r] = (int16_t)((values[r] - self->centre) * self->scale * 200);
    /* With its size, so that a shorter spelling of a known term still gets its trial. */
    self->meaning = bytes_hash(self->formula.count, shape, sizeof shape);
    return true;
}

term *term_new(const workshop *shop, const genome *genes)
{
    const language *tongue = &shop->language;
    bench *own = workshop_bench(shop);
    g_autoptr(term) self = g_atomic_rc_box_new(term);
    self->genes = *genes;
    self->formula = (expr){0};
    grammar_mapping mapping = {.codons = genes->codons,
                               .count = genes->count,
                               .text = own->text,
                               .choices = self->choices};
    if (!grammar_map(tongue->rules, &mapping) ||
        !language_parse(tongue, own->text->str, &own->parsed, &own->scratch))
        return NULL;
    self->genes.count = mapping.used;
    self->constant_count = expr_set_tunables(&own->parsed, genes->constants);
    self->formula = expr_copy(&own->parsed);
    self->hash = expr_hash(expr_root(&self->formula));
    self->exponentials = 0;
    for (size_t n = 0; n < self->formula.count; n++)
        self->exponentials += self->formula.nodes[n].op == EXPR_EXP;
    self->signs = language_allowed_signs(tongue, &self->formula);
    if (!self->signs || !probe(self, shop, own))
        return NULL;
    interval reach = expr_bound(expr_root(&self->formula), tongue->reach);
    self->swing = (reach.high - reach.low) * self->scale;
    return g_steal_pointer(&self);
}

bool term_is_allowed(const term *self, const workshop *shop, const view *seen)
{
    /* A grammar that names its inputs itself may need every one of them. */
    if (!shop->language.data->shape.scaled)
        return true;
    for (const expr_node *node = self->formula.nodes; node <= expr_root(&self->formula); node++)
        if (node->op == EXPR_VARIABLE && !seen->allowed[node->index])
            return false;
    return true;
}

void term_fill_column(const term *self, const workshop *shop, const view *seen, float *column)
{
    kernel_program *program = &workshop_bench(shop)->program;
    kernel_compile(program, &self->formula, seen->data->shape.stride);
    kernel_then_constant(program, EXPR_SUB, self->centre);
    kernel_then_constant(program, EXPR_MUL, self->scale);
    view_evaluate_weighted(seen, program, column);
}

const float *term_column(const term *self, const workshop *shop, const view *seen)
{
    bool fresh;
    float *column = bench_cached_column(workshop_bench(shop), shop,
                                        bytes_mix(self->hash, seen->rows_hash), &fresh);
    if (fresh)
        term_fill_column(self, shop, seen, column);
    return column;
}

void term_pack(const term *self, GByteArray *out)
{
    bytes_put_block(out, self->genes.codons, self->genes.count * sizeof *self->genes.codons);
    bytes_put_block(out, self->genes.constants,
                    self->constant_count * sizeof *self->genes.constants);
}

term *term_unpack(const workshop *shop, bytes_reader *in)
{
    genome genes = {.count = bytes_take_count(in, sizeof genes.codons) / sizeof *genes.codons};
    bytes_take(in, genes.codons, genes.count * sizeof *genes.codons);
    bytes_take(in, genes.constants, bytes_take_count(in, sizeof genes.constants));
    return in->failed ? NULL : term_new(shop, &genes);
}
