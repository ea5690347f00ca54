#include "telemetry/formats/text.h"

char *text_next_line(line_reader *in, GString *buffer)
{
    text_range line;
    if (!line_reader_next(in, &line))
        return NULL;
    g_string_set_size(buffer, (gsize)(line.end - line.begin));
    size_t length = 0;
    for (const char *next = line.begin; next < line.end; next++)
        if (*next)
            buffer->str[length++] = *next;
    g_string_truncate(buffer, length);
    if (!g_utf8_validate(buffer->str, -1, NULL)) {
        g_autofree char *valid = g_utf8_make_valid(buffer->str, -1);
        g_string_assign(buffer, valid);
    }
    return g_strstrip(buffer->str);
}

char *text_read_line(const telemetry_log *log, line_reader *in, GString *buffer)
{
    return log->refusal ? NULL : text_next_line(in, buffer);
}

GStrv text_split_most(const char *line, char separator, size_t most)
{
    size_t length = strlen(line), count = 0;
    if (length >= most) {
        field_cursor cursor = fields_start((text_range){line, line + length}, separator, NULL);
        g_autoptr(GString) cell = g_string_new(NULL);
        while (count <= most && fields_next(&cursor, cell))
            count++;
    }
    return count > most ? g_strdupv((char *[]){(char *)line, NULL}) : fields_split(line, separator);
}

bool text_value(const char *cell, double *value, const char **unit)
{
    const char *end = cell + strlen(cell), *rest = number_scan(cell, end, '.', value);
    if (rest && *rest == ',')
        rest = number_scan(cell, end, ',', value);
    rest = rest ? rest + strspn(rest, " ") : NULL;
    bool read = rest && !strpbrk(rest, "0123456789");
    if (unit)
        *unit = read ? rest : "";
    if (!read)
        *value = NAN;
    /* NVIDIA's tools put every excuse in brackets. */
    return read || cell_is_missing(cell) || (*cell == '[' && end[-1] == ']') ||
           (*cell == '<' && end[-1] == '>');
}

int text_column(GStrv cells, const char *name)
{
    for (int i = 0; cells && cells[i]; i++)
        if (g_str_equal(cells[i], name))
            return i;
    return -1;
}

GRegex *text_regex(const char *pattern)
{
    GRegex *regex = g_regex_new(pattern, 0, 0, NULL);
    g_assert(regex);
    return regex;
}

GStrv text_capture(const GRegex *regex, const char *line)
{
    g_autoptr(GMatchInfo) match = NULL;
    if (!g_regex_match(regex, line, 0, &match))
        return NULL;
    int count = g_regex_get_capture_count(regex) + 1;
    GStrv groups = g_new0(char *, count + 1);
    for (int i = 0; i < count; i++) {
        char *group = i < g_match_info_get_match_count(match) ? g_match_info_fetch(match, i) : NULL;
        groups[i] = group ? group : g_strdup("");
    }
    return groups;
}

bool text_stamp_line(telemetry_log *log, const char *line)
{
    static const char decoration[] = "#=-*[]|: \t";
    line += strspn(line, decoration);
    for (const char *const *label = (const char *[]){"timestamp", "time", "date", "epoch", NULL};
         *label; label++)
        if (g_ascii_strncasecmp(line, *label, strlen(*label)) == 0) {
            line += strlen(*label);
            break;
        }
    line += strspn(line, decoration);
    char text[64];
    size_t length = g_strlcpy(text, line, sizeof text);
    while (length && length < sizeof text && strchr(decoration, text[length - 1]))
        text[--length] = '\0';
    stamp read;
    double time_s;
    return length < sizeof text && stamp_parse(text, log->order, &read) &&
           read.clock != STAMP_RELATIVE && log_time(log, text, &time_s);
}

void text_add(const telemetry_log *log, series *to, double value)
{
    /* Readings ahead of the first stamp have no time. */
    if (log->clock && to->count && to->timeline->at[0].end == 0 && log->last_time > 1e8)
        to->count = 0;
    series_add(to, log->clock ? log->last_time : (double)to->count, value);
}
