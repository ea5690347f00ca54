#include "base/number.h"
#include "cli/cli.h"
#include "cli/live_meter.h"
#include "cli/session.h"
#include "model/file.h"
#include "table/cell.h"

#include <errno.h>

/* How soon after a turn the sensors have usually answered, and how often to look again. */
static const double first_look_s = 0.005, next_look_s = 0.05;

typedef struct {
    session run;
    live_meter *meter;
    FILE *csv;
    const char *prometheus; /* Or NULL. */
    double period_s, start_s;
    double reached_s; /* The end of the last row. */
    double energy_j, covered_s;
    size_t rows;
    GError *fault; /* The first failure to write. */
} monitor;

static void append_metric(GString *out, const char *name, const char *type, const char *help,
                          double value)
{
    char number[NUMBER_TEXT_SIZE];
    number_format(value, number);
    g_string_append_printf(out, "# HELP %s %s\n# TYPE %s %s\n%s %s\n", name, help, name, type, name,
                           number);
}

/* Without a power, the gauge is left out, so that a stale one is never scraped. */
static void write_prometheus(monitor *self, double power_w)
{
    g_autoptr(GString) text = g_string_new(NULL);
    if (!isnan(power_w))
        append_metric(text, "evowatt_power_watts", "gauge", "Predicted power.", power_w);
    append_metric(text, "evowatt_energy_joules_total", "counter", "Predicted energy.",
                  self->energy_j);
    append_metric(text, "evowatt_covered_seconds_total", "counter",
                  "Time for which there was a prediction.", self->covered_s);
    /* Not file_replace, which syncs the folder too: nothing here needs to outlast a crash. */
    g_file_set_contents_full(self->prometheus, text->str, (gssize)text->len,
                             G_FILE_SET_CONTENTS_CONSISTENT, 0666,
                             self->fault ? NULL : &self->fault);
}

static void write_line(monitor *self, const char *line)
{
    if (self->csv && (fputs(line, self->csv) < 0 || fflush(self->csv) != 0) && !self->fault)
        (void)error_failed(&self->fault, "cannot write the CSV: %s", g_strerror(errno));
}

/* Counters move in steps, so a last sliver of a row takes the power of a whole period. */
static void add_row(monitor *self, double end_s)
{
    double length_s = end_s - self->reached_s;
    time_span window = {MAX(MIN(self->reached_s, end_s - self->period_s), self->start_s), end_s};
    double power_w = live_meter_power(self->meter, window);
    if (!isnan(power_w)) {
        self->energy_j += power_w * length_s;
        self->covered_s += length_s;
    }
    self->reached_s = end_s;
    self->rows++;

    g_autoptr(GString) line = g_string_new(NULL);
    g_string_printf(line, "%.3f,", live_meter_epoch(self->meter, end_s));
    cell_write_number(line, round(power_w * 1e3) / 1e3);
    g_string_append_printf(line, ",%.3f\n", self->energy_j);
    write_line(self, line->str);
    if (self->prometheus)
        write_prometheus(self, power_w);
}

static void take_samples(monitor *self)
{
    for (sensor_sample *next; (next = session_take(&self->run)); sensor_sample_free(next))
        live_meter_add(self->meter, next);
}

/* Rows end on the sensors' turns, which count from `first_turn_s`. */
static void follow(monitor *self, double first_turn_s)
{
    double turn = floor((self->start_s - first_turn_s) / self->period_s + 0.5) + 1;
    for (bool running = true; running;) {
        double due_s = first_turn_s + turn * self->period_s, now_s = clock_monotonic_s();
        running =
            session_wait(&self->run, now_s < due_s ? due_s + first_look_s : now_s + next_look_s);
        /* With no command to look after, a closed pipe ends the run. */
        running &= !self->fault || self->run.plan.command;
        now_s = clock_monotonic_s();
        if (!running)
            sampler_stop(self->run.sensors);
        take_samples(self);
        while ((due_s = first_turn_s + turn * self->period_s) < now_s &&
               (!running || live_meter_ready(self->meter, due_s))) {
            add_row(self, due_s);
            turn++;
        }
        if (!running)
            add_row(self, now_s);
    }
}

