/* The input is an expression. */
#include "fuzz.h"

#include "expr/bound.h"
#include "expr/parse.h"
#include "expr/print.h"
#include "expr/simplify.h"

static const char *const names[] = {"a", "b", "odd `name", "za", "zb", "zc"};
static const double at[] = {0.75, -2, 0, 1, 1e-3, 7};

static bool same(double a, double b)
{
    return a == b || (isnan(a) && isnan(b));
}

static void check_printing(const expr *source)
{
    g_autofree char *text = expr_print(expr_root(source), names);
    g_auto(expr) again = {0};
    g_autoptr(GError) error = NULL;
    if (expr_parse(&again, text, &(expr_scope){.names = names, .count = 6}, &error))
        g_assert(same(expr_evaluate(&again, at), expr_evaluate(source, at)));
    else /* Other tools' functions are written out, which takes more brackets. */
        g_assert(strstr(error->message, "nested more than") ||
                 strstr(error->message, "longer than"));
}

bool fuzz_one(const char *data, G_GNUC_UNUSED size_t size, GError **error)
{
    size_t fault = 0;
    const expr_scope scope = {.names = names, .count = 3, .subscripts = true, .fault = &fault};
    g_auto(expr) parsed = {0};
    if (!expr_parse(&parsed, data, &scope, error)) {
        g_assert(fault <= strlen(data));
        return false;
    }
    double by_rows;
    expr_evaluate_rows(&parsed, (const double *[]){at, at + 1, at + 2, at + 3, at + 4, at + 5}, 0,
                       1, &by_rows);
    g_assert(same(by_rows, expr_evaluate(&parsed, at)));
    check_printing(&parsed);

    static const interval box[] = {{0.5, 2}, {-3, 1}, {0, 0}, {1, 1}, {0, 1}, {5, 9}};
    expr_bound_slope(expr_root(&parsed), box, 0);
    if (parsed.count < 200) { /* Only a search's own terms are simplified. */
        g_auto(expr) simple = expr_simplify(&parsed);
        check_printing(&simple);
    }
    return true;
}
