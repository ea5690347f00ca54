/* Slurm's sacct, with -P, -p or in fixed columns. A job's steps repeat its time and energy, so they
 * give only what the job's own line lacks. */
#include "telemetry/formats/text.h"
#include "telemetry/jobs.h"

typedef enum { DECIMAL, BINARY, DURATION, TEXT } notation;

static const struct {
    const char *name, *unit;
    notation written;
    bool from_steps;
} fields[] = {{"Elapsed", "s", DURATION, false},       {"ElapsedRaw", "s", DECIMAL, false},
              {"CPUTime", "s", DURATION, false},       {"CPUTimeRAW", "s", DECIMAL, false},
              {"TotalCPU", "s", DURATION, false},      {"UserCPU", "s", DURATION, false},
              {"SystemCPU", "s", DURATION, false},     {"Timelimit", "s", DURATION, false},
              {"NCPUS", NULL, BINARY, false},          {"AllocCPUS", NULL, BINARY, false},
              {"ReqCPUS", NULL, BINARY, false},        {"NNodes", NULL, BINARY, false},
              {"AllocNodes", NULL, BINARY, false},     {"ReqNodes", NULL, BINARY, false},
              {"ConsumedEnergy", "J", DECIMAL, false}, {"ConsumedEnergyRaw", "J", DECIMAL, false},
              {"NTasks", NULL, BINARY, true},          {"AveCPUFreq", "kHz", DECIMAL, true},
              {"MaxRSS", "B", BINARY, true},           {"AveRSS", "B", BINARY, true},
              {"MaxVMSize", "B", BINARY, true},        {"MaxPages", NULL, BINARY, true},
              {"MaxDiskRead", "B", BINARY, true},      {"MaxDiskWrite", "B", BINARY, true},
              {"AveDiskRead", "B", BINARY, true},      {"AveDiskWrite", "B", BINARY, true},
              {"Partition", NULL, TEXT, false},        {"State", NULL, TEXT, false},
              {"NodeList", NULL, TEXT, false}};

/* [DD-[HH:]]MM:SS[.mmm] */
static double read_duration(const char *cell)
{
    g_auto(GStrv) parts = g_strsplit_set(cell, "-:", 0);
    static const double seconds[] = {1, 60, 3600, 86400};
    guint count = g_strv_length(parts);
    double total = 0, part;
    for (guint i = 0; i < count; i++) {
        if (count > 4 || !number_parse(parts[i], &part))
            return NAN;
        total += part * seconds[strchr(cell, '-') ? 3 - i : count - 1 - i];
    }
    return count > 1 ? total : NAN;
}

static double read_scaled(const char *cell, double base)
{
    static const char prefixes[] = "KMGTP";
    double value;
    const char *suffix;
    text_value(cell, &value, &suffix);
    const char *prefix = *suffix && !suffix[1] ? strchr(prefixes, *suffix) : NULL;
    /* Anything else, such as the + of a cell that was cut to fit, makes it unknown. */
    return !*suffix ? value : prefix ? value * pow(base, (double)(prefix - prefixes + 1)) : NAN;
}

typedef struct {
    telemetry_log *log;
    GStrv header;
    char *rule; /* The dashes that mark fixed columns. */
    int columns[G_N_ELEMENTS(fields)];
    double most[G_N_ELEMENTS(fields)]; /* Over the present job's steps. */
    size_t unmetered;
} reader;

static const char *cell(const reader *self, GStrv cells, const char *name)
{
    int column = text_column(self->header, name);
    return column < 0 ? "" : cells[column];
}

static void add_job(reader *self, GStrv cells, const char *id, size_t line)
{
    time_span span = {NAN, NAN};
    self->log->last_time = NAN; /* Jobs are in no order. */
    log_time(self->log, cell(self, cells, "Start"), &span.start);
    log_time(self->log, cell(self, cells, "End"), &span.end);
    if (isnan(span.end) && text_column(self->header, "End") < 0 &&
        !g_str_has_prefix(cell(self, cells, "State"), "RUNNING"))
        span.end = span.start + read_duration(cell(self, cells, "Elapsed"));
    g_autofree char *place = g_strdup_printf("%s:%zu", self->log->path, line);
    const char *name = cell(self, cells, "JobName");
    log_events_add(self->log->jobs, *id ? id : place, *name ? name : NULL, span);
    jobs_set(self->log, self->log->jobs->len - 1, "duration", "s", span.end - span.start);
    for (size_t i = 0; i < G_N_ELEMENTS(fields); i++)
        self->most[i] = NAN;
}

