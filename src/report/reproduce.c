/* A job file that finds the same model again, and the facts of the run. */
#include "report/sections.h"

#include "search/records.h"

/* Those of the stage's settings that shape the model and are not at their defaults. */
static json_t *chosen_settings(const fit_stage *stage, bool of_whole_job)
{
    const json_t *given = json_object_get(stage->facts, "settings");
    settings usual = {0};
    for (const setting *each = settings_table; each->name; each++) {
        bool sets_defaults = g_str_equal(each->name, "method") || g_str_equal(each->name, "preset");
        const char *text[] = {
            sets_defaults ? json_get_text(given, each->name) : setting_default(each, &usual), NULL};
        setting_assign(each, &usual, *text ? text : NULL, NULL);
    }
    g_autoptr(json_t) defaults = settings_to_json(&usual, 0);
    json_object_del(defaults, "method");
    json_object_del(defaults, "preset");
    static const char *const incidental[] = {"time",      "generations",      "patience", "out",
                                             "overwrite", "checkpoint-every", "threads",  NULL};
    json_t *chosen = json_object();
    for (const setting *each = settings_table; each->name; each++) {
        json_t *value = json_object_get(given, each->name);
        if (value && !json_equal(value, json_object_get(defaults, each->name)) &&
            !(each->traits & SETTING_OF_WHOLE_JOB) != of_whole_job &&
            setting_applies(each, &usual) && !g_strv_contains(incidental, each->name))
            json_object_set(chosen, each->name, value);
    }
    settings_clear(&usual);
    return chosen;
}

/* A value in JSON is a value in YAML. */
static void write_map(GString *yaml, json_t *map, const char *first_indent, const char *indent)
{
    const char *key, *lead = first_indent;
    json_t *value;
    json_object_foreach(map, key, value)
    {
        g_autofree char *text = json_dumps(value, JSON_ENCODE_ANY | JSON_REAL_PRECISION(15));
        g_string_append_printf(yaml, "%s%s: %s\n", lead, key, text);
        lead = indent;
    }
}

static char *job_text(const fit_run *run)
{
    fit_stage last = fit_run_last_stage(run);
    const json_t *layout = json_object_get(run->summary, "layout");
    g_autoptr(json_t) top = chosen_settings(&last, true);
    json_object_set(top, "generations", json_object_get(run->summary, "generations"));
    json_object_set(top, "islands", json_object_get(layout, "islands"));
    json_object_set(top, "kernel", json_object_get(layout, "kernel"));
    GString *yaml = g_string_new(NULL);
    write_map(yaml, top, "", "");
    g_string_append(yaml, "stages:\n");
    for (size_t s = 0; s < run->stage_count; s++) {
        fit_stage stage = fit_run_stage(run, s);
        g_autoptr(json_t) own = chosen_settings(&stage, false);
        /* A grey-box model is one stage of a job file, and two of the records. */
        fit_stage next = fit_run_stage(run, s + 1);
        if (s + 1 < run->stage_count && g_str_equal(next.method, "grey")) {
            json_object_update_new(own, chosen_settings(&next, false));
            s++;
        }
        write_map(yaml, own, "  - ", "    ");
    }
    return g_string_free(yaml, FALSE);
}

static void list_fact(GString *page, const char *name, const char *value)
{
    g_string_append_printf(page, "<tr><td>%s</td>", name);
    html_element(page, "td", "%s", value ? value : "");
}

void show_reproduction(GString *page, const fit_run *run)
{
    html_section(page, "Reproduce it",
                 "Save this as <code>again.yaml</code> where the search was started, and run "
                 "<code>evowatt fit again.yaml --out again</code>. With the same data and version, "
                 "any number of ranks and threads gives the same <code>model.json</code>.");
    g_autofree char *yaml = job_text(run);
    html_element(page, "pre", "%s", yaml);
    const json_t *layout = json_object_get(run->summary, "layout");
    const json_t *versions = json_object_get(run->summary, "versions");
    g_autofree char *shape =
        g_strdup_printf("%.0f × %.0f × %.0f", json_get_number(layout, "nodes"),
                        json_get_number(layout, "ranks") / json_get_number(layout, "nodes"),
                        json_get_number(layout, "threads"));
    g_string_append(page, "<table>");
    list_fact(page, "evowatt", json_get_text(versions, "evowatt"));
    list_fact(page, "MPI", json_get_text(versions, "mpi"));
    list_fact(page, "nodes × ranks on each × threads", shape);
    list_fact(
        page, "time spent searching",
        phrase_number(json_get_number(json_object_get(run->summary, "timings"), "searching_s"), "s")
            .text);
    list_fact(page, "candidates tried", phrase_number(records_candidates(run->summary), NULL).text);
    list_fact(page, "hash of the training data", json_get_text(run->summary, "data_hash"));
    g_string_append(page, "</table>");
}
