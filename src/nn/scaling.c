#include "nn/scaling.h"

enum { FLOAT_DIGITS = 7 };

static void then_constant(expr *self, expr_op op, double constant)
{
    expr_push_constant(self, constant);
    expr_push(self, op);
}

static void then_add(expr *self, double constant)
{
    if (constant != 0)
        then_constant(self, constant < 0 ? EXPR_SUB : EXPR_ADD, fabs(constant));
}

expr scaling_formula(const scaling *self, size_t variable)
{
    expr formula = {0};
    expr_push_variable(&formula, variable);
    if (isfinite(self->limits.low))
        then_constant(&formula, EXPR_MAX, self->limits.low);
    if (isfinite(self->limits.high))
        then_constant(&formula, EXPR_MIN, self->limits.high);
    if (self->logarithmic) {
        then_add(&formula, self->offset);
        expr_push(&formula, EXPR_LOG);
    }
    then_add(&formula, -self->centre);
    then_constant(&formula, EXPR_DIV, self->scale);
    expr_round(&formula, FLOAT_DIGITS);
    return formula;
}

static void then_term(expr *sum, double weight, size_t variable)
{
    if (weight == 0)
        return;
    expr_push_constant(sum, fabs(weight));
    expr_push_variable(sum, variable);
    expr_push(sum, EXPR_MUL);
    expr_push(sum, weight < 0 ? EXPR_SUB : EXPR_ADD);
}

/* Returns the step's variable. Takes `name`, and lengthens it if it is in use. */
static size_t add_step(model *self, char *name, expr *formula)
{
    g_autofree const char **names = model_names(self);
    g_autoptr(GString) unique = g_string_new(name);
    g_free(name);
    while (g_strv_contains(names, unique->str) || g_str_equal(unique->str, self->target.name))
        g_string_append_c(unique, '_');
    expr_round(formula, FLOAT_DIGITS);
    model_add_step(self, unique->str, formula);
    return self->input_count + self->step_count - 1;
}

static expr node_formula(const network *net, size_t column, const size_t *variables)
{
    expr node = {0};
    expr_push_constant(&node, 1);
    expr_push_constant(&node, 1);
    expr_push_constant(&node, network_biases(net)[column]);
    for (size_t i = 0; i < net->inputs; i++)
        then_term(&node, network_row(net, i)[column], variables[i]);
    expr_push(&node, EXPR_NEG);
    expr_push(&node, EXPR_EXP);
    expr_push(&node, EXPR_ADD);
    expr_push(&node, EXPR_DIV);
    return node;
}

model *scaling_lower(const network *net, const scaling *inputs, const scaling *target,
                     const sample *rows)
{
    g_autoptr(network) compact = network_compact(net);
    model *result = sample_new_model(rows, "nn");
    g_autofree size_t *variables = g_new0(size_t, net->inputs);
    for (size_t i = 0; i < net->inputs; i++)
        if (network_uses(compact, i)) {
            g_auto(expr) scaled = scaling_formula(&inputs[i], i);
            variables[i] =
                add_step(result, g_strconcat("u_", rows->inputs[i].about.name, NULL), &scaled);
        }
    g_auto(expr) output = {0};
    expr_push_constant(&output, target->centre + target->scale * *network_intercept(compact));
    for (size_t h = 0; h < compact->columns; h++) {
        g_auto(expr) node = node_formula(compact, h, variables);
        then_term(&output, target->scale * network_outputs(compact)[h],
                  add_step(result, g_strdup_printf("h%zu", h + 1), &node));
    }
    if (target->logarithmic)
        expr_push(&output, EXPR_EXP);
    expr_round(&output, FLOAT_DIGITS);
    model_add_step(result, rows->target->name, &output);
    return result;
}
