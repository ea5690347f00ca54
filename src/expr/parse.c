#include "expr/parse.h"

#include "base/number.h"

#include <string.h>

/* Other tools' functions, in terms of our operators and the arguments a and b. */
static const struct {
    const char *name;
    int arity;
    const char *meaning;
} definitions[] = {
    {"ln", 1, "log(a)"},
    {"pow", 2, "a^b"},
    {"power", 2, "a^b"},
    {"square", 1, "a^2"},
    {"plog", 1, "log(1+abs(a))"},
    {"psqrt", 1, "sqrt(abs(a))"},
    {"psqrt2", 1, "sqrt(max(a,0))-sqrt(max(-a,0))"},
    {"ppow", 2, "abs(a)^b"},
    {"ppow2", 2, "pdiv(a,abs(a))*abs(a)^b"},
    {"aq", 2, "a/sqrt(1+b^2)"},
    {"sigmoid", 1, "1/(1+exp(-a))"},
    {"psin", 1, "sin(a)"},
    {"pcos", 1, "cos(a)"},
    {"neg", 1, "-a"},
    {"add", 2, "a+b"},
    {"sub", 2, "a-b"},
    {"subtract", 2, "a-b"},
    {"mul", 2, "a*b"},
    {"multiply", 2, "a*b"},
    {"divide", 2, "a/b"},
    {"minimum", 2, "min(a,b)"},
    {"min_", 2, "min(a,b)"},
    {"maximum", 2, "max(a,b)"},
    {"max_", 2, "max(a,b)"},
};

typedef struct {
    const char *next, *end;
    const expr_scope *scope;
    expr *out;
    int depth;
    long tunables[EXPR_MOST_TUNABLES]; /* The subscript of each slot; -1 for c[]. */
    size_t tunable_count;
    GError **error;
} parser;

typedef struct {
    const char *text;
    size_t length;
} word;

static bool parse_sum(parser *self);

static bool is(word name, const char *text)
{
    return *text == *name.text && strncmp(name.text, text, name.length) == 0 && !text[name.length];
}

static bool starts_name(char c)
{
    return g_ascii_isalpha(c) || c == '_';
}

static const char *name_end(const char *text)
{
    while (starts_name(*text) || g_ascii_isdigit(*text))
        text++;
    return text;
}

bool expr_is_plain_name(const char *name)
{
    return starts_name(*name) && !*name_end(name);
}

static char peek(parser *self)
{
    while (g_ascii_isspace(*self->next))
        self->next++;
    return *self->next;
}

static bool accept(parser *self, char c)
{
    if (peek(self) != c)
        return false;
    self->next++;
    return true;
}

static bool unexpected(parser *self, const char *wanted)
{
    if (!peek(self))
        return error_input(self->error, "expected %s, found the end", wanted);
    return error_input(self->error, "expected %s, found '%.20s'", wanted, self->next);
}

static bool expect(parser *self, char c)
{
    return accept(self, c) || unexpected(self, (char[]){'\'', c, '\'', '\0'});
}

static long find_variable(const expr_scope *scope, word name)
{
    if (scope->find) {
        g_autofree char *text = g_strndup(name.text, name.length);
        return scope->find(text, scope->context);
    }
    for (size_t i = 0; i < scope->count; i++)
        if (is(name, scope->names[i]))
            return (long)i;
    return -1;
}

static bool push_named(parser *self, word name)
{
    const expr_scope *scope = self->scope;
    long variable = find_variable(scope, name);
    if (variable >= EXPR_MOST_VARIABLES)
        return error_input(self->error, "more than %d variables", EXPR_MOST_VARIABLES);
    if (variable >= 0) {
        expr_push_variable(self->out, (size_t)variable);
        return true;
    }
    self->next--;
    if (!self->error)
        return false;
    g_autofree char *text = g_strndup(name.text, name.length);
    g_autofree char *hint = error_suggestion(text, scope->names, scope->count);
    return error_input(self->error, "no input is named '%s'%s", text, hint);
}

static bool parse_quoted_name(parser *self)
{
    g_autoptr(GString) name = g_string_new(NULL);
    for (; *self->next != '`' || *++self->next == '`'; self->next++) {
        if (!*self->next)
            return unexpected(self, "a closing '`'");
        g_string_append_c(name, *self->next);
    }
    return push_named(self, (word){name->str, name->len});
}

static bool push_tunable(parser *self, long subscript)
{
    size_t slot = 0;
    while (slot < self->tunable_count && (subscript < 0 || self->tunables[slot] != subscript))
        slot++;
    if (slot == EXPR_MOST_TUNABLES)
        return error_input(self->error, "more than %d tunable constants", EXPR_MOST_TUNABLES);
    self->tunables[slot] = subscript;
    self->tunable_count = MAX(self->tunable_count, slot + 1);
    expr_push_constant(self->out, 1);
    self->out->nodes[self->out->count - 1].index = (uint16_t)(slot + 1);
    return true;
}

static bool parse_subscript(parser *self, char array)
{
    if (accept(self, ':') && !expect(self, ','))
        return false;
    long subscript = g_ascii_isdigit(peek(self)) ? 0 : -1;
    for (; g_ascii_isdigit(*self->next) && subscript < EXPR_MOST_VARIABLES; self->next++)
        subscript = 10 * subscript + (*self->next - '0');
    if (subscript < 0 && array != 'c')
        return unexpected(self, "an input's number");
    if (array == 'c')
        return expect(self, ']') && push_tunable(self, subscript);
    if ((size_t)subscript >= self->scope->count) {
        self->next--;
        return error_input(self->error, "%c[%ld] is past the last of %zu inputs", array, subscript,
                           self->scope->count);
    }
    expr_push_variable(self->out, (size_t)subscript + (array == 'z' ? self->scope->count : 0));
    return expect(self, ']');
}

