/* perf stat, with -x (CSV) or as it prints for people; with -I (intervals) or as totals. */
#include "telemetry/formats/text.h"

enum { MOST_COPIES = 64 };

typedef struct {
    telemetry_log *log;
    double base_s;      /* Where the present run's zero lies. */
    time_span interval; /* The last one, on the log's clock. */
    double since_start_s;
    size_t appended_runs;
} reader;

static bool started_on(reader *self, const char *line)
{
    static const char prefix[] = "# started on ";
    if (!g_str_has_prefix(line, prefix) ||
        !log_time(self->log, line + strlen(prefix), &self->base_s))
        return false;
    /* The stamp is in whole seconds, so a quick second run would seem to overlap the first. */
    self->base_s = MAX(self->base_s, self->interval.end);
    self->interval = (time_span){self->base_s, self->base_s};
    self->since_start_s = 0;
    return true;
}

static void advance(reader *self, double since_start_s)
{
    if (since_start_s == self->since_start_s)
        return;
    if (since_start_s < self->since_start_s) {
        self->base_s = self->interval.end;
        self->appended_runs++;
    }
    if (!self->log->clock)
        self->log->clock = STAMP_RELATIVE;
    self->interval = (time_span){self->interval.end, self->base_s + since_start_s};
    self->since_start_s = since_start_s;
}

static void add(reader *self, const char *device, const char *event, const char *unit, double value)
{
    device = *device ? device : NULL;
    series *to = log_series(self->log, device, event, unit, SERIES_AMOUNT);
    bool timed = self->since_start_s > 0;
    /* An event in two groups is printed twice, and must not count twice. */
    for (int copy = 2;
         timed && to->count && to->timeline->at[to->count - 1].end == self->interval.end; copy++) {
        if (copy > MOST_COPIES) {
            log_refuse(self->log, "'%s' comes more than %d times in one interval", event,
                       MOST_COPIES);
            return;
        }
        g_autofree char *name = g_strdup_printf("%s_%d", event, copy);
        to = log_series(self->log, device, name, unit, SERIES_AMOUNT);
    }
    to->detail = device && !(strchr("SN", *device) && !strchr(device, 'C'));
    if (timed)
        series_add_over(to, self->interval, value);
    else
        series_add(to, (double)to->count, value);
}

static void finish(const reader *self)
{
    if (self->appended_runs)
        log_note(self->log, "%zu runs, each with its own clock, are laid end to end",
                 self->appended_runs + 1);
    if (self->log->clock == STAMP_LOCAL && self->since_start_s == 0 &&
        self->interval.start == self->interval.end)
        self->log->clock = STAMP_NONE;
}

static bool all_digits(const char *cell)
{
    return cell && *cell && !cell[strspn(cell, "0123456789")];
}

static bool is_value(const char *cell)
{
    return cell && (cell_is_number(cell) || *cell == '<');
}

static bool odd_slashes(const char *text)
{
    bool odd = false;
    for (; *text; text++)
        odd ^= *text == '/';
    return odd;
}

/* [time] [CPU | socket or core, CPUs] value unit event [cgroup] [variance] run-time percent ... */
static bool add_csv_line(reader *self, GStrv cell, char separator)
{
    const char *point = strchr(*cell, '.'), *device = "";
    double since_start_s = 0, value;
    if (point && strlen(point) == 10 && number_parse(*cell, &since_start_s))
        cell++;
    if (*cell && **cell && !is_value(*cell)) {
        device = *cell++;
        cell += strchr("SN", *device) && g_ascii_isdigit(device[1]) && all_digits(*cell);
    }
    if (*cell && !**cell)
        return true; /* A further metric derived from the line above. */
    if (!is_value(*cell) || !cell[1] || (self->since_start_s > 0 && since_start_s == 0))
        return false;
    /* With -x, a decimal comma splits the value in two. No unit is a number. */
    bool split = separator == ',' && all_digits(cell[1]);
    g_autofree char *number = g_strjoin(".", cell[0], split ? cell[1] : NULL, NULL);
    text_value(number, &value, NULL);
    cell += 1 + split;
    const char *unit =
        *cell && cell[1] && *cell[1] && !all_digits(cell[1]) && !strchr(*cell, '/') ? *cell++ : "";
    if (!*cell || !**cell)
        return false;
    g_autoptr(GString) event = g_string_new(*cell++);
    for (bool open = odd_slashes(event->str); *cell && open; open ^= odd_slashes(*cell++))
        g_string_append(g_string_append_c(event, separator), *cell);
    /* Not counted while enabled all the time: the task slept. Otherwise it was multiplexed out. */
    if (g_str_equal(number, "<not counted>"))
        for (; *cell && cell[1] && isnan(value); cell++)
            if (g_str_equal(*cell, "0") && g_str_has_prefix(cell[1], "100"))
                value = 0;
    if (since_start_s > 0)
        advance(self, since_start_s);
    add(self, device, event->str, unit, value);
    return true;
}

