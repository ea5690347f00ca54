/* Grammatical evolution as the paper has it: a generational genetic algorithm over strings of
 * integers, whose fitness is the error of the expression just as it is derived. */
#include "ge/language.h"

#include <string.h>

/* Programs that run over each tile of rows together, and the rows between looks at the clock. */
enum { BATCH = 25, ROWS_PER_CHECK = 1 << 16 };

typedef struct {
    evolver base;
    language language;
    ge_settings settings;
} paper;

typedef struct {
    double error; /* Infinite if it does not map, is not finite, or breaks a constraint. */
    uint32_t nodes, is_migrant;
    uint64_t hash; /* Of the expression. */
    uint32_t codons[];
} chromosome;

typedef struct {
    const paper *search;
    uint32_t number;
    GPtrArray *members; /* Of chromosomes, the fittest first. */
    island_status counts;
} paper_island;

static size_t chromosome_bytes(const paper *self)
{
    return sizeof(chromosome) + self->settings.codons * sizeof(uint32_t);
}

static int compare_errors(const void *left, const void *right)
{
    const chromosome *a = *(chromosome *const *)left, *b = *(chromosome *const *)right;
    return (a->error > b->error) - (a->error < b->error);
}

static bool express(const paper *self, const chromosome *genes, expr *formula)
{
    g_autoptr(GString) text = g_string_new(NULL);
    g_auto(expr) scratch = {0};
    grammar_mapping mapping = {.codons = genes->codons,
                               .count = self->settings.codons,
                               .wraps = self->settings.wraps,
                               .text = text};
    return grammar_map(self->language.rules, &mapping) &&
           language_parse(&self->language, text->str, formula, &scratch) &&
           language_allowed_signs(&self->language, formula) & SIGN_POSITIVE &&
           !language_input_faults(&self->language, (const expr *[]){formula}, 1);
}

/* A program whose squares sum to the weighted loss. */
static void compile_loss(kernel_program *program, const dataset *data, expr *formula)
{
    expr_push_variable(formula, data->shape.input_count + COLUMN_TARGET);
    expr_push(formula, EXPR_SUB);
    if (data->shape.loss == LOSS_ABSOLUTE) {
        expr_push(formula, EXPR_ABS);
        expr_push(formula, EXPR_SQRT);
    }
    kernel_compile(program, formula, data->shape.stride);
    kernel_then_column(program, EXPR_MUL, dataset_offset(data, COLUMN_ROOT_WEIGHT));
}

/* `known` holds the last generation by expression, and most children repeat one of those. */
static void score_batch(const paper *self, chromosome **batch, size_t count, GHashTable *known,
                        const deadline *limit, island_status *counts)
{
    const dataset *data = self->base.context.data;
    kernel_program programs[BATCH] = {{0}};
    chromosome *scored[BATCH];
    double sums[BATCH] = {0};
    size_t fresh = 0;
    g_auto(expr) formula = {0};
    for (chromosome **each = batch; each < batch + count; each++) {
        bool valid = express(self, *each, &formula);
        (*each)->hash = valid ? expr_hash(expr_root(&formula)) : 0;
        (*each)->nodes = valid ? (uint32_t)formula.count : 0;
        const chromosome *same = g_hash_table_lookup(known, &(*each)->hash);
        (*each)->error = same ? same->error : INFINITY;
        counts->duplicates += valid && same;
        if (valid && !same) {
            counts->evaluations++;
            counts->evaluated_nodes += formula.count;
            compile_loss(&programs[fresh], data, &formula);
            scored[fresh++] = *each;
        }
    }
    for (size_t row = 0; row < data->shape.rows && !deadline_passed(limit); row += ROWS_PER_CHECK)
        self->base.context.kernel->sum_squares(programs, fresh, data->matrix, row,
                                               MIN(ROWS_PER_CHECK, data->shape.rows - row), sums);
    for (size_t p = 0; p < fresh; p++) {
        double mean = isnan(sums[p]) ? INFINITY : sums[p] / data->shape.total_weight;
        scored[p]->error = data->shape.loss == LOSS_ABSOLUTE ? mean : sqrt(mean);
        kernel_program_clear(&programs[p]);
    }
}

