/* One last population, seeded with the committee's members, learns the committee's judgement. */
#include "ge/consensus.h"

#include "expr/simplify.h"
#include "fit/weights.h"
#include "ge/committee.h"
#include "ge/population.h"

enum {
    PUPILS = 16,
    GENERATIONS = 60,
    READABLE_NODES = 100,
    READABLE_TERMS = 12,
    ROUNDING_ROWS = 3000
};

/* champions[k] becomes the fittest sum of k terms. */
static void distil(const evolver_context *context, const workshop *school, const GPtrArray *members,
                   individual **champions)
{
    random_key key = {context->seed, 0, context->stage, 0, 0, RANDOM_CHOOSE};
    random_stream random = random_open(key);
    g_autoptr(population) pupils =
        population_new(school, view_new(school->language.data, school->kernel, 0, &random));
    champions[0] = individual_new(school, pupils->seen, NULL, 0);
    island_status counts = {0};
    guint joined = 0;
    for (key.generation = 1; key.generation <= GENERATIONS; key.generation++) {
        /* The members join after the small sizes have had their turn, the best of them first. */
        for (int m = 0; m < 2 && key.generation > 4 && joined < members->len; m++) {
            bytes_reader in = bytes_read(((finalist *)members->pdata[joined++])->packed);
            individual *member = individual_unpack(school, pupils->seen, &in);
            member->is_migrant = true;
            population_keep_champion(pupils, member, champions);
            population_add(pupils, member);
        }
#pragma omp parallel
#pragma omp single
        population_step(pupils, key, &(deadline){G_MAXINT64, NULL}, &counts, champions);
    }
}

/* The fewest digits that leave the error as it is, to within 0.05% or to a part in 1e9. */
static void round_constants(model *candidate, const sample *rows, double deviation)
{
    expr *formula = &candidate->steps[0].formula;
    g_auto(expr) exact = expr_copy(formula);
    double enough = 1.0005 * sample_model_error(rows, candidate) + 1e-9 * deviation;
    for (int digits = 4; digits <= 17; digits++) {
        formula->count = 0;
        expr_push_tree(formula, expr_root(&exact));
        expr_round(formula, digits);
        if (sample_model_error(rows, candidate) <= enough)
            return;
    }
}

/* In double precision, and in the user's columns. NULL if it is not finite there. */
static model *finish(const individual *champion, const workshop *school, const sample *taught,
                     const sample *rows)
{
    const dataset_shape *shape = &school->language.data->shape;
    bool weighted = school->settings.weights == WEIGHTS_FITTED;
    double weights[MOST_TERMS + 1], ridge = shape->scaled ? 1e-9 : 0;
    expr terms[MOST_TERMS];
    for (size_t t = 0; t < champion->count; t++)
        terms[t] = language_in_table(&school->language, &champion->terms[t]->formula);
    /* A user's own grammar states the form, so that is fitted to the measurements as closely as it
     * can be, and shown as it was derived. */
    if (!shape->scaled)
        weights_tune_constants(taught, terms, champion->count, weighted);
    bool finite = !weighted || weights_fit(shape->scaled ? taught : rows, terms, champion->count,
                                           ridge, weights);
    g_auto(expr) sum = weights_sum(terms, champion->count, weighted ? weights : NULL);
    for (size_t t = 0; t < champion->count; t++)
        expr_clear(&terms[t]);
    if (!finite)
        return NULL;
    g_auto(expr) shown = shape->scaled ? expr_simplify(&sum) : expr_copy(&sum);
    model *result = sample_new_model(rows, "ge");
    model_add_step(result, rows->target->name, &shown);
    return result;
}

typedef struct {
    model *model;
    size_t nodes;
    double error, fitness; /* On the training rows, and on the lessons. */
} candidate;

static int compare_candidates(const void *left, const void *right)
{
    const candidate *a = left, *b = right;
    if (a->nodes != b->nodes)
        return a->nodes < b->nodes ? -1 : 1;
    return (a->error > b->error) - (a->error < b->error);
}

