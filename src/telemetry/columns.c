#include "telemetry/columns.h"

#include "expr/parse.h"
#include "table/doubles.h"
#include "telemetry/counter.h"
#include "telemetry/resample.h"
#include "telemetry/units.h"

static const double joules_per_kwh = 3.6e6;

typedef enum { FROM_SERIES, FROM_SUM, FROM_MEAN, FROM_POWER, FROM_FORMULA, FROM_JOBS } origin;

/* A column that could be made. Only those that are asked for are computed. */
typedef struct {
    quantity about;
    origin from;
    GPtrArray *parts; /* Series for FROM_SERIES, and otherwise the entries that it is made of. */
    expr formula;
    const table_column *given;
    bool listed; /* It goes into the table. */
    bool is_text, has_numbers;
    size_t uses; /* By entries that are still to be computed. */
    double *values;
    label_set labels;
} entry;

typedef struct {
    const column_plan *plan;
    size_t rows;
    GPtrArray *entries;
    GHashTable *by_name;
    size_t flawless;
    double *spare; /* A consumed series' values, whose pages the next column takes over. */
} catalog;

static void free_entry(gpointer data)
{
    entry *self = data;
    quantity_clear(&self->about);
    g_ptr_array_unref(self->parts);
    expr_clear(&self->formula);
    g_free(self->values);
    labels_clear(&self->labels);
    g_free(self);
}

