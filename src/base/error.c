#include "base/error.h"

#include <string.h>

GQuark error_quark(void)
{
    return g_quark_from_static_string("evowatt");
}

/* A cause may quote a cell of many megabytes. Its start and its end are what tell. */
static void shorten(char *cause)
{
    enum { KEPT_BYTES = 1000 };
    size_t length = strlen(cause);
    if (length <= 3 * KEPT_BYTES)
        return;
    const char *end = g_utf8_find_next_char(cause + length - KEPT_BYTES, NULL);
    char *gap = g_utf8_find_prev_char(cause, cause + KEPT_BYTES);
    gap = g_stpcpy(gap ? gap : cause, " ... ");
    memmove(gap, end, strlen(end) + 1);
}

void error_set_at(GError **error, const char *path, size_t line, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *cause = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    shorten(cause);
    if (line)
        g_set_error(error, EVOWATT_ERROR, ERROR_INPUT, "%s:%zu: %s", path, line, cause);
    else
        g_set_error(error, EVOWATT_ERROR, ERROR_INPUT, "%s: %s", path, cause);
}

enum { LONGEST_COMPARED = 64 };

static size_t edit_distance(const char *a, const char *b)
{
    size_t row[LONGEST_COMPARED + 1], length = strnlen(b, LONGEST_COMPARED);
    for (size_t j = 0; j <= length; j++)
        row[j] = j;
    for (size_t i = 0; a[i] && i < LONGEST_COMPARED; i++) {
        size_t diagonal = row[0]++;
        for (size_t j = 1; j <= length; j++) {
            size_t replaced = diagonal + (g_ascii_tolower(a[i]) != g_ascii_tolower(b[j - 1]));
            size_t shifted = MIN(row[j], row[j - 1]) + 1;
            diagonal = row[j];
            row[j] = MIN(replaced, shifted);
        }
    }
    return row[length];
}

char *error_suggestion(const char *name, const char *const *candidates, size_t count)
{
    const char *nearest = NULL;
    size_t least = MAX(strlen(name) / 2 + 1, 2);
    for (size_t i = 0; i < count; i++) {
        size_t distance = edit_distance(name, candidates[i]);
        if (distance < least) {
            least = distance;
            nearest = candidates[i];
        }
    }
    return nearest ? g_strdup_printf("; did you mean '%s'?", nearest) : g_strdup("");
}
