#include "cli/campaign.h"

#include "telemetry/recording.h"

#include <math.h>

enum { MOST_REPEATS = 1000 };

/* What the file sets for all workloads, and a workload may set for itself. */
typedef struct {
    double repeats, idle_s, limit_s;
} pacing;

static void clear_run(gpointer data)
{
    campaign_run *self = data;
    g_free(self->name);
    g_free(self->workload);
    g_free(self->script);
}

static bool read_pacing(const yaml_value *map, pacing *self, GError **error)
{
    const yaml_value *repeats = yaml_find(map, "repeats");
    if (!yaml_number(repeats, &self->repeats, error))
        return false;
    if (self->repeats < 1 || self->repeats > MOST_REPEATS || self->repeats != floor(self->repeats))
        return yaml_fail(repeats, error, "'repeats' must be a whole number from 1 to %d",
                         MOST_REPEATS);
    return yaml_duration(yaml_find(map, "idle"), &self->idle_s, error) &&
           yaml_duration(yaml_find(map, "time"), &self->limit_s, error);
}

/* The commands run side by side, in the job file's folder, and end if the recorder is killed. */
static char *script_for(const yaml_value *run, GError **error)
{
    g_auto(GStrv) commands = NULL;
    if (!yaml_texts(run, &commands, error))
        return NULL;
    if (!*commands) {
        (void)yaml_fail(run, error, "expected a command, or a list of commands to run at once");
        return NULL;
    }
    g_autofree char *file = g_canonicalize_filename(run->path, NULL);
    g_autofree char *folder = g_path_get_dirname(file), *quoted_folder = g_shell_quote(folder);
    GString *script = g_string_new(NULL);
    g_string_printf(script, "trap 'kill 0' ALRM; cd %s || exit; started=; status=0\n",
                    quoted_folder);
    for (GStrv command = commands; *command; command++) {
        g_autofree char *quoted = g_shell_quote(*command);
        g_string_append_printf(script, "sh -c %s & started=\"$started $!\"\n", quoted);
    }
    g_string_append(script, "for each in $started; do wait $each || status=$?; done; exit $status");
    return g_string_free(script, FALSE);
}

/* Adds the workload's run of round `number`, if it has one. */
static bool add_run(GArray *runs, const yaml_value *workload, pacing pace, int number,
                    GError **error)
{
    static const char *const keys[] = {"run", "repeats", "idle", "time", NULL};
    const char *name = workload->key;
    if (!g_regex_match_simple("^\\w[\\w+-]*\\z", name, 0, 0) ||
        strlen(name) > RECORDING_LONGEST_NAME)
        return yaml_fail(workload, error, "'%s' names a file, so use letters, digits, _, + and -",
                         name);
    const yaml_value *run = workload;
    if (workload->shape == YAML_IS_MAP &&
        !(yaml_check_keys(workload, keys, error) && read_pacing(workload, &pace, error) &&
          (run = yaml_require(workload, "run", error))))
        return false;
    if (number > pace.repeats)
        return true;
    char *script = script_for(run, error);
    if (!script)
        return false;
    if (pace.idle_s > 0) {
        campaign_run gap = {g_strdup_printf("%s.%d.idle", name, number), g_strdup("idle"),
                            g_strdup("exec sleep 2000000000"), pace.idle_s, true};
        g_array_append_val(runs, gap);
    }
    campaign_run made = {g_strdup_printf("%s.%d", name, number), g_strdup(name), script,
                         pace.limit_s, false};
    g_array_append_val(runs, made);
    return true;
}

GArray *campaign_read(const char *path, sensor_settings *settings, GError **error)
{
    static const char *const keys[] = {"workloads", "repeats", "idle", "time", NULL};
    g_autoptr(yaml_value) root = yaml_load(path, error);
    pacing pace = {.repeats = 1};
    const yaml_value *workloads = NULL;
    if (!root || !sensor_settings_read(settings, root, keys, error) ||
        !read_pacing(root, &pace, error) || !(workloads = yaml_require(root, "workloads", error)))
        return NULL;
    if (workloads->shape != YAML_IS_MAP || !workloads->count) {
        (void)yaml_fail(workloads, error, "'workloads': expected lines of NAME: COMMAND");
        return NULL;
    }
    g_autoptr(GArray) runs = g_array_new(FALSE, FALSE, sizeof(campaign_run));
    g_array_set_clear_func(runs, clear_run);
    /* Round by round, so that a drift, such as the room's warming, falls on all workloads alike. */
    for (guint number = 1, before = G_MAXUINT; runs->len != before; number++) {
        before = runs->len;
        for (size_t i = 0; i < workloads->count; i++)
            if (!add_run(runs, workloads->items[i], pace, (int)number, error))
                return NULL;
    }
    return g_steal_pointer(&runs);
}
