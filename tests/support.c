#include "support.h"

#include "base/error.h"

#include <ftw.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

static char *scratch_folder;

static int remove_entry(const char *path, G_GNUC_UNUSED const struct stat *info,
                        G_GNUC_UNUSED int kind, G_GNUC_UNUSED struct FTW *walk)
{
    return remove(path);
}

static void remove_scratch_folder(void)
{
    nftw(scratch_folder, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}

const char *scratch_file(const char *name, const char *text)
{
    if (!scratch_folder) {
        scratch_folder = g_dir_make_tmp("evowatt-test-XXXXXX", NULL);
        atexit(remove_scratch_folder);
    }
    g_autofree char *path = g_build_filename(scratch_folder, name, NULL);
    if (text)
        assert_true(g_file_set_contents(path, text, -1, NULL));
    return g_intern_string(path);
}

void support_check_close(double actual, double expected, double tolerance, const char *file,
                         int line)
{
    if (actual == expected || fabs(actual - expected) <= tolerance * fmax(1.0, fabs(expected)))
        return;
    print_error("%.17g is not within %g of %.17g\n", actual, tolerance, expected);
    _fail(file, line);
}

void support_check_refused(GError **error, const char *part, const char *file, int line)
{
    if (!g_error_matches(*error, EVOWATT_ERROR, ERROR_INPUT) || !strstr((*error)->message, part)) {
        print_error("expected a refusal with \"%s\", got \"%s\"\n", part,
                    *error ? (*error)->message : "no error");
        _fail(file, line);
    }
    g_clear_error(error);
}