static void add_line(reader *self, GStrv cells, size_t line)
{
    const char *id =
        cell(self, cells, text_column(self->header, "JobID") < 0 ? "JobIDRaw" : "JobID");
    const char *name = cell(self, cells, "JobName");
    /* Without ids, a step shows by its name, or by having no partition. */
    bool step =
        *id ? strchr(id, '.') != NULL
            : g_str_equal(name, "batch") || g_str_equal(name, "extern") ||
                  (text_column(self->header, "Partition") >= 0 && !*cell(self, cells, "Partition"));
    if (!step)
        add_job(self, cells, id, line);
    for (size_t i = 0; self->log->jobs->len && i < G_N_ELEMENTS(fields); i++) {
        if (self->columns[i] < 0 || (step && !fields[i].from_steps))
            continue;
        const char *text = cells[self->columns[i]];
        size_t job = self->log->jobs->len - 1;
        if (fields[i].written == TEXT) {
            jobs_set_text(self->log, job, fields[i].name, *text ? text : NULL);
            continue;
        }
        double value = fields[i].written == DURATION
                           ? read_duration(text)
                           : read_scaled(text, fields[i].written == BINARY ? 1024 : 1000);
        if (value == 0 && g_strcmp0(fields[i].unit, "J") == 0) {
            self->unmetered += !g_str_equal(fields[i].name, "ConsumedEnergy") ||
                               text_column(self->header, "ConsumedEnergyRaw") < 0;
            value = NAN;
        }
        self->most[i] = fmax(self->most[i], value);
        jobs_set(self->log, job, fields[i].name, fields[i].unit, self->most[i]);
    }
}

static GStrv split_fixed(text_range line, const char *rule)
{
    g_autoptr(GStrvBuilder) cells = g_strv_builder_new();
    size_t length = (size_t)(line.end - line.begin);
    for (size_t at = 0, width; (width = strspn(rule + at, "-"));
         at += width + (rule[at + width] == ' ')) {
        size_t from = MIN(at, length);
        g_autofree char *text =
            g_utf8_make_valid(line.begin + from, (gssize)MIN(width, length - from));
        g_strv_builder_add(cells, g_strstrip(text));
    }
    return g_strv_builder_end(cells);
}

static void set_header(reader *self, GStrv header)
{
    g_strfreev(self->header);
    self->header = header;
    for (size_t i = 0; i < G_N_ELEMENTS(fields); i++)
        self->columns[i] = text_column(header, fields[i].name);
}

#define KNOWN                                                                                      \
    "(?:JobID|JobIDRaw|Elapsed|ElapsedRaw|ConsumedEnergy|ConsumedEnergyRaw|CPUTimeRAW|NCPUS)"

static bool read_sacct(telemetry_log *log, line_reader *in, G_GNUC_UNUSED GError **error)
{
    g_autoptr(GRegex) header = text_regex("^[A-Za-z |]*\\b" KNOWN "\\b[A-Za-z |]*$");
    reader self = {.log = log};
    for (text_range line; line_reader_next(in, &line);) {
        g_autofree char *text = g_utf8_make_valid(line.begin, line.end - line.begin);
        if (!text[strspn(text, " ")])
            continue;
        if (g_regex_match(header, text, 0, NULL)) {
            set_header(&self, text_split(text, strchr(text, '|') ? '|' : ' '));
            g_clear_pointer(&self.rule, g_free);
        } else if (*text == '-' && !text[strspn(text, "- ")]) {
            g_free(self.rule);
            self.rule = g_steal_pointer(&text);
        } else if (self.header) {
            g_auto(GStrv) cells =
                self.rule ? split_fixed(line, self.rule) : g_strsplit(text, "|", 0);
            if (g_strv_length(cells) == g_strv_length(self.header))
                add_line(&self, cells, line_reader_number(in));
            else
                log_skip(log, line_reader_number(in));
        }
    }
    if (self.unmetered)
        log_note(log, "%zu jobs have an energy of 0, which means unmetered, and is read as missing",
                 self.unmetered);
    g_strfreev(self.header);
    g_free(self.rule);
    return true;
}

const log_format format_sacct = {.name = "sacct",
                                 .pattern = "^(?=\\w*\\|)(?:\\w+\\|)*" KNOWN
                                            "(?:\\|\\w*)*$|^[A-Za-z ]*\\b" KNOWN
                                            "\\b[A-Za-z ]*\\s+^-+ [- ]*$",
                                 .read = read_sacct};
