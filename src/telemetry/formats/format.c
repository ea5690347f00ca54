#include "telemetry/formats/format.h"

#define FORMAT(name) extern const log_format format_##name;
#include "telemetry/formats/formats.def"
#undef FORMAT

static const log_format *const formats[] = {
#define FORMAT(name) &format_##name,
#include "telemetry/formats/formats.def"
#undef FORMAT
};

enum { RECOGNISED_BYTES = 1 << 18 };

static bool text_matches(size_t format, const line_reader *in)
{
    static GRegex *compiled[G_N_ELEMENTS(formats)];
    text_range head = line_reader_ahead(in);
    const GRegexCompileFlags flags =
        G_REGEX_RAW | G_REGEX_OPTIMIZE | G_REGEX_MULTILINE | G_REGEX_NEWLINE_ANYCRLF;
#pragma omp critical(patterns)
    if (!compiled[format])
        compiled[format] = g_regex_new(formats[format]->pattern, flags, 0, NULL);
    return g_regex_match_full(compiled[format], head.begin,
                              MIN(head.end - head.begin, RECOGNISED_BYTES), 0, 0, NULL, NULL);
}

static const log_format *choose(const telemetry_log *log, const h5_file *file,
                                const line_reader *in, GError **error)
{
    const char *wanted = log->options->format, *names[G_N_ELEMENTS(formats)];
    /* Only a plain delimited log has columns to point out. */
    if (!wanted && (log->options->time_column || log->options->device_column))
        wanted = format_delimited.name;
    for (size_t i = 0; i < G_N_ELEMENTS(formats); i++) {
        const log_format *format = formats[i];
        names[i] = format->name;
        if (file ? !format->read_h5 : !format->read)
            continue;
        if (wanted ? g_str_equal(wanted, format->name)
            : file ? format->recognise_h5(file)
                   : !format->pattern || text_matches(i, in))
            return format;
    }
    g_autofree char *hint = wanted ? error_suggestion(wanted, names, G_N_ELEMENTS(names)) : NULL;
    if (wanted)
        error_set_at(error, log->path, 0, "no format '%s' for this kind of file%s", wanted, hint);
    else
        error_set_at(error, log->path, 0,
                     "this HDF5 file is neither a recording nor a Slurm profile");
    return NULL;
}

static bool parse_as(telemetry_log *log, const char *path, bool binary, GError **error)
{
    g_autoptr(h5_file) file = binary ? h5_open(path, error) : NULL;
    g_autoptr(line_reader) in = binary ? NULL : line_reader_open(path, error);
    const log_format *format = file || in ? choose(log, file, in, error) : NULL;
    if (!format)
        return false;
    log->format = format->name;
    bool read = file ? format->read_h5(log, file, error)
                     : format->read(log, in, error) && line_reader_finish(in, error);
    return read && (!log->refusal ||
                    error_at(error, path, in ? line_reader_number(in) : 0, "%s", log->refusal));
}

static bool parse(telemetry_log *log, const char *path, GError **error)
{
    bool binary, read;
    /* Most builds of HDF5 allow one thread at a time. */
#pragma omp critical(hdf5)
    {
        binary = h5_recognise(path);
        read = binary && parse_as(log, path, true, error);
    }
    return binary ? read : parse_as(log, path, false, error);
}

static bool check(const telemetry_log *log, GError **error)
{
    if (log->ambiguous_date)
        return error_at(error, log->path, 0,
                        "'%s' may have the day or the month first; give --date-order or a "
                        "recipe's date_order: dmy, mdy or ymd",
                        log->ambiguous_date);
    if (!log->series->len)
        return error_at(error, log->path,
                        log->skipped->len ? g_array_index(log->skipped, size_t, 0) : 0,
                        "this looks like %s output, but it holds no readings", log->format);
    g_autoptr(GHashTable) names = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < log->series->len; i++) {
        char *name = ((series *)log->series->pdata[i])->name;
        if (!g_hash_table_add(names, name))
            return error_at(error, log->path, 0, "two series would be named '%s'", name);
    }
    return true;
}

/* Beyond this, a double no longer tells milliseconds apart, and sums of times may overflow. */
static bool check_times(const telemetry_log *log, GError **error)
{
    const double farthest_s = 1e12;
    for (guint i = 0; i < log->series->len; i++) {
        const series *each = log->series->pdata[i];
        double time_s =
            -each->extent.start > each->extent.end ? each->extent.start : each->extent.end;
        if (fabs(time_s) > farthest_s)
            return error_at(error, log->path, 0, "'%s' has a time of %g s, and the limit is %g",
                            each->name, time_s, farthest_s);
    }
    return true;
}

telemetry_log *log_read(const char *path, const log_options *options, GError **error)
{
    g_autoptr(telemetry_log) log = log_new(path, options);
    if (!parse(log, path, error))
        return NULL;
    /* A later date has shown how to read the first ones. */
    if (log->ambiguous_date && log->order && g_file_test(path, G_FILE_TEST_IS_REGULAR)) {
        date_order order = log->order;
        log_free(log);
        log = log_new(path, options);
        log->order = order;
        if (!parse(log, path, error))
            return NULL;
    }
    if (!check(log, error))
        return NULL;
    if (log->clock == STAMP_NONE && log->options->period_s > 0) {
        log->clock = STAMP_RELATIVE;
        log_retime(log, log->options->period_s, 0);
    } else {
        log_settle(log);
    }
    return check_times(log, error) ? g_steal_pointer(&log) : NULL;
}
