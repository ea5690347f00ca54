#include "search/deliver.h"

#include "expr/print.h"
#include "fit/weights.h"

enum { IMPORTANCE_ROWS = 2048, FEWEST_IMPORTANCE_ROWS = 64, IMPORTANCE_STEPS = 200000000 };

/* Checks the directions over the inputs' ranges, and puts the floor under a model that could fall
 * below it there. */
static bool enforce(model *candidate, const input_rule *rules, double floor)
{
    g_auto(expr) whole = model_flatten(candidate);
    g_autofree interval *box = g_new(interval, candidate->input_count);
    for (size_t i = 0; i < candidate->input_count; i++)
        box[i] = candidate->inputs[i].range;
    for (size_t i = 0; i < candidate->input_count; i++) {
        if (!rules[i].direction || !expr_uses(&whole, i))
            continue;
        interval slope = expr_bound_slope(expr_root(&whole), box, i);
        if (rules[i].direction > 0 ? slope.low < 0 : slope.high > 0)
            return false;
    }
    if (expr_bound(expr_root(&whole), box).low < floor) {
        expr *last = &candidate->steps[candidate->step_count - 1].formula;
        expr_push_constant(last, floor);
        expr_push(last, EXPR_MAX);
    }
    return true;
}

bool deliver_constrain(evolver_outcome *outcome, problem *task, const settings *stage, bool is_last,
                       GError **error)
{
    GPtrArray *front = outcome->front;
    for (guint m = front->len; m-- > 0;)
        if (!enforce(front->pdata[m], task->training.rules, stage->floor)) {
            g_ptr_array_remove_index(front, m);
            outcome->pick -= m <= outcome->pick && outcome->pick > 0;
        }
    if (front->len == 0)
        return error_failed(error, "no model could be proved to rise and fall as demanded");
    if (is_last && stage->pick > front->len)
        return error_input(error, "--pick: the front has %u points", front->len);
    if (is_last && stage->pick)
        outcome->pick = stage->pick - 1;
    return true;
}

const expr_node *deliver_sum(const model *delivered)
{
    const expr_node *root = expr_root(&delivered->steps[delivered->step_count - 1].formula);
    return root->op == EXPR_MAX && expr_right(root)->op == EXPR_CONSTANT ? expr_left(root) : root;
}

/* The terms other than the intercept, without their signs. */
static GArray *list_terms(const model *chosen)
{
    GArray *terms = g_array_new(FALSE, FALSE, sizeof(expr));
    g_array_set_clear_func(terms, (GDestroyNotify)expr_clear);
    g_autoptr(GArray) all = expr_terms(deliver_sum(chosen));
    for (guint t = 0; t < all->len; t++) {
        const expr_node *root = g_array_index(all, expr_term, t).root;
        if (root->op == EXPR_CONSTANT)
            continue;
        expr term = {0};
        expr_push_tree(&term, root);
        g_array_append_val(terms, term);
    }
    return terms;
}

/* Multiplies the constant that leads the term's product, or else the term. */
static void push_scaled(expr *out, const expr *term, double factor)
{
    const expr_node *leader = expr_root(term);
    while (leader->op == EXPR_MUL || leader->op == EXPR_DIV)
        leader = expr_left(leader);
    size_t first = out->count;
    if (leader->op != EXPR_CONSTANT)
        expr_push_constant(out, 1);
    expr_push_tree(out, expr_root(term));
    if (leader->op != EXPR_CONSTANT)
        expr_push(out, EXPR_MUL);
    out->nodes[first].value *= factor;
    expr_round(&(expr){.nodes = &out->nodes[first], .count = 1}, 7);
}

void deliver_refit(model *chosen, problem *task, const settings *stage)
{
    g_autoptr(model) refitted = model_copy(chosen);
    expr *last = &refitted->steps[refitted->step_count - 1].formula;
    g_autoptr(GArray) terms = list_terms(chosen);
    g_autoptr(GArray) flat = g_array_new(FALSE, FALSE, sizeof(expr));
    g_array_set_clear_func(flat, (GDestroyNotify)expr_clear);
    for (guint t = 0; t < terms->len; t++) {
        last->count = 0;
        expr_push_tree(last, expr_root(&g_array_index(terms, expr, t)));
        expr whole = model_flatten(refitted);
        g_array_append_val(flat, whole);
    }

    sample all = task->training;
    all.weight = task->all_weight;
    g_autofree double *weights = g_new(double, terms->len + 1);
    bool finite = weights_fit(&all, (expr *)flat->data, flat->len, 1e-6, weights);
    last->count = 0;
    expr_push_constant(last, weights[0]);
    expr_round(last, 7);
    for (guint t = 0; t < terms->len; t++) {
        push_scaled(last, &g_array_index(terms, expr, t), fabs(weights[t + 1]));
        expr_push(last, weights[t + 1] < 0 ? EXPR_SUB : EXPR_ADD);
    }
    for (size_t i = 0; i < all.input_count; i++)
        refitted->inputs[i].range = problem_range(task, all.columns[i], all.weight);
    if (!finite || !enforce(refitted, all.rules, stage->floor)) {
        problem_note(task, "Not refitted: on all rows the model is not finite, or would not rise "
                           "and fall as demanded.");
        return;
    }
    model swapped = *chosen;
    *chosen = *refitted;
    *refitted = swapped;
    problem_note(task,
                 "The weights were fitted again on all rows. The errors are from before that.");
}

double *deliver_importance(const model *chosen, const problem *task)
{
    random_stream random = random_open((random_key){.purpose = RANDOM_CHOOSE});
    g_auto(expr) whole = model_flatten(chosen);
    /* The model runs once for each input, which for a wide network would outlast the search. */
    size_t used = 0;
    for (size_t i = 0; i < chosen->input_count; i++)
        used += expr_uses(&whole, i);
    size_t rows = IMPORTANCE_STEPS / (1 + used * model_nodes(chosen));
    rows = CLAMP(rows, FEWEST_IMPORTANCE_ROWS, IMPORTANCE_ROWS);
    g_auto(drawn_sample) drawn = sample_draw(task->kept, rows, 0, &random);
    double *importance = g_new0(double, chosen->input_count);
    double error = sample_model_error(&drawn.view, chosen), shuffled[IMPORTANCE_ROWS];
    uint32_t order[IMPORTANCE_ROWS];
    random_permutation(&random, order, (uint32_t)drawn.view.rows);
    for (size_t i = 0; i < chosen->input_count; i++) {
        if (!expr_uses(&whole, i))
            continue;
        double *column = drawn.columns[i];
        for (size_t r = 0; r < drawn.view.rows; r++)
            shuffled[r] = column[order[r]];
        drawn.columns[i] = shuffled;
        importance[i] = sample_model_error(&drawn.view, chosen) - error;
        drawn.columns[i] = column;
    }
    return importance;
}
