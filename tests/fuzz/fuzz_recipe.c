/* The input is a recipe, then the logs a.log, b.log and c.log, each after a form feed. */
#include "fuzz.h"

static bool stays_in_folder(const recipe *plan)
{
    g_autofree char *own = g_path_get_dirname(plan->path);
    for (guint i = 0; i < plan->logs->len; i++)
        for (GStrv path = ((log_request *)plan->logs->pdata[i])->paths; *path; path++) {
            g_autofree char *folder = g_path_get_dirname(*path);
            if (!g_str_equal(folder, own))
                return false;
        }
    return true;
}

bool fuzz_one(const char *data, G_GNUC_UNUSED size_t size, GError **error)
{
    static const char *const names[] = {"recipe.yaml", "a.log", "b.log", "c.log"};
    g_auto(GStrv) parts = g_strsplit(data, "\f", G_N_ELEMENTS(names));
    const char *paths[G_N_ELEMENTS(names)];
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        const char *text = i < g_strv_length(parts) ? parts[i] : "";
        paths[i] = fuzz_file(names[i], text, strlen(text));
    }
    const recipe_defaults defaults = {0};
    g_autoptr(recipe) plan = recipe_read(paths[0], &defaults, error);
    return plan && (!stays_in_folder(plan) || fuzz_align(plan, error));
}