static void score_all(paper_island *self, GPtrArray *children, const deadline *limit)
{
    g_autoptr(GHashTable) known = g_hash_table_new(g_int64_hash, g_int64_equal);
    for (guint m = 0; m < self->members->len; m++)
        g_hash_table_insert(known, &((chromosome *)self->members->pdata[m])->hash,
                            self->members->pdata[m]);
    size_t batches = (children->len + BATCH - 1) / BATCH;
    g_autofree island_status *counts = g_new0(island_status, batches);
#pragma omp taskloop grainsize(1)
    for (size_t b = 0; b < batches; b++)
        score_batch(self->search, (chromosome **)children->pdata + b * BATCH,
                    MIN(BATCH, children->len - b * BATCH), known, limit, &counts[b]);
    for (size_t b = 0; b < batches; b++)
        island_status_add(&self->counts, &counts[b]);
}

static const chromosome *tournament(const paper_island *self, random_stream *random)
{
    return self->members
        ->pdata[random_tournament(random, self->members->len, self->search->settings.tournament)];
}

static chromosome *breed(paper_island *self, uint64_t generation, uint32_t number)
{
    const ge_settings *settings = &self->search->settings;
    random_stream random =
        evolver_random(&self->search->base.context, self->number, generation, number, RANDOM_BREED);
    chromosome *child = g_malloc0(chromosome_bytes(self->search));
    double mutation =
        isnan(settings->mutation) ? 1.0 / (double)settings->codons : settings->mutation;
    if (self->members->len == 0) {
        mutation = 1;
    } else {
        const chromosome *mother = tournament(self, &random), *father = tournament(self, &random);
        size_t cut = random_chance(&random, settings->crossover)
                         ? 1 + random_below(&random, (uint32_t)settings->codons - 1)
                         : settings->codons;
        for (size_t c = 0; c < settings->codons; c++)
            child->codons[c] = (c < cut ? mother : father)->codons[c];
        self->counts.migrant_children +=
            mother->is_migrant || (cut < settings->codons && father->is_migrant);
    }
    /* The gaps between mutations are geometric, which spares a draw for each codon. */
    for (double c = -1; (c += 1 + floor(log(random_unit(&random)) / log1p(-mutation))) <
                            (double)settings->codons &&
                        mutation > 0;)
        child->codons[(size_t)c] = random_bits(&random) >> (32 - settings->codon_bits);
    return child;
}

static bool step(void *island, uint64_t generation, const deadline *limit)
{
    paper_island *self = island;
    const ge_settings *settings = &self->search->settings;
    size_t elites = MIN(settings->elites, self->members->len);
    GPtrArray *children = g_ptr_array_new_with_free_func(g_free);
    while (children->len + elites < settings->population)
        g_ptr_array_add(children, breed(self, generation, children->len));
    score_all(self, children, limit);
    for (size_t e = elites; e-- > 0;) {
        chromosome *elite = g_memdup2(self->members->pdata[e], chromosome_bytes(self->search));
        elite->is_migrant = false;
        g_ptr_array_insert(children, 0, elite);
    }
    g_ptr_array_sort(children, compare_errors);
    g_ptr_array_unref(self->members);
    self->members = children;
    self->counts.best_error =
        fmin(self->counts.best_error, ((chromosome *)children->pdata[0])->error);
    return !deadline_passed(limit);
}

static void *island_new(evolver *method, uint32_t number)
{
    paper_island *self = g_new(paper_island, 1);
    *self = (paper_island){
        (paper *)method, number, g_ptr_array_new_with_free_func(g_free), {.best_error = INFINITY}};
    return self;
}

static void island_free(void *island)
{
    g_ptr_array_unref(((paper_island *)island)->members);
    g_free(island);
}

static island_status status(const void *island)
{
    const paper_island *self = island;
    const chromosome *best = self->members->pdata[0];
    island_status now = self->counts;
    now.population = self->members->len;
    now.nodes = best->nodes;
    now.error = best->error;
    return now;
}

static void pack_best(const paper_island *self, size_t count, GByteArray *out)
{
    for (size_t m = 0; m < MIN(count, self->members->len); m++)
        bytes_put(out, self->members->pdata[m], chromosome_bytes(self->search));
}

static void unpack_all(const paper *self, bytes_reader *in, GPtrArray *all)
{
    while (in->left) {
        g_ptr_array_add(all, g_malloc(chromosome_bytes(self)));
        bytes_take(in, all->pdata[all->len - 1], chromosome_bytes(self));
    }
}