static bool parse_arguments(parser *self, int arity)
{
    return parse_sum(self) && (arity == 1 || (expect(self, ',') && parse_sum(self))) &&
           expect(self, ')');
}

static void expand_definition(expr *out, int arity, const char *meaning)
{
    expr arguments[2] = {{0}};
    for (int i = arity - 1; i >= 0; i--) {
        arguments[i] = expr_copy(out);
        out->count -= arguments[i].count;
    }
    g_auto(expr) body = {0};
    expr_parse(&body, meaning, &(expr_scope){.names = (const char *[]){"a", "b"}, .count = 2},
               NULL);
    expr_push_substituted(out, &body, arguments);
    expr_clear(&arguments[0]);
    expr_clear(&arguments[1]);
}

static bool parse_call(parser *self, word name)
{
    for (expr_op op = EXPR_MIN; op < EXPR_OP_COUNT; op++)
        if (is(name, expr_operators[op].name)) {
            if (!parse_arguments(self, expr_operators[op].arity))
                return false;
            expr_push(self->out, op);
            return true;
        }
    for (size_t i = 0; i < G_N_ELEMENTS(definitions); i++)
        if (is(name, definitions[i].name)) {
            if (!parse_arguments(self, definitions[i].arity))
                return false;
            expand_definition(self->out, definitions[i].arity, definitions[i].meaning);
            return true;
        }
    self->next = name.text;
    return error_input(self->error, "unknown function '%.*s'", (int)name.length, name.text);
}

static word take_word(parser *self)
{
    const char *start = self->next;
    self->next = name_end(start);
    return (word){start, (size_t)(self->next - start)};
}

static bool parse_name(parser *self)
{
    word name = take_word(self);
    if (*self->next == '.' && (is(name, "np") || is(name, "numpy") || is(name, "math"))) {
        self->next++;
        name = take_word(self);
        if (is(name, "pi") || is(name, "e")) {
            expr_push_constant(self->out, is(name, "pi") ? M_PI : M_E);
            return true;
        }
        return expect(self, '(') && parse_call(self, name);
    }
    if (accept(self, '('))
        return parse_call(self, name);
    if (self->scope->subscripts && name.length == 1 && strchr("xzc", *name.text) &&
        accept(self, '['))
        return parse_subscript(self, *name.text);
    return push_named(self, name);
}

static bool parse_operand(parser *self)
{
    if (accept(self, '('))
        return parse_sum(self) && expect(self, ')');
    if (accept(self, '`'))
        return parse_quoted_name(self);
    if (starts_name(*self->next))
        return parse_name(self);
    double value;
    const char *after = number_scan(self->next, self->end, '.', &value);
    if (!after || !isfinite(value))
        return unexpected(self, "a number, a name or '('");
    self->next = after;
    expr_push_constant(self->out, value);
    return true;
}

static bool accept_power(parser *self)
{
    if (peek(self) == '*' && self->next[1] == '*') {
        self->next += 2;
        return true;
    }
    return accept(self, '^');
}

/* A sign binds less tightly than a power, and powers group to the right. */
static bool parse_factor(parser *self)
{
    if (++self->depth > EXPR_DEEPEST)
        return error_input(self->error, "nested more than %d deep", EXPR_DEEPEST);
    if (accept(self, '-')) {
        if (!parse_factor(self))
            return false;
        expr_node *last = &self->out->nodes[self->out->count - 1];
        if (last->op == EXPR_CONSTANT && !last->index)
            last->value = -last->value;
        else
            expr_push(self->out, EXPR_NEG);
    } else if (accept(self, '+')) {
        if (!parse_factor(self))
            return false;
    } else if (!parse_operand(self)) {
        return false;
    } else if (accept_power(self)) {
        if (!parse_factor(self))
            return false;
        expr_push(self->out, EXPR_POW);
    }
    self->depth--;
    return self->out->count < EXPR_MOST_NODES ||
           error_input(self->error, "longer than %d nodes", EXPR_MOST_NODES);
}

static bool parse_product(parser *self)
{
    if (!parse_factor(self))
        return false;
    for (char c; (c = peek(self)) == '*' || c == '/';) {
        self->next++;
        if (!parse_factor(self))
            return false;
        expr_push(self->out, c == '*' ? EXPR_MUL : EXPR_DIV);
    }
    return true;
}

static bool parse_sum(parser *self)
{
    if (!parse_product(self))
        return false;
    for (char c; (c = peek(self)) == '+' || c == '-';) {
        self->next++;
        if (!parse_product(self))
            return false;
        expr_push(self->out, c == '+' ? EXPR_ADD : EXPR_SUB);
    }
    return true;
}

bool expr_parse(expr *self, const char *text, const expr_scope *scope, GError **error)
{
    parser state = {
        .next = text, .end = text + strlen(text), .scope = scope, .out = self, .error = error};
    self->count = 0;
    if (parse_sum(&state) && (!peek(&state) || unexpected(&state, "an operator")))
        return true;
    if (scope->fault)
        *scope->fault = (size_t)(state.next - text);
    return false;
}
