#include "base/file.h"
#include "base/yaml.h"
#include "cli/campaign.h"
#include "cli/cli.h"
#include "cli/placement.h"
#include "cli/session.h"
#include "telemetry/recording.h"

#include <errno.h>
#include <unistd.h>

static const double flush_every_s = 1;
/* A node's other tasks may start this much later than the first, which could be over by then. */
static const double joining_s = 1;
/* The command waits this long for first samples, so that counters have a value from before it. */
static const double first_sample_patience_s = 0.25;

typedef struct {
    sensor_settings *settings;
    placement place;
    const char *out;
    bool overwrite;
} recorder;

static void print_metrics(const GArray *channels)
{
    for (guint i = 0; i < channels->len; i++) {
        const channel *each = &g_array_index(channels, channel, i);
        guint devices = 0, first = channels->len;
        for (guint j = 0; j < channels->len; j++)
            if (g_str_equal(g_array_index(channels, channel, j).metric, each->metric)) {
                first = MIN(first, j);
                devices++;
            }
        if (first != i)
            continue;
        printf("  %-32s %-6s %s", each->metric, each->unit ? each->unit : "-",
               series_kind_names[each->kind]);
        if (devices > 1)
            printf(", on %s and %u more", each->device, devices - 1);
        else if (each->device)
            printf(", on %s", each->device);
        putchar('\n');
    }
}

/* Takes one sample from each sensor, around a command that never runs. */
static bool list(sensor_settings *settings, GError **error)
{
    g_auto(session) probe = {0};
    if (!session_open(&probe, &(session_plan){.command = (char *[]){"/bin/sh", NULL}}, settings,
                      error))
        return false;
    sampler_start(probe.sensors, SENSOR_TIMEOUT_S + 1);
    g_autoptr(GHashTable) firsts =
        g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)sensor_sample_free);
    for (sensor_sample *next; (next = sampler_take(probe.sensors));)
        if (g_hash_table_contains(firsts, next->sensor))
            sensor_sample_free(next);
        else
            g_hash_table_insert(firsts, next->sensor, next);
    for (size_t i = 0; i < sampler_count(probe.sensors); i++) {
        sensor_status each = sampler_status(probe.sensors, i);
        const sensor_sample *first = g_hash_table_lookup(firsts, each.name);
        printf("%s: %s\n", each.name,
               first && first->added->len ? "available"
               : each.absent              ? "absent"
                                          : "denied or failing");
        if (each.message)
            printf("  %s\n", each.message);
        if (first && first->note)
            printf("  %s\n", first->note);
        if (first)
            print_metrics(first->added);
    }
    if (!settings->meter)
        puts("meter: give --meter NAME=COMMAND");
    if (!settings->pdu)
        puts("pdu: give --pdu HOST");
    if (!settings->ganglia)
        puts("ganglia: give --ganglia HOST");
    return true;
}

/* A full disk is reported once and retried, and never ends the command. */
static void save(session *run, recording *file, bool *failing)
{
    for (sensor_sample *next; (next = session_take(run)); sensor_sample_free(next))
        recording_add(file, next);
    g_autoptr(GError) fault = NULL;
    if (!recording_flush(file, &fault) && !*failing)
        cli_note("%s; samples wait in memory", fault->message);
    *failing = fault != NULL;
}

static bool any_opened(sampler *sensors)
{
    for (size_t i = 0; i < sampler_count(sensors); i++)
        if (sampler_status(sensors, i).opened)
            return true;
    return false;
}

static bool record_run(const recorder *self, session *run, const session_plan *plan,
                       const char *path, const char *workload, GError **error)
{
    if (!session_open(run, plan, self->settings, error))
        return false;
    session_explain(run);
    if (!any_opened(run->sensors))
        return error_failed(error, "there is no sensor to record");
    g_autoptr(recording) file = recording_create(path, workload, self->place.node, error);
    if (!file)
        return false;
    sampler_start(run->sensors, first_sample_patience_s);
    session_release(run);
    double joined_s = clock_monotonic_s() + joining_s;
    bool failing = false;
    do
        save(run, file, &failing);
    while (session_wait(run, clock_monotonic_s() + flush_every_s));
    /* After a failure, the launcher must hear of it at once. */
    while (self->place.shared && (clock_monotonic_s() < joined_s || placement_others_run()) &&
           !run->status && !run->interruption && !run->expired) {
        session_wait(run, clock_monotonic_s() + 0.1);
        save(run, file, &failing);
    }
    save(run, file, &failing);
    sampler_stop(run->sensors);
    save(run, file, &failing);
    return recording_finish(file, run->status, error);
}

static int record_command(const recorder *self, const session_plan *plan, const char *workload,
                          GError **error)
{
    g_autofree char *path = placement_path(&self->place, self->out);
    g_autofree char *program = plan->command ? g_path_get_basename(plan->command[0]) : NULL;
    workload = workload ? workload : program ? program : "node";
    if (!*workload || strlen(workload) > RECORDING_LONGEST_NAME ||
        !g_utf8_validate(workload, -1, NULL))
        return error_input(error, "--workload: expected 1 to %d bytes of UTF-8",
                           RECORDING_LONGEST_NAME);
    if (g_str_has_suffix(path, ".csv"))
        return error_at(error, path, 0,
                        "a recording is HDF5, so name it .h5; 'evowatt align' makes CSV of it");
    if (g_file_test(path, G_FILE_TEST_EXISTS) && !g_file_test(path, G_FILE_TEST_IS_REGULAR))
        return error_at(error, path, 0, "not a regular file");
    if (g_file_test(path, G_FILE_TEST_EXISTS) && !self->overwrite)
        return error_at(error, path, 0, "exists; give another --out, or --overwrite");
    g_auto(session) run = {0};
    if (record_run(self, &run, plan, path, workload, error))
        session_die_by(run.fatal_signal);
    return run.status;
}

