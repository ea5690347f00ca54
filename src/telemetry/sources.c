#include "telemetry/sources.h"

#include "base/threads.h"
#include "telemetry/formats/format.h"
#include "telemetry/launches.h"

enum { MOST_LOGS = 20000 }; /* Pairs of them are compared. */

static void free_source(gpointer data)
{
    if (data)
        log_free(((source *)data)->log);
    g_free(data);
}

static int by_name(gconstpointer first, gconstpointer second)
{
    const char *a = (*(source *const *)first)->log->path,
               *b = (*(source *const *)second)->log->path;
    g_autofree char *a_name = g_path_get_basename(a), *b_name = g_path_get_basename(b);
    int order = strcmp(a_name, b_name);
    return order ? order : strcmp(a, b);
}

static int by_start(gconstpointer first, gconstpointer second)
{
    double a = (*(source *const *)first)->log->extent.start,
           b = (*(source *const *)second)->log->extent.start;
    return (a > b) - (a < b);
}

static void replace_text(char **text, const char *with)
{
    if (with) {
        g_free(*text);
        *text = g_strdup(with);
    }
}

/* As a device, the name leaves metrics to be summed over logs; otherwise it keeps them apart. */
static void qualify(telemetry_log *log, const char *name, bool as_device)
{
    for (guint i = 0; i < log->series->len; i++) {
        series *each = log->series->pdata[i];
        if (g_str_equal(each->name, "workload"))
            continue;
        g_autofree char *longer =
            g_strjoin(".", name, as_device ? each->device : each->metric, NULL);
        series_rename(each, as_device ? longer : each->device, as_device ? each->metric : longer);
    }
}

/* A rule that no series of its entry matches is a mistake. `logs` are that entry's. */
static bool check_rules(const recipe *plan, const log_request *request, source **logs,
                        GError **error)
{
    for (guint i = 1; i < request->options.rules->len; i++) {
        const series_rule *rule = &g_array_index(request->options.rules, series_rule, i);
        bool used = false;
        for (size_t j = 0; request->paths[j]; j++)
            used |= g_hash_table_contains(logs[j]->log->rules_used, rule);
        if (used)
            continue;
        g_autofree const char **names =
            (const char **)g_hash_table_get_keys_as_array(logs[0]->log->by_name, NULL);
        g_autofree char *hint = error_suggestion(rule->pattern, names, g_strv_length((GStrv)names));
        return error_at(error, plan->path, rule->line, "%s has no series '%s'%s",
                        logs[0]->log->path, rule->pattern, hint);
    }
    return true;
}

static bool join_counters(GPtrArray *sources, GError **error)
{
    for (guint i = 0; i < sources->len;) {
        source *counters = sources->pdata[i], *trace = NULL;
        if (!launches_need_times(counters->log)) {
            i++;
            continue;
        }
        size_t traces = 0;
        for (guint j = 0; j < sources->len; j++) {
            source *other = sources->pdata[j];
            if (other->log->launches->len && !launches_need_times(other->log) &&
                sources_meet(counters, other)) {
                trace = other;
                traces++;
            }
        }
        if (traces != 1)
            return error_at(
                error, counters->log->path, 0,
                "GPU counters have no times, so they need one trace of the same workload "
                "(nvprof --print-gpu-trace --csv), and there are %zu",
                traces);
        if (!launches_join(trace->log, counters->log, error))
            return false;
        g_ptr_array_remove_index(sources, i);
    }
    return true;
}

/* Adds a source without its log for each of the recipe's paths, and that path to `paths`. */
static bool list_sources(const recipe *plan, GPtrArray *sources, GPtrArray *paths, GError **error)
{
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < plan->logs->len; i++) {
        const log_request *request = plan->logs->pdata[i];
        for (GStrv path = request->paths; *path; path++) {
            if (!plan->path && !g_hash_table_add(seen, g_canonicalize_filename(*path, NULL)))
                return error_at(error, *path, 0, "given twice");
            g_ptr_array_add(sources, g_memdup2(&(source){.request = request}, sizeof(source)));
            g_ptr_array_add(paths, *path);
        }
    }
    return sources->len <= MOST_LOGS ||
           error_input(error,
                       "%u logs are more than the limit of %d; join those that follow one another",
                       sources->len, MOST_LOGS);
}

/* Several at once. The error is that of the first bad log, whichever thread finds one first. */
static bool read_logs(GPtrArray *sources, const GPtrArray *paths, GError **error)
{
    int count = (int)sources->len, first_bad = count;
#pragma omp parallel for schedule(dynamic) num_threads(CLAMP(count, 1, threads_count()))
    for (int i = 0; i < count; i++) {
        if (i > g_atomic_int_get(&first_bad))
            continue;
        source *each = sources->pdata[i];
        g_autoptr(GError) cause = NULL;
        if ((each->log = log_read(paths->pdata[i], &each->request->options, &cause)))
            replace_text(&each->log->workload, each->request->workload);
#pragma omp critical(first_bad_log)
        if (cause && i < first_bad) {
            g_atomic_int_set(&first_bad, i);
            g_clear_error(error);
            g_propagate_error(error, g_steal_pointer(&cause));
        }
    }
    return first_bad == count;
}

