/* Any command that prints a number, run once for each sample. Its text may hold a password and its
 * complaints may repeat that, so neither is shown or stored. */
#include "telemetry/sensors/meter.h"

#include "base/number.h"
#include "telemetry/sensors/sensor.h"
#include "telemetry/units.h"

#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MOST_BYTES = 1 << 16 };

typedef struct {
    quantity named;
    const char *command;
} meter;

bool meter_parse(const char *output, const char *unit, double *value, GError **error)
{
    double wanted_factor, factor;
    const char *wanted = units_standard(unit, &wanted_factor);
    g_auto(GStrv) words = g_strsplit_set(output, " \t\r\n|:=;\"{}()[]", 0);
    size_t plain = 0, others = 0;
    for (GStrv word = words; *word; word++) {
        size_t length = strlen(*word);
        if (length && strchr(",.", (*word)[length - 1]))
            (*word)[length - 1] = '\0';
    }
    for (GStrv word = words; *word; word++) {
        double number;
        const char *rest = number_scan(*word, *word + strlen(*word), '.', &number);
        if (!rest || !isfinite(number))
            continue;
        bool alone = !*rest;
        for (GStrv next = word + 1; !*rest && *next; next++)
            rest = *next;
        const char *given = units_standard(rest, &factor);
        if (wanted && g_strcmp0(given, wanted) == 0) {
            *value = number * factor / wanted_factor;
            return isfinite(*value) || error_failed(error, "the command's reading is out of range");
        }
        /* A known unit comes back as the table's own text. "12 V" is no number of watts. */
        bool usable = alone && (!given || given == rest || !wanted);
        ++*(usable ? &plain : &others);
        *value = number;
    }
    return (plain == 1 && !others) ||
           error_failed(error, "the command printed %s; make it print one, with a decimal point",
                        plain + others ? "no number that is clearly the reading" : "no number");
}

static bool open_meter(void *state, const sensor_context *context, G_GNUC_UNUSED GError **error)
{
    meter *self = state;
    self->command = sensor_settings_split(context->argument, &self->named);
    return true;
}

/* In a process group of its own, so that a whole pipeline can be ended and Ctrl-C misses it. */
static int spawn(const meter *self, int output, pid_t *process)
{
    posix_spawn_file_actions_t files;
    posix_spawn_file_actions_init(&files);
    posix_spawn_file_actions_adddup2(&files, output, STDOUT_FILENO);
    posix_spawn_file_actions_addopen(&files, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    posix_spawn_file_actions_addopen(&files, STDERR_FILENO, "/dev/null", O_WRONLY, 0);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    sigset_t none;
    sigemptyset(&none);
    posix_spawnattr_setsigmask(&attributes, &none);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGMASK);
    char *words[] = {"sh", "-c", (char *)self->command, NULL};
    int cause = posix_spawn(process, "/bin/sh", &files, &attributes, words, environ);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&files);
    return cause;
}

static bool run(const meter *self, GString *output, GError **error)
{
    int ends[2], status = 0;
    pid_t process;
    if (pipe2(ends, O_CLOEXEC) != 0)
        return error_failed(error, "cannot run the command: %s", g_strerror(errno));
    int cause = spawn(self, ends[1], &process);
    close(ends[1]);
    if (cause == 0) {
        double deadline_s = clock_monotonic_s() + SENSOR_TIMEOUT_S;
        if (!sensor_receive(ends[0], output, MOST_BYTES, deadline_s)) {
            cause = errno;
            kill(-process, SIGKILL);
        }
        waitpid(process, &status, 0);
    }
    close(ends[0]);
    if (cause == ETIMEDOUT || cause == EMSGSIZE)
        return error_failed(error, "the command must print one reading and exit within %d s",
                            SENSOR_TIMEOUT_S);
    if (cause != 0)
        return error_failed(error, "cannot run the command: %s", g_strerror(cause));
    return status == 0 ||
           error_failed(error, "the command failed with status %d; run it yourself to see why",
                        WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status));
}

static bool read_meter(void *state, readings *out, GError **error)
{
    const meter *self = state;
    const quantity *named = &self->named;
    g_autoptr(GString) output = g_string_new(NULL);
    double value;
    if (!run(self, output, error) || !meter_parse(output->str, named->unit, &value, error)) {
        g_prefix_error(error, "%s: ", named->name);
        return false;
    }
    readings_put(
        out, &(channel){NULL, named->name, named->unit, .kind = sensor_kind_of_unit(named->unit)},
        value);
    return true;
}

static void close_meter(void *state)
{
    quantity_clear(&((meter *)state)->named);
}

const sensor_type sensor_meter = {"meter", sizeof(meter), .open = open_meter, .read = read_meter,
                                  .close = close_meter};
