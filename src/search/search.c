#include "search/allocation.h"
#include "search/identity.h"
#include "search/method.h"
#include "search/spelling.h"
#include "search/stage.h"
#include "search/wild.h"

void search_note(const search *self, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *sentence = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    if (comm_rank() == 0)
        self->listener->note(sentence);
}

/* Stages that name the same file share one table, which `owned` holds. */
static bool read_tables(search *self, job *whole, GPtrArray *owned, GError **error)
{
    const settings *stages = self->whole->stages;
    for (size_t s = 0; s < self->whole->count; s++) {
        size_t first = 0;
        while (!g_str_equal(stages[first].table, stages[s].table))
            first++;
        table *source = first < s ? self->tables->pdata[first] : table_read(stages[s].table, error);
        if (!source)
            return false;
        if (first == s)
            g_ptr_array_add(owned, source);
        g_ptr_array_add(self->tables, source);
    }
    spelling_follow_tables(whole, self->tables);
    return true;
}

static GHashTable *copy_names(GHashTable *names)
{
    GHashTable *copy = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    GHashTableIter each;
    gpointer name;
    for (g_hash_table_iter_init(&each, names); g_hash_table_iter_next(&each, &name, NULL);)
        g_hash_table_add(copy, g_strdup(name));
    return copy;
}

/* Finds every fault now, not hours into the job. It goes from the last stage to the first, since
 * what a stage holds out must also be unseen by the models that it builds on. */
static bool check_stages(search *self, json_t *identity, GError **error)
{
    g_autoptr(GHashTable) held_out = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (size_t s = self->whole->count; s-- > 0;) {
        g_ptr_array_insert(self->held_out, 0, copy_names(held_out));
        problem_source from = {self->whole, s, self->tables->pdata[s], NULL, held_out};
        g_autoptr(problem) task = problem_new(&from, error);
        if (!task || !wild_check(task, &self->whole->stages[s], error) ||
            !method_check(&self->whole->stages[s], &task->training, error))
            return false;
        json_t *own = identity_of_stage(&self->whole->stages[s], &task->training, error);
        if (!own)
            return false;
        json_array_insert_new(identity, 0, own);
        for (size_t i = 0; i < task->training.input_count; i++) {
            const model_input *input = &task->training.inputs[i];
            const char *column = input->column ? input->column : input->about.name;
            const table *last = self->tables->pdata[self->whole->count - 1];
            if (table_find(from.source, column) && job_find_stage(self->whole, column) < 0 &&
                !table_require(last, column, error)) {
                g_prefix_error(error, "stage %zu's model must predict on the last table: ", s + 1);
                return false;
            }
        }
        if (s == 0)
            self->first = g_steal_pointer(&task);
    }
    return true;
}

/* Ranks may run on different processors, and all must compute alike, as they did before. */
static bool choose_kernel(search *self, GError **error)
{
    const char *wanted = job_last(self->whole)->kernel;
    const char *before = self->saved ? json_get_text(self->saved->layout, "kernel") : NULL;
    size_t level = 0;
    if (wanted || !before || !kernel_find(before, &level, NULL))
        kernel_find(wanted, &level, error);
    double negated = -(double)level;
    comm_maximum(&negated, 1);
    if (!comm_agree(error))
        return false;
    self->kernel = kernel_at((size_t)-negated);
    if (before && !g_str_equal(before, self->kernel->name))
        search_note(self,
                    "Warning: the search cannot keep its %s kernel, and goes on with %s. Its "
                    "model may differ from an unbroken run's.",
                    before, self->kernel->name);
    return true;
}

static uint32_t count_islands(const search *self)
{
    const json_t *before = self->saved ? json_object_get(self->saved->layout, "islands") : NULL;
    uint32_t count = (uint32_t)job_last(self->whole)->islands;
    if (before)
        count = (uint32_t)json_integer_value(before);
    else if (!count)
        for (size_t s = 0; s < self->whole->count; s++)
            count = MAX(count, method_default_islands(&self->whole->stages[s]));
    comm_broadcast_value(&count, sizeof count);
    return count;
}

/* Leaves a tenth of the time that the job has left, and at most two minutes, for saving. */
static void learn_allocation(search *self)
{
    double left_s = allocation_left_s();
    if (isnan(left_s))
        search_note(self, "Warning: squeue does not say when this job ends. Submit it with "
                          "--signal=USR1@120, so that it stops in time.");
    if (isfinite(left_s))
        search_note(self, "The allocation ends in %.0f min; the search will be saved by then.",
                    left_s / 60);
    self->allocation_end_s = fmin(clock_monotonic_s() + left_s - fmin(left_s / 10, 120), INFINITY);
}

static json_t *announce_layout(const search *self)
{
    comm_layout layout = comm_set_threads((int)job_last(self->whole)->threads);
    search_note(self, "%d rank%s x %d thread%s, %u island%s, %s kernel", comm_size(),
                comm_size() == 1 ? "" : "s", layout.threads, layout.threads == 1 ? "" : "s",
                self->islands, self->islands == 1 ? "" : "s", self->kernel->name);
    if (layout.cores == 1 && (layout.threads > 1 || layout.node_ranks < layout.node_cores))
        search_note(
            self, "Each rank is bound to one core. For more threads, use mpirun --bind-to none or "
                  "--map-by slot:PE=N, or srun -c N.");
    if ((uint32_t)comm_size() > self->islands)
        search_note(self, "%u ranks have no island and will idle; raise --islands.",
                    (uint32_t)comm_size() - self->islands);
    return json_pack("{s:i, s:i, s:i, s:i, s:s}", "ranks", comm_size(), "threads", layout.threads,
                     "nodes", comm_nodes(), "islands", (int)self->islands, "kernel",
                     self->kernel->name);
}

static bool run(search *self, job *whole, GError **error)
{
    g_autoptr(GPtrArray) owned = g_ptr_array_new_with_free_func((GDestroyNotify)table_free);
    g_autoptr(json_t) identity = json_array();
    if (comm_rank() == 0 && read_tables(self, whole, owned, error) &&
        check_stages(self, identity, error) && search_claim(self, identity, error))
        learn_allocation(self);
    if (!comm_agree(error) || !choose_kernel(self, error))
        return false;
    self->islands = count_islands(self);
    self->layout = announce_layout(self);
    if (self->saved && !self->saved->layout)
        self->saved->layout = json_incref(self->layout);
    for (size_t s = 0; s < self->whole->count; s++)
        if (!stage_run(self, s, error))
            return false;
    return true;
}

bool search_run(job *whole, const search_listener *listener, json_t **summary, GError **error)
{
    search self = {.whole = whole,
                   .listener = listener,
                   .tables = g_ptr_array_new(),
                   .held_out = g_ptr_array_new_with_free_func((GDestroyNotify)g_hash_table_unref),
                   .models = g_ptr_array_new_with_free_func((GDestroyNotify)model_free),
                   .records = records_new(),
                   .launch_s = clock_monotonic_s(),
                   .status = json_object()};
    bool done = run(&self, whole, error);
    search_report_end(&self, *error);
    *summary = self.summary;
    problem_free(self.first);
    g_ptr_array_unref(self.tables);
    g_ptr_array_unref(self.held_out);
    g_ptr_array_unref(self.models);
    records_clear(&self.records);
    checkpoint_free(self.saved);
    json_decref(self.layout);
    json_decref(self.status);
    lock_free(self.lock);
    return done;
}
