#include "search/method.h"

enum { GE_ISLANDS = 8 };

uint32_t method_default_islands(G_GNUC_UNUSED const settings *stage)
{
    return (uint32_t)MAX(GE_ISLANDS, comm_size());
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

bool method_check(const settings *stage, const sample *rows, GError **error)
{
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

method *method_new(const settings *stage, const sample *rows, evolver_context context,
                   GError **error)
{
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
