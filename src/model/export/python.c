#include "model/export/source.h"

static const expr_syntax python = {
    .forms = {[EXPR_POW] = {"$a**$b", BINDS_POWER, BINDS_ATOM, BINDS_ATOM},
              [EXPR_MIN] = EXPR_CALL("np.minimum($a, $b)"),
              [EXPR_MAX] = EXPR_CALL("np.maximum($a, $b)"),
              [EXPR_PDIV] = EXPR_CALL("_pdiv($a, $b)"),
              [EXPR_ABS] = EXPR_CALL("np.abs($a)"),
              [EXPR_SQRT] = EXPR_CALL("np.sqrt($a)"),
              [EXPR_EXP] = EXPR_CALL("np.exp($a)"),
              [EXPR_LOG] = EXPR_CALL("np.log($a)"),
              [EXPR_RLOG] = EXPR_CALL("_rlog($a)"),
              [EXPR_SIN] = EXPR_CALL("np.sin($a)"),
              [EXPR_COS] = EXPR_CALL("np.cos($a)"),
              [EXPR_TANH] = EXPR_CALL("np.tanh($a)")},
    .whole = ".0",
    .infinity = "np.inf",
    .not_a_number = "np.nan"};

static const char column_helper[] =
    "def _column(data, name, unit=None):\n"
    "    for key in [f\"{name} [{unit}]\", f\"{name} ({unit})\"] if unit else []:\n"
    "        if name not in data and key in data:\n"
    "            name = key\n"
    "    values = np.asarray(data[name], dtype=np.float64)\n"
    "    return np.where(np.isinf(values), np.nan, values)\n\n\n";

static const char label_helper[] =
    "def _holds(data, name, label):\n"
    "    def indicate(cell):\n"
    "        return float(cell == label) if isinstance(cell, str) and cell else np.nan\n\n"
    "    return np.vectorize(indicate, otypes=[float])(np.asarray(data[name], dtype=object))\n\n\n";

static void define_helpers(GString *out, const model *self)
{
    bool has_labels = false;
    for (size_t i = 0; i < self->input_count; i++)
        has_labels |= self->inputs[i].label != NULL;
    g_string_append(out, column_helper);
    if (has_labels)
        g_string_append(out, label_helper);
    if (source_uses(self, EXPR_PDIV))
        g_string_append(out, "def _pdiv(a, b):\n    return np.where(b == 0, 1.0, a / b)\n\n\n");
    if (source_uses(self, EXPR_RLOG))
        g_string_append(out,
                        "def _rlog(a):\n    return np.where(a == 0, 1.0, np.log(np.abs(a)))\n\n\n");
}

static void read_input(GString *out, const model_input *input, const char *variable)
{
    const char *detail = input->label ? input->label : input->about.unit;
    g_autofree char *column = source_quoted(model_input_column(input));
    g_autofree char *second = detail ? source_quoted(detail) : g_strdup("");
    g_autofree char *about = source_describe_input(input);
    g_string_append_printf(out, "    %s = %s(data, %s%s%s)  # %s\n", variable,
                           input->label ? "_holds" : "_column", column, detail ? ", " : "", second,
                           about);
}

char *export_python(const model *self)
{
    g_auto(GStrv) variables = source_variables(self);
    g_autofree char *target = source_describe_target(self);
    GString *out = g_string_new(NULL);
    g_string_append_printf(out, "\"\"\"Predicts %s. Written by evowatt.\"\"\"\n\n", target);
    g_string_append(out, "import numpy as np\n\n\n");
    define_helpers(out, self);
    g_string_append(out, "@np.errstate(all=\"ignore\")\n"
                         "def predict(data):\n"
                         "    \"\"\"`data` maps column names to numbers or arrays, as a dict or a "
                         "DataFrame does.\n\n"
                         "    Gives NaN where an input is missing or the result is not finite.\n"
                         "    \"\"\"\n");
    for (size_t i = 0; i < self->input_count; i++)
        read_input(out, &self->inputs[i], variables[i]);
    const char *result = NULL;
    for (size_t s = 0; s < self->step_count; s++) {
        g_auto(expr) folded = source_fold(&self->steps[s].formula);
        result = variables[self->input_count + s];
        g_string_append_printf(out, "    %s = %s(\n        ", result,
                               expr_root(&folded)->op == EXPR_CONSTANT ? "np.float64" : "");
        source_write_sum(out, &folded, &python, variables, "\n        ");
        g_string_append(out, "\n    )\n");
    }
    g_string_append_printf(out, "    known = np.isfinite(%s)\n", result);
    for (size_t i = 0; i < self->input_count; i++)
        g_string_append_printf(out, "    known = known & ~np.isnan(%s)\n", variables[i]);
    g_string_append_printf(out, "    return np.where(known, %s, np.nan)[()]\n", result);
    return g_string_free(out, FALSE);
}
