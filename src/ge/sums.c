/* The default search. An island evolves in rounds, each from scratch and on a view of its own, and
 * keeps the rounds' champions. One long run would learn the training workloads by heart; many short
 * ones show what holds whichever workloads and inputs are at hand.
 *
 * The views come round again, and a champion is replaced only by a clearly fitter one on the same
 * view. So more time finds what short rounds missed, and never narrows the committee to one
 * opinion. */
#include "ge/consensus.h"
#include "ge/population.h"

enum { VIEWS = 32, SHORTEST_ROUND = 24 };

static const double most_hidden_share = 0.6;
/* About a tenth of the error. The smaller gains of a deeper round mostly learn its workloads. */
static const double clear_gain = 0.2;

typedef struct {
    evolver base;
    workshop *shop;
} sums;

typedef struct {
    const sums *search;
    uint32_t number;
    uint64_t round, age; /* `age` counts the generations of this round. */
    population *current;
    GPtrArray *finalists;
    island_status counts;
} sums_island;

/* Each pass over the views has a length from Luby's sequence 1 1 2 1 1 2 4 ...: every length gets
 * the same share of the time, so a longer search also goes deeper, without knowing its budget. */
static uint64_t round_length(uint64_t round)
{
    for (uint64_t position = round / VIEWS + 1;;) {
        uint64_t half = UINT64_C(1) << (g_bit_storage(position) - 1);
        if (position == 2 * half - 1)
            return SHORTEST_ROUND * half;
        position -= half - 1;
    }
}

static void start_round(sums_island *self)
{
    const evolver_context *context = &self->search->base.context;
    const workshop *shop = self->search->shop;
    const dataset_shape *shape = &context->data->shape;
    uint64_t slot = self->round % VIEWS;
    random_stream random = evolver_random(context, self->number, slot, 0, RANDOM_VIEW);
    view *seen = view_new(context->data, context->kernel, shop->settings.sample_rows, &random);
    if (shape->scaled)
        view_hide_inputs(seen, most_hidden_share, &random);
    if (shape->fold_count > 2)
        seen->hidden[(self->number + slot) % shape->fold_count] = true;
    population_free(self->current);
    self->current = population_new(shop, seen);
}

/* Puts the current round's champion in its view's place in `finalists`, if it is clearly fitter. */
static void keep_champion(const sums_island *self, GPtrArray *finalists)
{
    const individual *best = population_best(self->current);
    guint slot = (guint)(self->round % VIEWS);
    if (slot < finalists->len) {
        if (((finalist *)finalists->pdata[slot])->fitness <= best->fitness + clear_gain)
            return;
        g_ptr_array_remove_index(finalists, slot);
    }
    g_ptr_array_insert(finalists, (gint)MIN(slot, finalists->len),
                       finalist_new(best, self->search->shop, self->current->seen));
}

static GPtrArray *finalists_new(void)
{
    return g_ptr_array_new_with_free_func((GDestroyNotify)finalist_free);
}

static void *island_new(evolver *method, uint32_t number)
{
    sums_island *self = g_new0(sums_island, 1);
    self->search = (sums *)method;
    self->number = number;
    self->finalists = finalists_new();
    self->counts.best_error = INFINITY;
    start_round(self);
    return self;
}

static void island_free(void *island)
{
    sums_island *self = island;
    population_free(self->current);
    g_ptr_array_unref(self->finalists);
    g_free(self);
}

static bool step(void *island, uint64_t generation, const deadline *limit)
{
    sums_island *self = island;
    const evolver_context *context = &self->search->base.context;
    if (self->age >= round_length(self->round)) {
        keep_champion(self, self->finalists);
        self->round++;
        self->age = 0;
        start_round(self);
    }
    random_key key = {context->seed, generation, context->stage, self->number, 0, RANDOM_BREED};
    population_step(self->current, key, limit, &self->counts, NULL);
    self->age++;
    const individual *best = population_best(self->current);
    self->counts.population = self->current->members->len;
    self->counts.nodes = individual_nodes(best);
    self->counts.error = individual_error(best, self->current->seen);
    self->counts.best_error = fmin(self->counts.best_error, self->counts.error);
    return !deadline_passed(limit);
}

static island_status status(const void *island)
{
    return ((const sums_island *)island)->counts;
}

static void emigrate(void *island, G_GNUC_UNUSED uint64_t exchange, G_GNUC_UNUSED uint32_t to,
                     GByteArray *out)
{
    const sums_island *self = island;
    const GPtrArray *members = self->current->members;
    bytes_put_u64(out, self->round);
    for (guint m = 0; m < MIN(members->len, self->search->shop->settings.migrants); m++)
        individual_pack(members->pdata[m], out);
}

/* A migrant is scored afresh, with the terms that this island's view allows. One from a round that
 * is over would win the new one unopposed, and make the rounds' champions alike. */
static void immigrate(void *island, G_GNUC_UNUSED uint32_t from, bytes_reader *in)
{
    sums_island *self = island;
    if (bytes_take_u64(in) != self->round)
        return;
    while (in->left) {
        individual *migrant = individual_unpack(self->search->shop, self->current->seen, in);
        migrant->is_migrant = true;
        population_add(self->current, migrant);
        self->counts.migrants++;
    }
}

static void pack(const void *island, GByteArray *out)
{
    const sums_island *self = island;
    bytes_put_u64(out, self->round);
    bytes_put_u64(out, self->age);
    bytes_put(out, &self->counts, sizeof self->counts);
    finalist_pack_all(self->finalists, out);
    population_pack(self->current, out);
}

static void unpack(void *island, bytes_reader *in)
{
    sums_island *self = island;
    self->round = bytes_take_count(in, UINT32_MAX);
    self->age = bytes_take_u64(in);
    bytes_take(in, &self->counts, sizeof self->counts);
    finalist_unpack_all(in, self->search->shop, self->finalists);
    start_round(self);
    population_unpack(self->current, in);
}

static void finalists(const void *island, GByteArray *out)
{
    const sums_island *self = island;
    g_autoptr(GPtrArray) entries = g_ptr_array_copy(self->finalists, finalist_share, NULL);
    if (self->round == 0 || self->age >= round_length(self->round) / 2)
        keep_champion(self, entries);
    finalist_pack_all(entries, out);
}

static bool choose(evolver *method, bytes_reader *entries, const sample *rows,
                   evolver_outcome *outcome, GError **error)
{
    const sums *self = (sums *)method;
    g_autoptr(GPtrArray) all = finalists_new();
    for (uint32_t i = 0; i < method->context.island_count; i++)
        finalist_unpack_all(&entries[i], self->shop, all);
    return consensus_choose(&method->context, self->shop, all, rows, outcome, error);
}

static void sums_free(evolver *method)
{
    workshop_free(((sums *)method)->shop);
    g_free(method);
}

evolver *ge_sums_new(const evolver_context *context, const grammar *rules,
                     const ge_settings *settings)
{
    static const evolver_class class = {.free = sums_free,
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
    /* Only a grammar of scaled inputs says that it describes contributions which add up. */
    prices costs = {.node = 0.002};
    if (context->data->shape.scaled)
        costs = (prices){
            .node = 0.006, .growth = 0.05, .negative = 0.2, .swing = 0.02, .shrinkage = 0.5};
    /* Far above the rounding of float32, or on exact data terms would be added to fit that. */
    costs.error_floor = 3e-5;
    sums *self = g_new(sums, 1);
    *self = (sums){{&class, *context},
                   workshop_new(rules, context->data, context->kernel, settings, costs)};
    return &self->base;
}
