/* The paper's chromosome and each of its operators. */
#include "support.h"

#include "nn/breed.h"
#include "nn/scaling.h"

enum { INPUTS = 12, NODES = 20, GENES = (INPUTS + 2) * NODES, POPULATION = 100 };

static const nn_settings quiet = {.hidden_nodes = NODES,
                                  .population = POPULATION,
                                  .weight_range = 0.5,
                                  .weight_cap = 1,
                                  .speciation = 1};

static random_stream draws;

/* Its nodes are the columns from `first` on, and all of their genes are `value`. */
static network *uniform_network(size_t first, size_t nodes, float value)
{
    network *net = network_new(INPUTS, NODES);
    for (size_t row = 0; row < INPUTS + 2; row++)
        for (size_t column = first; column < first + nodes; column++)
            network_row(net, row)[column] = value;
    return net;
}

static size_t count_genes(const network *net, float value)
{
    size_t count = 0;
    for (size_t g = 0; g < GENES; g++)
        count += net->genes[g] == value;
    return count;
}

static double sigmoid(double x)
{
    return 1 / (1 + exp(-x));
}

/* The third of its three input nodes is taken as the bias. */
static void figure_2_is_its_network(G_GNUC_UNUSED void **state)
{
    static const float genes[] = {0.032F,  -0.348F, 0.013F, 0, 0.031F, 0,      0.349F, 0.210F,
                                  -0.583F, -0.348F, 0.239F, 0, 0.023F, 0.345F, 0.295F, -0.345F};
    g_autoptr(network) net = network_new(2, 4);
    assert_int_equal(network_genes(net), G_N_ELEMENTS(genes));
    memcpy(net->genes, genes, sizeof genes);
    assert_int_equal(breed_species(net), 4);

    model_input inputs[] = {{.about.name = "a"}, {.about.name = "h1"}};
    sample rows = {.input_count = 2, .inputs = inputs, .target = &(quantity){.name = "y"}};
    scaling same = {.limits = {-INFINITY, INFINITY}, .scale = 1};
    g_autoptr(model) lowered = scaling_lower(net, (scaling[]){same, same}, &same, &rows);
    double a = 0.7, b = -1.3, variables[16] = {a, b};
    assert_close(model_predict(lowered, variables),
                 0.023 * sigmoid(0.032 * a + 0.031 * b - 0.583) +
                     0.345 * sigmoid(-0.348 * a - 0.348) +
                     0.295 * sigmoid(0.013 * a + 0.349 * b + 0.239) - 0.345 * sigmoid(0.210 * b),
                 1e-12);
    g_autofree char *text = model_formula(lowered);
    assert_non_null(strstr(text, "h2 = 1/(1 + exp(-(-0.348 - 0.348*u_a)));"));
    assert_non_null(strstr(text, "h1_ = "));
}

static void founders_have_a_binomial_number_of_nodes(G_GNUC_UNUSED void **state)
{
    enum { FOUNDERS = 4000 };
    double sum = 0, squares = 0, lowest = 0, highest = 0;
    for (int f = 0; f < FOUNDERS; f++) {
        g_autoptr(network) net = breed_founder(INPUTS, &quiet, &draws);
        size_t nodes = breed_species(net);
        assert_int_equal(count_genes(net, 0), (NODES - nodes) * (INPUTS + 2));
        sum += (double)nodes;
        squares += pow((double)nodes - 10, 2);
        lowest = fmin(lowest, net->genes[0]);
        highest = fmax(highest, net->genes[0]);
    }
    assert_close(sum / FOUNDERS, 10, 0.015);
    assert_close(squares / FOUNDERS, 5, 0.08);
    assert_true(lowest >= -1 && lowest < -0.99 && highest > 0.99 && highest <= 1);
}

static void intra_species_crossover_keeps_the_species(G_GNUC_UNUSED void **state)
{
    for (size_t nodes = 1; nodes <= NODES; nodes++)
        for (size_t first = 0; first + nodes <= NODES; first++) {
            g_autoptr(network) mother = uniform_network(first, nodes, 1);
            g_autoptr(network) father = uniform_network(0, nodes, 2);
            g_autoptr(network) child = network_cross_nodes(mother, father);
            assert_int_equal(breed_species(child), nodes);
            assert_int_equal(count_genes(child, 1), nodes / 2 * (INPUTS + 2));
            assert_int_equal(count_genes(child, 2), (nodes - nodes / 2) * (INPUTS + 2));
        }
}

static void inter_species_crossover_can_found_a_species(G_GNUC_UNUSED void **state)
{
    g_autoptr(network) mother = uniform_network(0, 3, 1), father = uniform_network(2, 5, 2);
    g_autoptr(network) child = network_cross_genes(mother, father);
    assert_memory_equal(child->genes, mother->genes, GENES / 2 * sizeof(float));
    assert_memory_equal(child->genes + GENES / 2, father->genes + GENES / 2,
                        GENES / 2 * sizeof(float));
    assert_int_equal(breed_species(child), 7);
}

/* Member m has m % 4 + 1 nodes and a fitness of m + 1. */
static GPtrArray *four_species(void)
{
    GPtrArray *all = g_ptr_array_new_with_free_func(g_free);
    for (size_t m = 0; m < POPULATION; m++) {
        network *net = uniform_network(0, m % 4 + 1, 0.5F);
        net->fitness = (double)m + 1;
        g_ptr_array_add(all, net);
    }
    return all;
}

