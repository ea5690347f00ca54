#include "table/layout.h"

#include "table/cell.h"
#include "table/fields.h"

enum { MOST_RECORDS = 200, FEWEST_RECORDS = 32, SAMPLED_NUMBERS = 10000 };

typedef struct {
    GStrv cells;
    size_t line, next_line;
    size_t count;  /* Of cells. */
    size_t extent; /* Up to the last one that is not empty. */
    size_t filled, numbers, dates;
    bool comment;
} record;

static void clear_record(gpointer data)
{
    g_strfreev(((record *)data)->cells);
}

static const record *record_at(const GArray *records, size_t index)
{
    return index < records->len ? &g_array_index(records, record, index) : NULL;
}

/* The first records that are not blank, as `separator` would split them. */
static GArray *sample(const line_reader *in, char separator)
{
    GArray *records = g_array_new(FALSE, FALSE, sizeof(record));
    g_array_set_clear_func(records, clear_record);
    g_autoptr(line_reader) preview = line_reader_preview(in);
    size_t numbers = 0;
    for (text_range line;
         records->len < (numbers < SAMPLED_NUMBERS ? MOST_RECORDS : FEWEST_RECORDS) &&
         line_reader_next(preview, &line);) {
        record next = {.line = line_reader_number(preview),
                       .comment = line.begin < line.end && *line.begin == '#'};
        field_cursor cursor = fields_start(line, separator, preview);
        cursor.rest.begin += next.comment;
        next.cells = fields_rest(&cursor);
        next.next_line = line_reader_number(preview) + 1;
        for (const char *cell; (cell = next.cells[next.count]); next.count++)
            if (*cell) {
                bool number = cell_is_number(cell);
                next.extent = next.count + 1;
                next.filled++;
                next.numbers += number;
                next.dates += !number && g_ascii_isdigit(*cell) && cell_is_date(cell);
            }
        numbers += next.numbers;
        if (next.filled)
            g_array_append_val(records, next);
        else
            clear_record(&next);
    }
    return records;
}

static bool is_data(const record *row)
{
    size_t values = row->numbers + row->dates;
    for (size_t i = 0; values && i < row->extent; i++)
        values += *row->cells[i] && cell_is_missing(row->cells[i]);
    return !row->comment && values * 2 >= row->filled;
}

/* The most common number of cells. Later records win ties, as titles come first. */
static size_t usual_width(const GArray *records)
{
    size_t width = 1, most = 0;
    for (size_t i = 0; i < records->len; i++) {
        size_t same = 0, count = record_at(records, i)->count;
        for (size_t j = 0; j < records->len; j++)
            same += record_at(records, j)->count == count && !record_at(records, j)->comment;
        if (same >= most) {
            most = same;
            width = count;
        }
    }
    return width;
}

/* A frame saved without names is headed 0, 1, 2... */
static bool counts_from_zero(const record *row)
{
    size_t skipped = !*row->cells[0];
    for (size_t i = skipped; i < row->extent; i++) {
        char expected[NUMBER_TEXT_SIZE];
        number_format((double)(i - skipped), expected);
        if (!g_str_equal(row->cells[i], expected))
            return false;
    }
    return row->extent > 1;
}

static char *bare_unit(const char *cell)
{
    size_t length = strlen(cell);
    bool bracketed = length > 1 && strchr("[(", *cell) && strchr("])", cell[length - 1]);
    return bracketed ? g_strndup(cell + 1, length - 2) : g_strdup(cell);
}

static bool is_units_row(const record *row, const record *below)
{
    if (!row || !below || row->numbers || row->dates)
        return false;
    size_t units = 0, others = 0;
    for (size_t i = 0; i < MIN(row->extent, below->extent); i++) {
        const char *cell = row->cells[i];
        if (!cell_is_missing(cell) && cell_is_number(below->cells[i]))
            ++*(cell_is_unit(cell) || strchr("[(", *cell) ? &units : &others);
    }
    return units > others;
}

/* The index of the header, or the number of records if the data has none. */
static size_t find_header(const GArray *records)
{
    size_t width = usual_width(records), extent = 0;
    for (size_t i = 0; i < records->len; i++) {
        const record *row = record_at(records, i);
        if (row->count == width && !row->comment)
            extent = MAX(extent, row->extent);
    }
    size_t above = records->len;
    for (size_t i = 0; i < records->len; above = i++) {
        const record *row = record_at(records, i), *next = record_at(records, i + 1);
        if (row->comment || row->extent < extent || (row->filled * 2 <= extent && extent > 2))
            continue;
        if (is_data(row) && !counts_from_zero(row)) {
            /* The header is then a comment, as NumPy writes it, or too short, which is reported. */
            while (above < i && above > 0 && is_data(record_at(records, above)))
                above--;
            const record *last = record_at(records, above);
            return last && !is_data(last) &&
                           (last->comment ? last->extent == extent : last->filled > 1)
                       ? above
                       : records->len;
        }
        /* A title as wide as the table: the row below it names the columns of numbers. */
        const record *third = record_at(records, i + 2);
        bool title = third && !next->comment && !next->numbers && !next->dates && third->numbers &&
                     next->filled == extent && !is_units_row(next, third);
        for (size_t j = 0; title && j < next->extent; j++)
            title = !cell_is_missing(next->cells[j]) && !cell_is_decorated(next->cells[j]) &&
                    next->line > row->next_line;
        if (!title)
            return i;
    }
    return records->len ? 0 : records->len;
}