static void emigrate(void *island, G_GNUC_UNUSED uint64_t exchange, G_GNUC_UNUSED uint32_t to,
                     GByteArray *out)
{
    const paper_island *self = island;
    pack_best(self, self->search->settings.migrants, out);
}

/* Migrants take the places of the worst. */
static void immigrate(void *island, G_GNUC_UNUSED uint32_t from, bytes_reader *in)
{
    paper_island *self = island;
    guint arriving = (guint)(in->left / chromosome_bytes(self->search));
    guint staying = self->members->len - MIN(arriving, self->members->len - 1);
    g_ptr_array_set_size(self->members, (gint)staying);
    unpack_all(self->search, in, self->members);
    for (guint m = staying; m < self->members->len; m++)
        ((chromosome *)self->members->pdata[m])->is_migrant = true;
    g_ptr_array_sort(self->members, compare_errors);
    self->counts.migrants += arriving;
}

static void pack(const void *island, GByteArray *out)
{
    const paper_island *self = island;
    bytes_put(out, &self->counts, sizeof self->counts);
    pack_best(self, SIZE_MAX, out);
}

static void unpack(void *island, bytes_reader *in)
{
    paper_island *self = island;
    bytes_take(in, &self->counts, sizeof self->counts);
    unpack_all(self->search, in, self->members);
    in->failed |= self->members->len == 0;
}

/* The best, and each that is smaller than all that are better. */
static void keep_front(GPtrArray *sorted)
{
    uint32_t smallest = UINT32_MAX;
    for (guint m = 0; m < sorted->len;) {
        const chromosome *each = sorted->pdata[m];
        if (isfinite(each->error) && each->nodes < smallest) {
            smallest = each->nodes;
            m++;
        } else {
            g_ptr_array_remove_index(sorted, m);
        }
    }
}

static void finalists(const void *island, GByteArray *out)
{
    paper_island front = *(const paper_island *)island;
    front.members = g_ptr_array_copy(front.members, NULL, NULL);
    g_ptr_array_set_free_func(front.members, NULL);
    keep_front(front.members);
    pack_best(&front, SIZE_MAX, out);
    g_ptr_array_unref(front.members);
}

static bool choose(evolver *method, bytes_reader *entries, const sample *rows,
                   evolver_outcome *outcome, GError **error)
{
    const paper *self = (paper *)method;
    g_autoptr(GPtrArray) all = g_ptr_array_new_with_free_func(g_free);
    g_auto(expr) formula = {0};
    for (uint32_t island = 0; island < method->context.island_count; island++) {
        guint first = all->len;
        unpack_all(self, &entries[island], all);
        if (first < all->len && express(self, all->pdata[first], &formula))
            for (size_t i = 0; i < rows->input_count; i++)
                outcome->agreement[i] +=
                    expr_uses(&formula, i) / (double)method->context.island_count;
    }
    g_ptr_array_sort(all, compare_errors);
    keep_front(all);

    double least = INFINITY;
    for (guint m = all->len; m-- > 0;) {
        if (!express(self, all->pdata[m], &formula))
            continue;
        g_auto(expr) shown = language_in_table(&self->language, &formula);
        g_autoptr(model) candidate = sample_new_model(rows, "ge");
        model_add_step(candidate, rows->target->name, &shown);
        double miss = sample_model_error(rows, candidate);
        if (miss < least) {
            least = miss;
            outcome->pick = outcome->front->len;
            g_ptr_array_add(outcome->front, g_steal_pointer(&candidate));
        }
    }
    return outcome->front->len ||
           error_failed(error, "no chromosome maps to a finite formula that meets the "
                               "constraints; give the search longer, or check the grammar");
}

static void paper_free(evolver *method)
{
    language_clear(&((paper *)method)->language);
    g_free(method);
}

evolver *ge_paper_new(const evolver_context *context, const grammar *rules,
                      const ge_settings *settings)
{
    static const evolver_class class = {.free = paper_free,
                                        .island_new = island_new,
                                        .island_free = island_free,
                                        .step = step,
                                        .status = status,
                                        .emigrate = emigrate,
                                        .immigrate = immigrate,
                                        .pack = pack,
                                        .unpack = unpack,
                                        .finalists = finalists,
                                        .choose = choose};
    paper *self = g_new(paper, 1);
    *self = (paper){
        {&class, *context}, language_new(rules, context->data, settings->most_inputs), *settings};
    return &self->base;
}
