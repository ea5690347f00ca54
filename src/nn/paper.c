/* The paper's method. Its replacement and its inter-species crossover reach across the whole
 * population, so every island hears of every individual in each generation. All then breed the
 * same children, which is cheap, and each keeps and evaluates those of its own species. */
#include "nn/breed.h"
#include "nn/scaling.h"

typedef struct {
    evolver base;
    nn_settings settings;
    scaling *inputs, target; /* To 0 .. 1. */
} paper;

typedef struct {
    const paper *search;
    uint32_t number;
    network *
        *places; /* The whole population. Between exchanges, NULL for other islands' members. */
    network *champion; /* The best that it has had, or NULL. */
    island_status counts;
} paper_island;

/* The paper's 1 / (1 + MSE), with the target scaled to 0 .. 1. */
static double fitness_of(const paper *self, double error)
{
    return 1 / (1 + pow(error / self->target.scale, 2));
}

static double fitness_of_mean(const paper *self)
{
    return fitness_of(self, self->base.context.data->shape.target_deviation);
}

double nn_paper_goal(const evolver *method)
{
    const paper *self = (const paper *)method;
    double stop = self->settings.stop_fitness;
    return fitness_of_mean(self) > stop ? 0 : self->target.scale * sqrt(1 / stop - 1);
}

/* The same function of the unscaled columns, so that ranks share the dataset as it is. */
static network *unscale(const paper *self, const network *chromosome)
{
    network *net = network_compact(chromosome);
    for (size_t h = 0; h < net->columns; h++) {
        double bias = network_biases(net)[h];
        for (size_t i = 0; i < net->inputs; i++) {
            float *weight = &network_row(net, i)[h];
            *weight = (float)(*weight / self->inputs[i].scale);
            bias -= *weight * self->inputs[i].centre;
        }
        network_biases(net)[h] = (float)bias;
        network_outputs(net)[h] *= (float)self->target.scale;
    }
    *network_intercept(net) = (float)scaling_undo(&self->target, *network_intercept(net));
    return net;
}

static void score(const paper *self, network *chromosome)
{
    const dataset *data = self->base.context.data;
    kernel_rows rows = {data->matrix, data->matrix + dataset_offset(data, COLUMN_TARGET),
                        data->matrix + dataset_offset(data, COLUMN_ROOT_WEIGHT), data->shape.stride,
                        data->shape.loss == LOSS_ABSOLUTE};
    g_autoptr(network) net = unscale(self, chromosome);
    kernel_network view = network_view(net);
    /* The rows that follow the last have no weight. */
    double mean = self->base.context.kernel->network_loss(
                      &view, &rows, 0, kernel_network_rows(data->shape.rows), NULL) /
                  data->shape.total_weight;
    chromosome->error = rows.absolute ? mean : sqrt(mean);
    chromosome->fitness = fitness_of(self, chromosome->error);
}

/* A species with several islands deals its members among them. */
static uint32_t owner(const paper *self, size_t species, size_t place)
{
    size_t kinds = self->settings.hidden_nodes;
    size_t islands = (self->base.context.island_count - species) / kinds + 1;
    return (uint32_t)(species - 1 + place % islands * kinds);
}

static const network *fittest(const paper_island *self)
{
    const network *best = NULL;
    for (size_t p = 0; p < self->search->settings.population; p++)
        if (self->places[p] && (!best || self->places[p]->error < best->error))
            best = self->places[p];
    return best;
}

static offspring *next_generation(const paper_island *self, uint64_t generation)
{
    const evolver_context *context = &self->search->base.context;
    const nn_settings *settings = &self->search->settings;
    offspring *children = g_new(offspring, settings->population);
    random_key key = {context->seed, generation, context->stage, 0, 0, RANDOM_BREED};
    if (generation > 0) {
        breed_generation((const network *const *)self->places, settings, key, children);
        return children;
    }
    random_stream random = random_open(key);
    for (size_t p = 0; p < settings->population; p++) {
        network *founder = breed_founder(context->data->shape.input_count, settings, &random);
        children[p] = (offspring){founder, breed_species(founder), breed_species(founder)};
    }
    return children;
}

