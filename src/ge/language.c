#include "ge/language.h"

#include <string.h>

static expr scaled_variable(size_t index, expr_op op, double scale)
{
    expr result = {0};
    expr_push_variable(&result, index);
    if (scale != 1) {
        expr_push_constant(&result, scale);
        expr_push(&result, op);
    }
    return result;
}

language language_new(const grammar *rules, const dataset *data, size_t most_inputs)
{
    size_t count = data->shape.input_count;
    language self = {
        .rules = rules,
        .data = data,
        .scope = {.names = (const char *const *)data->names, .count = count, .subscripts = true},
        .in_matrix = g_new(expr, 2 * count),
        .in_table = g_new(expr, count),
        .range = g_new(interval, count),
        .reach = g_new(interval, count),
        .most_inputs = most_inputs ? most_inputs : count,
        .limits_inputs = most_inputs > 0};
    for (size_t i = 0; i < count; i++) {
        const dataset_input *input = &data->inputs[i];
        self.in_matrix[i] = scaled_variable(i, EXPR_MUL, input->scale);
        self.in_matrix[count + i] = scaled_variable(i, EXPR_MUL, 1);
        self.in_table[i] = scaled_variable(i, EXPR_DIV, input->scale);
        self.range[i] = input->range;
        self.reach[i] = input->reach;
        self.has_directions |= input->rule.direction != 0;
        self.limits_inputs |= input->rule.required;
    }
    return self;
}

void language_clear(language *self)
{
    for (size_t i = 0; i < self->scope.count; i++) {
        expr_clear(&self->in_matrix[i]);
        expr_clear(&self->in_matrix[self->scope.count + i]);
        expr_clear(&self->in_table[i]);
    }
    g_free(self->in_matrix);
    g_free(self->in_table);
    g_free(self->range);
    g_free(self->reach);
}

bool language_parse(const language *self, const char *text, expr *out, expr *scratch)
{
    if (!expr_parse(scratch, text, &self->scope, NULL))
        return false;
    out->count = 0;
    expr_push_substituted(out, scratch, self->in_matrix);
    return true;
}

expr language_in_table(const language *self, const expr *formula)
{
    expr result = {0};
    expr_push_substituted(&result, formula, self->in_table);
    return result;
}

unsigned language_allowed_signs(const language *self, const expr *formula)
{
    unsigned signs = SIGN_POSITIVE | SIGN_NEGATIVE;
    for (size_t n = 0; self->has_directions && n < formula->count; n++) {
        const expr_node *node = &formula->nodes[n];
        int direction =
            node->op == EXPR_VARIABLE ? self->data->inputs[node->index].rule.direction : 0;
        if (direction == 0)
            continue;
        interval slope = expr_bound_slope(expr_root(formula), self->range, node->index);
        if (slope.low < 0)
            signs &= direction > 0 ? SIGN_NEGATIVE : SIGN_POSITIVE;
        if (slope.high > 0)
            signs &= direction > 0 ? SIGN_POSITIVE : SIGN_NEGATIVE;
    }
    return signs;
}

size_t language_input_faults(const language *self, const expr *const *formulas, size_t count)
{
    if (!self->limits_inputs)
        return 0;
    bool used[MODEL_MOST_VARIABLES];
    memset(used, 0, self->scope.count);
    for (size_t f = 0; f < count; f++)
        for (const expr_node *node = formulas[f]->nodes; node <= expr_root(formulas[f]); node++)
            if (node->op == EXPR_VARIABLE)
                used[node->index] = true;
    size_t distinct = 0, lacking = 0;
    for (size_t i = 0; i < self->scope.count; i++) {
        distinct += used[i];
        lacking += !used[i] && self->data->inputs[i].rule.required;
    }
    return lacking + distinct - MIN(distinct, self->most_inputs);
}