static void the_fittest_replace_the_weakest(G_GNUC_UNUSED void **state)
{
    g_autoptr(GPtrArray) all = four_species();
    const network *members[POPULATION];
    memcpy(members, all->pdata, sizeof members);
    breed_replace(members, POPULATION, 0.05);
    for (size_t m = 0; m < POPULATION; m++)
        assert_ptr_equal(members[m], all->pdata[m < 5 ? POPULATION - 1 - m : m]);
}

static void sampling_is_unbiased_and_has_the_least_spread(G_GNUC_UNUSED void **state)
{
    enum { TRIALS = 500 };
    g_autoptr(GPtrArray) all = four_species();
    double means[POPULATION] = {0}, due = 2.0 / (POPULATION + 1);
    for (int trial = 0; trial < TRIALS; trial++) {
        const network *chosen[POPULATION];
        double copies[POPULATION] = {0};
        breed_select((const network *const *)all->pdata, POPULATION, &draws, chosen);
        for (size_t m = 0; m < POPULATION; m++)
            copies[(size_t)chosen[m]->fitness - 1]++;
        for (size_t m = 0; m < POPULATION; m++) {
            assert_true(fabs(copies[m] - due * (double)(m + 1)) < 1);
            means[m] += copies[m] / TRIALS;
        }
    }
    for (size_t m = 0; m < POPULATION; m++)
        assert_close(means[m], due * (double)(m + 1), 0.1);
}

static void mutation_has_its_rates_range_and_cap(G_GNUC_UNUSED void **state)
{
    enum { TRIALS = 4000, HALF = GENES / 2 };
    nn_settings settings = quiet;
    settings.weight_mutation = 0.15;
    settings.connection_mutation = 0.1;
    for (int unit = MUTATE_PER_GENE; unit <= MUTATE_PER_INDIVIDUAL; unit++) {
        double moved = 0, enabled = 0, untouched = 0, capped = 0;
        settings.mutation_unit = unit;
        for (int trial = 0; trial < TRIALS; trial++) {
            g_autoptr(network) net = uniform_network(0, NODES / 2, 0.75F);
            breed_mutate(net, &settings, &draws);
            moved += (double)(HALF - count_genes(net, 0.75F));
            enabled += (double)(HALF - count_genes(net, 0));
            untouched += count_genes(net, 0.75F) == HALF;
            capped += (double)count_genes(net, 1);
            assert_true(net->genes[0] >= 0.25 && net->genes[0] <= 1);
        }
        bool per_gene = unit == MUTATE_PER_GENE;
        assert_close(moved / TRIALS / HALF, 0.15, per_gene ? 0.002 : 0.02);
        assert_close(enabled / TRIALS / (per_gene ? HALF : 1), 0.1, per_gene ? 0.002 : 0.02);
        assert_close(untouched / TRIALS, per_gene ? 0 : 0.85, 0.02);
        assert_close(capped / moved, 0.25, 0.01);
    }
}

/* The children of each species, and in sizes[0], those that left their first parent's. */
static void breed_and_count(const nn_settings *settings, size_t sizes[NODES + 1])
{
    g_autoptr(GPtrArray) all = four_species();
    /* The five fittest are of species 1, and the five weakest of 1, 2, 3, 4 and 1. */
    for (size_t m = 40; m < 60; m += 4)
        ((network *)all->pdata[m])->fitness = 200;
    offspring children[POPULATION];
    breed_generation((const network *const *)all->pdata, settings, (random_key){0}, children);
    memset(sizes, 0, (NODES + 1) * sizeof *sizes);
    for (size_t m = 0; m < POPULATION; m++) {
        sizes[children[m].species]++;
        sizes[0] += children[m].species != children[m].parent_species;
        g_free(children[m].child);
    }
}

static void only_some_operators_move_children_between_species(G_GNUC_UNUSED void **state)
{
    size_t sizes[NODES + 1];
    nn_settings settings = quiet;
    settings.intra_crossover = 0.9;
    breed_and_count(&settings, sizes);
    assert_memory_equal(sizes, ((size_t[]){0, 25, 25, 25, 25}), 5 * sizeof *sizes);
    settings.kill_share = 0.05;
    breed_and_count(&settings, sizes);
    assert_memory_equal(sizes, ((size_t[]){0, 28, 24, 24, 24}), 5 * sizeof *sizes);
    settings.speciation = 0;
    breed_and_count(&settings, sizes);
    assert_true(sizes[0] > 20);
    settings.speciation = 1;
    settings.inter_crossover = 1;
    breed_and_count(&settings, sizes);
    assert_true(sizes[0] > 20);
}

int main(void)
{
    draws = random_open((random_key){.seed = 1});
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(figure_2_is_its_network),
        cmocka_unit_test(founders_have_a_binomial_number_of_nodes),
        cmocka_unit_test(intra_species_crossover_keeps_the_species),
        cmocka_unit_test(inter_species_crossover_can_found_a_species),
        cmocka_unit_test(the_fittest_replace_the_weakest),
        cmocka_unit_test(sampling_is_unbiased_and_has_the_least_spread),
        cmocka_unit_test(mutation_has_its_rates_range_and_cap),
        cmocka_unit_test(only_some_operators_move_children_between_species)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