static char *path_of(const recorder *self, const campaign_run *run)
{
    g_autofree char *path = g_strdup_printf("%s/%s.h5", self->out, run->name);
    return placement_path(&self->place, path);
}

/* A run gets its name only once it has succeeded, so no crashed workload gets into a table. */
static bool record_step(const recorder *self, const campaign_run *step, size_t *failures,
                        GError **error)
{
    g_autofree char *path = path_of(self, step), *partial = g_strconcat(path, ".partial", NULL);
    session_plan plan = {(char *[]){"/bin/sh", "-c", step->script, NULL}, step->limit_s, true};
    g_auto(session) run = {0};
    if (!record_run(self, &run, &plan, partial, step->workload, error))
        return false;
    if (run.interruption)
        cli_note("stopped during %s; the same command goes on from there", step->name);
    session_die_by(run.interruption);
    if (run.status == 0)
        return file_commit(partial, path, error);
    cli_note("%s failed with status %d; its samples are in %s", step->name, run.status, partial);
    ++*failures;
    return true;
}

static bool record_campaign(const recorder *self, const GArray *runs, GError **error)
{
    if (g_mkdir_with_parents(self->out, 0777) != 0)
        return error_at(error, self->out, 0, "cannot make the folder: %s", g_strerror(errno));
    size_t failures = 0, skipped = 0;
    for (guint i = 0; i < runs->len; i++) {
        const campaign_run *step = &g_array_index(runs, campaign_run, i);
        g_autofree char *served = path_of(self, step->idle ? step + 1 : step);
        if (!self->overwrite && g_file_test(served, G_FILE_TEST_EXISTS)) {
            skipped++;
            continue;
        }
        cli_note("recording %s (%u of %u)", step->name, i + 1, runs->len);
        if (!record_step(self, step, &failures, error))
            return false;
    }
    if (skipped)
        cli_note("%zu of %u runs were already in %s; --overwrite records them again", skipped,
                 runs->len, self->out);
    return !failures ||
           error_failed(error, "%zu of %u runs failed; the same command tries those again",
                        failures, runs->len);
}

static bool names_campaign(GStrv arguments)
{
    return arguments[0] && !arguments[1] && yaml_names_file(arguments[0]);
}

static int run(const cli_command *command, char **argv, GError **error)
{
    g_autofree char *out = NULL, *workload = NULL, *limit = NULL;
    gboolean overwrite = false, listing = false;
    const GOptionEntry own[] = {
        {"out", 0, 0, G_OPTION_ARG_FILENAME, &out, "The recording, or a campaign's folder", "PATH"},
        {"workload", 0, 0, G_OPTION_ARG_FILENAME, &workload,
         "The label of its rows, if not the program's name", "NAME"},
        {"time", 0, 0, G_OPTION_ARG_FILENAME, &limit, "Stop after this long", "TIME"},
        {"overwrite", 0, 0, G_OPTION_ARG_NONE, &overwrite, "Replace earlier recordings", NULL},
        {"list", 0, 0, G_OPTION_ARG_NONE, &listing,
         "Show what this machine offers, and how to get what it does not", NULL},
        {0}};
    g_autoptr(sensor_settings) settings = sensor_settings_new();
    g_autofree GOptionEntry *options = sensor_settings_options(settings, own);
    g_auto(GStrv) arguments = cli_parse(command, argv, options, error);
    if (!arguments)
        return 0;
    recorder self = {settings, placement_find(), out, overwrite};
    bool campaign = names_campaign(arguments);
    /* One task's counters would miss the others' work. */
    settings->whole_node = self.place.shared && !campaign;
    g_autoptr(GArray) runs = campaign ? campaign_read(arguments[0], settings, error) : NULL;
    session_plan plan = {.command = *arguments ? arguments : NULL};
    if (!(campaign ? runs != NULL : session_check_command(plan.command, argv, error)) ||
        !sensor_settings_check(settings, error) ||
        !session_parse_limit(limit, &plan.limit_s, error))
        return 0;

    if (listing)
        list(settings, error);
    else if (!out)
        (void)error_input(error, "give --out: the file to record into, or a campaign's folder");
    else if (campaign && (workload || limit))
        (void)error_input(error, "a campaign takes its workloads' names and times from its file");
    else if (self.place.first && campaign)
        record_campaign(&self, runs, error);
    else if (self.place.first)
        return record_command(&self, &plan, workload, error);
    else if (plan.command && !campaign) {
        placement_join();
        session_become(plan.command, error);
    }
    return 0;
}

const cli_command cli_record = {"record",
                                "--out PATH [-- COMMAND... | CAMPAIGN.yaml]",
                                "Record this machine's telemetry while a command runs",
                                0,
                                G_MAXINT,
                                run};
