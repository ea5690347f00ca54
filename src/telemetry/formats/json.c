#include "telemetry/formats/json.h"

enum { LARGEST_BYTES = 512 << 20 };

json_t *json_read_documents(line_reader *in, GError **error)
{
    g_autoptr(GString) text = g_string_new(NULL);
    for (text_range line; text->len <= LARGEST_BYTES && line_reader_next(in, &line);)
        g_string_append_c(g_string_append_len(text, line.begin, line.end - line.begin), '\n');
    if (!line_reader_finish(in, error) ||
        (text->len > LARGEST_BYTES &&
         !line_reader_fail(
             in, error, "larger than the limit of %d bytes for JSON; split it into several files",
             LARGEST_BYTES)))
        return NULL;
    g_autoptr(json_t) documents = json_array();
    for (size_t at = 0; (at += strspn(text->str + at, " \t\n")) < text->len;) {
        json_error_t cause;
        json_t *document = json_loadb(text->str + at, text->len - at,
                                      JSON_DISABLE_EOF_CHECK | JSON_DECODE_INT_AS_REAL, &cause);
        if (!document) {
            size_t line = (size_t)MAX(cause.line, 1);
            for (size_t i = 0; i < at; i++)
                line += text->str[i] == '\n';
            error_set_at(error, line_reader_path(in), MIN(line, line_reader_number(in)),
                         "not valid JSON: %s", cause.text);
            return NULL;
        }
        json_array_append_new(documents, document);
        at += (size_t)cause.position;
    }
    return g_steal_pointer(&documents);
}
