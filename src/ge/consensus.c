/* One last population, seeded with the committee's members, learns the committee's judgement. */
#include "ge/consensus.h"

#include "expr/simplify.h"
#include "fit/weights.h"
#include "ge/committee.h"
#include "ge/knob.h"
#include "ge/population.h"
#include <stdio.h>

enum { READABLE_NODES = 100, READABLE_TERMS = 12 };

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
    /* The members join after the small sizes have had their turn, and the best of them first. */
    for (key.generation = 1; key.generation <= KNOB(distil, 60); key.generation++) {
        for (int m = 0; m < 2 && key.generation > 4 && joined < members->len; m++) {
            bytes_reader in = bytes_read(((finalist *)members->pdata[joined++])->packed);
            individual *member = individual_unpack(school, pupils->seen, &in);
            member->is_migrant = true;
            population_keep_champion(pupils, member, champions);
            population_add(pupils, member);
        }
#pragma omp parallel
#pragma omp single
        population_step(pupils, key, &counts, champions);
    }
}

/* The fewest digits that leave the error as it is, to within 0.05%. */
static void round_constants(model *candidate, const sample *rows)
{
    expr *formula = &candidate->steps[0].formula;
    g_auto(expr) exact = expr_copy(formula);
    double error = sample_model_error(rows, candidate);
    for (int digits = 4; digits <= 17; digits += 2) {
        formula->count = 0;
        expr_push_tree(formula, expr_root(&exact));
        expr_round(formula, digits);
        if (sample_model_error(rows, candidate) <= 1.0005 * error)
            return;
    }
}

/* In double precision, and in the user's columns. NULL if it is not finite there. */
static model *finish(const individual *champion, const workshop *school, const sample *lessons,
                     const sample *rows)
{
    const language *tongue = &school->language;
    bool weighted = school->settings.weights == WEIGHTS_FITTED, own = tongue->data->shape.scaled;
    expr terms[MOST_TERMS];
    double weights[MOST_TERMS + 1];
    for (size_t t = 0; t < champion->count; t++)
        terms[t] = language_in_table(tongue, &champion->terms[t]->formula);
    if (!own || KNOB(tune, 0))
        weights_tune_constants(lessons, terms, champion->count, school->prices.ridge, weighted, !own);
    bool finite = !weighted || weights_fit(own && !KNOB(refit, 0) ? lessons : rows, terms, champion->count,
                                           school->prices.ridge, weights);
    g_auto(expr) sum = weights_sum(terms, champion->count, weighted ? weights : NULL);
    for (size_t t = 0; t < champion->count; t++)
        expr_clear(&terms[t]);
    if (!finite)
        return NULL;
    /* A user's own grammar is shown as it was derived. */
    g_auto(expr) shown = own ? expr_simplify(&sum) : expr_copy(&sum);
    model *result = sample_new_model(rows, "ge");
    model_add_step(result, rows->target->name, &shown);
    if (weighted)
        round_constants(result, lessons);
    return result;
}

bool consensus_choose(const evolver_context *context, const workshop *shop, GPtrArray *finalists,
                      const sample *rows, evolver_outcome *outcome, GError **error)
{
    random_stream random = evolver_random(context, 0, 0, 1, RANDOM_CHOOSE);
    prices costs = shop->prices;
    guint entered = finalists->len;
    committee_select(finalists);
    g_auto(drawn_sample) lessons =
        committee_lessons(finalists, shop, rows, &random, outcome, &costs.error_floor);
    if (KNOB(teacher, 0)) { /* EXPERIMENT */
        FILE *dump = fopen(getenv("K_dump"), "w");
        for (guint m = 0; m < finalists->len; m++) { finalist *f = finalists->pdata[m];
            expr e = language_in_table(&shop->language, &f->formula); extern char *expr_print(const expr_node *, const char *const *);
            expr s = expr_simplify(&e);
            fprintf(dump, "%g\t%lu\t%s\n", f->merit, f->hidden_folds, expr_print(expr_root(&s), shop->language.scope.names)); }
        fclose(dump);
    }
    g_autoptr(dataset) data = dataset_new(&lessons.view, context->data->shape.scaled);
    for (size_t i = 0; i < rows->input_count; i++)
        data->inputs[i].reach = context->data->inputs[i].reach;
    costs.error_floor /= pow(data->shape.target_deviation, 2);
    if (data->shape.scaled) {
        costs.node = KNOB(node2, 0.002); costs.negative = KNOB(neg2, 0.2); costs.swing = KNOB(swing2, 0.02); costs.ridge = KNOB(ridge2, 1e-5);
    }
    ge_settings settings = shop->settings;
    settings.sample_rows = 0;
    g_autoptr(workshop) school =
        workshop_new(shop->language.rules, data, shop->kernel, &settings, costs);
    individual *champions[MOST_TERMS + 1] = {0};
    distil(context, school, finalists, champions);

    double least_error = INFINITY, least_fitness = INFINITY;
    for (size_t k = 0; k <= settings.terms; k++) {
        g_autoptr(individual) champion = champions[k];
        if (!champion || champion->price >= FAULT_PRICE || (k == 0 && settings.weights == WEIGHTS_NONE))
            continue;
        g_autoptr(model) candidate = finish(champion, school, &lessons.view, rows);
        double miss = candidate ? sample_model_error(&lessons.view, candidate) : INFINITY;
        if (!(miss < least_error))
            continue;
        least_error = miss;
        double fitness = log(pow(miss / data->shape.target_deviation, 2) + costs.error_floor + 1e-12) + champion->price;
        /* The tool's count of a leading minus sign makes one more. */
        bool readable = !data->shape.scaled || settings.terms > READABLE_TERMS || model_nodes(candidate) < READABLE_NODES;
        if (readable && fitness < least_fitness) {
            least_fitness = fitness;
            outcome->pick = outcome->front->len;
        }
        g_ptr_array_add(outcome->front, g_steal_pointer(&candidate));
    }
    g_ptr_array_add(outcome->notes,
                    g_strdup_printf("The formula sums up the best %u of %u independent searches.",
                                    finalists->len, entered));
    return outcome->front->len ||
           error_failed(error, "the search found no finite formula that meets the constraints; "
                               "give it longer, or check the grammar");
}