/* How well a separator explains the text: rows that agree with a header, then cells that are
 * numbers. "1,5;2,5" splits evenly at commas too, but not as its header does. */
static double fitness(const GArray *records)
{
    size_t width = usual_width(records), agreeing = 0, numbers = 0;
    if (width < 2)
        return 0;
    for (size_t i = 0; i < records->len; i++)
        if (record_at(records, i)->count == width) {
            agreeing++;
            numbers += record_at(records, i)->numbers + record_at(records, i)->dates;
        }
    const record *header = record_at(records, find_header(records));
    return (header && header->count >= width - 1 ? 0.5 : 0) + (double)agreeing / records->len +
           (double)numbers / (double)(agreeing * width);
}

static GArray *choose_separator(const line_reader *in, char *separator)
{
    GArray *best = sample(in, *separator = ',');
    double best_fitness = fitness(best);
    text_range ahead = line_reader_ahead(in);
    for (const char *other = ";\t| "; *other; other++) {
        if (!memchr(ahead.begin, *other, (size_t)(ahead.end - ahead.begin)) ||
            (*other == ' ' && best_fitness > 0))
            continue;
        g_autoptr(GArray) records = sample(in, *other);
        double score = fitness(records);
        if (score > best_fitness &&
            (*other != ' ' || record_at(records, records->len - 1)->numbers)) {
            g_array_unref(best);
            best = g_steal_pointer(&records);
            best_fitness = score;
            *separator = *other;
        }
    }
    return best;
}

static bool name_columns(layout *self, const record *header, const record *units, const char *path,
                         GError **error)
{
    g_autoptr(GHashTable) uses = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (size_t i = 0; i < self->width; i++) {
        quantity *column = &self->columns[i];
        if (header && !g_utf8_validate(header->cells[i], -1, NULL))
            return error_at(error, path, header->line, "not UTF-8 text; save it as UTF-8");
        *column = cell_read_header(header ? cell_unguard(header->cells[i]) : "");
        if (!column->unit && units && i < units->extent && !cell_is_missing(units->cells[i]))
            column->unit = bare_unit(units->cells[i]);
        guint count = GPOINTER_TO_UINT(g_hash_table_lookup(uses, column->name));
        g_hash_table_insert(uses, g_strdup(column->name), GUINT_TO_POINTER(count + 1));
    }
    /* In "power (cpu), power (gpu)" the brackets are what tells the columns apart. */
    for (size_t i = 0; header && i < self->width; i++)
        if (GPOINTER_TO_UINT(g_hash_table_lookup(uses, self->columns[i].name)) > 1) {
            quantity_clear(&self->columns[i]);
            self->columns[i].name = g_strdup(cell_unguard(header->cells[i]));
        }
    return true;
}

bool layout_read(layout *self, line_reader *in, GError **error)
{
    const char *path = line_reader_path(in);
    *self = (layout){0};
    text_range ahead = line_reader_ahead(in);
    if (memchr(ahead.begin, '\0', (size_t)MIN(ahead.end - ahead.begin, 64)))
        return error_at(error, path, 0, "not UTF-8 text; save it as CSV in UTF-8, uncompressed");
    g_autoptr(GArray) records = choose_separator(in, &self->separator);
    if (!records->len)
        return error_at(error, path, 0, "the file is empty");

    size_t first = find_header(records);
    const record *header = record_at(records, first), *units = NULL;
    if (header && is_units_row(record_at(records, first + 1), record_at(records, first + 2)))
        units = record_at(records, ++first);
    first = header ? first + 1 : 0;
    size_t width = header ? header->count : usual_width(records);
    if (width > LAYOUT_MOST_COLUMNS)
        return error_at(error, path, header ? header->line : 1,
                        "%zu columns are more than the limit of %d", width, LAYOUT_MOST_COLUMNS);
    self->width = width;
    self->header_line = header ? header->line : 0;
    self->data_line = header ? (units ? units : header)->next_line : 1;
    self->columns = g_new0(quantity, self->width);
    self->holds_text = g_new0(bool, self->width);
    for (const record *row; (row = record_at(records, first)); first++)
        for (size_t i = 0; !row->comment && i < MIN(row->extent, self->width); i++)
            self->holds_text[i] = self->holds_text[i] || (!cell_is_number(row->cells[i]) &&
                                                          !cell_is_missing(row->cells[i]));
    for (text_range line;
         line_reader_number(in) + 1 < self->data_line && line_reader_next(in, &line);)
        continue;
    return name_columns(self, header, units, path, error);
}

void layout_clear(layout *self)
{
    for (size_t i = 0; i < self->width; i++)
        quantity_clear(&self->columns[i]);
    g_free(self->columns);
    g_free(self->holds_text);
    *self = (layout){0};
}

bool layout_skips(text_range line, char separator)
{
    if (line.begin < line.end && *line.begin == '#')
        return separator == ' ' || (line.end - line.begin > 1 && line.begin[1] == ' ') ||
               !memchr(line.begin, separator, (size_t)(line.end - line.begin));
    /* 0x1A ends the files of some DOS programs. */
    while (line.begin < line.end && (*line.begin == ' ' || *line.begin == 0x1A ||
                                     (*line.begin == '\t' && separator != '\t')))
        line.begin++;
    return line.begin == line.end;
}