GPtrArray *sources_read(const recipe *plan, GError **error)
{
    g_autoptr(GPtrArray) sources = g_ptr_array_new_with_free_func(free_source);
    g_autoptr(GPtrArray) paths = g_ptr_array_new();
    if (!list_sources(plan, sources, paths, error) || !read_logs(sources, paths, error))
        return NULL;
    for (guint i = 0, first = 0; i < plan->logs->len; i++) {
        const log_request *request = plan->logs->pdata[i];
        if (!check_rules(plan, request, (source **)sources->pdata + first, error))
            return NULL;
        first += g_strv_length(request->paths);
    }
    g_ptr_array_sort(sources, by_name);
    if (!join_counters(sources, error))
        return NULL;
    for (guint i = 0; i < sources->len; i++) {
        source *each = sources->pdata[i];
        if (each->request->prefix)
            qualify(each->log, each->request->prefix, false);
        if (each->request->host)
            qualify(each->log, each->request->host, true);
    }
    return g_steal_pointer(&sources);
}

static GHashTable *index_series(const telemetry_log *log)
{
    GHashTable *by_name = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < log->series->len; i++)
        g_hash_table_insert(by_name, ((series *)log->series->pdata[i])->name,
                            log->series->pdata[i]);
    return by_name;
}

/* How many series the two have in common by name; with `alike`, by unit and kind too. */
static guint count_shared(const telemetry_log *a, const telemetry_log *b, bool alike)
{
    g_autoptr(GHashTable) by_name = index_series(a);
    guint shared = 0;
    for (guint i = 0; i < b->series->len; i++) {
        const series *one = b->series->pdata[i], *other = g_hash_table_lookup(by_name, one->name);
        shared += other && !g_str_equal(one->name, "workload") &&
                  (!alike || (one->kind == other->kind && one->is_text == other->is_text &&
                              g_strcmp0(one->unit, other->unit) == 0));
    }
    return shared;
}

static bool follows(const telemetry_log *later, const telemetry_log *earlier)
{
    if (later->format != earlier->format || g_strcmp0(later->workload, earlier->workload) != 0 ||
        later->jobs->len ||
        !(log_is_snapshot(later) || later->extent.start >= earlier->extent.end - later->period_s))
        return false;
    guint alike = count_shared(later, earlier, true);
    return 2 * alike >= MIN(later->series->len, earlier->series->len) &&
           alike == count_shared(later, earlier, false);
}

static void absorb(telemetry_log *log, telemetry_log *next)
{
    g_autoptr(GHashTable) by_name = index_series(log);
    for (guint i = 0; i < next->series->len;) {
        series *to = g_hash_table_lookup(by_name, ((series *)next->series->pdata[i])->name);
        if (to)
            series_extend(to, next->series->pdata[i++]);
        else
            g_ptr_array_add(log->series, g_ptr_array_steal_index(next->series, i));
    }
    log->extent.end = fmax(log->extent.end, next->extent.end);
    log_note(log, "continued by %s", next->path);
    g_autofree char *skipped = log_skipped_lines(next);
    if (skipped)
        log_note(log, "%s: %s", next->path, skipped);
}

/* The last log of a chain that `next` continues. One from the same host is preferred. */
static source **find_predecessor(GPtrArray *tails, const telemetry_log *next)
{
    source **found = NULL;
    for (guint i = 0; i < tails->len; i++) {
        source **tail = (source **)&tails->pdata[i];
        if (follows(next, (*tail)->log) &&
            (!found || g_strcmp0(next->host, (*tail)->log->host) == 0))
            found = tail;
    }
    return found;
}

static void chain(GPtrArray *sources)
{
    g_autoptr(GPtrArray) in_time = g_ptr_array_new(), tails = g_ptr_array_new();
    g_autoptr(GHashTable) grown = g_hash_table_new(NULL, NULL);
    g_ptr_array_extend(in_time, sources, NULL, NULL);
    g_ptr_array_sort(in_time, by_start);
    for (guint i = 0; i < in_time->len; i++) {
        source *next = in_time->pdata[i], **tail = find_predecessor(tails, next->log);
        next->first = tail ? (*tail)->first : next;
        if (!tail) {
            g_ptr_array_add(tails, next);
        } else if (log_is_snapshot(next->log) ||
                   (!next->log->workload && next->log->extent.start - (*tail)->log->extent.end <=
                                                5 * next->log->period_s)) {
            absorb((*tail)->log, next->log);
            g_hash_table_add(grown, (*tail)->log);
            g_ptr_array_remove(sources, next);
        } else {
            *tail = next;
        }
    }
    for (guint i = 0; i < sources->len; i++)
        if (g_hash_table_contains(grown, ((source *)sources->pdata[i])->log))
            log_settle(((source *)sources->pdata[i])->log);
}

