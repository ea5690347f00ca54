/* The file has the dataset "search", which is JSON, and "stageS/islandI" for each island. */
#include "search/checkpoint.h"

#include "base/file.h"
#include "table/h5.h"

#include <math.h>
#include <unistd.h>

/* Raise it when the JSON changes, or what any evolver packs. */
enum { CHECKPOINT_VERSION = 1 };

#define NEWEST "checkpoint.h5"
#define PREVIOUS "checkpoint.previous.h5"
#define NEXT "checkpoint.next.h5"
#define DAMAGED "checkpoint.damaged.h5"

static void clear_stage(void *stage)
{
    g_ptr_array_unref(((saved_stage *)stage)->states);
}

checkpoint *checkpoint_new(void)
{
    checkpoint *self = g_new0(checkpoint, 1);
    self->stages = g_array_new(FALSE, FALSE, sizeof(saved_stage));
    g_array_set_clear_func(self->stages, clear_stage);
    return self;
}

void checkpoint_free(checkpoint *self)
{
    if (!self)
        return;
    json_decref(self->identity);
    json_decref(self->layout);
    g_free(self->slurm_job);
    g_array_unref(self->stages);
    g_free(self);
}

saved_stage *checkpoint_stage(checkpoint *self, size_t number)
{
    if (number == self->stages->len) {
        saved_stage begun = {
            .states = g_ptr_array_new_with_free_func((GDestroyNotify)g_byte_array_unref)};
        g_array_append_val(self->stages, begun);
    }
    return &g_array_index(self->stages, saved_stage, number);
}

static char *island_name(size_t stage, size_t island)
{
    return g_strdup_printf("stage%zu/island%zu", stage + 1, island + 1);
}

static char *describe(const checkpoint *self)
{
    json_t *stages = json_array();
    for (guint s = 0; s < self->stages->len; s++) {
        const saved_stage *stage = &g_array_index(self->stages, saved_stage, s);
        json_array_append_new(stages, json_pack("{s:I, s:I, s:i}", "generations",
                                                (json_int_t)stage->generations, "data_hash",
                                                (json_int_t)stage->data_hash, "islands",
                                                (int)stage->states->len));
    }
    const search_times *times = &self->times;
    g_autoptr(json_t) json = json_pack(
        "{s:O, s:O, s:s?, s:I, s:f, s:f, s:f, s:f, s:f, s:o, s:f, s:o}", "identity", self->identity,
        "layout", self->layout, "slurm_job", self->slurm_job, "starts", (json_int_t)self->starts,
        "elapsed_s", times->elapsed_s, "computing_s", times->computing_s, "waiting_s",
        times->waiting_s, "busiest_s", times->busiest_s, "io_s", times->io_s, "record",
        json_number(self->record), "record_at_s", self->record_at_s, "stages", stages);
    return json_dumps(json, 0);
}

static bool write_file(const checkpoint *self, const char *path, GError **error)
{
    g_autoptr(h5_file) file = h5_create(path, "checkpoint", CHECKPOINT_VERSION);
    char *text = describe(self);
    h5_put_bytes(file, "search", text, strlen(text));
    free(text);
    for (guint s = 0; s < self->stages->len; s++) {
        const GPtrArray *states = g_array_index(self->stages, saved_stage, s).states;
        g_autofree char *group = g_strdup_printf("stage%u", s + 1);
        h5_put_group(file, group);
        for (guint i = 0; i < states->len; i++) {
            const GByteArray *state = states->pdata[i];
            g_autofree char *name = island_name(s, i);
            h5_put_bytes(file, name, state->data, state->len);
        }
    }
    return h5_commit(file, error);
}

bool checkpoint_save(const checkpoint *self, const char *folder, GError **error)
{
    g_autofree char *next = g_build_filename(folder, NEXT, NULL);
    g_autofree char *newest = g_build_filename(folder, NEWEST, NULL);
    g_autofree char *previous = g_build_filename(folder, PREVIOUS, NULL);
    if (!write_file(self, next, error))
        return false;
    /* There is none the first time. A kill just after this leaves the previous one to load. */
    rename(newest, previous);
    return file_commit(next, newest, error);
}

