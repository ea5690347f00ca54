#include "report/html.h"

#include "base/file.h"
#include "report/svg.h"

#include <math.h>

static const char style[] =
#include "page.css.inc"
    ;
static const char script[] =
#include "page.js.inc"
    ;

GString *html_start(const char *title)
{
    GString *page =
        g_string_new("<!DOCTYPE html>\n<html lang=\"en\"><head><meta charset=\"utf-8\">\n"
                     "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
                     "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; "
                     "style-src 'unsafe-inline'; script-src 'unsafe-inline'; img-src data:\">\n"
                     "<link rel=\"icon\" href=\"data:,\">\n");
    html_element(page, "title", "%s", title);
    g_string_append_printf(page, "<style>\n%s", style);
    svg_write_dark_style(page);
    g_string_append(page, "</style></head><body>\n");
    html_element(page, "h1", "%s", title);
    return page;
}

bool html_finish(GString *page, const char *path, GError **error)
{
    g_string_append_printf(page, "<script>\n%s</script></body></html>\n", script);
    g_autofree char *text = g_string_free(page, FALSE);
    return file_replace(path, text, error);
}

void html_text(GString *page, const char *text)
{
    g_autofree char *valid = g_utf8_make_valid(text ? text : "", -1);
    for (char *next = valid; *next; next++) /* XML, and so a saved plot, cannot hold these. */
        *next = g_ascii_iscntrl(*next) && *next != '\n' ? ' ' : *next;
    g_autofree char *escaped = g_markup_escape_text(valid, -1);
    g_string_append(page, escaped);
}

void html_element(GString *page, const char *tag, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_string_append_printf(page, "<%s>", tag);
    html_text(page, text);
    g_string_append_printf(page, "</%s>", tag);
}

void html_section(GString *page, const char *heading, const char *sentence)
{
    g_string_append_printf(page, "\n<h2>%s</h2><p>%s</p>\n", heading, sentence);
}

void html_table(GString *page, const char *const *headings)
{
    g_string_append(page, "<table><tr>");
    for (; *headings; headings++)
        html_element(page, "th", "%s", *headings);
}

void html_number_cell(GString *page, double value)
{
    html_element(page, "td", "%s", phrase_number(value, NULL).text);
}

phrase phrase_number(double value, const char *unit)
{
    phrase out = {"–"};
    bool is_long = fabs(value) >= 9999.5 && fabs(value) < 1e12;
    if (isfinite(value))
        g_snprintf(out.text, sizeof out.text, is_long ? "%s%.0f%s%s" : "%s%.4g%s%s",
                   value < 0 ? "−" : "", fabs(value), unit ? " " : "", unit ? unit : "");
    return out;
}

phrase phrase_label(const char *name, const char *unit)
{
    phrase out;
    g_snprintf(out.text, sizeof out.text, "%s%s%s%s", phrase_cut(name, 36).text, unit ? " (" : "",
               unit ? unit : "", unit ? ")" : "");
    return out;
}

phrase phrase_cut(const char *text, size_t characters)
{
    phrase out;
    g_autofree char *valid = g_utf8_make_valid(text ? text : "", -1);
    glong length = g_utf8_strlen(valid, -1), head = (glong)characters / 2;
    if (length <= (glong)characters)
        g_strlcpy(out.text, valid, sizeof out.text);
    else
        g_snprintf(out.text, sizeof out.text, "%.*s…%s",
                   (int)(g_utf8_offset_to_pointer(valid, head) - valid), valid,
                   g_utf8_offset_to_pointer(valid, length - head + 1));
    return out;
}
