#include "telemetry/recording.h"

#include "table/h5.h"
#include "telemetry/journal.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

static const double sync_every_s = 3;
enum { BLOCK_VALUES = 1 << 15, MOST_PENDING_BYTES = 64 << 20 };

struct recording {
    char *path, *workload, *host;
    int descriptor;
    GByteArray *pending;
    size_t dropped;
    double synced_s;
};

static h5_file *begin_file(const recording *self, bool finished)
{
    h5_file *file = h5_create(self->path, RECORDING_FORMAT, RECORDING_VERSION);
    h5_set_text(file, "/", "workload", self->workload);
    h5_set_text(file, "/", "host", self->host);
    h5_set_number(file, "/", "finished", finished);
    return file;
}

static bool cannot_write(const recording *self, GError **error)
{
    return error_failed(error, "%s: cannot write: %s", self->path, g_strerror(errno));
}

recording *recording_create(const char *path, const char *workload, const char *host,
                            GError **error)
{
    g_autoptr(recording) self = g_new(recording, 1);
    *self = (recording){g_strdup(path), g_strdup(workload), g_strdup(host), -1,
                        .pending = g_byte_array_new()};
    g_autoptr(h5_file) header = begin_file(self, false);
    if (!h5_commit(header, error))
        return NULL;
    self->descriptor = open(path, O_WRONLY | O_CLOEXEC);
    if (self->descriptor >= 0 && lseek(self->descriptor, RECORDING_JOURNAL_AT, SEEK_SET) >= 0)
        return g_steal_pointer(&self);
    cannot_write(self, error);
    return NULL;
}

void recording_free(recording *self)
{
    if (!self)
        return;
    if (self->descriptor >= 0)
        close(self->descriptor);
    g_byte_array_unref(self->pending);
    g_free(self->path);
    g_free(self->workload);
    g_free(self->host);
    g_free(self);
}

void recording_add(recording *self, const sensor_sample *next)
{
    /* The disk has been full for long. Later samples need the channels that one introduces. */
    if (self->pending->len > MOST_PENDING_BYTES && !next->added->len)
        self->dropped++;
    else
        journal_pack(self->pending, next);
}

bool recording_flush(recording *self, GError **error)
{
    while (self->pending->len) {
        ssize_t written = write(self->descriptor, self->pending->data, self->pending->len);
        if (written < 0)
            return cannot_write(self, error);
        g_byte_array_remove_range(self->pending, 0, (guint)written);
    }
    if (clock_monotonic_s() - self->synced_s < sync_every_s)
        return true;
    self->synced_s = clock_monotonic_s();
    return fdatasync(self->descriptor) == 0 || cannot_write(self, error);
}

/* One sensor's group, on its way from the journal into the finished file. */
typedef struct {
    char *group;
    GArray *channels;
    GArray *block; /* Rows that are not yet written. */
} sensor_group;

static void free_group(gpointer data)
{
    sensor_group *self = data;
    g_free(self->group);
    g_array_unref(self->channels);
    g_array_unref(self->block);
    g_free(self);
}

static void write_block(h5_file *file, sensor_group *self)
{
    g_autofree char *name = g_strconcat(self->group, "/samples", NULL);
    size_t width = RECORDING_CLOCKS + self->channels->len;
    h5_append_rows(file, name, (const double *)self->block->data, self->block->len / width, width);
    g_array_set_size(self->block, 0);
}

static void add_row(h5_file *file, GHashTable *groups, const sensor_sample *next)
{
    sensor_group *to = g_hash_table_lookup(groups, next->sensor);
    if (!to) {
        to = g_new(sensor_group, 1);
        *to = (sensor_group){g_strconcat("sensors/", next->sensor, NULL), channels_new(),
                             g_array_new(FALSE, FALSE, sizeof(double))};
        g_hash_table_insert(groups, g_strdup(next->sensor), to);
        h5_put_group(file, to->group);
        h5_set_number(file, to->group, "period_s",
                      g_array_index(next->added, channel, 0).schedule_s);
    }
    if (next->added->len || to->block->len >= BLOCK_VALUES)
        write_block(file, to);
    for (guint i = 0; i < next->added->len; i++)
        channels_add(to->channels, &g_array_index(next->added, channel, i));
    g_array_append_val(to->block, next->monotonic_s);
    g_array_append_val(to->block, next->epoch_s);
    g_array_append_vals(to->block, next->values->data, next->values->len);
}

static void write_channels(h5_file *file, const sensor_group *self)
{
    enum { FIELDS = 4 };
    static const char *const text_fields[FIELDS] = {"device", "metric", "unit", "kind"};
    static const char *const number_fields[FIELDS] = {"wrap", "combine", "detail", "echoes"};
    size_t count = self->channels->len;
    g_autofree const char **texts = g_new(const char *, count);
    g_autofree double *numbers = g_new(double, count);
    for (size_t field = 0; field < FIELDS; field++) {
        for (size_t i = 0; i < count; i++) {
            const channel *each = &g_array_index(self->channels, channel, i);
            const char *text = (const char *[]){each->device, each->metric, each->unit,
                                                series_kind_names[each->kind]}[field];
            texts[i] = text ? text : "";
            numbers[i] = (double[]){each->wrap, each->combine, each->detail, each->echoes}[field];
        }
        g_autofree char *text_name = g_strjoin("/", self->group, text_fields[field], NULL);
        g_autofree char *number_name = g_strjoin("/", self->group, number_fields[field], NULL);
        h5_put_texts(file, text_name, texts, count);
        h5_put_numbers(file, number_name, numbers, count);
    }
}

static void convert(FILE *journal, h5_file *file)
{
    g_autoptr(GHashTable) groups =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free_group);
    g_autoptr(GPtrArray) notes = g_ptr_array_new_with_free_func(g_free);
    h5_put_group(file, "sensors");
    for (sensor_sample *next; (next = journal_next(journal)); sensor_sample_free(next)) {
        if (next->note)
            g_ptr_array_add(notes, g_strjoin(": ", next->sensor, next->note, NULL));
        if (next->values->len)
            add_row(file, groups, next);
    }
    GHashTableIter all;
    g_hash_table_iter_init(&all, groups);
    for (gpointer each; g_hash_table_iter_next(&all, NULL, &each);) {
        write_block(file, each);
        write_channels(file, each);
    }
    h5_put_texts(file, "notes", (const char *const *)notes->pdata, notes->len);
}

bool recording_finish(recording *self, int status, GError **error)
{
    if (!recording_flush(self, error))
        return false;
    FILE *journal = fopen(self->path, "rbe");
    if (!journal)
        return cannot_write(self, error);
    fseeko(journal, RECORDING_JOURNAL_AT, SEEK_SET);
    g_autoptr(h5_file) file = begin_file(self, true);
    h5_set_number(file, "/", "exit_status", status);
    convert(journal, file);
    bool whole = feof(journal) && ftello(journal) == lseek(self->descriptor, 0, SEEK_CUR);
    fclose(journal);
    if (!whole)
        return error_failed(error, "%s: it was changed while being recorded", self->path);
    return h5_commit(file, error) &&
           (!self->dropped || error_failed(error, "%s: %zu samples were lost to a full disk",
                                           self->path, self->dropped));
}
