/* Writing a page. Text from users reaches it only through html_text and html_element. */
#ifndef REPORT_HTML_H
#define REPORT_HTML_H

#include "base/error.h"

GString *html_start(const char *title);
bool html_finish(GString *page, const char *path, GError **error); /* Also frees the page. */

void html_text(GString *page, const char *text); /* Escapes it. NULL is nothing. */

/* <tag>text</tag>, with the formatted text escaped. */
void html_element(GString *page, const char *tag, const char *format, ...) G_GNUC_PRINTF(3, 4);

/* A heading and a sentence, which are our own text. */
void html_section(GString *page, const char *heading, const char *sentence);

/* Opens a table with these NULL-terminated headings. */
void html_table(GString *page, const char *const *headings);
void html_number_cell(GString *page, double value);

/* For passing by value. */
typedef struct {
    char text[160];
} phrase;

/* Four significant digits, or a dash where the value is not finite. `unit` may be NULL. */
phrase phrase_number(double value, const char *unit);
phrase phrase_label(const char *name, const char *unit); /* "name (unit)" */
phrase phrase_cut(const char *text, size_t characters);  /* Loses its middle if it is longer. */

#endif
