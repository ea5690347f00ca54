/* The default search. An island evolves in rounds, each from scratch and on a view of its own, and
 * keeps the rounds' champions. One long run would learn the training workloads by heart; many short
 * ones show what holds whichever workloads and inputs are at hand. */
#include "ge/consensus.h"
#include "ge/knob.h"
#include "ge/population.h"

enum { KEPT_FINALISTS = 32 };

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

/* Luby's sequence 1 1 2 1 1 2 4 ...: rounds of every length get the same share of the time, so a
 * longer search also goes deeper, without knowing its budget. */
static uint64_t round_length(uint64_t round)
{
    uint64_t position = round + 1;
    for (;;) {
        uint64_t power = UINT64_C(1) << g_bit_storage(position);
        if (position == power - 1)
            return (uint64_t)KNOB(round, 30) * (KNOB(luby, 1) ? power / 2 : 1);
        position -= power / 2 - 1;
    }
}

static void hide_some_inputs(view *seen, random_stream *random)
{
    const dataset *data = seen->data;
    size_t left = 0;
    for (size_t i = 0; i < data->shape.input_count; i++)
        left += seen->allowed[i];
    double share = KNOB(hide, 0.3) * (KNOB(hidevar, 0) ? 2 * random_unit(random) : 1);
    for (size_t i = 0; i < data->shape.input_count && left > 1; i++)
        if (seen->allowed[i] && !data->inputs[i].rule.required && random_chance(random, share)) {
            seen->allowed[i] = false;
            left--;
        }
}

static void start_round(sums_island *self)
{
    const evolver_context *context = &self->search->base.context;
    const workshop *shop = self->search->shop;
    const dataset_shape *shape = &context->data->shape;
    random_stream random = evolver_random(context, self->number, self->round, 0, RANDOM_VIEW);
    view *seen = view_new(context->data, context->kernel, shop->settings.sample_rows, &random);
    if (shape->scaled)
        hide_some_inputs(seen, &random);
    if (shape->fold_count > 2 && KNOB(hidefolds, 1)) {
        seen->hidden[(self->number + self->round * context->island_count + self->round * (context->island_count % 2 == 0)) % shape->fold_count] = true;
        for (int k = 1; k < KNOB(hidefolds, 1) && 4 * k < (int)shape->fold_count; k++)
            seen->hidden[random_below(&random, (uint32_t)shape->fold_count)] = true;
    }
    population_free(self->current);
    self->current = population_new(shop, seen);
}

static finalist *champion(const sums_island *self)
{
    return finalist_new(population_best(self->current), self->search->shop, self->current->seen);
}

/* When there are too many, the worst of those that hid the commonest folds goes: each fold should
 * stay unseen by some. */
static void keep_champion(sums_island *self)
{
    g_ptr_array_add(self->finalists, champion(self));
    finalist **all = (finalist **)self->finalists->pdata;
    guint count = self->finalists->len, worst = 0, most_alike = 0;
    self->counts.best_error = fmin(self->counts.best_error, all[count - 1]->error);
    if (count <= KEPT_FINALISTS)
        return;
    for (guint a = 0; a < count; a++) {
        guint alike = 0;
        for (guint b = 0; b < count; b++)
            alike += all[a]->hidden_folds == all[b]->hidden_folds;
        if (alike > most_alike || (alike == most_alike && all[a]->merit > all[worst]->merit)) {
            most_alike = alike;
            worst = a;
        }
    }
    g_ptr_array_remove_index(self->finalists, worst);
}

static void *island_new(evolver *method, uint32_t number)
{
    sums_island *self = g_new0(sums_island, 1);
    self->search = (sums *)method;
    self->number = number;
    self->finalists = g_ptr_array_new_with_free_func((GDestroyNotify)finalist_free);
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

static bool step(void *island, uint64_t generation, G_GNUC_UNUSED const deadline *limit)
{
    sums_island *self = island;
    const evolver_context *context = &self->search->base.context;
    if (self->age >= round_length(self->round)) {
        keep_champion(self);
        self->round++;
        self->age = 0;
        start_round(self);
    }
    random_key key = {context->seed, generation, context->stage, self->number, 0, RANDOM_BREED};
    population_step(self->current, key, &self->counts, NULL);
    self->age++;
    return true;
}

static island_status status(const void *island)
{
    const sums_island *self = island;
    const individual *best = population_best(self->current);
    island_status now = self->counts;
    now.population = self->current->members->len;
    now.nodes = individual_nodes(best);
    now.error = individual_error(best, self->current->seen, true);
    now.best_error = fmin(now.best_error, now.error);
    return now;
}

static void emigrate(void *island, G_GNUC_UNUSED uint64_t exchange, G_GNUC_UNUSED uint32_t to,
                     GByteArray *out)
{
    const sums_island *self = island;
    const GPtrArray *members = self->current->members;
    for (guint m = 0; m < MIN(members->len, self->search->shop->settings.migrants); m++)
        individual_pack(members->pdata[m], out);
}

/* A migrant is scored afresh, with the terms that this island's view allows. */
static void immigrate(void *island, G_GNUC_UNUSED uint32_t from, bytes_reader *in)
{
    sums_island *self = island;
    while (in->left) {
        individual *migrant = individual_unpack(self->search->shop, self->current->seen, in);
        migrant->is_migrant = true;
        population_add(self->current, migrant);
        self->counts.migrants++;
    }
}

static void pack_finalists(const sums_island *self, const finalist *extra, GByteArray *out)
{
    bytes_put_u64(out, self->finalists->len + (extra != NULL));
    for (guint f = 0; f < self->finalists->len; f++)
        finalist_pack(self->finalists->pdata[f], out);
    if (extra)
        finalist_pack(extra, out);
}

static void pack(const void *island, GByteArray *out)
{
    const sums_island *self = island;
    bytes_put_u64(out, self->round);
    bytes_put_u64(out, self->age);
    bytes_put(out, &self->counts, sizeof self->counts);
    pack_finalists(self, NULL, out);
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
    bool ripe = self->finalists->len == 0 || self->age >= round_length(0) / 2;
    g_autoptr(finalist) latest = ripe ? champion(self) : NULL;
    pack_finalists(self, latest, out);
}

static bool choose(evolver *method, bytes_reader *entries, const sample *rows,
                   evolver_outcome *outcome, GError **error)
{
    const sums *self = (sums *)method;
    g_autoptr(GPtrArray) all = g_ptr_array_new_with_free_func((GDestroyNotify)finalist_free);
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
        costs = (prices){.node = KNOB(node, 0.004), .negative = KNOB(neg, 0.2), .swing = KNOB(swing, 0.02), .ridge = KNOB(ridge, 1e-4)};
    sums *self = g_new(sums, 1);
    *self = (sums){{&class, *context},
                   workshop_new(rules, context->data, context->kernel, settings, costs)};
    return &self->base;
}
