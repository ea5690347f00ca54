/* The default search. Each island evolves the networks of one size, in rounds that start afresh
 * with another fold hidden, other inputs and another recipe, and keeps the rounds' champions.
 * Islands of neighbouring sizes share a round's recipe in teams, so that a migrant can gain or lose
 * a node and move on without having seen the fold that judges it. */
#include "nn/distil.h"
#include "nn/screen.h"

enum { TEAM = 4, KEPT_FINALISTS = 32, SHORTEST_ROUND = 8 };

static const double most_hidden_share = 0.45, crossover_chance = 0.3, reconnection_chance = 0.5;
static const double first_rate = 0.05;

/* In multiplications. The same for every species, so that none waits for the largest. */
static const double child_work = 2e7;

typedef struct {
    evolver base;
    nn_settings settings;
    coding codings[CODINGS];
    size_t coding_count;
} speciated;

/* What a round's number fixes. */
typedef struct {
    recipe made;
    view *seen;
    batch rows;
    trainer coach;
} round_setup;

typedef struct {
    const speciated *search;
    uint32_t number;
    uint64_t round, age; /* `age` counts the generations of this round. */
    round_setup setup;   /* Made when it is first needed. */
    GPtrArray *members;  /* From the fittest. */
    GPtrArray *guests;   /* Migrants, until the next generation. */
    GArray *finalists;
    island_status counts;
} species_island;

/* Every fourth round is twice as long, every sixteenth four times, and so on: a longer search also
 * goes deeper, without knowing its budget. */
static uint64_t round_length(uint64_t round)
{
    return (uint64_t)SHORTEST_ROUND << g_bit_nth_lsf(round + 1, -1) / 2;
}

static uint64_t team_of(uint32_t island, uint64_t round)
{
    return (island + round % TEAM) / TEAM;
}

static size_t species_of(const species_island *self)
{
    return self->number % self->search->settings.hidden_nodes + 1;
}

static double log_uniform(random_stream *random, double low, double high)
{
    return low * pow(high / low, random_unit(random));
}

static recipe choose_recipe(const speciated *search, uint64_t team, uint64_t round)
{
    const evolver_context *context = &search->base.context;
    random_stream random = evolver_random(context, (uint32_t)team, round, 1, RANDOM_VIEW);
    /* The teams go through every pair of a coding and a fold in turn. */
    uint64_t teams = team_of(context->island_count - 1, TEAM - 1) + 1, turn = round * teams + team;
    uint64_t folds = context->data->shape.fold_count;
    recipe made = {.coding = (turn % folds + turn / folds) % search->coding_count,
                   .hidden_fold = turn % folds};
    made.prices.decay = log_uniform(&random, 0.001, 0.3);
    made.prices.rising = log_uniform(&random, 0.001, 0.05);
    /* Power mostly rises with activity, but what a formula misses may go either way. */
    bool even = search->settings.is_correction || random_chance(&random, 0.3);
    made.prices.falling = made.prices.rising * (even ? 1 : log_uniform(&random, 1, 100));
    made.prices.noise = 1e-8;
    return made;
}

static void setup_fill(round_setup *self, const species_island *island)
{
    const speciated *search = island->search;
    const evolver_context *context = &search->base.context;
    random_stream random = evolver_random(context, island->number, island->round, 0, RANDOM_VIEW);
    self->made = choose_recipe(search, team_of(island->number, island->round), island->round);
    self->seen = view_new(context->data, context->kernel, search->settings.sample_rows, &random);
    view_hide_inputs(self->seen, most_hidden_share, &random);
    const coding *code = &search->codings[self->made.coding];
    g_auto(batch) raw = batch_draw(self->seen, ~(UINT64_C(1) << self->made.hidden_fold), &random);
    self->rows = coding_apply(code, &raw);
    screen_inputs(&self->rows, context->kernel, self->seen->allowed, &random);
    self->coach = (trainer){code, &self->rows, self->seen->allowed, self->made.prices, NULL};
}

static void setup_clear(round_setup *self)
{
    g_clear_pointer(&self->seen, view_free);
    batch_clear(&self->rows);
}

/* In the target's unit. The error on coded rows only approaches that, and hides a logarithm's bias.
 */
static double error_on(const network *net, const round_setup *setup, uint64_t folds)
{
    const coding *code = setup->coach.code;
    random_stream random = random_open((random_key){.purpose = RANDOM_CHOOSE});
    g_auto(batch) raw = batch_draw(setup->seen, folds, &random);
    g_auto(batch) coded = coding_apply(code, &raw);
    coding_predict(code, net, &coded, batch_target(&coded));
    return batch_error(&raw, batch_target(&coded));
}

static champion crown(const species_island *self, const round_setup *setup)
{
    const network *best = self->members->pdata[0];
    uint64_t hidden = UINT64_C(1) << setup->made.hidden_fold;
    return (champion){setup->made, self->age, error_on(best, setup, ~hidden),
                      error_on(best, setup, hidden), network_copy(best)};
}

