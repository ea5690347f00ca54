/* Any delimited log with a time column, such as a wall meter's or a PDU's; and Ganglia's CSV. */
#include "base/memory.h"
#include "table/layout.h"
#include "telemetry/formats/text.h"
#include "telemetry/units.h"

enum { SAMPLED_ROWS = 100 };

typedef enum { NUMBERS, WORDS, PLACE } column_role; /* PLACE is a time or the device. */

typedef struct {
    telemetry_log *log;
    const layout *layout;
    GPtrArray *sample; /* The first full rows. */
    column_role *roles;
    int time, date, device; /* Columns, or -1. */
    double time_factor;     /* To seconds, or 0 to go by the size of the number. */
    series_kind kind;
    GHashTable *devices; /* Name to the series of each column. */
    decimal_style *styles;
    double *values;
    GString **cells;
    GPtrArray *guessed; /* The series whose kind the whole column must decide. */
    size_t rows, expected_rows, least_last_width;
    bool device_names_metric;
} reader;

static void clear_reader(reader *self)
{
    for (size_t i = 0; i < self->layout->width; i++)
        g_string_free(self->cells[i], TRUE);
    g_ptr_array_unref(self->sample);
    g_hash_table_unref(self->devices);
    g_ptr_array_unref(self->guessed);
    g_free(self->roles);
    g_free(self->styles);
    g_free(self->values);
    g_free(self->cells);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(reader, clear_reader)

static const char *sampled(const reader *self, guint row, size_t column)
{
    return ((GStrv)self->sample->pdata[row])[column];
}

static void take_sample(reader *self, const line_reader *in)
{
    g_autoptr(line_reader) preview = line_reader_preview(in);
    for (text_range line; self->sample->len < SAMPLED_ROWS && line_reader_next(preview, &line);) {
        field_cursor cursor = fields_start(line, self->layout->separator, NULL);
        g_auto(GStrv) cells = fields_rest(&cursor);
        if (!layout_skips(line, self->layout->separator) &&
            g_strv_length(cells) >= self->layout->width)
            g_ptr_array_add(self->sample, g_steal_pointer(&cells));
    }
}

/* The clock that most of a column's first cells are on, if they also run one way. */
static stamp_clock sampled_clock(const reader *self, size_t column)
{
    size_t votes[STAMP_EPOCH + 1] = {0}, rises = 0, falls = 0, filled = 0;
    double last = NAN;
    for (guint row = 0; row < self->sample->len; row++) {
        stamp read;
        filled += *sampled(self, row, column) != '\0';
        if (!stamp_parse(sampled(self, row, column), DATE_UNKNOWN, &read))
            continue;
        votes[read.clock]++;
        rises += read.seconds > last;
        falls += read.seconds < last;
        last = read.seconds;
    }
    for (stamp_clock clock = STAMP_RELATIVE; clock <= STAMP_EPOCH; clock++)
        if (votes[clock] * 2 > filled)
            return clock == STAMP_RELATIVE && MIN(rises, falls) * 4 >= MAX(rises, falls)
                       ? STAMP_NONE
                       : clock;
    return STAMP_NONE;
}

static bool named(const reader *self, size_t column, const char *pattern)
{
    return g_regex_match_simple(pattern, self->layout->columns[column].name, G_REGEX_CASELESS, 0);
}

static bool find_column(const reader *self, const char *name, int *index, GError **error)
{
    g_autofree const char **names = g_new(const char *, self->layout->width);
    for (size_t i = 0; i < self->layout->width; i++)
        if (g_str_equal(names[i] = self->layout->columns[i].name, name)) {
            *index = (int)i;
            return true;
        }
    g_autofree char *hint = error_suggestion(name, names, self->layout->width);
    return error_at(error, self->log->path, self->layout->header_line, "no column '%s'%s", name,
                    hint);
}

/* Prefers a date to a count of seconds. A bare number is a time only if its header says so, or if
 * it comes first and is of the size of epoch time. */
static void guess_time(reader *self)
{
    int best = 0;
    for (size_t i = 0; i < self->layout->width && self->sample->len; i++) {
        stamp_clock clock = sampled_clock(self, i);
        bool words = self->layout->holds_text[i] && cell_is_date(sampled(self, 0, i));
        bool called_time = named(self, i,
                                 "^(t|ts|t_start|t_end|secs?|seconds|(.*[ "
                                 "_.])?(time|time_?stamp|date|datetime|epoch|elapsed)"
                                 "([ _.](s|ms|us|ns|sec|utc|local|stamp|start|end))?)$");
        if (!clock || !(words || called_time || (i == 0 && clock == STAMP_EPOCH)))
            continue;
        if (words || clock != STAMP_RELATIVE || named(self, i, "_end$"))
            self->roles[i] = PLACE;
        bool date_only = clock == STAMP_LOCAL && !strchr(sampled(self, 0, i), ':');
        if (date_only && self->date < 0)
            self->date = (int)i;
        int score = date_only ? 1 : clock == STAMP_RELATIVE ? 2 : clock == STAMP_DAYTIME ? 3 : 4;
        if (score > best) {
            best = score;
            self->time = (int)i;
        }
    }
}

/* In a long table, one stamp has a row for each device. */
static void guess_device(reader *self)
{
    size_t best = 0;
    for (size_t i = 0; i < self->layout->width; i++) {
        if (self->roles[i] == PLACE || named(self, i, "^workload$"))
            continue;
        bool called_device =
            named(self, i,
                  "^(host|node|gpu|cpu|core|socket|package|device|outlet|pdu|channel|"
                  "sensor|meter|metric|instance|index|id|name)(_?(name|id|index))?$");
        size_t ties = 0, returns = 0;
        for (guint row = 1; row < self->sample->len; row++) {
            if (g_str_equal(sampled(self, row, i), sampled(self, row - 1, i)))
                continue;
            ties += g_str_equal(sampled(self, row, self->time), sampled(self, row - 1, self->time));
            guint before = 0;
            while (before < row && !g_str_equal(sampled(self, before, i), sampled(self, row, i)))
                before++;
            returns += before < row;
        }
        size_t evidence = self->roles[i] == WORDS
                              ? (called_device ? self->sample->len + ties + returns : ties)
                          : called_device ? ties
                                          : 0;
        if (evidence > best && evidence * 4 >= self->sample->len) {
            best = evidence;
            self->device = (int)i;
        }
    }
}

/* Days since 1900, with steps far too small to be seconds of a monitoring log. */
static bool counts_days(const reader *self)
{
    double first, last;
    return self->sample->len > 1 &&
           text_value(sampled(self, 0, (size_t)self->time), &first, NULL) &&
           text_value(sampled(self, self->sample->len - 1, (size_t)self->time), &last, NULL) &&
           first > 30000 && first < 70000 &&
           (fabs(last - first) < 1e-3 * (self->sample->len - 1) ||
            named(self, (size_t)self->time, "date"));
}

static bool assign_roles(reader *self, const char *first_line, GError **error)
{
    const log_options *options = self->log->options;
    for (size_t i = 0; i < self->layout->width; i++) {
        int balance = 0;
        for (guint row = 0; self->layout->holds_text[i] && row < self->sample->len; row++)
            if (!cell_is_missing(sampled(self, row, i)))
                balance += cell_is_decorated(sampled(self, row, i)) ? -1 : 1;
        self->roles[i] = balance > 0 ? WORDS : NUMBERS;
    }
    guess_time(self);
    if (options->time_column && !find_column(self, options->time_column, &self->time, error))
        return false;
    if (self->time < 0 || self->layout->width < 2)
        return error_at(
            error, self->log->path, 0,
            "not a log of a known format, nor a delimited one with a time column and readings; "
            "it starts '%s'",
            first_line);
    if (sampled_clock(self, (size_t)self->time) != STAMP_DAYTIME)
        self->date = -1;
    self->roles[self->time] = PLACE;
    const quantity *about = &self->layout->columns[self->time];
    const char *unit = options->time_unit ? options->time_unit
                       : about->unit      ? about->unit
                                          : strrchr(about->name, '_');
    if (g_strcmp0(units_standard(unit ? unit + (*unit == '_') : NULL, &self->time_factor), "s") !=
        0)
        self->time_factor = 0;
    if (options->time_unit && self->time_factor == 0)
        return error_at(error, self->log->path, 0, "'%s' is no unit of time", options->time_unit);

    if (self->time_factor == 0 && counts_days(self))
        return error_at(error, self->log->path, 0,
                        "'%s' looks like a spreadsheet's count of days; save the times as "
                        "dates, or give time_unit: s in a recipe",
                        sampled(self, 0, (size_t)self->time));

    if (!options->device_column)
        guess_device(self);
    else if (!find_column(self, options->device_column, &self->device, error))
        return false;
    if (self->device >= 0) {
        self->roles[self->device] = PLACE;
        self->device_names_metric =
            named(self, (size_t)self->device,
                  "^(metric|sensor|channel|name|variable|key|field)(_?(name|id))?$");
    }
    for (size_t i = 0; i < self->layout->width; i++)
        self->styles[i].words = self->roles[i] != NUMBERS;
    return true;
}

static const char *unit_of(const reader *self, size_t column)
{
    static const char *const yokotool[][2] = {{"P", "W"},  {"I", "A"},   {"V", "V"},
                                              {"S", "VA"}, {"Q", "var"}, {"J", "J"}};
    const quantity *about = &self->layout->columns[column];
    for (size_t i = 0;
         g_str_equal(self->layout->columns[0].name, "T") && i < G_N_ELEMENTS(yokotool); i++)
        if (!about->unit && g_str_equal(about->name, yokotool[i][0]))
            return yokotool[i][1];
    double value;
    const char *in_cell = "";
    for (guint row = 0;
         self->layout->holds_text[column] && row < self->sample->len && !cell_is_unit(in_cell);
         row++)
        text_value(sampled(self, row, column), &value, &in_cell);
    return about->unit ? about->unit : cell_is_unit(in_cell) ? in_cell : units_in_name(about->name);
}

static series **series_of_device(reader *self)
{
    const char *cell = self->device < 0 ? "" : self->cells[self->device]->str;
    series **all = g_hash_table_lookup(self->devices, cell);
    if (all)
        return all;
    all = g_new0(series *, self->layout->width);
    g_hash_table_insert(self->devices, g_strdup(cell), all);
    g_autofree char *device =
        *cell ? g_strconcat(cell_is_number(cell) ? self->layout->columns[self->device].name : "",
                            cell, NULL)
              : NULL;
    for (size_t i = 0; i < self->layout->width; i++) {
        const char *name = self->layout->columns[i].name;
        if (self->roles[i] == PLACE)
            continue;
        bool words = self->roles[i] == WORDS, everywhere = g_str_equal(name, "workload");
        g_autofree char *again = g_strdup_printf("%s_%zu", name, i + 1);
        name = !everywhere && log_known(self->log, device, name) ? again : name;
        const char *unit = words ? NULL : unit_of(self, i);
        double factor;
        bool total =
            g_str_has_suffix(name, "_total") || g_strcmp0(units_standard(unit, &factor), "J") == 0;
        const char *owner = everywhere ? NULL : device;
        all[i] = words ? log_text_series(self->log, owner, name)
                       : log_series(self->log, owner, name, unit,
                                    total ? SERIES_CUMULATIVE : self->kind);
        /* Under `metric`, a column of plain values mixes watts with percentages. */
        if (self->device_names_metric && !unit)
            all[i]->combine = COMBINE_NEVER;
        series_reserve(all[i], device ? 0 : self->expected_rows);
        if (total && !words && !g_hash_table_contains(self->log->ruled_kinds, all[i]))
            g_ptr_array_add(self->guessed, all[i]);
    }
    return all;
}

static bool read_time(reader *self, double *time_s)
{
    GString *cell = self->cells[self->time];
    double number;
    if (self->date >= 0)
        g_string_prepend(g_string_prepend_c(cell, ' '), self->cells[self->date]->str);
    if (self->time_factor != 0 && self->time_factor != 1 && text_value(cell->str, &number, NULL))
        cell_write_number(g_string_truncate(cell, 0), number * self->time_factor);
    return log_time(self->log, cell->str, time_s);
}

/* A logger that is killed leaves its last number cut short, which shows in the missing newline. */
static bool ends_early(reader *self, const line_reader *in, text_range line)
{
    const char *mark =
        memrchr(line.begin, self->layout->separator, (size_t)(line.end - line.begin));
    size_t width = (size_t)(line.end - (mark ? mark : line.begin));
    if (line_reader_cut_short(in) && self->rows >= 10 && width < self->least_last_width)
        return true;
    self->least_last_width = MIN(self->least_last_width, width);
    return false;
}

static bool only_separators(text_range line, char separator)
{
    while (line.begin < line.end && *line.begin == separator)
        line.begin++;
    return line.begin == line.end;
}

/* False if any of the line was unreadable. A line with the wrong number of cells gives nothing. */
static bool add_row(reader *self, const line_reader *in, text_range line)
{
    field_cursor cursor = fields_start(line, self->layout->separator, NULL);
    size_t width = self->layout->width, count = 0;
    bool whole = true;
    for (; count < width && !cursor.done; count++) {
        count +=
            fields_next_numbers(&cursor, self->styles + count, self->values + count, width - count);
        if (count == width || cursor.done)
            break;
        double *value = &self->values[count];
        bool numbers = self->roles[count] == NUMBERS;
        GString *cell = self->cells[count];
        fields_next(&cursor, cell);
        const char *unit;
        if (numbers &&
            !fields_read_number(&self->styles[count], cell->str, line_reader_number(in), value) &&
            !(text_value(cell->str, value, &unit) && (isnan(*value) || cell_is_unit(unit)))) {
            *value = NAN;
            whole = false;
        }
        if (!numbers && !g_utf8_validate_len(cell->str, cell->len, NULL))
            return false;
    }
    double time_s;
    if (count < width || cursor.rest.begin < cursor.rest.end || ends_early(self, in, line) ||
        !read_time(self, &time_s))
        return false;
    series **all = series_of_device(self);
    for (size_t i = 0; i < width; i++)
        if (self->roles[i] == WORDS)
            self->values[i] = labels_code(
                &all[i]->labels, cell_is_missing(self->cells[i]->str) ? NULL : self->cells[i]->str);
    series_add_row(all, width, time_s, self->values);
    self->rows++;
    return whole;
}

/* An energy column is a running total if it hardly ever falls, and otherwise each step's own. */
static void settle_guess(series *self)
{
    size_t rises = 0, falls = 0;
    const time_span *at = self->timeline->at;
    for (size_t i = 1; i < self->count; i++) {
        double change = (self->values[i] - self->values[i - 1]) * (at[i].end - at[i - 1].end);
        rises += change > 0;
        falls += change < 0;
    }
    if (falls * 3 > rises + 3)
        self->kind = SERIES_AMOUNT;
}

static bool check_times(const reader *self, GError **error)
{
    const telemetry_log *log = self->log;
    if (log->skipped->len > self->rows)
        return error_at(error, log->path, g_array_index(log->skipped, size_t, 0),
                        "most lines, from this one on, are not a time and %zu more cells; not a "
                        "log of a known format",
                        self->layout->width - 1);
    /* Sorting would shuffle two runs into each other. */
    const series *first = log->series->len ? log->series->pdata[0] : NULL;
    for (size_t i = 3; first && log->clock == STAMP_RELATIVE && i < first->count; i++) {
        const time_span *at = first->timeline->at;
        if (at[i].end <= at[1].end && at[i - 1].end > at[1].end && at[1].end > at[0].end)
            return error_at(error, log->path, 0,
                            "the time starts again after %zu rows; save each run in its own file",
                            i);
    }
    return fields_check_decimals(self->styles, self->layout->width, self->layout->separator,
                                 log->path, error);
}

static bool read_columns(telemetry_log *log, line_reader *in, series_kind kind, GError **error)
{
    g_autoptr(line_reader) preview = line_reader_preview(in);
    g_autoptr(GString) first_line = g_string_new(NULL);
    while (text_next_line(preview, first_line) && !*first_line->str)
        continue;
    g_autofree char *start =
        g_utf8_substring(first_line->str, 0, MIN(g_utf8_strlen(first_line->str, -1), 100));
    for (char *next = start; *next; next++)
        *next = g_ascii_iscntrl(*next) ? ' ' : *next;
    g_auto(layout) shape;
    if (!layout_read(&shape, in, error))
        return false;
    size_t width = shape.width;
    g_auto(reader) self = {log,
                           &shape,
                           g_ptr_array_new_with_free_func((GDestroyNotify)g_strfreev),
                           g_new0(column_role, width),
                           -1,
                           -1,
                           -1,
                           0,
                           kind,
                           g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free),
                           g_new0(decimal_style, width),
                           g_new0(double, width),
                           g_new(GString *, width),
                           g_ptr_array_new(),
                           .expected_rows = line_reader_estimate(in),
                           .least_last_width = SIZE_MAX};
    for (size_t i = 0; i < width; i++) {
        self.cells[i] = g_string_new(NULL);
        if (!*shape.columns[i].name) {
            g_free(shape.columns[i].name);
            shape.columns[i].name = g_strdup_printf("column%zu", i + 1);
        }
    }
    if (!memory_holds(2.0 * sizeof(double) * (double)(width * self.expected_rows)))
        self.expected_rows = 0; /* Most lines may be far too short to be rows. */
    take_sample(&self, in);
    if (!assign_roles(&self, start, error))
        return false;
    for (text_range line; !log->refusal && line_reader_next(in, &line);)
        if (!layout_skips(line, shape.separator) && !only_separators(line, shape.separator) &&
            !add_row(&self, in, line))
            log_skip(log, line_reader_number(in));
    for (guint i = 0; i < self.guessed->len; i++)
        settle_guess(self.guessed->pdata[i]);
    return check_times(&self, error);
}

