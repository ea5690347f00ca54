#include "nn/breed.h"

static float uniform(random_stream *random, double range)
{
    return (float)(range * (2 * random_unit(random) - 1));
}

network *breed_founder(size_t inputs, const nn_settings *settings, random_stream *random)
{
    network *self = network_new(inputs, settings->hidden_nodes);
    for (size_t nodes = 0; nodes == 0;)
        for (size_t column = 0; column < self->columns; column++) {
            if (!random_chance(random, 0.5))
                continue;
            nodes++;
            for (size_t row = 0; row < inputs + 2; row++)
                network_row(self, row)[column] = uniform(random, 1);
        }
    return self;
}

size_t breed_species(const network *self)
{
    uint32_t columns[KERNEL_MOST_NODES];
    size_t nodes = network_nodes(self, columns);
    return MAX(nodes, 1);
}

static int compare_places(const void *left, const void *right)
{
    const network *const *a = *(const network *const *const *)left;
    const network *const *b = *(const network *const *const *)right;
    int order = ((*a)->fitness < (*b)->fitness) - ((*a)->fitness > (*b)->fitness);
    return order ? order : (a > b) - (a < b);
}

void breed_replace(const network **members, size_t count, double share)
{
    g_autofree const network ***ranking = g_new(const network **, count);
    for (size_t m = 0; m < count; m++)
        ranking[m] = &members[m];
    qsort(ranking, count, sizeof *ranking, compare_places);
    for (size_t m = 0; m < (size_t)lround(share * (double)count); m++)
        *ranking[count - 1 - m] = *ranking[m];
}

void breed_select(const network *const *members, size_t count, random_stream *random,
                  const network **chosen)
{
    double total = 0, start = random_unit(random), reached = members[0]->fitness;
    for (size_t m = 0; m < count; m++)
        total += members[m]->fitness;
    for (size_t pointer = 0, m = 0; pointer < count; pointer++) {
        while (m + 1 < count && reached < (start + (double)pointer) * total / (double)count)
            reached += members[++m]->fitness;
        chosen[pointer] = members[m];
    }
}

/* The number of genes that are passed over before the next that `rate` hits, up to `most`. */
static size_t skip(random_stream *random, double rate, size_t most)
{
    return rate > 0 ? (size_t)fmin(log(random_unit(random)) / log1p(-rate), (double)most) : most;
}

void breed_mutate(network *self, const nn_settings *settings, random_stream *random)
{
    size_t count = network_genes(self), absent = 0;
    bool per_gene = settings->mutation_unit == MUTATE_PER_GENE;
    double rate = settings->weight_mutation, cap = settings->weight_cap;
    if (!per_gene)
        rate = random_chance(random, rate);
    for (size_t g = skip(random, rate, count); g < count; g += 1 + skip(random, rate, count))
        if (self->genes[g] != 0) {
            double moved = self->genes[g] + uniform(random, settings->weight_range);
            self->genes[g] = (float)CLAMP(moved, -cap, cap);
        }

    rate = settings->connection_mutation;
    if (per_gene) {
        for (size_t g = skip(random, rate, count); g < count; g += 1 + skip(random, rate, count))
            if (self->genes[g] == 0)
                self->genes[g] = uniform(random, fmin(1, cap));
    } else if (random_chance(random, rate)) {
        float *enabled = NULL;
        for (size_t g = 0; g < count; g++)
            if (self->genes[g] == 0 && random_below(random, (uint32_t)++absent) == 0)
                enabled = &self->genes[g];
        if (enabled)
            *enabled = uniform(random, fmin(1, cap));
    }
}

static offspring breed_one(const network *parent, const network *mate,
                           const network *const *everyone, const nn_settings *settings,
                           random_stream *random)
{
    network *child;
    if (random_chance(random, settings->inter_crossover)) {
        parent = everyone[random_below(random, (uint32_t)settings->population)];
        mate = everyone[random_below(random, (uint32_t)settings->population)];
        child = network_cross_genes(parent, mate);
    } else if (random_chance(random, settings->intra_crossover)) {
        child = network_cross_nodes(parent, mate);
    } else {
        child = network_copy(parent);
    }
    breed_mutate(child, settings, random);
    return (offspring){child, breed_species(child), breed_species(parent)};
}

void breed_generation(const network *const *population, const nn_settings *settings, random_key key,
                      offspring *children)
{
    size_t count = settings->population, born = 0;
    g_autofree const network **everyone = g_memdup2(population, count * sizeof *population);
    g_autofree const network **group = g_new(const network *, count);
    g_autofree const network **parents = g_new(const network *, count);
    g_autofree size_t *groups = g_new(size_t, count);
    g_autofree uint32_t *order = g_new(uint32_t, count);
    breed_replace(everyone, count, settings->kill_share);
    for (size_t m = 0; m < count; m++)
        groups[m] = settings->speciation ? breed_species(everyone[m]) : 1;

    for (size_t species = 1; species <= settings->hidden_nodes; species++) {
        size_t size = 0;
        for (size_t m = 0; m < count; m++)
            if (groups[m] == species)
                group[size++] = everyone[m];
        if (size == 0)
            continue;
        key.individual = (uint32_t)species;
        key.purpose = RANDOM_SELECT;
        random_stream random = random_open(key);
        breed_select(group, size, &random, parents);
        random_permutation(&random, order, (uint32_t)size);
        /* Neighbours pair off and have two children. An odd one out mates with the first. */
        for (size_t m = 0; m < size; m++)
            children[born++] = breed_one(parents[order[m]], parents[order[(m ^ 1) % size]],
                                         everyone, settings, &random);
    }
}
