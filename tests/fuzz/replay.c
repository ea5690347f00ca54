/* A harness without libFuzzer. Each argument is an input, or a folder of them. Any may be refused,
 * but for the seeds, which would otherwise stop leading a fuzzer anywhere. */
#include "fuzz.h"

static void replay(const char *path)
{
    g_autoptr(GDir) folder = g_dir_open(path, 0, NULL);
    for (const char *name; folder && (name = g_dir_read_name(folder));) {
        g_autofree char *member = g_build_filename(path, name, NULL);
        replay(member);
    }
    if (folder)
        return;
    g_printerr("%s\n", path);
    g_autofree char *data = NULL;
    size_t size;
    g_assert(g_file_get_contents(path, &data, &size, NULL));
    g_autoptr(GError) refusal = fuzz_run(data, size);
    if (refusal && g_str_has_prefix(path, "seeds/"))
        g_error("%s", refusal->message);
}

int main(int argc, char **argv)
{
    g_log_set_always_fatal(G_LOG_LEVEL_CRITICAL | G_LOG_LEVEL_WARNING);
    for (int i = 1; i < argc; i++)
        replay(argv[i]);
    return 0;
}