static bool read_delimited(telemetry_log *log, line_reader *in, GError **error)
{
    return read_columns(log, in, SERIES_GAUGE, error);
}

/* Each row is the mean of the step that it ends. The last step is still open, and shows as zeros.
 */
static bool read_ganglia_csv(telemetry_log *log, line_reader *in, GError **error)
{
    if (!read_columns(log, in, SERIES_MEAN, error))
        return false;
    series **all = (series **)log->series->pdata;
    bool zeros = true;
    for (guint i = 0; i < log->series->len; i++)
        zeros &= all[i]->count && !(fabs(all[i]->values[all[i]->count - 1]) > 0);
    for (guint i = 0; zeros && i < log->series->len; i++)
        all[i]->values[all[i]->count - 1] = NAN;
    return true;
}

const log_format format_delimited = {.name = "delimited", .read = read_delimited};

/* Ganglia's steps are whole multiples of 15 s. */
const log_format format_ganglia_csv = {
    .name = "ganglia-csv",
    .pattern = "\\ATimestamp,[^\\[\\n]*\\n(?:\\d{4}-\\d\\d-\\d\\dT\\d\\d:\\d\\d:(?:00|15|30|45)[-+]"
               "\\d\\d:\\d\\d,.*\\s+){2}",
    .read = read_ganglia_csv};
