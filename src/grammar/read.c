/* BNF text to rules. */
#include "grammar/rules.h"

#include "base/file.h"
#include "expr/print.h"

#include <string.h>

enum { LARGEST_FILE_BYTES = 1 << 20, MOST_RULES = 2000, MOST_PRODUCTIONS = 100000 };

static const struct {
    const char *name, *text;
} built_in[] = {
#include "built_in.inc"
};

static const char *built_in_text(const char *name)
{
    for (size_t i = 0; i < G_N_ELEMENTS(built_in); i++)
        if (g_str_equal(name, built_in[i].name))
            return built_in[i].text;
    return NULL;
}

bool grammar_is_built_in(const char *name)
{
    return built_in_text(name) != NULL;
}

char *grammar_source(const char *name, GError **error)
{
    const char *text = built_in_text(name);
    return text ? g_strdup(text) : file_read_text(name, LARGEST_FILE_BYTES, error);
}

typedef struct {
    const char *path, *next;
    size_t line;
    const char *const *inputs;
    size_t input_count;
    GStringChunk *strings;
    GArray *rules, *productions, *symbols;
    GHashTable *rule_numbers; /* Plus 1. */
    GString *terminal;
    production open; /* Its line is 0 until it holds something, if only "". */
    GError **error;
} reader;

static void add_symbol(reader *self, int rule_number, const char *text, size_t length)
{
    symbol added = {rule_number, g_string_chunk_insert_len(self->strings, text, (gssize)length),
                    length};
    g_array_append_val(self->symbols, added);
    self->open.symbol_count++;
}

static void end_terminal(reader *self)
{
    if (self->terminal->len)
        add_symbol(self, NO_RULE, self->terminal->str, self->terminal->len);
    g_string_truncate(self->terminal, 0);
}

static bool add_production(reader *self, size_t line, int scaled_input)
{
    if (self->productions->len == MOST_PRODUCTIONS)
        return error_at(self->error, self->path, line, "more than %d choices", MOST_PRODUCTIONS);
    end_terminal(self);
    self->open.line = line;
    self->open.scaled_input = scaled_input;
    g_array_append_val(self->productions, self->open);
    g_array_index(self->rules, rule, self->rules->len - 1).production_count++;
    self->open = (production){.first_symbol = self->symbols->len};
    return true;
}

/* The terminal is GE_RANGE:..., GE_INPUTS or GE_SCALED_INPUTS, which stand for many choices. */
static bool expand_macro(reader *self, size_t line)
{
    g_autofree char *macro = g_strdup(self->terminal->str);
    bool named = g_str_equal(macro, "GE_INPUTS"), scaled = g_str_equal(macro, "GE_SCALED_INPUTS");
    guint64 count = self->input_count;
    if (named || scaled || g_str_equal(macro, "GE_RANGE:dataset_n_vars") ||
        g_str_equal(macro, "GE_RANGE:dataset_n_is")) {
        if (count == 0)
            return error_at(self->error, self->path, line,
                            "%s needs the inputs; name them with --inputs", macro);
    } else if (!g_str_has_prefix(macro, "GE_RANGE:") ||
               !g_ascii_string_to_unsigned(macro + strlen("GE_RANGE:"), 10, 1, MOST_PRODUCTIONS,
                                           &count, NULL)) {
        return error_at(self->error, self->path, line,
                        "expected GE_RANGE:N with N from 1 to %d, GE_RANGE:dataset_n_vars, "
                        "GE_INPUTS or GE_SCALED_INPUTS, found '%s'",
                        MOST_PRODUCTIONS, macro);
    }
    g_string_truncate(self->terminal, 0);
    for (int i = 0; i < (int)count; i++) {
        if (named)
            expr_print_name(self->terminal, self->inputs[i]);
        else
            g_string_printf(self->terminal, scaled ? "z[%d]" : "%d", i);
        if (!add_production(self, line, scaled ? i : -1))
            return false;
    }
    return true;
}

static bool end_production(reader *self)
{
    size_t line = self->open.line;
    if (line && self->open.symbol_count == 0 && g_str_has_prefix(self->terminal->str, "GE_"))
        return expand_macro(self, line);
    return !line || add_production(self, line, -1);
}

/* The length of the <name> that starts `text`, or 0. */
static size_t name_length(const char *text)
{
    size_t inside = *text == '<' ? strcspn(text + 1, "<>|\n") : 0;
    return inside && text[inside + 1] == '>' ? inside + 2 : 0;
}