static void conclude(monitor *self)
{
    if (self->prometheus)
        write_prometheus(self, NAN);
    double length_s = self->reached_s - self->start_s;
    if (self->covered_s > 0)
        cli_note("predicted energy: %.3f J in %.3f s, a mean of %.3f W", self->energy_j,
                 self->covered_s, self->energy_j / self->covered_s);
    if (self->covered_s < length_s - 1e-6)
        cli_note("%.3f s of %.3f s had no prediction, and are not in the energy",
                 length_s - self->covered_s, length_s);
    if (live_meter_outside(self->meter))
        cli_note("%zu of %zu rows had an input outside the range of the training data",
                 live_meter_outside(self->meter), self->rows);
}

static bool watch(monitor *self, const char *out, GError **error)
{
    double first_turn_s = sampler_start(self->run.sensors, SENSOR_TIMEOUT_S + 1);
    take_samples(self);
    if (!live_meter_match(self->meter, self->run.sensors, error)) {
        session_explain(&self->run);
        return false;
    }
    if (self->prometheus)
        write_prometheus(self, NAN);
    self->csv = out ? fopen(out, "we") : self->prometheus ? NULL : stdout;
    if (out && !self->csv)
        return error_failed(error, "%s: cannot write: %s", out, g_strerror(errno));
    write_line(self, "time [s],power [W],energy [J]\n");
    if (!self->fault) {
        self->reached_s = self->start_s = clock_monotonic_s();
        session_release(&self->run);
        follow(self, first_turn_s);
        conclude(self);
    }
    if (out)
        fclose(self->csv);
    if (self->fault)
        g_propagate_error(error, self->fault);
    return !self->fault;
}

static int run(const cli_command *command, char **argv, GError **error)
{
    g_autofree char *out = NULL, *prometheus = NULL, *limit = NULL;
    gboolean overwrite = false;
    const GOptionEntry own[] = {
        {"out", 0, 0, G_OPTION_ARG_FILENAME, &out, "Write the CSV here, not to stdout", "FILE"},
        {"overwrite", 0, 0, G_OPTION_ARG_NONE, &overwrite, "Replace an earlier --out", NULL},
        {"prometheus", 0, 0, G_OPTION_ARG_FILENAME, &prometheus,
         "Keep a file for Prometheus's textfile collector up to date", "FILE.prom"},
        {"time", 0, 0, G_OPTION_ARG_FILENAME, &limit, "Stop after this long", "TIME"},
        {0}};
    g_autoptr(sensor_settings) settings = sensor_settings_new();
    g_autofree GOptionEntry *options = sensor_settings_options(settings, own);
    g_auto(GStrv) arguments = cli_parse(command, argv, options, error);
    g_autoptr(model) predictor = arguments ? cli_read_model(arguments[0], error) : NULL;
    g_autoptr(live_meter) meter =
        predictor ? live_meter_new(predictor, arguments[0], settings, error) : NULL;
    if (!meter)
        return 0;
    session_plan plan = {.command = arguments[1] ? arguments + 1 : NULL};
    if (!session_check_command(plan.command, argv, error) ||
        !sensor_settings_check(settings, error) ||
        !session_parse_limit(limit, &plan.limit_s, error))
        return 0;
    /* The collector reads no other file, and no other should be replaced unasked. */
    if (prometheus && !g_str_has_suffix(prometheus, ".prom"))
        return error_input(error, "--prometheus must name a .prom file, not '%s'", prometheus);
    if (out && !overwrite && g_file_test(out, G_FILE_TEST_IS_REGULAR))
        return error_at(error, out, 0, "exists; give another --out, or --overwrite");
    if (settings->events && !settings->whole_node && !plan.command)
        return error_at(error, arguments[0], 0,
                        "it reads a command's counters, so give one after --, or train on "
                        "recordings made with --counters node");

    monitor self = {.meter = meter, .prometheus = prometheus, .period_s = settings->period_s};
    bool watched = session_open(&self.run, &plan, settings, error) && watch(&self, out, error);
    session_clear(&self.run);
    if (watched)
        session_die_by(self.run.fatal_signal);
    return self.run.status;
}

const cli_command cli_monitor = {"monitor",
                                 "MODEL [-- COMMAND...]",
                                 "Print a model's predicted watts live, then the energy",
                                 1,
                                 G_MAXINT,
                                 run};