static bool step(void *island, uint64_t generation, const deadline *limit)
{
    paper_island *self = island;
    size_t count = self->search->settings.population, own = 0;
    /* Another rank has given up at the deadline, and so all will go back. */
    for (size_t p = 0; p < count && generation > 0; p++)
        if (!self->places[p])
            return false;
    g_autofree offspring *children = next_generation(self, generation);
    g_autofree network **members = g_new(network *, count);
    for (size_t p = 0; p < count; p++) {
        g_clear_pointer(&self->places[p], g_free);
        if (owner(self->search, children[p].species, p) != self->number) {
            g_free(children[p].child);
            continue;
        }
        members[own++] = self->places[p] = children[p].child;
        self->counts.migrants += children[p].species != children[p].parent_species;
        self->counts.evaluated_nodes += children[p].species;
    }
#pragma omp taskloop grainsize(1) default(shared)
    for (size_t m = 0; m < own; m++)
        if (!deadline_passed(limit))
            score(self->search, members[m]);

    const network *best = fittest(self);
    self->counts.population = own;
    self->counts.evaluations += own;
    self->counts.error = best ? best->error : INFINITY;
    if (best && best->error < self->counts.best_error) {
        self->counts.best_error = best->error;
        g_free(self->champion);
        self->champion = network_copy(best);
    }
    return !deadline_passed(limit);
}

static void *island_new(evolver *method, uint32_t number)
{
    const paper *search = (paper *)method;
    paper_island *self = g_new(paper_island, 1);
    *self = (paper_island){search,
                           number,
                           g_new0(network *, search->settings.population),
                           NULL,
                           {.nodes = number % search->settings.hidden_nodes + 1,
                            .error = INFINITY,
                            .best_error = INFINITY}};
    return self;
}

static void island_free(void *island)
{
    paper_island *self = island;
    for (size_t p = 0; p < self->search->settings.population; p++)
        g_free(self->places[p]);
    g_free(self->places);
    g_free(self->champion);
    g_free(self);
}

static island_status status(const void *island)
{
    return ((const paper_island *)island)->counts;
}

static void pack_members(const paper_island *self, GByteArray *out)
{
    for (size_t p = 0; p < self->search->settings.population; p++)
        if (self->places[p]) {
            bytes_put_u64(out, p);
            network_pack(self->places[p], out);
        }
}

static void unpack_members(paper_island *self, bytes_reader *in)
{
    const paper *search = self->search;
    while (in->left && !in->failed) {
        network **place = &self->places[bytes_take_count(in, search->settings.population - 1)];
        g_free(*place);
        *place = network_unpack(in, search->base.context.data->shape.input_count);
        in->failed |= (*place)->columns != search->settings.hidden_nodes;
    }
}

static void emigrate(void *island, G_GNUC_UNUSED uint64_t exchange, G_GNUC_UNUSED uint32_t to,
                     GByteArray *out)
{
    pack_members(island, out);
}

static void immigrate(void *island, G_GNUC_UNUSED uint32_t from, bytes_reader *in)
{
    unpack_members(island, in);
}

static size_t routes(const evolver *method, G_GNUC_UNUSED uint64_t exchange, uint32_t island,
                     G_GNUC_UNUSED bool outgoing, uint32_t *peers)
{
    size_t count = 0;
    for (uint32_t other = 0; other < method->context.island_count; other++)
        if (other != island)
            peers[count++] = other;
    return count;
}

static double cost(const evolver *method, uint32_t island)
{
    return (double)(island % ((const paper *)method)->settings.hidden_nodes + 1);
}

static void finalists(const void *island, GByteArray *out)
{
    const paper_island *self = island;
    if (self->champion)
        network_pack(self->champion, out);
}

static void pack(const void *island, GByteArray *out)
{
    const paper_island *self = island;
    bytes_put(out, &self->counts, sizeof self->counts);
    bytes_put_u64(out, self->champion != NULL);
    finalists(self, out);
    pack_members(self, out);
}

