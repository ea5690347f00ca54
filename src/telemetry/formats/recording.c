/* What `evowatt record` writes, whether it finished or was killed. */
#include "telemetry/recording.h"

#include "telemetry/formats/format.h"
#include "telemetry/journal.h"

#include <errno.h>

enum { BLOCK_VALUES = 1 << 18 };

static bool recognise(const h5_file *file)
{
    g_autofree char *format = h5_format(file);
    return g_strcmp0(format, RECORDING_FORMAT) == 0;
}

static bool read_journal(telemetry_log *log, sample_feed *feed, GError **error)
{
    FILE *journal = fopen(log->path, "rbe");
    if (!journal)
        return error_at(error, log->path, 0, "%s", g_strerror(errno));
    fseeko(journal, RECORDING_JOURNAL_AT, SEEK_SET);
    for (sensor_sample *next; (next = journal_next(journal)); sensor_sample_free(next)) {
        sample_feed_add(feed, next);
        if (next->note)
            log_note(log, "%s: %s", next->sensor, next->note);
    }
    log_note(log, "the recorder was killed or is still running; this is what it had written%s",
             feof(journal) ? "" : " before a damaged sample");
    fclose(journal);
    return true;
}

/* Each reads a dataset with an item for each of `count` channels, or gives NULL. */

static GStrv channel_texts(const h5_file *file, const char *group, const char *field, size_t count)
{
    g_autofree char *name = g_strjoin("/", group, field, NULL);
    g_auto(GStrv) texts = h5_get_texts(file, name, NULL, NULL);
    return texts && g_strv_length(texts) == count ? g_steal_pointer(&texts) : NULL;
}

static double *channel_numbers(const h5_file *file, const char *group, const char *field,
                               size_t count)
{
    g_autofree char *name = g_strjoin("/", group, field, NULL);
    size_t found;
    g_autofree double *numbers = h5_get_numbers(file, name, NULL, &found, NULL);
    return numbers && found == count ? g_steal_pointer(&numbers) : NULL;
}

static bool read_channels(const h5_file *file, const char *group, size_t count, GArray *channels)
{
    g_auto(GStrv) device = channel_texts(file, group, "device", count);
    g_auto(GStrv) metric = channel_texts(file, group, "metric", count);
    g_auto(GStrv) unit = channel_texts(file, group, "unit", count);
    g_auto(GStrv) kind = channel_texts(file, group, "kind", count);
    g_autofree double *wrap = channel_numbers(file, group, "wrap", count);
    g_autofree double *combine = channel_numbers(file, group, "combine", count);
    g_autofree double *detail = channel_numbers(file, group, "detail", count);
    g_autofree double *echoes = channel_numbers(file, group, "echoes", count);
    if (!device || !metric || !unit || !kind || !wrap || !combine || !detail || !echoes)
        return false;
    double schedule_s = h5_number(file, group, "period_s", 0);
    for (size_t i = 0; i < count; i++) {
        size_t known = 0;
        while (series_kind_names[known] && !g_str_equal(series_kind_names[known], kind[i]))
            known++;
        if (!series_kind_names[known] || !(combine[i] >= 0 && combine[i] <= COMBINE_NEVER))
            return false;
        channels_add(channels, &(channel){*device[i] ? device[i] : NULL, metric[i], unit[i],
                                          (series_kind)known, wrap[i], (series_combine)combine[i],
                                          detail[i] != 0, echoes[i] != 0, schedule_s});
    }
    return true;
}

static bool read_sensor(const h5_file *file, const char *sensor, sample_feed *feed, GError **error)
{
    g_autofree char *group = g_strconcat("sensors/", sensor, NULL);
    g_autofree char *name = g_strconcat(group, "/samples", NULL);
    h5_shape shape = h5_describe(file, name, NULL);
    g_autoptr(sensor_sample) next = sensor_sample_new(sensor);
    if (shape.content != H5_NUMBERS || shape.columns <= RECORDING_CLOCKS ||
        !read_channels(file, group, shape.columns - RECORDING_CLOCKS, next->added))
        return error_at(error, h5_path(file), 0, "'%s' is damaged", group);
    size_t block_rows = BLOCK_VALUES / shape.columns + 1;
    g_autofree double *block = g_new(double, block_rows *shape.columns);
    for (size_t r = 0; r < shape.rows; r++) {
        if (r % block_rows == 0 &&
            !h5_read_rows(file, name, NULL, r, MIN(block_rows, shape.rows - r), block, error))
            return false;
        const double *row = block + r % block_rows * shape.columns;
        if (!isfinite(row[0] + row[1]))
            return error_at(error, h5_path(file), 0, "'%s' has no time in row %zu", name, r + 1);
        next->monotonic_s = row[0];
        next->epoch_s = row[1];
        g_array_append_vals(g_array_set_size(next->values, 0), row + RECORDING_CLOCKS,
                            (guint)shape.columns - RECORDING_CLOCKS);
        sample_feed_add(feed, next);
        g_array_set_size(next->added, 0);
    }
    return true;
}

static bool read_finished(telemetry_log *log, const h5_file *file, sample_feed *feed,
                          GError **error)
{
    g_auto(GStrv) notes = h5_get_texts(file, "notes", NULL, error);
    g_auto(GStrv) sensors = notes ? h5_list(file, "sensors", error) : NULL;
    if (!sensors)
        return false;
    for (GStrv note = notes; *note; note++)
        log_note(log, "%s", *note);
    double status = h5_number(file, "/", "exit_status", 0);
    if (status != 0)
        log_note(log, "the command ended with status %g", status);
    for (GStrv sensor = sensors; *sensor; sensor++)
        if (!read_sensor(file, *sensor, feed, error))
            return false;
    return true;
}

static int by_name(gconstpointer a, gconstpointer b)
{
    return strverscmp((*(series *const *)a)->name, (*(series *const *)b)->name);
}

static bool read_recording(telemetry_log *log, const h5_file *file, GError **error)
{
    if (!h5_expect_format(file, RECORDING_FORMAT, RECORDING_VERSION, error))
        return false;
    log->workload = h5_text(file, "/", "workload");
    log->host = h5_text(file, "/", "host");
    g_autoptr(sample_feed) feed = sample_feed_new(log);
    bool read = h5_number(file, "/", "finished", 1) != 0 ? read_finished(log, file, feed, error)
                                                         : read_journal(log, feed, error);
    /* The order in which sensors first answered is chance. */
    g_ptr_array_sort(log->series, by_name);
    return read;
}

const log_format format_recording = {
    .name = "recording", .recognise_h5 = recognise, .read_h5 = read_recording};
