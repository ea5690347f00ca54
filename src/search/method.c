#include "search/method.h"

#include "search/grey.h"

enum { GE_ISLANDS = 8 };

uint32_t method_default_islands(const settings *stage)
{
    int fewest = stage->method == METHOD_GE ? GE_ISLANDS : (int)stage->nn.hidden_nodes;
    return (uint32_t)MAX(fewest, comm_size());
}

static grammar *read_grammar(const settings *stage, const sample *rows, char **text, GError **error)
{
    g_autofree const char **names = g_new(const char *, rows->input_count);
    for (size_t i = 0; i < rows->input_count; i++)
        names[i] = rows->inputs[i].about.name;
    if (!(*text = grammar_source(stage->grammar, error)))
        return NULL;
    g_autoptr(grammar) rules =
        grammar_parse(*text, stage->grammar, names, rows->input_count, error);
    expr_scope scope = {.names = names, .count = rows->input_count, .subscripts = true};
    if (!rules || !grammar_check(rules, &scope, error))
        return NULL;
    if (stage->preset == PRESET_PAPER && grammar_widest_rule(rules) > UINT64_C(1)
                                                                          << stage->ge.codon_bits) {
        error_set_at(error, stage->grammar, 0,
                     "a rule has %zu choices, more than a codon can tell apart; raise --codon-bits",
                     grammar_widest_rule(rules));
        return NULL;
    }
    return g_steal_pointer(&rules);
}

static bool check_network(const settings *stage, const sample *rows, GError **error)
{
    /* The network's passes take the columns as they are, in float. */
    const double largest = 1e30, most_genes = 1 << 22;
    for (const model_input *each = rows->inputs; each < rows->inputs + rows->input_count; each++) {
        double width = each->range.high - each->range.low;
        if (fmax(each->range.high, -each->range.low) > largest ||
            (width > 0 && width < 1 / largest))
            return error_input(
                error,
                "a network needs inputs between %g and %g in size; give '%s' in another unit",
                1 / largest, largest, each->about.name);
    }
    double genes =
        (double)(stage->ge.population * stage->nn.hidden_nodes * (rows->input_count + 2));
    return genes <= most_genes ||
           error_input(
               error,
               "the population would hold %.0f weights, and the limit is %.0f; lower --population",
               genes, most_genes);
}

bool method_check(const settings *stage, const sample *rows, GError **error)
{
    if (stage->method != METHOD_GE)
        return check_network(stage, rows, error);
    size_t required = 0;
    for (size_t i = 0; i < rows->input_count; i++)
        required += rows->rules[i].required;
    if (stage->ge.most_inputs && required > stage->ge.most_inputs)
        return error_input(error, "%zu inputs are required, which is more than --max-inputs",
                           required);
    g_autofree char *text = NULL;
    g_autoptr(grammar) rules = read_grammar(stage, rows, &text, error);
    return rules != NULL;
}

static method *network_method_new(const settings *stage, const sample *rows,
                                  evolver_context context, GError **error)
{
    g_autoptr(method) self = g_new0(method, 1);
    self->grammar_text = g_strdup("");
    nn_settings own = stage->nn;
    own.population = stage->ge.population;
    own.migrants = stage->ge.migrants;
    own.sample_rows = stage->ge.sample_rows;
    own.is_correction = stage->method == METHOD_GREY;
    g_auto(grey_misses) misses =
        rows && own.is_correction ? grey_misses_of(rows) : (grey_misses){0};
    if (!(context.data = self->data =
              dataset_share(misses.values ? &misses.view : rows, false, error)))
        return NULL;
    if (stage->preset == PRESET_PAPER) {
        self->evolver = nn_paper_new(&context, &own);
        self->goal_error = nn_paper_goal(self->evolver);
    } else {
        self->evolver = nn_species_new(&context, &own);
    }
    return g_steal_pointer(&self);
}

method *method_new(const settings *stage, const sample *rows, evolver_context context,
                   GError **error)
{
    if (stage->method != METHOD_GE)
        return network_method_new(stage, rows, context, error);
    g_autoptr(method) self = g_new0(method, 1);
    if (rows)
        self->rules = read_grammar(stage, rows, &self->grammar_text, error);
    if (!comm_agree(error) || !(context.data = self->data = dataset_share(
                                    rows, rows && grammar_scales_inputs(self->rules), error)))
        return NULL;

    /* Other nodes need not see the grammar's file. */
    g_autoptr(GByteArray) bytes = g_byte_array_new();
    if (rows)
        bytes_put_text(bytes, self->grammar_text);
    comm_broadcast(bytes);
    if (!rows) {
        bytes_reader in = bytes_read(bytes);
        self->grammar_text = bytes_take_text(&in);
        self->rules = grammar_parse(self->grammar_text, stage->grammar,
                                    (const char *const *)self->data->names,
                                    self->data->shape.input_count, NULL);
    }
    self->evolver = (stage->preset == PRESET_PAPER ? ge_paper_new : ge_sums_new)(
        &context, self->rules, &stage->ge);
    return g_steal_pointer(&self);
}

void method_free(method *self)
{
    if (!self)
        return;
    evolver_free(self->evolver);
    dataset_free(self->data);
    grammar_free(self->rules);
    g_free(self->grammar_text);
    g_free(self);
}
