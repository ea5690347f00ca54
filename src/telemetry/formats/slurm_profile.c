/* Slurm's HDF5 job profiles, per node or merged, and the CSV that sh5util extracts from them. */
#include "telemetry/formats/text.h"

#include <sys/stat.h>

enum { DEEPEST = 7, LEAST_OBJECT_BYTES = 32 };

typedef struct {
    const char *step, *node, *task; /* The step and the task may be NULL. */
} origin;

static series *find_series(telemetry_log *log, origin from, const char *field)
{
    /* CPUFrequency has no unit: clusters differ by factors of a thousand. */
    static const struct {
        const char *pattern, *unit;
        series_kind kind;
    } fields[] = {{"*Power", "W", SERIES_GAUGE},      {"CPUTime", "s", SERIES_AMOUNT},
                  {"*Utilization", "%", SERIES_MEAN}, {"RSS", "KB", SERIES_GAUGE},
                  {"VMSize", "KB", SERIES_GAUGE},     {"GPUMemMB", "MB", SERIES_GAUGE},
                  {"*MB", "MB", SERIES_AMOUNT},       {"Pages", NULL, SERIES_CUMULATIVE},
                  {"Packets*", NULL, SERIES_AMOUNT},  {"Reads", NULL, SERIES_AMOUNT},
                  {"Writes", NULL, SERIES_AMOUNT},    {"*", NULL, SERIES_GAUGE}};
    size_t i = 0;
    while (!g_pattern_match_simple(fields[i].pattern, field))
        i++;
    /* The steps on a node read the same meter, so theirs is one series. */
    g_autofree char *device =
        !from.task  ? g_strdup(from.node)
        : from.step ? g_strdup_printf("%s.step_%s.task%s", from.node, from.step, from.task)
                    : g_strdup_printf("%s.task%s", from.node, from.task);
    series *found = log_series(log, device, field, fields[i].unit, fields[i].kind);
    found->detail = from.task != NULL;
    return found;
}

static void add_sample(series *to, double epoch_s, double elapsed_s, double value)
{
    /* The first interval runs from the step's start. */
    series_add_over(to, (time_span){to->count ? NAN : epoch_s - elapsed_s, epoch_s}, value);
}

static bool is_time(const char *field)
{
    return g_str_equal(field, "EpochTime") || g_str_equal(field, "ElapsedTime");
}

/* [/Steps/STEP/Nodes]/NODE/Energy, or .../NODE/Tasks/N */
static bool read_dataset(telemetry_log *log, const h5_file *file, const char *path, GError **error)
{
    g_auto(GStrv) fields = h5_fields(file, path), parts = g_strsplit(path + 1, "/", 0);
    guint count = g_strv_length(parts);
    bool task = count >= 3 && g_str_equal(parts[count - 2], "Tasks");
    if (count < 2 || text_column(fields, "EpochTime") < 0)
        return true;
    origin from = {g_str_equal(parts[0], "Steps") ? parts[1] : NULL, parts[count - 2 - task],
                   task ? parts[count - 1] : NULL};
    size_t rows;
    g_autofree double *epoch = h5_get_numbers(file, path, "EpochTime", &rows, error);
    g_autofree double *elapsed =
        epoch ? h5_get_numbers(file, path, "ElapsedTime", &rows, error) : NULL;
    for (GStrv field = fields; elapsed && *field; field++) {
        if (is_time(*field) || !rows || h5_describe(file, path, *field).content != H5_NUMBERS)
            continue;
        g_autofree double *values = h5_get_numbers(file, path, *field, &rows, error);
        if (!values)
            return false;
        series *to = find_series(log, from, *field);
        for (size_t row = 0; row < rows; row++)
            if (isfinite(epoch[row]))
                add_sample(to, epoch[row], elapsed[row], values[row]);
    }
    return elapsed != NULL;
}

/* The paths of the datasets of records, breadth first. */
static GPtrArray *list_datasets(const h5_file *file, GError **error)
{
    g_autoptr(GPtrArray) found = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) groups = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_add(groups, g_strdup("/"));
    struct stat status = {0};
    stat(h5_path(file), &status);
    off_t room = status.st_size / LEAST_OBJECT_BYTES;
    for (guint i = 0, depth = 0, level_end = 1; i < groups->len && depth < DEEPEST; i++) {
        g_auto(GStrv) members = h5_list(file, groups->pdata[i], error);
        if (!members)
            return NULL;
        for (GStrv member = members; *member; member++) {
            if (room-- == 0) {
                error_set_at(error, h5_path(file), 0, "its groups link to each other in circles");
                return NULL;
            }
            g_autofree char *path = g_build_path("/", groups->pdata[i], *member, NULL);
            h5_content content = h5_describe(file, path, NULL).content;
            if (content == H5_GROUP || content == H5_RECORDS)
                g_ptr_array_add(content == H5_GROUP ? groups : found, g_steal_pointer(&path));
        }
        if (i + 1 == level_end) {
            depth++;
            level_end = groups->len;
        }
    }
    return g_steal_pointer(&found);
}

static bool recognise_profile(const h5_file *file)
{
    g_autoptr(GPtrArray) datasets = list_datasets(file, NULL);
    return datasets && datasets->len &&
           h5_describe(file, datasets->pdata[0], "EpochTime").content == H5_NUMBERS;
}

static bool read_profile(telemetry_log *log, const h5_file *file, GError **error)
{
    g_autoptr(GPtrArray) datasets = list_datasets(file, error);
    log->clock = STAMP_EPOCH;
    for (guint i = 0; datasets && i < datasets->len && !log->refusal; i++)
        if (!read_dataset(log, file, datasets->pdata[i], error))
            return false;
    return datasets != NULL;
}

static bool add_csv_row(telemetry_log *log, GStrv header, GStrv cells)
{
    int task = text_column(header, "Series"), epoch = text_column(header, "EpochTime");
    double epoch_s, elapsed_s, value;
    if (epoch < 3 || g_strv_length(cells) != g_strv_length(header) ||
        !log_time(log, cells[epoch], &epoch_s) || !number_parse(cells[epoch - 1], &elapsed_s))
        return false;
    origin from = {cells[0], cells[1], task < 0 ? NULL : cells[task]};
    bool whole = true;
    for (int i = epoch + 1; cells[i]; i++) {
        whole &= text_value(cells[i], &value, NULL);
        add_sample(find_series(log, from, header[i]), epoch_s, elapsed_s, value);
    }
    return whole;
}

static bool read_extract(telemetry_log *log, line_reader *in, G_GNUC_UNUSED GError **error)
{
    g_auto(GStrv) header = NULL;
    g_autoptr(GString) buffer = g_string_new(NULL);
    for (const char *line; (line = text_read_line(log, in, buffer));) {
        g_auto(GStrv) cells = text_split(line, ',');
        if (!header)
            header = g_steal_pointer(&cells);
        else if (*line && !add_csv_row(log, header, cells))
            log_skip(log, line_reader_number(in));
    }
    return true;
}

const log_format format_slurm_profile = {
    .name = "slurm-profile", .recognise_h5 = recognise_profile, .read_h5 = read_profile};
const log_format format_sh5util = {.name = "sh5util",
                                   .pattern = "\\AStep,Node,(Series,)?ElapsedTime,EpochTime,",
                                   .read = read_extract};
