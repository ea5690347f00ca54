#include "model/export/source.h"

/* The operator table is C already. */
static const char *const meanings[EXPR_OP_COUNT] = {
#define X(op, name, arity, value) [EXPR_##op] = #value,
    EXPR_OPERATORS(X)
#undef X
};

/* Defines the operators that <math.h> lacks or gives another meaning. `texts` owns their forms. */
static void define_helpers(GString *out, const model *self, const char *function,
                           expr_syntax *syntax, GPtrArray *texts)
{
    static const expr_op helped[] = {EXPR_POW, EXPR_MIN, EXPR_MAX, EXPR_PDIV, EXPR_RLOG};
    for (size_t h = 0; h < G_N_ELEMENTS(helped); h++) {
        expr_op op = helped[h];
        if (!source_uses(self, op))
            continue;
        const char *name = op == EXPR_POW ? "pow" : expr_operators[op].name;
        bool binary = expr_operators[op].arity == 2;
        g_string_append_printf(out, "static double %s_%s(double a%s)\n{\n    return %s;\n}\n\n",
                               function, name, binary ? ", double b" : "", meanings[op]);
        char *text = g_strdup_printf("%s_%s($a%s)", function, name, binary ? ", $b" : "");
        g_ptr_array_add(texts, text);
        syntax->forms[op] = (expr_form)EXPR_CALL(text);
    }
}

static void define_names(GString *out, const model *self, const char *function)
{
    g_string_append_printf(out,
                           "/* The name of each input, in order, and then a null pointer. */\n"
                           "extern const char *const %s_inputs[];\n"
                           "const char *const %s_inputs[] = {\n",
                           function, function);
    for (size_t i = 0; i < self->input_count; i++) {
        g_autofree char *escaped = g_strescape(self->inputs[i].about.name, NULL);
        g_autoptr(GString) literal = g_string_new(escaped);
        g_string_replace(literal, "?", "\\?", 0); /* Against trigraphs. */
        g_string_append_printf(out, "    \"%s\",\n", literal->str);
    }
    g_string_append(out, "    0};\n\n");
}

static void define_prediction(GString *out, const model *self, const char *function,
                              const expr_syntax *syntax)
{
    g_auto(GStrv) variables = source_variables(self);
    g_string_append_printf(out, "double %s(const double *x)\n{\n", function);
    for (size_t i = 0; i < self->input_count; i++) {
        g_autofree char *about = source_describe_input(&self->inputs[i]);
        g_string_append_printf(out, "    const double %s = x[%zu]; /* %s */\n", variables[i], i,
                               about);
    }
    for (size_t i = 0; i < self->input_count; i++)
        g_string_append_printf(out, "%sisnan(%s)", i ? " ||\n        " : "    if (", variables[i]);
    g_string_append(out, self->input_count ? ")\n        return NAN;\n" : "    (void)x;\n");
    const char *result = NULL;
    for (size_t s = 0; s < self->step_count; s++) {
        result = variables[self->input_count + s];
        g_string_append_printf(out, "    const double %s = ", result);
        source_write_sum(out, &self->steps[s].formula, syntax, variables, "\n        ");
        g_string_append(out, ";\n");
    }
    g_string_append_printf(out, "    return isfinite(%s) ? %s : NAN;\n}\n", result, result);
}

char *export_c(const model *self, const char *function)
{
    g_autofree char *usual = source_identifier("predict_", self->target.name);
    g_autofree char *target = source_describe_target(self);
    function = function ? function : usual;
    GString *out = g_string_new(NULL);
    g_string_append_printf(
        out,
        "/* Predicts %s, or gives NaN if an input is NaN or the result is not finite.\n"
        " * Written by evowatt. C99; link with -lm. */\n"
        "#include <math.h>\n\n"
        "#if defined(__FINITE_MATH_ONLY__) && __FINITE_MATH_ONLY__\n"
        "#error \"With -ffast-math, a missing input would not give NaN.\"\n"
        "#endif\n\n"
        "double %s(const double *x);\n\n",
        target, function);
    define_names(out, self, function);
    expr_syntax syntax = {.forms[EXPR_ABS] = EXPR_CALL("fabs($a)"), .whole = ".0"};
    g_autoptr(GPtrArray) texts = g_ptr_array_new_with_free_func(g_free);
    define_helpers(out, self, function, &syntax, texts);
    define_prediction(out, self, function, &syntax);
    return g_string_free(out, FALSE);
}
