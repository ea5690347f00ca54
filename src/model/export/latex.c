#include "model/export/source.h"

#include "expr/parse.h"

#define FUNCTION(name) EXPR_CALL(name "\\left($a\\right)")

static const expr_syntax latex = {
    .forms = {[EXPR_MUL] = {"$a \\cdot $b", BINDS_PRODUCT, BINDS_PRODUCT, BINDS_PRODUCT},
              [EXPR_DIV] = {"\\frac{$a}{$b}", BINDS_POWER, BINDS_SUM, BINDS_SUM},
              [EXPR_POW] = {"{$a}^{$b}", BINDS_POWER, BINDS_ATOM, BINDS_SUM},
              [EXPR_MIN] = EXPR_CALL("\\min\\left($a, $b\\right)"),
              [EXPR_MAX] = EXPR_CALL("\\max\\left($a, $b\\right)"),
              [EXPR_PDIV] = EXPR_CALL("\\operatorname{pdiv}\\left($a, $b\\right)"),
              [EXPR_ABS] = EXPR_CALL("\\left|$a\\right|"),
              [EXPR_SQRT] = {"\\sqrt{$a}", BINDS_POWER, BINDS_SUM, BINDS_SUM},
              [EXPR_EXP] = FUNCTION("\\exp"),
              [EXPR_LOG] = FUNCTION("\\ln"),
              [EXPR_RLOG] = FUNCTION("\\operatorname{rlog}"),
              [EXPR_SIN] = FUNCTION("\\sin"),
              [EXPR_COS] = FUNCTION("\\cos"),
              [EXPR_TANH] = FUNCTION("\\tanh")},
    .open = "\\left(",
    .close = "\\right)",
    .scientific = "$a \\times 10^{$b}"};

/* The typewriter font has every ASCII character at its own code. pdflatex lacks most others. */
static char *spell(const char *name)
{
    bool plain = expr_is_plain_name(name);
    GString *out = g_string_new(plain ? "\\mathit{" : "\\texttt{");
    for (; *name; name = g_utf8_next_char(name)) {
        if (g_ascii_isalnum(*name) || *name == ' ')
            g_string_append_c(out, *name);
        else if (plain)
            g_string_append(out, "\\_");
        else if (g_ascii_isprint(*name))
            g_string_append_printf(out, "\\symbol{%d}", *name);
        else
            g_string_append_printf(out, "<U+%04X>", g_utf8_get_char(name));
    }
    return g_string_free(g_string_append_c(out, '}'), FALSE);
}

char *export_latex(const model *whole)
{
    g_autoptr(model) self = model_outline(whole);
    g_autofree const char **names = model_names(self);
    size_t count = self->input_count + self->step_count;
    g_auto(GStrv) spellings = g_new0(char *, count + 1);
    for (size_t v = 0; v < count; v++)
        spellings[v] = spell(names[v]);
    g_autofree char *target = source_describe_target(self);
    GString *out = g_string_new(NULL);
    g_string_append_printf(out,
                           "%% Predicts %s. Written by evowatt.\n"
                           "\\documentclass{article}\n\\usepackage{amsmath}\n"
                           "\\allowdisplaybreaks\n\\begin{document}\n\\begin{align*}\n",
                           target);
    for (size_t s = 0; s < self->step_count; s++) {
        g_string_append_printf(out, "%s%s &= ", s ? " \\\\\n" : "",
                               spellings[self->input_count + s]);
        source_write_sum(out, &self->steps[s].formula, &latex, spellings, " \\\\\n  &\\quad ");
    }
    g_string_append(out, "\n\\end{align*}\n");
    if (source_uses(self, EXPR_PDIV))
        g_string_append(out, "$\\operatorname{pdiv}(a, b)$ is $a/b$, or 1 where $b = 0$.\n");
    if (source_uses(self, EXPR_RLOG))
        g_string_append(out, "$\\operatorname{rlog}(a)$ is $\\ln|a|$, or 1 where $a = 0$.\n");
    return g_string_free(g_string_append(out, "\\end{document}\n"), FALSE);
}
