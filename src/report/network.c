/* A network's structure, read from the steps that it was lowered to. */
#include "report/sections.h"

enum { ROW_HEIGHT = 22, TOP = 66, MOST_CONNECTIONS = 4000 };

typedef struct {
    size_t from, to; /* Variables of the model. */
    double weight;
} connection;

/* 1/(1 + exp(...)), in a step that is no quantity of its own. */
static bool is_hidden_node(const model *self, size_t variable)
{
    if (variable < self->input_count)
        return false;
    const model_step *step = &self->steps[variable - self->input_count];
    const expr_node *root = expr_root(&step->formula);
    return !step->is_part && root->op == EXPR_DIV && expr_right(root)->op == EXPR_ADD &&
           expr_right(expr_right(root))->op == EXPR_EXP;
}

/* Appends each weight * variable in the step that gives `to`. */
static void find_connections(const model *self, size_t to, bool from_hidden, GArray *found)
{
    const expr *formula = &self->steps[to - self->input_count].formula;
    for (const expr_node *node = formula->nodes; node <= expr_root(formula); node++) {
        if (node->op != EXPR_MUL || expr_right(node)->op != EXPR_VARIABLE ||
            expr_left(node)->op != EXPR_CONSTANT ||
            is_hidden_node(self, expr_right(node)->index) != from_hidden)
            continue;
        bool subtracted = node < expr_root(formula) && node[1].op == EXPR_SUB;
        connection added = {expr_right(node)->index, to,
                            (subtracted ? -1 : 1) * expr_left(node)->value};
        g_array_append_val(found, added);
    }
}

/* A scaled input goes by the name of the input. */
static size_t unscaled(const model *self, size_t variable)
{
    if (variable < self->input_count || self->steps[variable - self->input_count].is_part)
        return variable;
    const expr *formula = &self->steps[variable - self->input_count].formula;
    for (const expr_node *node = formula->nodes; node <= expr_root(formula); node++)
        if (node->op == EXPR_VARIABLE)
            return node->index;
    return variable;
}

typedef struct {
    double x, y;
    bool placed;
} place;

/* Spreads the variables that `connections` come from over the figure's height. */
static void place_layer(place *places, size_t variables, const GArray *connections, double x,
                        double height)
{
    size_t count = 0, done = 0;
    for (guint c = 0; c < connections->len; c++) {
        place *own = &places[g_array_index(connections, connection, c).from];
        count += !own->placed;
        *own = (place){x, 0, true};
    }
    for (size_t v = 0; v < variables; v++)
        if (places[v].placed && places[v].x == x)
            places[v].y = TOP + height * ((double)done++ + 0.5) / (double)count;
}

static void draw_connections(GString *page, const GArray *connections, const place *places)
{
    double largest = DBL_MIN;
    for (guint c = 0; c < connections->len; c++)
        largest = MAX(largest, fabs(g_array_index(connections, connection, c).weight));
    g_string_append(page, "<g stroke-opacity=\"0.65\">");
    for (guint c = 0; c < MIN(connections->len, MOST_CONNECTIONS); c++) {
        const connection *each = &g_array_index(connections, connection, c);
        svg_line(page, places[each->from].x, places[each->from].y, places[each->to].x,
                 places[each->to].y, each->weight < 0 ? VERMILION : BLUE,
                 0.3 + 2.4 * fabs(each->weight) / largest);
    }
    g_string_append(page, "</g>");
}

static void draw_nodes(GString *page, const model *self, const place *places, size_t output)
{
    g_autofree const char **names = model_names(self);
    for (size_t v = 0; v <= output; v++) {
        if (!places[v].placed)
            continue;
        bool hidden = v < output && is_hidden_node(self, v);
        g_string_append_printf(
            page,
            "<ellipse cx=\"%.1f\" cy=\"%.1f\" rx=\"%d\" ry=\"%d\" fill=\"%s\" stroke=\"%s\"/>",
            places[v].x, places[v].y, hidden ? 20 : 5, hidden ? 9 : 5, svg_colour(PAPER),
            svg_colour(INK));
        phrase name = phrase_cut(names[hidden || v == output ? v : unscaled(self, v)], 32);
        svg_text(page,
                 places[v].x + (hidden        ? 0
                                : v == output ? 12
                                              : -12),
                 places[v].y,
                 hidden        ? "middle"
                 : v == output ? "start"
                               : "end",
                 name.text);
    }
}

static void draw_network(GString *page, const model *self, size_t output, const GArray *outer)
{
    g_autoptr(GArray) inner = g_array_new(FALSE, FALSE, sizeof(connection));
    for (guint c = 0; c < outer->len; c++)
        find_connections(self, g_array_index(outer, connection, c).from, false, inner);
    g_autofree place *places = g_new0(place, output + 1);
    size_t inputs = 0;
    for (size_t v = 0; v < output; v++) {
        guint c = 0;
        while (c < inner->len && g_array_index(inner, connection, c).from != v)
            c++;
        inputs += c < inner->len;
    }
    double height = ROW_HEIGHT * (double)MAX(MAX(inputs, outer->len), 6);
    place_layer(places, output, inner, 230, height);
    place_layer(places, output, outer, 620, height);
    places[output] = (place){880, TOP + height / 2, true};

    g_autofree char *title =
        g_strdup_printf("%zu inputs, %u hidden node%s, %u connections", inputs, outer->len,
                        outer->len == 1 ? "" : "s", inner->len + outer->len);
    svg_open(page, title, PLOT_WHOLE, TOP + (int)height + 8);
    svg_line(page, 3, 33, 21, 33, BLUE, 2);
    svg_text(page, 26, 33, "start", "positive weight");
    svg_line(page, 123, 33, 141, 33, VERMILION, 2);
    svg_text(page, 146, 33, "start", "negative weight");
    draw_connections(page, inner, places);
    draw_connections(page, outer, places);
    draw_nodes(page, self, places, output);
    svg_close(page);
}

void show_networks(GString *page, const model *whole)
{
    bool any = false;
    for (size_t s = 0; s < whole->step_count; s++) {
        g_autoptr(GArray) outer = g_array_new(FALSE, FALSE, sizeof(connection));
        find_connections(whole, whole->input_count + s, true, outer);
        if (outer->len && !any)
            html_section(
                page, "The network",
                "Scaled inputs feed sigmoid nodes, whose weighted sum is the output. A "
                "line's width is its weight's size within its layer. Biases are not drawn.");
        if (outer->len)
            draw_network(page, whole, whole->input_count + s, outer);
        any |= outer->len > 0;
    }
}