static bool read_csv(telemetry_log *log, line_reader *in, G_GNUC_UNUSED GError **error)
{
    reader self = {.log = log};
    g_autoptr(GString) buffer = g_string_new(NULL);
    for (const char *line; (line = text_read_line(log, in, buffer));) {
        if (!*line || started_on(&self, line) || *line == '#' || g_str_has_prefix(line, "summary"))
            continue;
        const char *other = strpbrk(line, ";|\t");
        char separator = other ? *other : ',';
        g_auto(GStrv) cells = text_split(line, separator);
        if (!add_csv_line(&self, cells, separator))
            log_skip(log, line_reader_number(in));
    }
    finish(&self);
    return true;
}

/* perf prints two or six decimals, so a mark before exactly three digits groups thousands. */
static double grouped_number(const char *text)
{
    g_autoptr(GString) plain = g_string_new(NULL);
    for (; *text; text++)
        if (g_ascii_isdigit(*text))
            g_string_append_c(plain, *text);
        else if (strchr(".,", *text) && all_digits(text + 1) && strlen(text) != 4)
            g_string_append_c(plain, '.');
    double value;
    return number_parse(plain->str, &value) ? value : NAN;
}

enum { TIME = 1, CPU, GROUP, VALUE, WORD, SECOND_WORD, OLD_UNIT };

static void add_human_line(reader *self, GStrv part)
{
    bool has_unit = *part[SECOND_WORD];
    add(self, *part[CPU] ? part[CPU] : part[GROUP], part[has_unit ? SECOND_WORD : WORD],
        has_unit ? part[WORD] : part[OLD_UNIT], grouped_number(part[VALUE]));
}

static bool read_human(telemetry_log *log, line_reader *in, G_GNUC_UNUSED GError **error)
{
    g_autoptr(GRegex) counter =
        text_regex("^(?:(\\d+\\.\\d{9})\\s+)?(?:(CPU\\d+)\\s+|([SN]\\d\\S*)\\s+\\d+\\s+)?"
                   "(<not \\w+>|\\d(?:[\\d.,'\u2019\u202F\u00A0]| (?=\\d{3}))*)\\s+([^\\s#]+)"
                   "(?: +([^\\s#(\\[]\\S*))?(?: \\((msec)\\))?");
    g_autoptr(GRegex) elapsed = text_regex("^([\\d.,]+)\\s.*seconds time elapsed");
    g_autoptr(GPtrArray) totals = g_ptr_array_new_with_free_func((GDestroyNotify)g_strfreev);
    reader self = {.log = log};
    g_autoptr(GString) buffer = g_string_new(NULL);
    bool in_totals = false, has_intervals = false;
    for (const char *line; (line = text_read_line(log, in, buffer));) {
        g_auto(GStrv) end = text_capture(elapsed, line), part = text_capture(counter, line);
        double seconds;
        if (!*line || started_on(&self, line) || *line == '#')
            continue;
        if (g_str_has_prefix(line, "Performance counter stats")) {
            in_totals = true;
            g_ptr_array_set_size(totals, 0);
        } else if (end && in_totals) {
            in_totals = false;
            if (has_intervals || !text_value(end[1], &seconds, NULL) || !(seconds > 0))
                continue;
            if (self.since_start_s > 0)
                self.since_start_s = INFINITY;
            advance(&self, seconds);
            for (guint i = 0; i < totals->len; i++)
                add_human_line(&self, totals->pdata[i]);
        } else if (part && in_totals) {
            g_ptr_array_add(totals, g_steal_pointer(&part));
        } else if (part && number_parse(part[TIME], &seconds)) {
            has_intervals = true;
            advance(&self, seconds);
            add_human_line(&self, part);
        } else if (in_totals ||
                   (has_intervals && !strchr(line, '#') && !strstr(line, " seconds "))) {
            log_skip(log, line_reader_number(in));
        }
    }
    if (in_totals)
        log_note(log, "the last run has no elapsed time and is left out");
    finish(&self);
    return true;
}

#define VALUE_PATTERN "(?:\\d+(?:[.,]\\d+)?|<not \\w+>)"

const log_format format_perf_csv = {
    .name = "perf-stat-csv",
    .pattern =
        "^ +\\d+\\.\\d{9}([,;|\\t])(?:[\\w:./-]+\\1){0,2}" VALUE_PATTERN "\\1[\\w/]*\\1?[A-Za-z]"
        "|^(?:\\d+\\.\\d{9}[,;|\\t])?(?:[A-Z][\\w-]+[,;|\\t](?:\\d+[,;|\\t])?)?" VALUE_PATTERN
        "([,;|\\t])[A-Za-z]*\\2[A-Za-z]\\S*\\2\\d+\\2\\d+[.,]\\d\\d(?:\\2|$)",
    .read = read_csv};

const log_format format_perf_human = {
    .name = "perf-stat",
    .pattern = "^ *Performance counter stats for |^# +time .*counts +(unit +)?events",
    .read = read_human};
