#include "table/lines.h"

#include <errno.h>
#include <stdio.h>
#include <sys/stat.h>

enum { BLOCK_BYTES = 1 << 20, LONGEST_LINE = 64 << 20 };

struct line_reader {
    char *path;
    FILE *file;   /* NULL in a preview. */
    char *memory; /* Likewise. The buffer, with slack on either side. */
    size_t capacity, number;
    text_range ahead;
    char newline;
    bool drained, cut_short, too_long;
    int cause;
};

static void refill(line_reader *self)
{
    size_t kept = (size_t)(self->ahead.end - self->ahead.begin);
    if (kept >= LONGEST_LINE) {
        self->drained = self->too_long = true;
        self->ahead.begin = self->ahead.end;
        return;
    }
    memmove(self->memory + LINE_SLACK, self->ahead.begin, kept);
    if (kept == self->capacity)
        self->memory = g_realloc(self->memory, (self->capacity *= 2) + 2 * LINE_SLACK);
    char *buffer = self->memory + LINE_SLACK;
    size_t got = fread(buffer + kept, 1, self->capacity - kept, self->file);
    self->cause = ferror(self->file) ? errno : 0;
    self->drained = kept + got < self->capacity;
    self->ahead = (text_range){buffer, buffer + kept + got};
}

line_reader *line_reader_open(const char *path, GError **error)
{
    bool piped = g_str_equal(path, "-");
    FILE *file = piped ? stdin : fopen(path, "rbe");
    if (!file) {
        error_set_at(error, path, 0, "%s", g_strerror(errno));
        return NULL;
    }
    g_autoptr(line_reader) self = g_new(line_reader, 1);
    char *memory = g_malloc0(BLOCK_BYTES + 2 * LINE_SLACK);
    *self = (line_reader){g_strdup(piped ? "standard input" : path), file, memory, BLOCK_BYTES,
                          .ahead = {memory, memory}};
    refill(self);
    size_t size = (size_t)(self->ahead.end - self->ahead.begin);
    self->newline = memchr(self->ahead.begin, '\n', size) ? '\n' : '\r';
    if (size >= 3 && memcmp(self->ahead.begin, "\xEF\xBB\xBF", 3) == 0)
        self->ahead.begin += 3;
    return line_reader_finish(self, error) ? g_steal_pointer(&self) : NULL;
}

void line_reader_free(line_reader *self)
{
    if (!self)
        return;
    if (self->file && self->file != stdin)
        fclose(self->file);
    g_free(self->memory);
    g_free(self->path);
    g_free(self);
}

line_reader *line_reader_preview(const line_reader *self)
{
    line_reader *preview = g_new(line_reader, 1);
    *preview = (line_reader){g_strdup(self->path), .ahead = self->ahead, .newline = self->newline,
                             .drained = true};
    const char *last =
        memrchr(self->ahead.begin, self->newline, (size_t)(self->ahead.end - self->ahead.begin));
    if (last && !self->drained)
        preview->ahead.end = last + 1;
    return preview;
}

text_range line_reader_ahead(const line_reader *self)
{
    return self->ahead;
}

size_t line_reader_estimate(const line_reader *self)
{
    /* Blank lines are not counted, lest a run of them make the file seem to have many. */
    size_t lines = 1, bytes = (size_t)(self->ahead.end - self->ahead.begin);
    for (const char *at = self->ahead.begin, *end;
         (end = memchr(at, self->newline, (size_t)(self->ahead.end - at))); at = end + 1)
        lines += end - at > 1;
    struct stat status;
    if (self->drained || bytes < BLOCK_BYTES / 2 || fstat(fileno(self->file), &status) != 0)
        return lines;
    return MAX(lines, (size_t)(1.1 * (double)lines * (double)status.st_size / (double)bytes));
}

bool line_reader_next_held(line_reader *self, text_range *line)
{
    const char *ending =
        memchr(self->ahead.begin, self->newline, (size_t)(self->ahead.end - self->ahead.begin));
    if (!ending && (!self->drained || self->ahead.begin == self->ahead.end))
        return false;
    self->cut_short = !ending;
    *line = (text_range){self->ahead.begin, ending ? ending : self->ahead.end};
    self->ahead.begin = line->end + (ending != NULL);
    while (line->end > line->begin && line->end[-1] == '\r')
        line->end--;
    self->number++;
    return true;
}

bool line_reader_next(line_reader *self, text_range *line)
{
    while (!line_reader_next_held(self, line)) {
        if (self->drained)
            return false;
        refill(self);
    }
    return true;
}

const char *line_reader_path(const line_reader *self)
{
    return self->path;
}

size_t line_reader_number(const line_reader *self)
{
    return self->number;
}

bool line_reader_cut_short(const line_reader *self)
{
    return self->cut_short;
}

bool line_reader_finish(const line_reader *self, GError **error)
{
    if (self->too_long)
        return error_at(error, self->path, self->number + 1,
                        "the line is longer than the limit of %d bytes", LONGEST_LINE);
    return !self->cause || error_at(error, self->path, 0, "%s", g_strerror(self->cause));
}