static void end_round(species_island *self)
{
    champion latest = crown(self, &self->setup);
    g_array_append_val(self->finalists, latest);
    if (self->finalists->len > KEPT_FINALISTS)
        g_array_remove_index(self->finalists, jury_most_dispensable(self->finalists));
    setup_clear(&self->setup);
    g_ptr_array_set_size(self->members, 0);
    g_ptr_array_set_size(self->guests, 0);
    self->round++;
    self->age = 0;
}

/* Child 0 carries on from the best, and the last ones from the migrants. */
static network *conceive(const species_island *self, size_t child, random_stream *random)
{
    const trainer *coach = &self->setup.coach;
    network *const *members = (network **)self->members->pdata;
    size_t from_last = self->search->settings.population - 1 - child;
    if (self->age == 0) {
        g_autoptr(network) empty = network_new(coach->code->input_count, 0);
        empty->error = 0.3; /* A guess, which sets the first ridge. */
        return train_resize(coach, empty, species_of(self), random);
    }
    if (child == 0)
        return network_copy(members[0]);
    if (from_last < self->guests->len)
        return train_resize(coach, self->guests->pdata[from_last], species_of(self), random);
    const network *parent = members[random_tournament(random, self->members->len, 2)];
    network *net =
        random_chance(random, crossover_chance)
            ? network_cross_nodes(parent, members[random_below(random, self->members->len)])
            : network_copy(parent);
    net->error = parent->error;
    if (random_chance(random, 0.5))
        train_seed_node(coach, net, train_weakest_node(net), random);
    *network_intercept(net) = 0;
    return net;
}

static int compare_fitness(const void *left, const void *right)
{
    double a = (*(network *const *)left)->fitness, b = (*(network *const *)right)->fitness;
    return (a > b) - (a < b);
}

static bool step(void *island, uint64_t generation, const deadline *limit)
{
    species_island *self = island;
    const evolver_context *context = &self->search->base.context;
    if (!self->setup.seen)
        setup_fill(&self->setup, self);
    if (self->age == round_length(self->round)) {
        end_round(self);
        setup_fill(&self->setup, self);
    }
    size_t count = self->search->settings.population;
    double progress = (double)self->age / (double)round_length(self->round);
    double work = self->age ? child_work : child_work / 4, rate = first_rate * (1 - 0.8 * progress);
    /* At full price from the start, connections would go before they could show their use. */
    trainer coach = self->setup.coach;
    double price_share = pow(fmin(1, progress / 0.6), 2);
    coach.prices.decay *= price_share;
    coach.prices.rising *= price_share;
    coach.prices.falling *= price_share;
    g_autofree network **children = g_new0(network *, count);
#pragma omp taskloop grainsize(1) default(shared)
    for (size_t c = 0; c < count; c++) {
        random_stream random =
            evolver_random(context, self->number, generation, (uint32_t)c, RANDOM_BREED);
        children[c] = conceive(self, c, &random);
        train_reconnect(&self->setup.coach, children[c], reconnection_chance, &random);
        if (!deadline_passed(limit))
            train_network(&coach, children[c], work, rate, &random);
    }
    g_ptr_array_set_size(self->members, 0);
    for (size_t c = 0; c < count; c++)
        g_ptr_array_add(self->members, children[c]);
    g_ptr_array_sort(self->members, compare_fitness);
    self->counts.migrant_children += MIN(self->guests->len, count - 1);
    g_ptr_array_set_size(self->guests, 0);
    self->age++;
    self->counts.population = count;
    self->counts.evaluations += count;
    self->counts.evaluated_nodes += count * species_of(self);
    self->counts.error = ((network *)self->members->pdata[0])->error * self->setup.coach.code->unit;
    self->counts.best_error = fmin(self->counts.best_error, self->counts.error);
    return !deadline_passed(limit);
}

static void *island_new(evolver *method, uint32_t number)
{
    species_island *self = g_new(species_island, 1);
    *self = (species_island){.search = (speciated *)method,
                             .number = number,
                             .members = g_ptr_array_new_with_free_func(g_free),
                             .guests = g_ptr_array_new_with_free_func(g_free),
                             .finalists = champion_list_new()};
    self->counts =
        (island_status){.nodes = species_of(self), .error = INFINITY, .best_error = INFINITY};
    return self;
}

static void island_free(void *island)
{
    species_island *self = island;
    setup_clear(&self->setup);
    g_ptr_array_unref(self->members);
    g_ptr_array_unref(self->guests);
    g_array_unref(self->finalists);
    g_free(self);
}

static island_status status(const void *island)
{
    return ((const species_island *)island)->counts;
}

static size_t routes(const evolver *method, G_GNUC_UNUSED uint64_t exchange, uint32_t island,
                     G_GNUC_UNUSED bool outgoing, uint32_t *peers)
{
    uint64_t kinds = ((const speciated *)method)->settings.hidden_nodes;
    size_t count = 0;
    if (island % kinds > 0)
        peers[count++] = island - 1;
    if ((island + 1) % kinds > 0 && island + 1 < method->context.island_count)
        peers[count++] = island + 1;
    return count;
}

