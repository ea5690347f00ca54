/* What can be known of a grammar before a search. */
#include "grammar/rules.h"

static const unsigned endless = UINT_MAX;

/* Characters and nodes, over the sample sentences of all choices. */
enum { MOST_CHECKED = 20000000 };

static unsigned production_height(const grammar *self, const production *choice)
{
    unsigned tallest = 0;
    for (size_t s = 0; s < choice->symbol_count; s++) {
        int used = self->symbols[choice->first_symbol + s].rule;
        if (used != NO_RULE)
            tallest = MAX(tallest, self->rules[used].height);
    }
    return tallest == endless ? endless : tallest + 1;
}

static void find_heights(grammar *self)
{
    for (size_t r = 0; r < self->rule_count; r++)
        self->rules[r].height = endless;
    for (bool changed = true; changed;) {
        changed = false;
        for (size_t r = self->rule_count; r-- > 0;) {
            rule *owner = &self->rules[r];
            for (size_t p = 0; p < owner->production_count; p++) {
                production *choice = &self->productions[owner->first_production + p];
                choice->height = production_height(self, choice);
                if (choice->height < owner->height) {
                    owner->height = choice->height;
                    owner->shallowest = choice;
                    changed = true;
                }
            }
        }
    }
}

static void find_parents(grammar *self)
{
    g_autofree int *queue = g_new0(int, self->rule_count);
    for (size_t next = 0, queued = 1; next < queued; next++) {
        const rule *owner = &self->rules[queue[next]];
        for (size_t p = 0; p < owner->production_count; p++) {
            const production *choice = &self->productions[owner->first_production + p];
            for (size_t s = 0; s < choice->symbol_count; s++) {
                const symbol *via = &self->symbols[choice->first_symbol + s];
                if (via->rule <= 0 || self->rules[via->rule].via)
                    continue;
                rule *child = &self->rules[via->rule];
                child->parent = queue[next];
                child->parent_production = choice;
                child->via = via;
                queue[queued++] = via->rule;
            }
        }
    }
}

bool rules_analyse(grammar *self, GError **error)
{
    find_heights(self);
    find_parents(self);
    /* From the last, since a rule that never ends also spoils the ones above that need it. */
    for (size_t r = self->rule_count; r-- > 0;) {
        const rule *checked = &self->rules[r];
        if (checked->production_count == 0)
            return error_at(error, self->path, checked->line, "%s has no choices", checked->name);
        if (checked->height == endless)
            return error_at(error, self->path, checked->line,
                            "%s never ends: no choice of it leads to terminals alone",
                            checked->name);
    }
    for (const rule *checked = self->rules + 1; checked < self->rules + self->rule_count; checked++)
        if (!checked->via)
            return error_at(error, self->path, checked->line,
                            "%s is unreachable from the first rule, %s", checked->name,
                            self->rules[0].name);
    return true;
}

bool grammar_scales_inputs(const grammar *self)
{
    for (size_t p = 0; p < self->production_count; p++)
        if (self->productions[p].scaled_input >= 0)
            return true;
    return false;
}

size_t grammar_widest_rule(const grammar *self)
{
    size_t widest = 0;
    for (size_t r = 0; r < self->rule_count; r++)
        widest = MAX(widest, self->rules[r].production_count);
    return widest;
}

/* Text, with the line of the grammar that each of its bytes came from. */
typedef struct {
    GString *text;
    GArray *lines;
    size_t steps;
} sentence;

static void write_symbols(const grammar *self, const production *choice, size_t first, size_t end,
                          sentence *out)
{
    for (size_t s = first; s < end && out->steps < GRAMMAR_LONGEST_TEXT; s++) {
        const symbol *next = &self->symbols[choice->first_symbol + s];
        out->steps += next->rule == NO_RULE ? next->length : 1;
        if (next->rule != NO_RULE) {
            const production *inner = self->rules[next->rule].shallowest;
            write_symbols(self, inner, 0, inner->symbol_count, out);
            continue;
        }
        g_string_append(out->text, next->text);
        while (out->lines->len < out->text->len)
            g_array_append_val(out->lines, choice->line);
    }
}

/* Writes what comes before, or after, the rule `number` in a short sentence that holds it. */
static void write_context(const grammar *self, int number, bool before, sentence *out)
{
    const rule *inner = &self->rules[number];
    if (number == 0)
        return;
    const production *outer = inner->parent_production;
    size_t position = (size_t)(inner->via - self->symbols) - outer->first_symbol;
    if (before) {
        write_context(self, inner->parent, before, out);
        write_symbols(self, outer, 0, position, out);
    } else {
        write_symbols(self, outer, position + 1, outer->symbol_count, out);
        write_context(self, inner->parent, before, out);
    }
}

static bool check_choice(const grammar *self, int number, const production *choice,
                         expr_scope scope, size_t *checked, GError **error)
{
    g_autoptr(GString) text = g_string_new(NULL);
    g_autoptr(GArray) lines = g_array_new(FALSE, FALSE, sizeof(size_t));
    sentence sample = {text, lines, 0};
    write_context(self, number, true, &sample);
    write_symbols(self, choice, 0, choice->symbol_count, &sample);
    write_context(self, number, false, &sample);
    if (sample.steps >= GRAMMAR_LONGEST_TEXT)
        return error_at(error, self->path, choice->line,
                        "even the shortest text with this choice is over %d characters",
                        GRAMMAR_LONGEST_TEXT);
    size_t fault;
    scope.fault = &fault;
    g_auto(expr) parsed = {0};
    g_autoptr(GError) cause = NULL;
    if (!expr_parse(&parsed, text->str, &scope, &cause))
        return error_at(error, self->path,
                        fault < lines->len ? g_array_index(lines, size_t, fault) : choice->line,
                        "%s (in the derived text '%.80s')", cause->message, text->str);
    return (*checked += sample.steps + parsed.count) <= MOST_CHECKED ||
           error_at(error, self->path, choice->line,
                    "too many choices with long texts: the shortest text of each adds up to over "
                    "%d characters",
                    MOST_CHECKED);
}

bool grammar_check(const grammar *self, const expr_scope *scope, GError **error)
{
    size_t checked = 0;
    for (int r = 0; r < (int)self->rule_count; r++)
        for (size_t p = 0; p < self->rules[r].production_count; p++)
            if (!check_choice(self, r, &self->productions[self->rules[r].first_production + p],
                              *scope, &checked, error))
                return false;
    return true;
}
