#include "telemetry/align.h"

#include "base/memory.h"
#include "telemetry/clocks.h"
#include "telemetry/jobs.h"
#include "telemetry/rows.h"

typedef struct {
    const recipe *plan;
    GPtrArray *sources;
    const char *workload; /* Or NULL. */
    double period_s;
    bool alone; /* Nothing else needs these logs. */
    GString *summary;
    double *bytes; /* About what the tables of all runs so far take. */
    GHashTable *surveys;
} run;

static table *start_table(const time_span *rows, size_t count)
{
    table *out = table_new("the aligned table", count);
    double *starts = table_add(out, &(quantity){"time", "s", "time", 0}, NULL, NULL)->values;
    double *ends = table_add(out, &(quantity){"time_end", "s", "time", 0}, NULL, NULL)->values;
    for (size_t r = 0; r < count; r++) {
        starts[r] = rows[r].start;
        ends[r] = rows[r].end;
    }
    return out;
}

/* Adds a text column, unless every one of its cells is NULL. */
static void add_texts(table *out, const char *name, const char *const *cells)
{
    label_set codes = {0};
    g_autofree double *values = g_new(double, table_rows(out) + 1);
    for (size_t r = 0; r < table_rows(out); r++)
        values[r] = r && cells[r] == cells[r - 1] ? values[r - 1] : labels_code(&codes, cells[r]);
    if (codes.texts)
        table_add(out, &(quantity){.name = (char *)name}, g_steal_pointer(&values),
                  labels_finish(&codes));
}

/* A row belongs to the phase that holds its middle; else to its job's name, or the run's. */
static void add_workloads(const run *self, table *out, const time_span *rows, const GArray *jobs)
{
    const GArray *phases = self->plan->phases;
    g_autofree const char **names = g_new0(const char *, table_rows(out) + 1);
    size_t unnamed = 0;
    for (size_t r = 0; r < table_rows(out); r++) {
        names[r] =
            self->workload || !jobs ? self->workload : g_array_index(jobs, log_event, r).name;
        double middle = (rows[r].start + rows[r].end) / 2;
        guint next = log_events_after(phases, middle);
        if (next < phases->len && g_array_index(phases, log_event, next).span.start <= middle)
            names[r] = g_array_index(phases, log_event, next).name;
        unnamed += !names[r];
    }
    add_texts(out, "workload", names);
    if (phases->len && unnamed)
        g_string_append_printf(self->summary,
                               "  %zu rows lie in no workload's time and have no label\n", unnamed);
}

static GPtrArray *logs_of(const run *self, bool of_jobs)
{
    GPtrArray *logs = g_ptr_array_new();
    for (guint i = 0; i < self->sources->len; i++) {
        telemetry_log *log = ((source *)self->sources->pdata[i])->log;
        if ((log->jobs->len > 0) == of_jobs)
            g_ptr_array_add(logs, log);
    }
    return logs;
}

static bool claim_memory(const run *self, double rows, GError **error)
{
    enum { WORKING_COLUMNS = 10 }; /* The rows' spans, times and labels, and room to compute in. */
    size_t columns = WORKING_COLUMNS + self->plan->columns->len;
    g_autoptr(GPtrArray) logs = logs_of(self, false);
    for (guint i = 0; !self->plan->only_columns && i < logs->len; i++) {
        const GPtrArray *all = ((telemetry_log *)logs->pdata[i])->series;
        for (guint j = 0; j < all->len; j++)
            columns += !((series *)all->pdata[j])->detail;
    }
    return memory_holds(*self->bytes += rows * (double)(columns * sizeof(double))) ||
           error_input(
               error, "a table of %.0f rows would not fit in memory; give a longer --period", rows);
}

static bool add_columns(const run *self, table *out, const time_span *rows, double period_s,
                        const table *jobs, const bool *crowded, GError **error)
{
    g_autoptr(GPtrArray) logs = logs_of(self, false);
    column_plan plan = {logs,
                        rows,
                        (const column_request *)self->plan->columns->data,
                        self->plan->columns->len,
                        !self->plan->only_columns,
                        self->alone,
                        jobs,
                        self->summary,
                        period_s,
                        crowded,
                        self->surveys};
    size_t width = table_width(out);
    return columns_add(out, &plan, error) &&
           (table_width(out) > width ||
            error_at(error, ((source *)self->sources->pdata[0])->log->path, 0,
                     "no series has a value in any row"));
}

