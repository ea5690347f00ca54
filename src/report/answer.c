/* What a report opens with: the formula and its errors. */
#include "report/sections.h"

#include "expr/parse.h"
#include "expr/print.h"

/* Longer formulas, of large networks, are left to `export`. */
enum { MOST_TYPESET_NODES = 12000 };

static const expr_syntax typeset = {
    .forms = {[EXPR_SUB] = {"$a − $b", BINDS_SUM, BINDS_SUM, BINDS_PRODUCT},
              [EXPR_NEG] = {"−$a", BINDS_SIGN, BINDS_PRODUCT, BINDS_SUM},
              [EXPR_MUL] = {"$a&thinsp;·&thinsp;$b", BINDS_PRODUCT, BINDS_PRODUCT, BINDS_PRODUCT},
              [EXPR_DIV] = {"<span class=\"fraction\"><span>$a</span><span>$b</span></span>",
                            BINDS_POWER, BINDS_SUM, BINDS_SUM},
              [EXPR_POW] = {"$a<sup>$b</sup>", BINDS_POWER, BINDS_ATOM, BINDS_SUM},
              [EXPR_SQRT] = {"√<span class=\"root\">$a</span>", BINDS_POWER, BINDS_SUM, BINDS_SUM},
              [EXPR_ABS] = EXPR_CALL("|$a|"),
              [EXPR_LOG] = EXPR_CALL("ln($a)")},
    .minus = "−",
    .scientific = "$a×10<sup>$b</sup>"};

static GStrv spell(const char *const *names)
{
    GStrv spellings = g_new0(char *, g_strv_length((GStrv)names) + 1);
    for (size_t v = 0; names[v]; v++) {
        GString *spelling = g_string_new(NULL);
        html_element(spelling, "i", "%s", names[v]);
        spellings[v] = g_string_free(spelling, FALSE);
    }
    return spellings;
}

static void show_step(GString *page, const model *outline, size_t step, GStrv spellings)
{
    g_string_append_printf(page, "<div>%s =", spellings[outline->input_count + step]);
    g_autoptr(GArray) terms = expr_terms(expr_root(&outline->steps[step].formula));
    for (guint t = 0; t < terms->len; t++) {
        g_string_append(page, " <span class=\"term\">");
        expr_write_term(page, g_array_index(terms, expr_term, t), t == 0, &typeset,
                        (const char *const *)spellings);
        g_string_append(page, "</span>");
    }
    g_string_append(page, "</div>\n");
}

void show_formula(GString *page, const model *whole)
{
    g_autoptr(model) outline = model_outline(whole);
    g_autofree const char **names = model_names(outline);
    g_auto(GStrv) spellings = spell(names);
    g_string_append(page, "<div class=\"formula math\">");
    size_t inner = 0;
    for (size_t s = outline->step_count; s-- > 0;)
        if (outline->steps[s].is_part)
            show_step(page, outline, s, spellings);
        else
            inner++;
    g_string_append(page, "</div>");
    if (inner == 0 || model_nodes(whole) > MOST_TYPESET_NODES)
        return;
    g_string_append(page, "<details><summary>The steps that this builds on</summary>"
                          "<div class=\"formula math\"><div></div>");
    for (size_t s = 0; s < outline->step_count; s++)
        if (!outline->steps[s].is_part)
            show_step(page, outline, s, spellings);
    g_string_append(page, "</div></details>");
}

void show_expression(GString *page, const fit_stage *stage, const char *text)
{
    const json_t *listed = json_object_get(stage->plots, "names");
    g_autofree const char **names = g_new0(const char *, json_array_size(listed) + 1);
    size_t count = 0;
    while ((names[count] = json_string_value(json_array_get(listed, count))))
        count++;
    g_auto(expr) parsed = {0};
    g_auto(GStrv) spellings = spell(names);
    if (text && expr_parse(&parsed, text, &(expr_scope){.names = names, .count = count}, NULL))
        expr_write(page, expr_root(&parsed), &typeset, (const char *const *)spellings);
}

static void show_card(GString *page, phrase value, const char *meaning)
{
    g_string_append(page, "<div>");
    html_element(page, "b", "%s", value.text);
    g_string_append_printf(page, "%s</div>", meaning);
}

static void show_notes(GString *page, const json_t *sentences)
{
    for (size_t n = 0; n < json_array_size(sentences); n++)
        if (json_is_string(json_array_get(sentences, n)))
            html_element(page, "li", "%s", json_string_value(json_array_get(sentences, n)));
}

void show_scores(GString *page, const fit_stage *stage)
{
    const json_t *errors = stage->errors;
    g_string_append(page, "<div class=\"cards\">");
    show_card(page, phrase_number(json_get_number(errors, "rmse"), stage->unit),
              stage->has_held_out ? "held-out RMSE" : "training RMSE");
    show_card(page, phrase_number(json_get_number(stage->linear_errors, "rmse"), stage->unit),
              "RMSE of a linear model");
    show_card(page, phrase_number(json_get_number(errors, "mae"), stage->unit),
              "mean absolute error");
    show_card(page, phrase_number(round(100 * json_get_number(errors, "mape")) / 100, "%"),
              "mean relative error");
    show_card(page, phrase_number(json_get_number(errors, "r2"), NULL), "R²");
    g_string_append(page, "</div><ul>");
    size_t workloads = json_object_size(json_object_get(errors, "workloads"));
    g_autofree char *whose =
        workloads > 1 ? g_strdup_printf(" of %zu workloads", workloads) : g_strdup("");
    html_element(
        page, "li", "Measured on %.0f rows%s that %s.", json_get_number(errors, "rows"), whose,
        stage->has_held_out
            ? "had no part in the search or in the choice of the model"
            : "the model was trained on: on new workloads the error is likely to be larger");
    html_element(page, "li", "The linear model is a ridge regression on the same inputs%s.",
                 json_array_size(json_object_get(stage->plots, "parts"))
                     ? ", the earlier stages' predictions among them"
                     : "");
    show_notes(page, json_object_get(stage->facts, "warnings"));
    show_notes(page, json_object_get(stage->facts, "notes"));
    g_string_append(page, "</ul>");
}