static bool read_stage(checkpoint *self, const h5_file *file, json_t *json, GError **error)
{
    json_int_t generations, data_hash;
    int islands;
    if (json_unpack(json, "{s:I, s:I, s:i}", "generations", &generations, "data_hash", &data_hash,
                    "islands", &islands) != 0)
        return error_at(error, h5_path(file), 0, "a stage's description is damaged");
    size_t number = self->stages->len;
    saved_stage *stage = checkpoint_stage(self, number);
    stage->generations = (uint64_t)generations;
    stage->data_hash = (uint64_t)data_hash;
    if (islands != (generations ? json_integer_value(json_object_get(self->layout, "islands")) : 0))
        return error_at(error, h5_path(file), 0, "stage %zu lacks islands", number + 1);
    for (int i = 0; i < islands; i++) {
        g_autofree char *name = island_name(number, (size_t)i);
        GByteArray *state = h5_get_bytes(file, name, error);
        if (!state)
            return false;
        g_ptr_array_add(stage->states, state);
    }
    return true;
}

static checkpoint *read_content(const h5_file *file, GError **error)
{
    g_autoptr(GByteArray) text = h5_get_bytes(file, "search", error);
    if (!text)
        return NULL;
    g_autoptr(json_t) json = json_loadb((const char *)text->data, text->len, 0, NULL);
    g_autoptr(checkpoint) self = checkpoint_new();
    search_times *times = &self->times;
    json_t *slurm_job, *record, *stages;
    json_int_t starts;
    if (json_unpack(json, "{s:O, s:O, s:o, s:I, s:f, s:f, s:f, s:f, s:f, s:o, s:f, s:o}",
                    "identity", &self->identity, "layout", &self->layout, "slurm_job", &slurm_job,
                    "starts", &starts, "elapsed_s", &times->elapsed_s, "computing_s",
                    &times->computing_s, "waiting_s", &times->waiting_s, "busiest_s",
                    &times->busiest_s, "io_s", &times->io_s, "record", &record, "record_at_s",
                    &self->record_at_s, "stages", &stages) != 0) {
        error_set_at(error, h5_path(file), 0, "the search's description is damaged");
        return NULL;
    }
    self->slurm_job = g_strdup(json_string_value(slurm_job));
    self->starts = (uint64_t)starts;
    self->record = json_is_real(record) ? json_real_value(record) : INFINITY;
    for (size_t s = 0; s < json_array_size(stages); s++)
        if (!read_stage(self, file, json_array_get(stages, s), error))
            return NULL;
    return g_steal_pointer(&self);
}

/* Sets `error` for a file of a newer evowatt, and `damage` for any other that cannot be used. */
static checkpoint *read_file(const char *folder, const char *name, GError **damage, GError **error)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);
    g_autoptr(h5_file) file = h5_open(path, damage);
    if (!file)
        return NULL;
    if (h5_number(file, "/", "evowatt_version", 0) > CHECKPOINT_VERSION) {
        h5_expect_format(file, "checkpoint", CHECKPOINT_VERSION, error);
        return NULL;
    }
    return read_content(file, damage);
}

checkpoint *checkpoint_load(const char *folder, GError **damage, GError **error)
{
    checkpoint *self = read_file(folder, NEWEST, damage, error);
    if (self || *error)
        return self;
    g_autoptr(GError) also = NULL;
    self = read_file(folder, PREVIOUS, &also, error);
    if (also)
        (void)error_input(error, "%s, and %s; to start again, add --overwrite", (*damage)->message,
                          also->message);
    return self;
}

bool checkpoint_exists(const char *folder)
{
    g_autofree char *newest = g_build_filename(folder, NEWEST, NULL);
    g_autofree char *previous = g_build_filename(folder, PREVIOUS, NULL);
    return access(newest, F_OK) == 0 || access(previous, F_OK) == 0;
}

void checkpoint_set_aside(const char *folder)
{
    g_autofree char *newest = g_build_filename(folder, NEWEST, NULL);
    g_autofree char *damaged = g_build_filename(folder, DAMAGED, NULL);
    rename(newest, damaged);
}
