/* Nsight Compute's CSV, which is recognised only to be refused for the right reason. */
#include "telemetry/formats/text.h"

static bool refuse(telemetry_log *log, line_reader *in, GError **error)
{
    g_autoptr(GString) buffer = g_string_new(NULL);
    for (const char *line; (line = text_read_line(log, in, buffer));)
        if (g_str_has_prefix(line, "==ERROR=="))
            return line_reader_fail(in, error, "the profiler failed: %s", line);
    return error_at(
        error, log->path, 0,
        "Nsight Compute's output has no times, and replays kernels, so it cannot be aligned");
}

const log_format format_ncu = {
    .name = "ncu", .pattern = "^==(PROF|ERROR)== |^\"ID\",\"Process ID\",", .read = refuse};
