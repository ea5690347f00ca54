#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static size_t line_of(const char *text, const char *position)
{
    size_t line = 1;
    for (; text < position; text++)
        line += *text == '\n';
    return line;
}

char *file_read_text(const char *path, size_t limit_bytes, GError **error)
{
    FILE *file = fopen(path, "rb");
    if (!file) {
        error_set_at(error, path, 0, "%s", g_strerror(errno));
        return NULL;
    }
    g_autoptr(GString) text = g_string_new(NULL);
    char block[16384];
    for (size_t got; text->len <= limit_bytes && (got = fread(block, 1, sizeof block, file));)
        g_string_append_len(text, block, (gssize)got);
    int cause = ferror(file) ? errno : 0;
    fclose(file);

    const char *bad;
    if (cause)
        error_set_at(error, path, 0, "%s", g_strerror(cause));
    else if (text->len > limit_bytes)
        error_set_at(error, path, 0, "larger than the limit of %zu bytes", limit_bytes);
    else if (!g_utf8_validate_len(text->str, text->len, &bad))
        error_set_at(error, path, line_of(text->str, bad), "not UTF-8 text; save it as UTF-8");
    else
        return g_strdup(text->str + (g_str_has_prefix(text->str, "\xEF\xBB\xBF") ? 3 : 0));
    return NULL;
}

/* A link is written through, not replaced. */
static char *destination(const char *path)
{
    char resolved[PATH_MAX];
    return g_strdup(realpath(path, resolved) ? resolved : path);
}

bool file_check_destination(const char *path, GError **error)
{
    g_autofree char *folder = g_path_get_dirname(path);
    if (!g_file_test(folder, G_FILE_TEST_IS_DIR))
        return error_at(error, path, 0, "cannot write: there is no folder '%s'", folder);
    return !g_file_test(path, G_FILE_TEST_EXISTS) || g_file_test(path, G_FILE_TEST_IS_REGULAR) ||
           error_at(error, path, 0, "cannot write: it is a folder, a device or a pipe");
}

bool file_is_same(const char *one, const char *other)
{
    struct stat a, b;
    return stat(one, &a) == 0 && stat(other, &b) == 0 && a.st_dev == b.st_dev &&
           a.st_ino == b.st_ino;
}

char *file_draft_name(const char *path)
{
    g_autofree char *real = destination(path);
    return g_strconcat(real, ".tmp", NULL);
}

static bool discard(const char *draft, const char *path, GError **error)
{
    int cause = errno;
    unlink(draft);
    return error_failed(error, "%s: cannot write: %s", path, g_strerror(cause));
}

bool file_replace(const char *path, const char *text, GError **error)
{
    if (!file_check_destination(path, error))
        return false;
    g_autofree char *draft = file_draft_name(path);
    FILE *file = fopen(draft, "wb");
    if (!file)
        return discard(draft, path, error);
    bool written = fputs(text, file) != EOF;
    if (fclose(file) != 0 || !written)
        return discard(draft, path, error);
    return file_commit(draft, path, error);
}

static bool sync_path(const char *path)
{
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return false;
    bool synced = fsync(descriptor) == 0;
    return close(descriptor) == 0 && synced;
}

bool file_commit(const char *draft, const char *path, GError **error)
{
    if (!file_check_destination(path, error)) {
        unlink(draft);
        return false;
    }
    g_autofree char *real = destination(path);
    if (!sync_path(draft) || rename(draft, real) != 0)
        return discard(draft, path, error);
    /* Some network file systems cannot sync a folder; the file is whole either way. */
    g_autofree char *folder = g_path_get_dirname(real);
    sync_path(folder);
    return true;
}
