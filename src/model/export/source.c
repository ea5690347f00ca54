#include "model/export/source.h"

#include "base/number.h"

enum { LONGEST_NAME = 48 };

char *source_identifier(const char *prefix, const char *name)
{
    g_autofree char *kept = g_strndup(name, LONGEST_NAME);
    return g_strconcat(prefix, g_strcanon(kept, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS, '_'),
                       NULL);
}

GStrv source_variables(const model *self)
{
    g_autofree const char **names = model_names(self);
    GStrv variables = g_new0(char *, self->input_count + self->step_count + 1);
    for (size_t v = 0; names[v]; v++) {
        char kind = v < self->input_count ? 'x' : 'y';
        char *variable = source_identifier((char[]){kind, '_', '\0'}, names[v]);
        if (g_strv_contains((const char *const *)variables, variable)) {
            g_autofree char *numbered = g_strdup_printf("%c%zu_", kind, v);
            g_free(variable);
            variable = source_identifier(numbered, names[v]);
        }
        variables[v] = variable;
    }
    return variables;
}

char *source_quoted(const char *text)
{
    GString *out = g_string_new("\"");
    for (; *text; text = g_utf8_next_char(text)) {
        gunichar c = g_utf8_get_char(text);
        if (c == '"' || c == '\\')
            g_string_append_printf(out, "\\%c", *text);
        else if (g_ascii_isprint(*text))
            g_string_append_c(out, *text);
        else
            g_string_append_printf(out, c > 0xFFFF ? "\\U%08x" : "\\u%04x", c);
    }
    return g_string_free(g_string_append_c(out, '"'), FALSE);
}

static char *make_harmless(char *text)
{
    return g_strcanon(text, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS " _.,;+-/%()[]", '_');
}

char *source_describe_target(const model *self)
{
    const char *unit = self->target.unit;
    return make_harmless(g_strconcat(self->target.name, unit ? " in " : NULL, unit, NULL));
}

char *source_describe_input(const model_input *input)
{
    if (input->label)
        return make_harmless(
            g_strdup_printf("1 where %s is %s, else 0", input->column, input->label));
    char low[NUMBER_TEXT_SIZE], high[NUMBER_TEXT_SIZE];
    const char *unit = input->about.unit;
    return make_harmless(
        g_strconcat("trained on ", g_ascii_formatd(low, sizeof low, "%g", input->range.low), " to ",
                    g_ascii_formatd(high, sizeof high, "%g", input->range.high), unit ? " " : NULL,
                    unit, NULL));
}

expr source_fold(const expr *formula)
{
    expr folded = {0};
    for (const expr_node *node = formula->nodes; node <= expr_root(formula); node++) {
        size_t arity = (size_t)expr_operators[node->op].arity;
        if (arity == 0) {
            expr_push_tree(&folded, node);
            continue;
        }
        const expr_node *last = expr_root(&folded), *first = last + 1 - arity;
        if (last->op == EXPR_CONSTANT && first->op == EXPR_CONSTANT) {
            double value = expr_apply(node->op, first->value, last->value);
            folded.count -= arity;
            expr_push_constant(&folded, value);
        } else {
            expr_push(&folded, node->op);
        }
    }
    return folded;
}

void source_write_sum(GString *out, const expr *formula, const expr_syntax *syntax, GStrv spellings,
                      const char *line_break)
{
    g_autoptr(GArray) terms = expr_terms(expr_root(formula));
    for (guint t = 0; t < terms->len; t++) {
        g_string_append(out, t ? line_break : "");
        expr_write_term(out, g_array_index(terms, expr_term, t), t == 0, syntax,
                        (const char *const *)spellings);
    }
}

bool source_uses(const model *self, expr_op op)
{
    for (const model_step *step = self->steps; step < self->steps + self->step_count; step++)
        for (size_t n = 0; n < step->formula.count; n++)
            if (step->formula.nodes[n].op == op)
                return true;
    return false;
}