static void announce(const run *self, size_t count, const char *what)
{
    g_string_append_printf(self->summary, "%s%s%zu row%s %s\n",
                           self->workload ? self->workload : "", self->workload ? ": " : "", count,
                           count == 1 ? "" : "s", what);
}

/* Marks the jobs that overlap another, whose energy a meter cannot tell apart, and counts them. */
static size_t mark_crowded(const time_span *jobs, size_t count, bool *crowded)
{
    size_t marked = 0;
    double latest = -INFINITY;
    for (size_t i = 0; i < count; i++) {
        marked += crowded[i] =
            jobs[i].start < latest || (i + 1 < count && jobs[i + 1].start < jobs[i].end);
        latest = fmax(latest, jobs[i].end);
    }
    return marked;
}

static table *align_jobs(const run *self, const GPtrArray *job_logs, GError **error)
{
    g_autoptr(GArray) jobs = log_events_new(), windows = rows_shared_time(self->sources);
    g_autoptr(table) own = jobs_join(job_logs, jobs);
    g_autofree time_span *rows = g_new0(time_span, jobs->len);
    g_autofree const char **ids = g_new0(const char *, jobs->len);
    size_t measured = 0;
    g_autofree bool *crowded = g_new0(bool, jobs->len);
    for (guint i = 0; i < jobs->len; i++) {
        ids[i] = g_array_index(jobs, log_event, i).id;
        rows[i] = g_array_index(jobs, log_event, i).span;
        for (guint j = 0; j < windows->len; j++)
            measured += rows[i].start >= g_array_index(windows, time_span, j).start &&
                        rows[i].end <= g_array_index(windows, time_span, j).end;
    }
    size_t overlapping = mark_crowded(rows, jobs->len, crowded);
    bool joined = job_logs->len < self->sources->len;
    if (joined && !measured) {
        clocks_refuse_apart(self->sources, error);
        return NULL;
    }
    if (!claim_memory(self, jobs->len, error))
        return NULL;
    announce(self, jobs->len, "of jobs");
    if (joined && measured < jobs->len)
        g_string_append_printf(self->summary,
                               "  %zu jobs lack times or are not wholly within the other logs\n",
                               jobs->len - measured);
    if (joined && overlapping)
        g_string_append_printf(
            self->summary,
            "  %zu jobs overlap another, so they get no values from the other logs\n", overlapping);
    g_autoptr(table) out = start_table(rows, jobs->len);
    add_texts(out, "job_id", ids);
    add_workloads(self, out, rows, jobs);
    return add_columns(self, out, rows, 0, own, crowded, error) ? g_steal_pointer(&out) : NULL;
}

static table *align_times(const run *self, GError **error)
{
    g_autoptr(GArray) windows = rows_shared_time(self->sources);
    if (!windows->len) {
        clocks_refuse_apart(self->sources, error);
        return NULL;
    }
    const char *leader = self->plan->period_s > 0 ? NULL
                         : self->plan->follow     ? self->plan->follow
                                                  : rows_natural_series(self->sources);
    double regular = leader ? 0 : rows_regular_count(windows, self->period_s);
    if (regular <= ROWS_MOST && !claim_memory(self, regular, error))
        return NULL;
    g_autoptr(GArray) list = leader
                                 ? rows_following(windows, self->sources, leader, error)
                                 : rows_regular(windows, self->plan->phases, self->period_s, error);
    if (!list || (leader && !claim_memory(self, list->len, error)))
        return NULL;
    const time_span *rows = (const time_span *)list->data;
    g_autofree char *from = stamp_format(rows[0].start),
                    *to = stamp_format(rows[list->len - 1].end);
    g_autofree char *what =
        leader ? g_strdup_printf("on the intervals of '%s', %s to %s", leader, from, to)
               : g_strdup_printf("of %g s, %s to %s", self->period_s, from, to);
    announce(self, list->len, what);
    g_autoptr(table) out = start_table(rows, list->len);
    add_workloads(self, out, rows, NULL);
    double period_s =
        leader ? (rows[(list->len - 1) / 2].end - rows[(list->len - 1) / 2].start) : self->period_s;
    return add_columns(self, out, rows, period_s, NULL, NULL, error) ? g_steal_pointer(&out) : NULL;
}

