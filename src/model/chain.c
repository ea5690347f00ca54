/* Joins models by name, and drops what the prediction does not need. */
#include "model/model.h"

typedef struct variable variable;
struct variable {
    const model_input *input; /* One of these two is set. */
    const model_step *step;
    variable **scope; /* What each variable of a step's own model has become. */
    const char *part; /* The name under which later models see a model's last step. */
    bool needed;
    size_t index;
};

static variable *find(GPtrArray *all, const char *name)
{
    for (guint i = all->len; i-- > 0;) {
        variable *known = all->pdata[i];
        if (g_strcmp0(known->input ? known->input->about.name : known->part, name) == 0)
            return known;
    }
    return NULL;
}

static variable *add(GPtrArray *all, variable added)
{
    g_ptr_array_add(all, g_memdup2(&added, sizeof added));
    return all->pdata[all->len - 1];
}

static void need(variable *self)
{
    if (self->needed)
        return;
    self->needed = true;
    for (size_t n = 0; self->step && n < self->step->formula.count; n++)
        if (self->step->formula.nodes[n].op == EXPR_VARIABLE)
            need(self->scope[self->step->formula.nodes[n].index]);
}

static void add_step(model *joined, variable *source)
{
    g_autofree const char **names = model_names(joined);
    const char *wanted = source->part ? source->part : source->step->name;
    g_autofree char *name = g_strdup(wanted);
    for (int suffix = 2; g_strv_contains(names, name); suffix++) {
        g_free(name);
        name = g_strdup_printf("%s_%d", wanted, suffix);
    }
    source->index = joined->input_count + joined->step_count;
    model_step *step = model_add_step(joined, name, &source->step->formula);
    step->is_part = source->part || source->step->is_part;
    for (expr_node *node = step->formula.nodes; node <= expr_root(&step->formula); node++)
        if (node->op == EXPR_VARIABLE)
            node->index = (uint16_t)source->scope[node->index]->index;
}

model *model_chain(const model *const *models, size_t count)
{
    g_autoptr(GPtrArray) all = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) scopes = g_ptr_array_new_with_free_func(g_free);
    for (size_t m = 0; m < count; m++) {
        const model *source = models[m];
        variable **scope = g_new(variable *, source->input_count + source->step_count);
        g_ptr_array_add(scopes, scope);
        for (size_t i = 0; i < source->input_count; i++)
            if (!(scope[i] = find(all, source->inputs[i].about.name)))
                scope[i] = add(all, (variable){.input = &source->inputs[i]});
        for (size_t s = 0; s < source->step_count; s++) {
            const char *part = s + 1 == source->step_count ? source->target.name : NULL;
            scope[source->input_count + s] =
                add(all, (variable){.step = &source->steps[s], .scope = scope, .part = part});
        }
    }
    need(all->pdata[all->len - 1]);

    const model *last = models[count - 1];
    model *joined = model_new(last->method, &last->target);
    joined->spread = last->spread;
    for (guint i = 0; i < all->len; i++) {
        variable *source = all->pdata[i];
        if (source->needed && source->input) {
            source->index = joined->input_count;
            model_add_input(joined, source->input);
        }
    }
    for (guint i = 0; i < all->len; i++) {
        variable *source = all->pdata[i];
        if (source->needed && source->step)
            add_step(joined, source);
    }
    joined->steps[joined->step_count - 1].is_part = false;
    return joined;
}
