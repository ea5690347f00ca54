#include "search/method.h"
#include "search/stage.h"

static void note(const search *self, const char *format, ...) G_GNUC_PRINTF(2, 3);

static void note(const search *self, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *sentence = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    if (comm_rank() == 0)
        self->listener->note(sentence);
}

/* Stages that name the same file share one table, which `owned` holds. */
static bool read_tables(search *self, GPtrArray *owned, GError **error)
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
static bool check_stages(search *self, GError **error)
{
    g_autoptr(GHashTable) held_out = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (size_t s = self->whole->count; s-- > 0;) {
        g_ptr_array_insert(self->held_out, 0, copy_names(held_out));
        problem_source from = {self->whole, s, self->tables->pdata[s], NULL, held_out};
        g_autoptr(problem) task = problem_new(&from, error);
        if (!task || !method_check(&self->whole->stages[s], &task->training, error))
            return false;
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
    }
    return true;
}

/* Ranks may run on different processors, and all must compute alike. */
static bool choose_kernel(search *self, GError **error)
{
    size_t level = 0;
    kernel_find(job_last(self->whole)->kernel, &level, error);
    double negated = -(double)level;
    comm_maximum(&negated, 1);
    self->kernel = kernel_at((size_t)-negated);
    return comm_agree(error);
}

static json_t *announce_layout(const search *self)
{
    comm_layout layout = comm_set_threads((int)job_last(self->whole)->threads);
    note(self, "%d rank%s x %d thread%s, %u island%s, %s kernel", comm_size(),
         comm_size() == 1 ? "" : "s", layout.threads, layout.threads == 1 ? "" : "s", self->islands,
         self->islands == 1 ? "" : "s", self->kernel->name);
    if (layout.cores == 1 && (layout.threads > 1 || layout.node_ranks < layout.node_cores))
        note(self, "Each rank is bound to one core. For more threads, use mpirun --bind-to none or "
                   "--map-by slot:PE=N, or srun -c N.");
    if ((uint32_t)comm_size() > self->islands)
        note(self, "%u ranks have no island and will idle; raise --islands.",
             (uint32_t)comm_size() - self->islands);
    return json_pack("{s:i, s:i, s:i, s:i, s:s}", "ranks", comm_size(), "threads", layout.threads,
                     "nodes", comm_nodes(), "islands", (int)self->islands, "kernel",
                     self->kernel->name);
}

static json_t *finish(const search *self, json_t *layout, double loading_s, GError **error)
{
    g_autoptr(model) final = model_chain((const model **)self->models->pdata, self->models->len);
    g_autoptr(json_t) summary = records_summary(&self->records, final);
    g_autofree char *mpi = comm_library();
    json_object_update_new(summary, json_pack("{s:O, s:{s:f, s:f, s:f, s:f}, s:{s:s, s:s}}",
                                              "layout", layout, "timings", "loading_s", loading_s,
                                              "computing_s", self->computing_s, "waiting_s",
                                              self->waiting_s, "choosing_s", self->choosing_s,
                                              "versions", "evowatt", EVOWATT_VERSION, "mpi", mpi));
    return records_write(&self->records, job_last(self->whole)->out, final, summary, error)
               ? g_steal_pointer(&summary)
               : NULL;
}

static bool run(search *self, json_t **summary, GError **error)
{
    const settings *last = job_last(self->whole);
    gint64 launch_us = g_get_monotonic_time();
    g_autoptr(GPtrArray) owned = g_ptr_array_new_with_free_func((GDestroyNotify)table_free);
    if (comm_rank() == 0 && read_tables(self, owned, error) && check_stages(self, error))
        records_claim(last->out, last->overwrite, error);
    if (!comm_agree(error) || !choose_kernel(self, error))
        return false;
    self->islands = (uint32_t)last->islands;
    for (size_t s = 0; s < self->whole->count && !last->islands; s++)
        self->islands = MAX(self->islands, method_default_islands(&self->whole->stages[s]));
    g_autoptr(json_t) layout = announce_layout(self);
    for (size_t s = 0; s < self->whole->count; s++)
        if (!stage_run(self, s, error))
            return false;
    if (comm_rank() == 0)
        *summary = finish(self, layout, (double)(self->start_us - launch_us) / 1e6, error);
    return comm_agree(error);
}

bool search_run(const job *whole, const search_listener *listener, json_t **summary, GError **error)
{
    search self = {.whole = whole,
                   .listener = listener,
                   .tables = g_ptr_array_new(),
                   .held_out = g_ptr_array_new_with_free_func((GDestroyNotify)g_hash_table_unref),
                   .models = g_ptr_array_new_with_free_func((GDestroyNotify)model_free),
                   .records = records_new()};
    bool done = run(&self, summary, error);
    g_ptr_array_unref(self.tables);
    g_ptr_array_unref(self.held_out);
    g_ptr_array_unref(self.models);
    records_clear(&self.records);
    return done;
}
