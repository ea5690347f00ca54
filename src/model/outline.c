#include "model/model.h"

enum { LINE_NODES = 16 };

/* The largest sum that is too long for a line, looking through the 1 + ... of a sigmoid. */
static const expr_node *find_long_sum(const expr *formula)
{
    const expr_node *found = NULL;
    for (const expr_node *node = formula->nodes; node <= expr_root(formula); node++)
        if ((node->op == EXPR_ADD || node->op == EXPR_SUB) && expr_left(node)->size > 1 &&
            node->size > (found ? found->size : LINE_NODES))
            found = node;
    return found;
}

/* Adds `sum` as a step, and returns `formula` with that step in its place. */
static expr hoist(model *outline, const char *name, bool is_part, const expr *formula,
                  const expr_node *sum)
{
    g_auto(expr) hoisted = {0};
    expr_push_tree(&hoisted, sum);
    g_autofree char *own_name = g_strconcat(name, "_sum", NULL);
    model_add_step(outline, own_name, &hoisted)->is_part = is_part;
    expr rest = {0};
    for (const expr_node *node = formula->nodes; node <= expr_root(formula); node++) {
        if (node == sum + 1 - sum->size) {
            expr_push_variable(&rest, outline->input_count + outline->step_count - 1);
            node = sum;
        } else if (expr_operators[node->op].arity) {
            expr_push(&rest, node->op);
        } else {
            expr_push_tree(&rest, node);
        }
    }
    return rest;
}

model *model_outline(const model *self)
{
    model *outline = model_new(self->method, &self->target);
    g_autofree uint16_t *moved = g_new(uint16_t, self->input_count + self->step_count);
    for (size_t i = 0; i < self->input_count; i++) {
        model_add_input(outline, &self->inputs[i]);
        moved[i] = (uint16_t)i;
    }
    for (size_t s = 0; s < self->step_count; s++) {
        bool is_last = s + 1 == self->step_count, is_part = is_last || self->steps[s].is_part;
        const char *name = is_last ? self->target.name : self->steps[s].name;
        g_auto(expr) formula = expr_copy(&self->steps[s].formula);
        for (expr_node *node = formula.nodes; node <= expr_root(&formula); node++)
            if (node->op == EXPR_VARIABLE)
                node->index = moved[node->index];
        const expr_node *root = expr_root(&formula), *sum = find_long_sum(&formula);
        bool is_inner = sum && root->op != EXPR_ADD && root->op != EXPR_SUB;
        g_auto(expr) rest =
            is_inner ? hoist(outline, name, is_part, &formula, sum) : expr_copy(&formula);
        moved[self->input_count + s] = (uint16_t)(outline->input_count + outline->step_count);
        model_add_step(outline, name, &rest)->is_part = is_part;
    }
    return outline;
}
