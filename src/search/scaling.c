#include "search/scaling.h"

#include "search/records.h"

typedef struct {
    scaling_run run;
    json_t *summary, *model;
} entry;

static void clear_entry(void *data)
{
    entry *self = data;
    g_free(self->run.folder);
    json_decref(self->summary);
    json_decref(self->model);
}

static uint64_t count_generations(const json_t *generations)
{
    json_int_t total = json_integer_value(generations);
    for (size_t s = 0; s < json_array_size(generations); s++)
        total += json_integer_value(json_array_get(generations, s));
    return (uint64_t)total;
}

static bool read_entry(entry *self, const char *folder, GError **error)
{
    scaling_run *run = &self->run;
    run->folder = g_strdup(folder);
    g_autofree char *summary_path = g_build_filename(folder, "summary.json", NULL);
    g_autofree char *model_path = g_build_filename(folder, "model.json", NULL);
    self->summary = json_file_read(summary_path, "evowatt-summary", SUMMARY_VERSION, error);
    g_autoptr(model) found = self->summary ? model_read(model_path, error) : NULL;
    if (!found)
        return false;
    self->model = model_to_json(found);

    double busiest_s;
    json_error_t cause;
    if (json_unpack_ex(self->summary, &cause, 0,
                       "{s:{s:i, s:i, s:i, s:i}, s:{s:F, s:F, s:F, s:F, s:F}}", "layout", "nodes",
                       &run->nodes, "ranks", &run->ranks, "threads", &run->threads, "islands",
                       &run->islands, "timings", "searching_s", &run->seconds, "computing_s",
                       &run->computing, "waiting_s", &run->waiting, "io_s", &run->io, "busiest_s",
                       &busiest_s) != 0)
        return error_at(error, summary_path, 0, "%s", cause.text);
    run->generations = count_generations(json_object_get(self->summary, "generations"));
    if (__builtin_mul_overflow(run->ranks, run->threads, &run->cores) || run->cores < 1 ||
        run->islands < 1 || !run->generations || run->seconds <= 0 || run->computing <= 0)
        return error_at(error, summary_path, 0, "records no search");
    double total_s = run->computing + run->waiting + run->io;
    run->imbalance = fmax(0, busiest_s / run->computing - 1);
    run->computing /= total_s;
    run->waiting /= total_s;
    run->io /= total_s;
    return true;
}

static bool agree(const json_t *one, const json_t *other, const char *key)
{
    const json_t *a = json_object_get(one, key), *b = json_object_get(other, key);
    return a == b || json_equal(a, b);
}

/* A later stage's data hold the earlier models' predictions, which vary with the islands. */
static const json_t *first_stage(const json_t *summary)
{
    const json_t *earlier = json_array_get(json_object_get(summary, "earlier_stages"), 0);
    return earlier ? earlier : summary;
}

static bool check_same_search(const entry *first, const entry *other, GError **error)
{
    const json_t *base = json_object_get(first->summary, "settings");
    const json_t *own = json_object_get(other->summary, "settings");
    for (const setting *each = settings_table; each->name; each++)
        if (!(each->traits & SETTING_OF_RUN) && !g_str_equal(each->name, "islands") &&
            !agree(base, own, each->name))
            return error_at(error, other->run.folder, 0, "has another --%s than %s", each->name,
                            first->run.folder);
    return agree(first_stage(first->summary), first_stage(other->summary), "data_hash") ||
           error_at(error, other->run.folder, 0, "has other data than %s", first->run.folder);
}

static int compare_cores(const void *left, const void *right)
{
    const scaling_run *a = left, *b = right;
    return a->cores != b->cores ? a->cores - b->cores : a->ranks - b->ranks;
}

static double rate(const scaling_run *run)
{
    return (double)run->generations * run->islands / run->seconds;
}

static scaling_kind find_kind(const scaling_run *runs, size_t count)
{
    bool strong = true, weak = true;
    for (const scaling_run *run = runs; run < runs + count; run++) {
        strong &= run->islands == runs->islands;
        weak &= (int64_t)run->islands * runs->cores == (int64_t)runs->islands * run->cores;
    }
    return strong ? SCALING_STRONG : weak ? SCALING_WEAK : SCALING_MIXED;
}

#define note(self, ...) g_ptr_array_add((self)->notes, g_strdup_printf(__VA_ARGS__))

static void compare_models(scaling_study *self, const entry *all)
{
    size_t repeats = 0;
    for (const entry *later = all + 1; later < all + self->count; later++) {
        const entry *twin = all;
        while (twin->run.islands != later->run.islands ||
               !agree(twin->summary, later->summary, "generations"))
            twin++;
        repeats += twin < later;
        if (json_equal(twin->model, later->model))
            continue;
        self->models_differ = true;
        note(self, "%s and %s found different models from the same islands and generations%s.",
             twin->run.folder, later->run.folder,
             agree(json_object_get(twin->summary, "layout"),
                   json_object_get(later->summary, "layout"), "kernel")
                 ? ""
                 : ", with different kernels");
    }
    if (self->kind != SCALING_STRONG || self->models_differ || self->count == 1)
        return;
    if (repeats + 1 == self->count)
        note(self, "All %zu runs found the same model.", self->count);
    else
        note(self, "The runs ended at different generations, so their models cannot be compared; "
                   "give them the same --generations.");
}

static void note_doubts(scaling_study *self, const entry *each)
{
    const scaling_run *run = &each->run;
    json_int_t starts = json_integer_value(json_object_get(each->summary, "starts"));
    if (starts > 1)
        note(self, "%s: its time is that of %lld starts, and its layout that of the last.",
             run->folder, starts);
    if (json_is_false(json_object_get(each->summary, "finished")))
        note(self, "%s has not finished.", run->folder);
    if (run->ranks > run->islands)
        note(self, "%s has more ranks than islands.", run->folder);
}

scaling_study *scaling_read(const char *const *folders, size_t count, GError **error)
{
    g_autoptr(GArray) entries = g_array_new(FALSE, TRUE, sizeof(entry));
    g_array_set_clear_func(entries, clear_entry);
    entry *all = (entry *)g_array_set_size(entries, (guint)count)->data;
    for (size_t r = 0; r < count; r++)
        if (!read_entry(&all[r], folders[r], error) || !check_same_search(all, &all[r], error))
            return NULL;
    g_array_sort(entries, compare_cores);

    scaling_study *self = g_new(scaling_study, 1);
    *self = (scaling_study){.runs = g_new(scaling_run, count),
                            .count = count,
                            .notes = g_ptr_array_new_with_free_func(g_free)};
    for (size_t r = 0; r < count; r++) {
        scaling_run *run = &self->runs[r];
        *run = all[r].run;
        run->folder = g_strdup(run->folder);
        run->speedup = rate(run) / rate(self->runs);
        run->efficiency = run->speedup * self->runs->cores / run->cores;
        note_doubts(self, &all[r]);
    }
    self->kind = find_kind(self->runs, count);
    compare_models(self, all);
    return self;
}

void scaling_free(scaling_study *self)
{
    if (!self)
        return;
    for (size_t r = 0; r < self->count; r++)
        g_free(self->runs[r].folder);
    g_free(self->runs);
    g_ptr_array_unref(self->notes);
    g_free(self);
}