static void pack_networks(const GPtrArray *all, size_t most, GByteArray *out)
{
    bytes_put_u64(out, MIN(all->len, most));
    for (size_t n = 0; n < MIN(all->len, most); n++)
        network_pack(all->pdata[n], out);
}

static void unpack_networks(const species_island *self, bytes_reader *in, GPtrArray *all)
{
    for (uint64_t left = bytes_take_u64(in); left && !in->failed; left--)
        g_ptr_array_add(all, network_unpack(in, self->search->codings->input_count));
}

static void emigrate(void *island, G_GNUC_UNUSED uint64_t exchange, uint32_t to, GByteArray *out)
{
    const species_island *self = island;
    bool teamed = team_of(self->number, self->round) == team_of(to, self->round);
    bytes_put_u64(out, self->round);
    pack_networks(self->members, teamed ? self->search->settings.migrants : 0, out);
}

/* Migrants from a round that is over have seen another hidden fold. */
static void immigrate(void *island, G_GNUC_UNUSED uint32_t from, bytes_reader *in)
{
    species_island *self = island;
    if (bytes_take_u64(in) != self->round)
        return;
    guint before = self->guests->len;
    unpack_networks(self, in, self->guests);
    self->counts.migrants += self->guests->len - before;
}

static void pack_finalists(const species_island *self, const champion *extra, GByteArray *out)
{
    bytes_put_u64(out, self->finalists->len + (extra != NULL));
    for (guint f = 0; f < self->finalists->len; f++)
        champion_pack(&g_array_index(self->finalists, champion, f), out);
    if (extra)
        champion_pack(extra, out);
}

static void unpack_finalists(const speciated *search, bytes_reader *in, GArray *all)
{
    champion_unpack(in, bytes_take_count(in, KEPT_FINALISTS + 1), search->codings,
                    search->coding_count, all);
}

static void pack(const void *island, GByteArray *out)
{
    const species_island *self = island;
    bytes_put_u64(out, self->round);
    bytes_put_u64(out, self->age);
    bytes_put(out, &self->counts, sizeof self->counts);
    pack_finalists(self, NULL, out);
    pack_networks(self->members, SIZE_MAX, out);
    pack_networks(self->guests, SIZE_MAX, out);
}

static void unpack(void *island, bytes_reader *in)
{
    species_island *self = island;
    self->round = bytes_take_count(in, UINT32_MAX);
    self->age = bytes_take_count(in, round_length(self->round));
    bytes_take(in, &self->counts, sizeof self->counts);
    unpack_finalists(self->search, in, self->finalists);
    unpack_networks(self, in, self->members);
    unpack_networks(self, in, self->guests);
    in->failed |= self->members->len != (self->age ? self->search->settings.population : 0);
    for (guint m = 0; m < self->members->len; m++)
        in->failed |= ((network *)self->members->pdata[m])->columns != species_of(self);
}

static void finalists(const void *island, GByteArray *out)
{
    const species_island *self = island;
    if (self->finalists->len && self->age < round_length(0) / 2) {
        pack_finalists(self, NULL, out);
        return;
    }
    round_setup restored = {0};
    if (!self->setup.seen)
        setup_fill(&restored, self);
    champion latest = crown(self, self->setup.seen ? &self->setup : &restored);
    pack_finalists(self, &latest, out);
    g_free(latest.net);
    setup_clear(&restored);
}

static bool choose(evolver *method, bytes_reader *entries, const sample *rows,
                   evolver_outcome *outcome, GError **error)
{
    const speciated *self = (speciated *)method;
    g_autoptr(GArray) all = champion_list_new();
    for (uint32_t i = 0; i < method->context.island_count; i++)
        unpack_finalists(self, &entries[i], all);
    return distil_choose(&method->context, &self->settings, self->codings, all, rows, outcome,
                         error);
}

static void speciated_free(evolver *method)
{
    speciated *self = (speciated *)method;
    for (size_t c = 0; c < self->coding_count; c++)
        coding_clear(&self->codings[c]);
    g_free(self);
}

evolver *nn_species_new(const evolver_context *context, const nn_settings *settings)
{
    static const evolver_class class = {.free = speciated_free,
                                        .island_new = island_new,
                                        .island_free = island_free,
                                        .step = step,
                                        .status = status,
                                        .emigrate = emigrate,
                                        .immigrate = immigrate,
                                        .routes = routes,
                                        .pack = pack,
                                        .unpack = unpack,
                                        .finalists = finalists,
                                        .choose = choose};
    speciated *self = g_new(speciated, 1);
    *self = (speciated){.base = {&class, *context}, .settings = *settings};
    self->coding_count = coding_list(context->data, context->kernel, self->codings);
    return &self->base;
}