static void unpack(void *island, bytes_reader *in)
{
    paper_island *self = island;
    bytes_take(in, &self->counts, sizeof self->counts);
    if (bytes_take_count(in, 1))
        self->champion = network_unpack(in, self->search->base.context.data->shape.input_count);
    unpack_members(self, in);
}

/* The best that the species has had on any of its islands, or NULL. */
static network *species_champion(const paper *self, bytes_reader *entries, size_t species)
{
    const evolver_context *context = &self->base.context;
    network *best = NULL;
    for (size_t i = species - 1; i < context->island_count; i += self->settings.hidden_nodes) {
        if (!entries[i].left)
            continue;
        network *entry = network_unpack(&entries[i], context->data->shape.input_count);
        bool better = !best || entry->error < best->error;
        g_free(better ? best : entry);
        best = better ? entry : best;
    }
    return best;
}

static bool choose(evolver *method, bytes_reader *entries, const sample *rows,
                   evolver_outcome *outcome, GError **error)
{
    const paper *self = (paper *)method;
    double least = INFINITY, champions = 0;
    size_t winner = 0;
    g_auto(drawn_sample) ranked = sample_draw_for_ranking(rows);
    for (size_t species = 1; species <= self->settings.hidden_nodes; species++) {
        g_autoptr(network) best = species_champion(self, entries, species);
        if (!best)
            continue;
        champions++;
        for (size_t i = 0; i < rows->input_count; i++)
            outcome->agreement[i] += network_uses(best, i);
        g_autoptr(model) candidate = scaling_lower(best, self->inputs, &self->target, rows);
        double miss = sample_model_error(&ranked.view, candidate);
        if (miss < least) {
            least = miss;
            winner = species;
            outcome->pick = outcome->front->len;
            g_ptr_array_add(outcome->front, g_steal_pointer(&candidate));
        }
    }
    if (!winner)
        return error_failed(error, "no network is finite on the training rows");
    for (size_t i = 0; i < rows->input_count; i++)
        outcome->agreement[i] /= champions;
    g_ptr_array_add(outcome->notes,
                    g_strdup_printf("The fittest network is of species %zu, with fitness %.4f.",
                                    winner, fitness_of(self, least)));
    if (fitness_of_mean(self) > self->settings.stop_fitness)
        g_ptr_array_add(outcome->notes,
                        g_strdup_printf("Predicting the mean already has fitness %.4f, so the "
                                        "search did not stop at %g.",
                                        fitness_of_mean(self), self->settings.stop_fitness));
    return true;
}

static void paper_free(evolver *method)
{
    g_free(((paper *)method)->inputs);
    g_free(method);
}

static scaling to_unit_range(interval range)
{
    return (scaling){.limits = {-INFINITY, INFINITY},
                     .centre = range.low,
                     .scale = range.high > range.low ? range.high - range.low : 1};
}

evolver *nn_paper_new(const evolver_context *context, const nn_settings *settings)
{
    static const evolver_class class = {.free = paper_free,
                                        .island_new = island_new,
                                        .island_free = island_free,
                                        .step = step,
                                        .status = status,
                                        .emigrate = emigrate,
                                        .immigrate = immigrate,
                                        .routes = routes,
                                        .cost = cost,
                                        .pack = pack,
                                        .unpack = unpack,
                                        .finalists = finalists,
                                        .choose = choose,
                                        .synchronous = true};
    const dataset *data = context->data;
    const float *target = data->matrix + dataset_offset(data, COLUMN_TARGET);
    interval range = {INFINITY, -INFINITY};
    for (size_t r = 0; r < data->shape.rows; r++)
        range = (interval){MIN(range.low, target[r]), MAX(range.high, target[r])};
    paper *self = g_new(paper, 1);
    *self = (paper){{&class, *context},
                    *settings,
                    g_new(scaling, data->shape.input_count),
                    to_unit_range(range)};
    for (size_t i = 0; i < data->shape.input_count; i++)
        self->inputs[i] = to_unit_range(data->inputs[i].range);
    return &self->base;
}
