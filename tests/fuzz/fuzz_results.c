/* The input names one of three small searches on its first line, and then edits that one's folder
 * for `report`, `scale` and `status` to read. An edit starts with the letter of a file. For JSON, a
 * path and a value follow, as in "s/layout/ranks=4": "#2" is an object's third member, and no value
 * deletes. For CSV, a row to add follows. */
#include "fuzz.h"

#include "report/report.h"
#include "search/scaling.h"
#include "search/search.h"
#include "search/status.h"
#include "support.h"

#include <math.h>

static const char letters[] = "sptfh";
static const char *const files[] = {"summary.json", "plots.json",  "status.json",
                                    "front.csv",    "history.csv", "model.json"};
enum { JSON_FILES = 3, FILES = G_N_ELEMENTS(files) };

static const struct {
    const char *name, *job;
} searches[] = {{"staged", "stages: [{target: part, inputs: [a]}, {target: y}]"},
                {"network", "target: y\nmethod: nn\nhidden-nodes: 2"},
                {"grey", "target: y\nmethod: grey\nhidden-nodes: 2"}};

static void ignore_note(G_GNUC_UNUSED const char *sentence)
{
}

static void ignore_progress(G_GNUC_UNUSED const search_progress *now)
{
}

/* The search's folder. It is run when first asked for. */
static const char *search_folder(size_t number)
{
    static const char *folders[G_N_ELEMENTS(searches)];
    if (folders[number])
        return folders[number];
    g_autoptr(GString) text = g_string_new("workload,a,b,part,y [W]\n");
    for (int r = 0; r < 24; r++)
        g_string_append_printf(text, "w%d,%d,%d,%d,%g\n", r / 6, r % 5, r % 7, 2 * (r % 5) + r % 2,
                               9 + 2 * (r % 5) + sqrt(r % 7));
    scratch_file("table.csv", text->str);
    g_string_printf(text, "table: table.csv\nout: %s\ngenerations: 2\nislands: 2\nthreads: 1\n%s\n",
                    searches[number].name, searches[number].job);
    g_autoptr(job) whole = fuzz_job(text->str, text->len, NULL);
    static const volatile sig_atomic_t never;
    g_autoptr(json_t) summary = NULL;
    g_autoptr(GError) error = NULL;
    search_run(whole, &(search_listener){ignore_note, ignore_progress, &never}, &summary, &error);
    g_assert_no_error(error);
    return folders[number] = scratch_file(searches[number].name, NULL);
}

static const char *member_name(json_t *object, const char *step)
{
    void *member = *step == '#' ? json_object_iter(object) : NULL;
    for (size_t n = member ? strtoul(step + 1, NULL, 10) % json_object_size(object) : 0; n; n--)
        member = json_object_iter_next(object, member);
    return member ? json_object_iter_key(member) : step;
}

/* Takes `value`. */
static void edit_json(json_t *at, GStrv path, json_t *value)
{
    if (!*path) {
        json_decref(value);
        return;
    }
    size_t index = strtoul(*path, NULL, 10) % MAX(json_array_size(at), 1);
    g_autofree char *name = g_strdup(member_name(at, *path));
    bool is_array = json_is_array(at);
    if (path[1])
        edit_json(is_array ? json_array_get(at, index) : json_object_get(at, name), path + 1,
                  value);
    else if (is_array)
        value ? json_array_set_new(at, index, value) : json_array_remove(at, index);
    else
        value ? json_object_set_new(at, name, value) : json_object_del(at, name);
}

static void copy_edited(const char *folder, size_t file, GStrv edits)
{
    g_autofree char *path = g_build_filename(folder, files[file], NULL), *text = NULL;
    g_assert(g_file_get_contents(path, &text, NULL, NULL));
    g_autoptr(json_t) json = file < JSON_FILES ? json_loads(text, 0, NULL) : NULL;
    g_autoptr(GString) out = g_string_new(text);
    for (GStrv edit = edits; *edit; edit++) {
        if (!**edit || **edit != letters[file])
            continue;
        g_string_append_printf(out, "%s\n", *edit + 1);
        g_auto(GStrv) sides = g_strsplit(*edit, "=", 2);
        g_auto(GStrv) steps = g_strsplit(sides[0], "/", 0);
        if (json && sides[1])
            edit_json(json, steps + 1, json_loads(sides[1], JSON_DECODE_ANY, NULL));
    }
    if (json)
        g_assert(json_dump_file(json, scratch_file(files[file], NULL), JSON_COMPACT) == 0);
    else
        fuzz_file(files[file], out->str, out->len);
}

bool fuzz_one(const char *data, G_GNUC_UNUSED size_t size, GError **error)
{
    size_t number = G_N_ELEMENTS(searches) - 1;
    while (number && *data != *searches[number].name)
        number--;
    g_auto(GStrv) edits = g_strsplit(data + strcspn(data, "\n"), "\n", 0);
    for (size_t file = 0; file < FILES; file++)
        copy_edited(search_folder(number), file, edits);

    const char *page = scratch_file("report.html", NULL);
    g_autofree char *edited = g_path_get_dirname(page);
    const char *both[] = {search_folder(number), edited, NULL};
    g_autoptr(json_t) status = status_read(edited, error);
    if (!status || !report_write(both + 1, page, error) || !report_write(both, page, error))
        return false;
    g_autoptr(scaling_study) study = scaling_read(both, 2, error);
    return study != NULL;
}