static table *align_run(const run *self, GError **error)
{
    g_autoptr(GPtrArray) job_logs = logs_of(self, true);
    g_autoptr(table) out =
        job_logs->len ? align_jobs(self, job_logs, error) : align_times(self, error);
    return out && clocks_check_zones(self->sources, error) ? g_steal_pointer(&out) : NULL;
}

static bool stack_column(table *out, const GPtrArray *parts, const table_column *first,
                         GString *summary, GError **error)
{
    table_column *to = table_add(out, &first->about, NULL, NULL);
    label_set codes = {0};
    size_t row = 0, lacking = 0;
    bool alike = true;
    for (guint i = 0; i < parts->len; row += table_rows(parts->pdata[i++])) {
        const table_column *from = table_find(parts->pdata[i], first->about.name);
        lacking += !from;
        alike &= !from || (g_strcmp0(from->about.unit, first->about.unit) == 0 &&
                           !from->labels == !first->labels);
        for (size_t r = 0; from && r < table_rows(parts->pdata[i]); r++)
            to->values[row + r] = labels_recode(&codes, from->labels, from->values[r]);
    }
    to->labels = labels_finish(&codes);
    if (lacking)
        g_string_append_printf(summary, "%s: missing from %zu of %u workloads\n", first->about.name,
                               lacking, parts->len);
    return alike ||
           error_input(error, "'%s' has different units in different workloads", first->about.name);
}

static table *stack(const GPtrArray *parts, GString *summary, GError **error)
{
    size_t rows = 0;
    for (guint i = 0; i < parts->len; i++)
        rows += table_rows(parts->pdata[i]);
    g_autoptr(table) out = table_new(table_source(parts->pdata[0]), rows);
    for (guint i = 0; i < parts->len; i++)
        for (size_t j = 0; j < table_width(parts->pdata[i]); j++) {
            const table_column *column = table_at(parts->pdata[i], j);
            if (!table_find(out, column->about.name) &&
                !stack_column(out, parts, column, summary, error))
                return NULL;
        }
    return g_steal_pointer(&out);
}

static int by_first_time(gconstpointer first, gconstpointer second)
{
    double a = table_at(*(table *const *)first, 0)->values[0],
           b = table_at(*(table *const *)second, 0)->values[0];
    return (a > b) - (a < b);
}

table *align(const recipe *plan, GString *summary, GPtrArray **kept, GError **error)
{
    g_autoptr(GPtrArray) sources = sources_read(plan, error);
    if (!sources || !clocks_agree(sources, plan, error) || !sources_link(sources, error))
        return NULL;
    if (kept)
        *kept = g_ptr_array_ref(sources);
    source **all = (source **)sources->pdata;
    g_autoptr(GPtrArray) workloads = g_ptr_array_new();
    for (guint i = 0; i < sources->len; i++) {
        log_describe(all[i]->log, summary);
        char *workload = all[i]->log->workload;
        if (workload && !g_ptr_array_find_with_equal_func(workloads, workload, g_str_equal, NULL))
            g_ptr_array_add(workloads, workload);
    }
    if (!workloads->len)
        g_ptr_array_add(workloads, NULL);

    double period_s = plan->period_s > 0 ? plan->period_s : rows_usual_period(sources);
    double bytes = 0;
    g_autoptr(GHashTable) surveys = workloads->len > 1 ? columns_surveys_new() : NULL;
    g_autoptr(GPtrArray) parts = g_ptr_array_new_with_free_func((GDestroyNotify)table_free);
    for (guint i = 0; i < workloads->len; i++) {
        g_autoptr(GPtrArray) members = g_ptr_array_new();
        for (guint j = 0; j < sources->len; j++)
            if (!all[j]->log->workload ||
                g_strcmp0(all[j]->log->workload, workloads->pdata[i]) == 0)
                g_ptr_array_add(members, all[j]);
        table *part = align_run(&(run){plan, members, workloads->pdata[i], period_s,
                                       workloads->len == 1 && !kept, summary, &bytes, surveys},
                                error);
        if (!part)
            return NULL;
        g_ptr_array_add(parts, part);
    }
    g_ptr_array_sort(parts, by_first_time);
    return parts->len == 1 ? g_ptr_array_steal_index(parts, 0) : stack(parts, summary, error);
}
