#include "base/number.h"
#include "cli/cli.h"
#include "cli/fit_output.h"

enum { DEFAULT_RANK_TIMEOUT_S = 120 };

static volatile sig_atomic_t interrupted;

static void interrupt(G_GNUC_UNUSED int number)
{
    interrupted = 1;
}

static void catch_signals(void)
{
    struct sigaction action = {.sa_handler = interrupt, .sa_flags = SA_RESTART};
    sigaction(SIGINT, &action, NULL);
    sigaction(SIGTERM, &action, NULL);
    sigaction(SIGUSR1, &action, NULL);
}

static void report_lost_rank(int rank, double silent_s)
{
    cli_note("rank %d has been silent for %g s, so the job ends. Run it again to go on from the "
             "last checkpoint.",
             rank, silent_s);
}

static bool watch_ranks(GError **error)
{
    double patience_s = DEFAULT_RANK_TIMEOUT_S;
    const char *given = g_getenv("EVOWATT_RANK_TIMEOUT");
    if (given && (!number_parse_duration(given, &patience_s) || patience_s < 1 || patience_s > 1e9))
        (void)error_input(error, "EVOWATT_RANK_TIMEOUT: expected a time of 1s or more, found '%s'",
                          given);
    if (!comm_agree(error))
        return false;
    if (!comm_watch(patience_s, report_lost_rank) && comm_rank() == 0)
        cli_note("Warning: this MPI lacks MPI_THREAD_MULTIPLE, so a silent rank goes unnoticed.");
    return true;
}

/* What the command line gives for one setting. */
typedef struct {
    gboolean on, off;
    GStrv values;
} given_option;

/* Lists add up when they are repeated. Of other values the last counts, so that a script's caller
 * can override it. */
static char *option_text(const setting *which, const given_option *given)
{
    if (!given->values)
        return g_strdup(given->off ? "false" : given->on ? "true" : NULL);
    return which->type == SETTING_NAMES ? g_strjoinv(",", given->values)
                                        : g_strdup(given->values[g_strv_length(given->values) - 1]);
}

static job *read_command_line(const cli_command *self, char **argv, GError **error)
{
    size_t count = 0;
    while (settings_table[count].name)
        count++;
    g_autofree GOptionEntry *options = g_new0(GOptionEntry, 2 * count + 1);
    g_autofree given_option *given = g_new0(given_option, count);
    g_autoptr(GPtrArray) words = g_ptr_array_new_with_free_func(g_free);
    for (size_t i = 0, negations = 0; i < count; i++) {
        const setting *each = &settings_table[i];
        bool is_flag = each->type == SETTING_FLAG;
        g_ptr_array_add(words, setting_describe(each));
        options[i] =
            (GOptionEntry){.long_name = each->name,
                           .arg = is_flag ? G_OPTION_ARG_NONE : G_OPTION_ARG_FILENAME_ARRAY,
                           .arg_data = is_flag ? (void *)&given[i].on : &given[i].values,
                           .description = words->pdata[words->len - 1],
                           .arg_description = each->placeholder};
        if (!is_flag)
            continue;
        g_ptr_array_add(words, g_strconcat("no-", each->name, NULL));
        options[count + negations++] = (GOptionEntry){.long_name = words->pdata[words->len - 1],
                                                      .flags = G_OPTION_FLAG_HIDDEN,
                                                      .arg_data = &given[i].off};
    }
    g_auto(GStrv) arguments = cli_parse(self, argv, options, error);
    g_autoptr(GPtrArray) texts = g_ptr_array_new_with_free_func(g_free);
    for (size_t i = 0; i < count; i++) {
        g_ptr_array_add(texts, arguments ? option_text(&settings_table[i], &given[i]) : NULL);
        g_strfreev(given[i].values);
    }
    return arguments ? job_load(arguments[0], (const char *const *)texts->pdata, error) : NULL;
}

static int run(const cli_command *self, char **argv, GError **error)
{
    /* The options come first, since --help exits without ending MPI. */
    g_autoptr(job) whole = read_command_line(self, argv, error);
    catch_signals();
    g_autoptr(GError) refusal = NULL;
    if (!comm_start(&refusal)) {
        g_clear_error(error);
        g_propagate_error(error, g_steal_pointer(&refusal));
        return 0;
    }
    if (!comm_agree(error) || !watch_ranks(error))
        return 0;
    search_listener listener = {fit_print_note, fit_print_progress, &interrupted};
    g_autoptr(json_t) summary = NULL;
    bool finished = search_run(whole, &listener, &summary, error);
    /* A search that stopped early shows its best model so far, and keeps its own exit status. */
    g_autoptr(GError) failure = NULL;
    if (summary && !fit_present(summary, job_last(whole)->out, &failure)) {
        if (finished)
            g_propagate_error(error, g_steal_pointer(&failure));
        else
            cli_note("%s", failure->message);
    }
    return 0;
}

const cli_command cli_fit = {"fit",
                             "TABLE --target COLUMN --out DIR | JOB.yaml",
                             "Search for a model of a table's column",
                             1,
                             1,
                             run};