/* Takes the champions. */
static void make_front(individual **champions, const workshop *school, const sample *taught,
                       const sample *rows, evolver_outcome *outcome)
{
    const dataset_shape *shape = &school->language.data->shape;
    g_auto(drawn_sample) ranking = sample_draw_for_ranking(rows);
    random_stream random = random_open((random_key){.purpose = RANDOM_CHOOSE});
    g_auto(drawn_sample) few = sample_draw(rows, ROUNDING_ROWS, 0, &random);
    g_autoptr(GArray) all = g_array_new(FALSE, FALSE, sizeof(candidate));
    for (size_t k = 0; k <= school->settings.terms; k++) {
        g_autoptr(individual) champion = champions[k];
        bool usable = champion && champion->price < FAULT_PRICE &&
                      (k > 0 || school->settings.weights == WEIGHTS_FITTED);
        model *made = usable ? finish(champion, school, taught, rows) : NULL;
        if (!made)
            continue;
        round_constants(made, &few.view, shape->target_deviation);
        double miss = pow(sample_model_error(taught, made) / shape->target_deviation, 2);
        candidate added = {made, model_nodes(made), sample_model_error(&ranking.view, made),
                           log(miss + school->prices.error_floor) + champion->price};
        if (shape->scaled && school->settings.terms <= READABLE_TERMS &&
            added.nodes >= READABLE_NODES)
            added.fitness += FAULT_PRICE;
        g_array_append_val(all, added);
    }
    g_array_sort(all, compare_candidates);
    double least_error = INFINITY, least_fitness = INFINITY;
    for (guint c = 0; c < all->len; c++) {
        const candidate *each = &g_array_index(all, candidate, c);
        if (each->error >= least_error) {
            model_free(each->model);
            continue;
        }
        least_error = each->error;
        if (each->fitness < least_fitness) {
            least_fitness = each->fitness;
            outcome->pick = outcome->front->len;
        }
        g_ptr_array_add(outcome->front, each->model);
    }
}

bool consensus_choose(const evolver_context *context, const workshop *shop, GPtrArray *finalists,
                      const sample *rows, evolver_outcome *outcome, GError **error)
{
    random_stream random = evolver_random(context, 0, 0, 1, RANDOM_CHOOSE);
    guint entered = finalists->len;
    committee_select(finalists);
    lessons taught = committee_teach(finalists, shop, rows, &random, outcome);
    g_autoptr(dataset) data = dataset_new(&taught.rows.view, context->data->shape.scaled);
    for (size_t i = 0; i < rows->input_count; i++)
        data->inputs[i].reach = context->data->inputs[i].reach;

    /* The lessons are already regularised, so size and weights cost less. The noise that was taken
     * out of them still counts, or ever smaller gains would pay for ever more terms. */
    prices costs = shop->prices;
    costs.node /= data->shape.scaled ? 12 : 1;
    costs.growth /= 12;
    costs.swing /= 5;
    costs.shrinkage = 0;
    costs.error_floor += taught.noise / pow(data->shape.target_deviation, 2);
    ge_settings settings = shop->settings;
    settings.sample_rows = 0;
    settings.population = PUPILS;
    g_autoptr(workshop) school =
        workshop_new(shop->language.rules, data, shop->kernel, &settings, costs);
    individual *champions[MOST_TERMS + 1] = {0};
    distil(context, school, finalists, champions);
    make_front(champions, school, &taught.rows.view, rows, outcome);
    drawn_sample_clear(&taught.rows);

    g_ptr_array_add(outcome->notes, g_strdup_printf("The front draws on %u of %u short searches.",
                                                    finalists->len, entered));
    return outcome->front->len ||
           error_failed(error, "the search found no finite formula that meets the constraints; "
                               "give it longer, or check the grammar");
}
