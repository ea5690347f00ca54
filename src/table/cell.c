#include "table/cell.h"

#include "base/number.h"

#include <math.h>

bool cell_is_missing(const char *text)
{
    static const char *const spellings[] = {"",
                                            "-",
                                            "--",
                                            "?",
                                            "na",
                                            "n/a",
                                            "n.a.",
                                            "nan",
                                            "-nan",
                                            "nat",
                                            "null",
                                            "<na>",
                                            "[n/a]",
                                            "#n/a",
                                            "#na",
                                            "#nv",
                                            "#num!",
                                            "#ref!",
                                            "#null!",
                                            "#div/0!",
                                            "#value!",
                                            "\\n",
                                            "[not supported]",
                                            "inf",
                                            "-inf",
                                            "+inf",
                                            "infinity",
                                            "-infinity",
                                            "\u2013",
                                            "\u2014",
                                            "."};
    char first = g_ascii_tolower(*text);
    for (size_t i = 0; i < G_N_ELEMENTS(spellings); i++)
        if (first == *spellings[i] && g_ascii_strcasecmp(text, spellings[i]) == 0)
            return true;
    /* Python's spelling only: "none" is a fair name for a governor or a workload. */
    return g_str_equal(text, "None");
}

bool cell_is_number(const char *text)
{
    const char *end = text + strlen(text);
    double value;
    return number_scan(text, end, '.', &value) == end || number_scan(text, end, ',', &value) == end;
}

/* Compiles `pattern` on first use, and keeps it in `*cache`. */
static bool matches(GRegex **cache, const char *pattern, const char *text)
{
    if (g_once_init_enter(cache))
        g_once_init_leave(cache, g_regex_new(pattern, 0, 0, NULL));
    return g_utf8_validate(text, -1, NULL) && g_regex_match(*cache, text, 0, NULL);
}

bool cell_is_decorated(const char *text)
{
    static GRegex *cache;
    return cell_is_number(text) || matches(&cache,
                                           "^[-+\u2212$\u20AC]?\\d[\\d.,' \u00A0\u202F]*"
                                           "(%|[kMG]?(W|Wh|J|Hz|V)|[ \u00A0][^\\d\\s]{1,5})?$",
                                           text);
}

bool cell_is_date(const char *text)
{
    static GRegex *cache;
    return matches(&cache,
                   "^(\\d{4}[-/.]\\d\\d?[-/.]\\d|\\d\\d?[-/.]\\d\\d?[-/.]\\d\\d|\\d\\d?:\\d\\d|"
                   "\\d{8}T\\d|(\\w{3},? )?(\\d\\d?[- ]\\w{3}[- ]|\\w{3} +\\d\\d?,? )\\d\\d)",
                   text);
}

bool cell_is_unit(const char *text)
{
    static GRegex *cache;
    return matches(&cache,
                   "^(?i)(([num\u00B5\u03BCkgt]i?)?(w|wh|j|v|a|va|hz|s|b|bit|bps|flops?)|%|1|"
                   "(\u00B0|deg ?)?[cfk]|watts?|joules?|volts?|amps?|bytes?|secs?|seconds|min|h|"
                   "rpm|count|percent|ratio|celsius)(/(s|sec|min|h))?$",
                   text);
}

quantity cell_read_header(const char *text)
{
    size_t length = strlen(text);
    const char *open = !length                   ? NULL
                       : text[length - 1] == ']' ? strrchr(text, '[')
                       : text[length - 1] == ')' ? strrchr(text, '(')
                                                 : NULL;
    if (open && open > text) {
        g_autofree char *unit = g_strstrip(g_strndup(open + 1, strlen(open) - 2));
        /* "x[0]", "log(x)" and "Tesla (0)" are names. */
        bool numbered = unit[strspn(unit, "0123456789")] == '\0';
        if (numbered ? open[-1] == ' ' && *open == '[' && g_str_equal(unit, "1")
                     : open[-1] == ' ' || cell_is_unit(unit))
            return (quantity){g_strchomp(g_strndup(text, (gsize)(open - text))),
                              g_steal_pointer(&unit), NULL, 0};
    }
    return (quantity){.name = g_strdup(text)};
}

static bool needs_guard(const char *text)
{
    text += strspn(text, "'");
    return *text && strchr("=+-@\t\r", *text) && !cell_is_number(text);
}

const char *cell_unguard(const char *text)
{
    return text + (*text == '\'' && needs_guard(text));
}

void cell_write_text(GString *out, const char *text)
{
    bool quoted =
        strpbrk(text, ",;|\"\t\r\n") || *text == ' ' || *text == '#' || g_str_has_suffix(text, " ");
    if (quoted)
        g_string_append_c(out, '"');
    if (needs_guard(text))
        g_string_append_c(out, '\'');
    for (; *text; text++) {
        if (*text == '"')
            g_string_append_c(out, '"');
        g_string_append_c(out, *text);
    }
    if (quoted)
        g_string_append_c(out, '"');
}

void cell_write_number(GString *out, double value)
{
    if (isnan(value))
        return;
    size_t length = out->len;
    if (out->allocated_len <= length + NUMBER_TEXT_SIZE)
        g_string_set_size(out, length + NUMBER_TEXT_SIZE);
    out->len = length + number_format(value, out->str + length);
}

void cell_write_header(GString *out, const quantity *about)
{
    g_autofree char *text =
        about->unit ? g_strdup_printf("%s [%s]", about->name, about->unit) : g_strdup(about->name);
    cell_write_text(out, text);
}