static char *stem_of(const char *path, bool folder)
{
    g_autofree char *whole = g_canonicalize_filename(path, NULL),
                    *parent = g_path_get_dirname(whole);
    char *stem = g_path_get_basename(folder ? parent : whole), *dot = strrchr(stem, '.');
    if (!folder && dot && dot > stem)
        *dot = '\0';
    return stem;
}

/* Logs clash if they have a series of one name in one run, and neither continues the other. */
typedef struct {
    GHashTable *firsts;        /* The chains that clash with any other. */
    const source *one, *other; /* Two that do; or NULL. */
    bool same_stems, same_hosts;
} clashes;

static void clear_clashes(clashes *self)
{
    g_hash_table_unref(self->firsts);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(clashes, clear_clashes)

/* For each name of a series, the indices of the sources that have it. Equal lists are kept once. */
static GHashTable *find_namesakes(const GPtrArray *sources)
{
    g_autoptr(GHashTable) by_name =
        g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)g_array_unref);
    for (guint i = 0; i < sources->len; i++) {
        const telemetry_log *log = ((source *)sources->pdata[i])->log;
        for (guint j = 0; !log->jobs->len && j < log->series->len; j++) {
            char *name = ((series *)log->series->pdata[j])->name;
            if (!g_hash_table_contains(by_name, name))
                g_hash_table_insert(by_name, name, g_array_new(FALSE, FALSE, sizeof i));
            g_array_append_val(g_hash_table_lookup(by_name, name), i);
        }
    }
    g_hash_table_remove(by_name, "workload");
    GHashTable *lists =
        g_hash_table_new_full(g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref, NULL);
    GHashTableIter each;
    g_hash_table_iter_init(&each, by_name);
    for (GArray *list; g_hash_table_iter_next(&each, NULL, (gpointer *)&list);)
        g_hash_table_add(lists, g_bytes_new(list->data, list->len * sizeof(guint)));
    return lists;
}

static clashes find_clashes(const GPtrArray *sources)
{
    source **all = (source **)sources->pdata;
    g_auto(GStrv) stems = g_new0(char *, sources->len + 1);
    for (guint i = 0; i < sources->len; i++)
        stems[i] = stem_of(all[i]->first->log->path, false);
    clashes found = {.firsts = g_hash_table_new(NULL, NULL)};
    g_autoptr(GHashTable) lists = find_namesakes(sources);
    GHashTableIter each;
    g_hash_table_iter_init(&each, lists);
    for (GBytes *list; g_hash_table_iter_next(&each, (gpointer *)&list, NULL);) {
        const guint *first = g_bytes_get_data(list, NULL),
                    *end = first + g_bytes_get_size(list) / sizeof *first;
        for (const guint *i = first; i < end; i++)
            for (const guint *j = first; j < i; j++) {
                if (all[*i]->first == all[*j]->first || !sources_meet(all[*i], all[*j]))
                    continue;
                found.one = all[*j];
                found.other = all[*i];
                g_hash_table_add(found.firsts, (gpointer)all[*i]->first);
                g_hash_table_add(found.firsts, (gpointer)all[*j]->first);
                found.same_stems |= g_str_equal(stems[*i], stems[*j]);
                found.same_hosts |= g_strcmp0(all[*i]->log->host, all[*j]->log->host) == 0;
            }
    }
    return found;
}

bool sources_link(GPtrArray *sources, GError **error)
{
    chain(sources);
    source **all = (source **)sources->pdata;
    g_auto(clashes) found = find_clashes(sources);
    if (!found.one)
        return true;
    for (guint i = 0; i < sources->len; i++) {
        if (!g_hash_table_contains(found.firsts, all[i]->first))
            continue;
        g_autofree char *stem = stem_of(all[i]->first->log->path, found.same_stems);
        bool by_host = all[i]->log->host && !found.same_hosts;
        qualify(all[i]->log, by_host ? all[i]->log->host : stem, by_host);
        log_note(all[i]->log, "another log has the same series, so these are named after '%s'",
                 by_host ? all[i]->log->host : stem);
    }
    g_auto(clashes) left = find_clashes(sources);
    return !left.one ||
           error_input(error,
                       "%s and %s have series of the same names; give each a prefix or "
                       "a host in a recipe",
                       left.one->log->path, left.other->log->path);
}