static void clear_catalog(catalog *self)
{
    g_hash_table_unref(self->by_name);
    g_ptr_array_unref(self->entries);
    g_free(self->spare);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(catalog, clear_catalog)

static entry *add_entry(catalog *self, const char *name, const char *unit, const char *kind,
                        origin from)
{
    entry *made = g_new(entry, 1);
    *made = (entry){.about = {g_strdup(name), g_strdup(unit), g_strdup(kind), self->plan->period_s},
                    .from = from,
                    .parts = g_ptr_array_new()};
    g_ptr_array_add(self->entries, made);
    g_hash_table_replace(self->by_name, made->about.name, made);
    return made;
}

static bool any_present(const double *values, size_t count)
{
    while (count && isnan(values[count - 1]))
        count--;
    return count > 0;
}

static bool list_series(catalog *self, const telemetry_log *log, GError **error)
{
    for (guint i = 0; i < log->series->len; i++) {
        series *each = log->series->pdata[i];
        g_autofree char *unit = resample_unit(each);
        entry *column = g_hash_table_lookup(self->by_name, each->name);
        if (!column) {
            column = add_entry(self, each->name, unit, series_kind_names[each->kind], FROM_SERIES);
            column->listed = self->plan->defaults && !(each->detail && each->device);
        }
        /* A column that is empty in one log may be text in another. */
        column->is_text |= each->is_text;
        column->has_numbers |= !each->is_text && any_present(each->values, each->count);
        if (column->from != FROM_SERIES || g_strcmp0(column->about.unit, unit) != 0 ||
            (column->is_text && column->has_numbers))
            return error_at(error, log->path, 0,
                            "'%s' is something else in another log; give one of them a prefix",
                            each->name);
        g_ptr_array_add(column->parts, each);
    }
    return true;
}

/* A metric's name stands for its sum or mean over devices, unless the log has its own. */
static void list_combinations(catalog *self)
{
    for (guint i = 0, count = self->entries->len; i < count; i++) {
        entry *member = self->entries->pdata[i];
        const series *first = member->from == FROM_SERIES ? member->parts->pdata[0] : NULL;
        if (!first || !first->device || first->combine == COMBINE_NEVER ||
            first->kind == SERIES_STATE)
            continue;
        entry *whole = g_hash_table_lookup(self->by_name, first->metric);
        bool sum =
            first->combine ? first->combine == COMBINE_SUM : units_add_up(member->about.unit);
        if (!whole)
            whole = add_entry(self, first->metric, member->about.unit, member->about.kind,
                              sum ? FROM_SUM : FROM_MEAN);
        if ((whole->from != FROM_SUM && whole->from != FROM_MEAN) ||
            g_strcmp0(whole->about.unit, member->about.unit) != 0)
            continue;
        g_ptr_array_add(whole->parts, member);
        whole->listed = self->plan->defaults && (first->detail || whole->parts->len > 1);
    }
}

static void list_energies(catalog *self)
{
    for (guint i = 0, count = self->entries->len; i < count; i++) {
        entry *power = self->entries->pdata[i];
        if (g_strcmp0(power->about.unit, "W") != 0)
            continue;
        g_autofree char *name = g_strconcat(power->about.name, ".kWh", NULL);
        entry *energy = add_entry(self, name, "kWh", series_kind_names[SERIES_AMOUNT], FROM_POWER);
        g_ptr_array_add(energy->parts, power);
        energy->listed = power->listed;
    }
}

typedef struct {
    GHashTable *by_name;
    GPtrArray *parts;
} formula_inputs;

/* A formula's variables are its own few parts, however many series there are. */
static long take_input(const char *name, void *context)
{
    formula_inputs *inputs = context;
    entry *found = g_hash_table_lookup(inputs->by_name, name);
    if (found)
        g_ptr_array_add(inputs->parts, found);
    return found ? (long)inputs->parts->len - 1 : -1;
}

static bool explain(const catalog *self, const column_request *request, GError **error)
{
    g_autofree const char **names = g_new(const char *, self->entries->len);
    for (guint i = 0; i < self->entries->len; i++)
        names[i] = ((entry *)self->entries->pdata[i])->about.name;
    g_autoptr(GPtrArray) parts = g_ptr_array_new();
    expr_scope scope = {names, self->entries->len, .find = take_input,
                        .context = &(formula_inputs){self->by_name, parts}};
    g_auto(expr) formula = {0};
    g_autoptr(GError) cause = NULL;
    if (strpbrk(request->text, " +*()`") && !expr_parse(&formula, request->text, &scope, &cause))
        return error_at(error, request->path, request->line, "'%s': %s", request->name,
                        cause->message);
    g_autofree char *hint = error_suggestion(request->text, names, scope.count);
    return error_at(error, request->path, request->line, "no series '%s'%s", request->text, hint);
}

static bool list_request(catalog *self, const column_request *request, GError **error)
{
    g_autoptr(GPtrArray) parts = g_ptr_array_new();
    formula_inputs inputs = {self->by_name, parts};
    g_auto(expr) formula = {0};
    const entry *same = take_input(request->text, &inputs) == 0 ? parts->pdata[0] : NULL;
    if (same)
        expr_push_variable(&formula, 0);
    else if (!expr_parse(&formula, request->text,
                         &(expr_scope){.find = take_input, .context = &inputs}, NULL))
        return explain(self, request, error);
    for (guint i = 0; !same && i < parts->len; i++)
        if (((entry *)parts->pdata[i])->is_text)
            return error_at(error, request->path, request->line, "'%s' holds text, not numbers",
                            ((entry *)parts->pdata[i])->about.name);

    entry *replaced = g_hash_table_lookup(self->by_name, request->name);
    if (replaced)
        replaced->listed = false;
    entry *made =
        add_entry(self, request->name, request->unit || !same ? request->unit : same->about.unit,
                  same ? same->about.kind : NULL, FROM_FORMULA);
    made->listed = true;
    made->is_text = same && same->is_text;
    g_ptr_array_extend(made->parts, parts, NULL, NULL);
    made->formula = formula;
    formula = (expr){0};
    return true;
}

static void count_uses(entry *self)
{
    if (self->uses++ || self->from == FROM_SERIES)
        return;
    for (guint i = 0; i < self->parts->len; i++)
        count_uses(self->parts->pdata[i]);
}

static size_t count_present(const double *values, size_t count)
{
    size_t present = 0;
    for (size_t r = 0; r < count; r++)
        present += !isnan(values[r]);
    return present;
}

static void mention(GString *line, size_t count, const char *what)
{
    if (count)
        g_string_append_printf(line, ", %zu %s%s", count, what, count == 1 ? "" : "s");
}

/* What was amiss in the series of one column. */
typedef struct {
    size_t gaps, missing;
    counter_faults faults;
    double gap_s, before_j;
} quality;

static void add_quality(quality *total, const quality *part)
{
    total->gaps += part->gaps;
    total->missing += part->missing;
    total->faults.wraps += part->faults.wraps;
    total->faults.resets += part->faults.resets;
    total->faults.glitches += part->faults.glitches;
    total->gap_s += part->gap_s;
    total->before_j += part->before_j;
}

typedef struct {
    quality found;
    series *amounts; /* A counter's differences; or NULL. */
} survey;

static survey survey_of(const series *whole, bool for_summary, bool is_power)
{
    survey self = {0};
    if (whole->kind == SERIES_CUMULATIVE && whole->method == RESAMPLE_BY_KIND)
        self.amounts = counter_amounts(whole, &self.found.faults);
    if (for_summary) {
        self.found.gaps = series_gaps(whole, &self.found.gap_s);
        self.found.missing = series_missing(whole);
        self.found.before_j = is_power ? resample_total(self.amounts ? self.amounts : whole) : 0;
    }
    return self;
}

static void free_survey(gpointer data)
{
    series_free(((survey *)data)->amounts);
    g_free(data);
}

GHashTable *columns_surveys_new(void)
{
    return g_hash_table_new_full(NULL, NULL, NULL, free_survey);
}

static void describe(catalog *self, const entry *column, const quality *found)
{
    size_t present = count_present(column->values, self->rows);
    bool power = g_strcmp0(column->about.unit, "W") == 0;
    double after_j = 0;
    for (size_t r = 0; power && r < self->rows; r++)
        if (!isnan(column->values[r]))
            after_j += column->values[r] * (self->plan->rows[r].end - self->plan->rows[r].start);

    g_autoptr(GString) line = g_string_new(NULL);
    mention(line, found->gaps, "gap");
    if (found->gaps)
        g_string_append_printf(line, " (%.6g s)", found->gap_s);
    mention(line, found->missing, "missing reading");
    mention(line, found->faults.wraps, "wrap");
    mention(line, found->faults.resets, "reset");
    mention(line, found->faults.glitches, "false reading");
    bool minor = ((const series *)column->parts->pdata[0])->detail && !column->listed;
    if (power && !minor)
        g_string_append_printf(line, ", energy %.9g J before and %.9g J after", found->before_j,
                               after_j);
    if (present && (line->len || present < self->rows))
        g_string_append_printf(self->plan->summary, "  %s: coverage %.4g%%%s\n", column->about.name,
                               100.0 * (double)present / (double)self->rows, line->str);
    else
        self->flawless += present && !minor;
}

/* A series gives values only to the rows that reach into it; to a job, only if it spans it
 * and the job ran alone. */
static void fill_from_series(catalog *self, entry *column, const series *part, quality *found)
{
    const time_span *rows = self->plan->rows;
    size_t first = 0, last = self->rows;
    while (first < last && !(rows[first].end >= part->extent.start))
        first++;
    while (last > first && !(rows[last - 1].start <= part->extent.end))
        last--;
    survey once = {0},
           *whole = self->plan->surveys ? g_hash_table_lookup(self->plan->surveys, part) : NULL;
    if (!whole) {
        once =
            survey_of(part, self->plan->summary != NULL, g_strcmp0(column->about.unit, "W") == 0);
        whole = &once;
    }
    add_quality(found, &whole->found);
    const series *amounts = whole->amounts;
    bool plain = column->parts->len == 1 && !part->labels.texts && !self->plan->jobs;
    g_autofree double *own = plain ? NULL : doubles_resize(NULL, last - first);
    resample(amounts ? amounts : part, rows + first, last - first,
             plain ? column->values + first : own);
    for (size_t r = first; !plain && r < last; r++)
        if (!isnan(own[r - first]) &&
            (!self->plan->jobs || (rows[r].start >= part->extent.start &&
                                   rows[r].end <= part->extent.end && !self->plan->crowded[r])))
            column->values[r] = labels_recode(&column->labels, part->labels.texts, own[r - first]);
    if (whole == &once && self->plan->surveys)
        g_hash_table_insert(self->plan->surveys, (series *)part, g_memdup2(&once, sizeof once));
    else
        series_free(once.amounts);
}

static void copy_values(entry *column, const double *values, const GPtrArray *texts, size_t rows)
{
    for (size_t r = 0; r < rows; r++)
        column->values[r] = labels_recode(&column->labels, texts, values[r]);
}

static void compute(catalog *self, entry *column);

static void done_with(entry *part)
{
    if (--part->uses == 0)
        g_clear_pointer(&part->values, g_free);
}

/* A device that never reports is left out. One that lapses leaves a sum missing meanwhile, and a
 * mean to the others. */
static void combine(catalog *self, entry *column)
{
    size_t members = 0;
    g_autofree uint32_t *counts = g_new0(uint32_t, self->rows + 1);
    for (guint i = 0; i < column->parts->len; i++) {
        entry *part = column->parts->pdata[i];
        compute(self, part);
        members += any_present(part->values, self->rows);
        for (size_t r = 0; r < self->rows; r++)
            if (!isnan(part->values[r]))
                column->values[r] = part->values[r] + (counts[r]++ ? column->values[r] : 0);
        done_with(part);
    }
    for (size_t r = 0; r < self->rows; r++)
        if (column->from == FROM_MEAN)
            column->values[r] /= counts[r];
        else if (counts[r] < members)
            column->values[r] = NAN;
    if (self->plan->summary && members && members < column->parts->len)
        g_string_append_printf(self->plan->summary,
                               "  %s: over the %zu of %u devices that report it\n",
                               column->about.name, members, column->parts->len);
}

static void derive(catalog *self, entry *column)
{
    entry **parts = (entry **)column->parts->pdata;
    g_autofree const double **inputs = g_new(const double *, column->parts->len + 1);
    for (guint i = 0; i < column->parts->len; i++) {
        compute(self, parts[i]);
        inputs[i] = parts[i]->values;
    }
    const time_span *rows = self->plan->rows;
    if (column->from == FROM_POWER)
        for (size_t r = 0; r < self->rows; r++)
            column->values[r] =
                parts[0]->values[r] * (rows[r].end - rows[r].start) / joules_per_kwh;
    else if (column->formula.count == 1 && column->parts->len == 1)
        copy_values(column, parts[0]->values, parts[0]->labels.texts, self->rows);
    else
        expr_evaluate_rows(&column->formula, inputs, 0, self->rows, column->values);
    for (size_t r = 0; r < self->rows; r++)
        if (isinf(column->values[r]))
            column->values[r] = NAN;
    for (guint i = 0; i < column->parts->len; i++)
        done_with(parts[i]);
}

static void compute(catalog *self, entry *column)
{
    if (column->values)
        return;
    column->values = doubles_missing(g_steal_pointer(&self->spare), self->rows);
    if (column->from == FROM_JOBS) {
        copy_values(column, column->given->values, column->given->labels, self->rows);
    } else if (column->from == FROM_SUM || column->from == FROM_MEAN) {
        combine(self, column);
    } else if (column->from != FROM_SERIES) {
        derive(self, column);
    } else {
        quality found = {0};
        for (guint i = 0; i < column->parts->len; i++)
            fill_from_series(self, column, column->parts->pdata[i], &found);
        if (self->plan->summary)
            describe(self, column, &found);
        for (guint i = 0; self->plan->consume && i < column->parts->len; i++) {
            series *part = column->parts->pdata[i];
            g_free(self->spare);
            self->spare = g_steal_pointer(&part->values);
            part->count = part->capacity = 0;
        }
    }
}

static bool list_all(catalog *self, GError **error)
{
    const column_plan *plan = self->plan;
    for (size_t i = 0; plan->jobs && i < table_width(plan->jobs); i++) {
        const table_column *given = table_at(plan->jobs, i);
        entry *column =
            add_entry(self, given->about.name, given->about.unit, given->about.kind, FROM_JOBS);
        column->given = given;
        column->is_text = given->labels != NULL;
        column->listed = plan->defaults;
    }
    for (guint i = 0; i < plan->logs->len; i++)
        if (!list_series(self, plan->logs->pdata[i], error))
            return false;
    list_combinations(self);
    if (plan->jobs)
        list_energies(self);
    for (size_t i = 0; i < plan->request_count; i++)
        if (!list_request(self, &plan->requests[i], error))
            return false;
    return true;
}

bool columns_add(table *out, const column_plan *plan, GError **error)
{
    g_auto(catalog) self = {plan,
                            table_rows(out),
                            g_ptr_array_new_with_free_func(free_entry),
                            g_hash_table_new(g_str_hash, g_str_equal),
                            0,
                            NULL};
    if (!list_all(&self, error))
        return false;
    entry **all = (entry **)self.entries->pdata;
    for (guint i = 0; i < self.entries->len; i++)
        if (all[i]->listed)
            count_uses(all[i]);
    for (guint i = 0; i < self.entries->len; i++)
        if (all[i]->listed)
            compute(&self, all[i]);

    g_autoptr(GString) empty = g_string_new(NULL);
    size_t empties = 0;
    for (guint i = 0; i < self.entries->len; i++) {
        entry *column = all[i];
        if (!column->listed)
            continue;
        /* An empty column would leave a fit no row, so it is kept only if it was asked for. */
        if (!any_present(column->values, self.rows)) {
            if (empties++ < 8)
                g_string_append_printf(empty, "%s%s", empty->len ? ", " : "", column->about.name);
            if (column->from != FROM_FORMULA && plan->summary)
                continue;
        }
        if (table_find(out, column->about.name))
            return error_input(error, "two columns would be named '%s'; rename one in a recipe",
                               column->about.name);
        table_add(out, &column->about, g_steal_pointer(&column->values),
                  labels_finish(&column->labels));
    }
    if (plan->summary && self.flawless)
        g_string_append_printf(plan->summary, "  %zu series: coverage 100%%, no gaps or wraps\n",
                               self.flawless);
    if (plan->summary && empties)
        g_string_append_printf(plan->summary, "  %zu with no value in any row: %s%s\n", empties,
                               empty->str, empties > 8 ? ", ..." : "");
    return true;
}

table *columns_live(telemetry_log *log, time_span row, const char *const *names, GError **error)
{
    log_settle(log);
    g_autoptr(GPtrArray) logs = g_ptr_array_new();
    g_ptr_array_add(logs, log);
    size_t count = names ? g_strv_length((GStrv)names) : 0;
    g_autofree column_request *requests = g_new(column_request, count + 1);
    for (size_t i = 0; i < count; i++)
        requests[i] = (column_request){names[i], names[i], .path = log->path};
    g_autoptr(table) out = table_new(log->path, 1);
    column_plan plan = {
        logs, &row, requests, count, .defaults = !names, .period_s = row.end - row.start};
    return columns_add(out, &plan, error) ? g_steal_pointer(&out) : NULL;
}