static bool start_rule(reader *self, size_t length)
{
    if (!end_production(self))
        return false;
    char *name = g_string_chunk_insert_len(self->strings, self->next, (gssize)length);
    guint earlier = GPOINTER_TO_UINT(g_hash_table_lookup(self->rule_numbers, name));
    if (earlier)
        return error_at(self->error, self->path, self->line, "%s is already defined on line %zu",
                        name, g_array_index(self->rules, rule, earlier - 1).line);
    if (self->rules->len == MOST_RULES)
        return error_at(self->error, self->path, self->line, "more than %d rules", MOST_RULES);
    rule added = {.name = name, .first_production = self->productions->len, .line = self->line};
    g_array_append_val(self->rules, added);
    g_hash_table_insert(self->rule_numbers, name, GUINT_TO_POINTER(self->rules->len));
    self->next = strstr(self->next + length, "::=") + strlen("::=");
    return true;
}

/* Backticks stay, since they quote a column's name for the expression parser. */
static bool read_quoted(reader *self)
{
    char quote = *self->next++;
    if (quote == '`')
        g_string_append_c(self->terminal, quote);
    for (; *self->next != quote; self->next++) {
        self->next += *self->next == '\\' && quote != '`';
        if (!*self->next || *self->next == '\n')
            return error_at(self->error, self->path, self->line, "the quote %c is not closed",
                            quote);
        g_string_append_c(self->terminal, *self->next);
    }
    if (*self->next++ == '`')
        g_string_append_c(self->terminal, quote);
    return true;
}

static bool read_item(reader *self)
{
    size_t length = name_length(self->next);
    const char *after = self->next + length;
    if (length && g_str_has_prefix(after + strspn(after, " \t"), "::="))
        return start_rule(self, length);
    if (self->rules->len == 0 || g_str_has_prefix(self->next, "::="))
        return error_at(self->error, self->path, self->line,
                        "expected a rule of the form <name> ::= choice | choice");
    if (*self->next == '|') {
        self->next++;
        return end_production(self);
    }
    if (!self->open.line)
        self->open.line = self->line;
    if (strchr("'\"`", *self->next))
        return read_quoted(self);
    if (length) {
        end_terminal(self);
        add_symbol(self, 0, self->next, length);
        self->next = after;
    } else {
        g_string_append_c(self->terminal, *self->next++);
    }
    return true;
}

static bool read_rules(reader *self)
{
    while (*self->next) {
        if (*self->next == '#')
            self->next += strcspn(self->next, "\n");
        else if (g_ascii_isspace(*self->next))
            self->line += *self->next++ == '\n';
        else if (!read_item(self))
            return false;
    }
    return (self->rules->len || error_at(self->error, self->path, 0, "holds no rule")) &&
           end_production(self);
}

static bool link_rules(grammar *self, GHashTable *rule_numbers, GError **error)
{
    for (const production *p = self->productions; p < self->productions + self->production_count;
         p++)
        for (size_t s = p->first_symbol; s < p->first_symbol + p->symbol_count; s++) {
            symbol *used = &self->symbols[s];
            if (used->rule == NO_RULE)
                continue;
            used->rule = GPOINTER_TO_INT(g_hash_table_lookup(rule_numbers, used->text)) - 1;
            if (used->rule != NO_RULE)
                continue;
            g_autofree const char **names = g_new(const char *, self->rule_count);
            for (size_t r = 0; r < self->rule_count; r++)
                names[r] = self->rules[r].name;
            g_autofree char *hint = error_suggestion(used->text, names, self->rule_count);
            return error_at(error, self->path, p->line, "%s is not defined%s", used->text, hint);
        }
    return true;
}

grammar *grammar_parse(const char *text, const char *path, const char *const *inputs,
                       size_t input_count, GError **error)
{
    g_autoptr(GHashTable) rule_numbers = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GString) terminal = g_string_new(NULL);
    reader in = {.path = path,
                 .next = text,
                 .line = 1,
                 .inputs = inputs,
                 .input_count = input_count,
                 .strings = g_string_chunk_new(1024),
                 .rules = g_array_new(FALSE, FALSE, sizeof(rule)),
                 .productions = g_array_sized_new(FALSE, FALSE, sizeof(production), 1),
                 .symbols = g_array_sized_new(FALSE, FALSE, sizeof(symbol), 1),
                 .rule_numbers = rule_numbers,
                 .terminal = terminal,
                 .error = error};
    bool read = read_rules(&in);

    g_autoptr(grammar) self = g_new(grammar, 1);
    *self = (grammar){.path = g_strdup(path),
                      .strings = in.strings,
                      .rule_count = in.rules->len,
                      .production_count = in.productions->len};
    self->rules = (rule *)g_array_free(in.rules, FALSE);
    self->productions = (production *)g_array_free(in.productions, FALSE);
    self->symbols = (symbol *)g_array_free(in.symbols, FALSE);
    if (read && link_rules(self, rule_numbers, error) && rules_analyse(self, error))
        return g_steal_pointer(&self);
    return NULL;
}

void grammar_free(grammar *self)
{
    if (!self)
        return;
    g_string_chunk_free(self->strings);
    g_free(self->path);
    g_free(self->rules);
    g_free(self->productions);
    g_free(self->symbols);
    g_free(self);
}
