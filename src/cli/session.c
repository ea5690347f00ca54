#include "cli/session.h"

#include "base/number.h"
#include "cli/cli.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

enum { STATUS_CANNOT_RUN = 126, STATUS_NOT_FOUND = 127, STATUS_SIGNALLED = 128 };
static const double grace_s = 10;

/* What we were started with, which each command gets back, and the signals that we wait for. */
static struct {
    bool saved;
    sigset_t mask, awaited;
    struct rlimit files;
} original;

/* Signals stay blocked from here on, in the sensors' threads too, and are taken one at a time. */
static void take_over_process(void)
{
    if (original.saved)
        return;
    original.saved = true;
    signal(SIGCHLD, SIG_DFL);
    sigemptyset(&original.awaited);
    const int awaited[] = {SIGCHLD, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2};
    for (size_t i = 0; i < G_N_ELEMENTS(awaited); i++) {
        struct sigaction now;
        sigaction(awaited[i], NULL, &now);
        if (now.sa_handler != SIG_IGN) /* As under nohup. */
            sigaddset(&original.awaited, awaited[i]);
    }
    sigset_t blocked = original.awaited;
    sigaddset(&blocked, SIGPIPE);
    sigaddset(&blocked, SIGXFSZ);
    pthread_sigmask(SIG_BLOCK, &blocked, &original.mask);
    /* A large node has a file for each CPU and event. */
    getrlimit(RLIMIT_NOFILE, &original.files);
    setrlimit(RLIMIT_NOFILE, &(struct rlimit){original.files.rlim_max, original.files.rlim_max});
}

bool session_parse_limit(const char *text, double *limit_s, GError **error)
{
    return !text || (number_parse_duration(text, limit_s) && *limit_s > 0) ||
           error_input(error, "--time: expected a time such as 30s or 2h, found '%s'", text);
}

bool session_check_command(GStrv command, char **argv, GError **error)
{
    GStrv tail = argv + g_strv_length(argv) - (command ? g_strv_length(command) : 0);
    return !command || g_strv_equal((const char **)command, (const char **)tail) ||
           error_input(error, "put our options first, then -- and the command with its own");
}

/* With the statuses that a shell gives. */
static bool check_runnable(const char *name, GError **error)
{
    g_autofree char *found = g_find_program_in_path(name);
    bool exists = strchr(name, '/') && g_file_test(name, G_FILE_TEST_EXISTS);
    if (!found)
        g_set_error(error, EVOWATT_ERROR, exists ? STATUS_CANNOT_RUN : STATUS_NOT_FOUND, "%s: %s",
                    name, exists ? "not an executable file" : "command not found");
    return found;
}

bool session_become(GStrv command, GError **error)
{
    if (!check_runnable(command[0], error))
        return false;
    execvp(command[0], command);
    return error_failed(error, "%s: %s", command[0], g_strerror(errno));
}

/* Counters must be attached before the command makes its first thread, so it waits at a gate. */
static G_NORETURN void run_child(const session_plan *plan, const int gate[2])
{
    close(gate[1]);
    if (plan->script) {
        setpgid(0, 0);
        prctl(PR_SET_PDEATHSIG, SIGALRM);
        dup2(open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO);
    }
    if (read(gate[0], &(char){0}, 1) != 1)
        _exit(ERROR_FAILED);
    setrlimit(RLIMIT_NOFILE, &original.files);
    sigprocmask(SIG_SETMASK, &original.mask, NULL);
    execvp(plan->command[0], plan->command);
    dprintf(STDERR_FILENO, "evowatt: %s: %s\n", plan->command[0], strerror(errno));
    _exit(STATUS_CANNOT_RUN);
}

static bool start_child(session *self, GError **error)
{
    int gate[2];
    if (!check_runnable(self->plan.command[0], error))
        return false;
    if (pipe2(gate, O_CLOEXEC) != 0)
        return error_failed(error, "cannot start the command: %s", g_strerror(errno));
    pid_t process = fork();
    if (process == 0)
        run_child(&self->plan, gate);
    bool started =
        process > 0 || error_failed(error, "cannot start the command: %s", g_strerror(errno));
    close(gate[0]);
    self->gate = gate[1];
    self->process = started ? process : 0;
    if (started && self->plan.script)
        setpgid(process, process); /* Here too, as a signal may come before the child has run. */
    return started;
}

bool session_open(session *self, const session_plan *plan, sensor_settings *settings,
                  GError **error)
{
    *self = (session){.plan = *plan, .deadline_s = INFINITY};
    take_over_process();
    return (!plan->command || start_child(self, error)) &&
           (self->sensors = sampler_open(settings, self->process, error));
}

void session_clear(session *self)
{
    sampler_free(self->sensors);
    if (!self->gate)
        return;
    close(self->gate); /* The command never began, and now gives up. */
    if (self->process)
        waitpid(self->process, NULL, 0);
}

void session_release(session *self)
{
    if (self->plan.limit_s > 0)
        self->deadline_s = clock_monotonic_s() + self->plan.limit_s;
    /* It fails only if the process is dead, which session_wait then finds. */
    if (self->gate && write(self->gate, "", 1) < 0)
        kill(self->process, SIGKILL);
    if (self->gate)
        close(self->gate);
    self->gate = 0;
}

static void signal_command(const session *self, int number)
{
    /* A script's background jobs ignore the keyboard's signals. */
    if (self->plan.script)
        kill(-self->process, number == SIGINT || number == SIGQUIT ? SIGTERM : number);
    else
        kill(self->process, number);
}

static void reap(session *self)
{
    int status;
    if (!self->process || waitpid(self->process, &status, WNOHANG) != self->process)
        return;
    if (self->expired && self->plan.script)
        signal_command(self, SIGKILL); /* Whatever is left would spoil the next run. */
    self->process = 0;
    self->over = true;
    if (self->expired)
        return;
    self->fatal_signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
    self->status = WIFSIGNALED(status) ? STATUS_SIGNALLED + WTERMSIG(status) : WEXITSTATUS(status);
}

static void handle(session *self, const siginfo_t *received)
{
    int number = received->si_signo;
    if (number == SIGCHLD) {
        reap(self);
        return;
    }
    bool stops = number != SIGUSR1 && number != SIGUSR2;
    if (stops)
        self->interruption = number;
    /* The terminal sends Ctrl-C to our whole process group, so the command already has it. */
    bool delivered = received->si_code == SI_KERNEL && number != SIGHUP && !self->plan.script;
    if (self->process && !delivered)
        signal_command(self, number);
    self->over |= stops && !self->process;
}

static void expire(session *self)
{
    if (self->process)
        signal_command(self, self->expired ? SIGKILL : SIGTERM);
    self->over |= !self->process;
    self->deadline_s = self->expired || self->over ? INFINITY : self->deadline_s + grace_s;
    self->expired = true;
}

bool session_wait(session *self, double until_s)
{
    bool was_over = self->over;
    do {
        double left_s = MAX(MIN(until_s, self->deadline_s) - clock_monotonic_s(), 0);
        struct timespec timeout = {(time_t)left_s, (long)(fmod(left_s, 1) * 1e9)};
        siginfo_t received;
        if (sigtimedwait(&original.awaited, &received, &timeout) > 0)
            handle(self, &received);
        else if (clock_monotonic_s() >= self->deadline_s)
            expire(self);
    } while (self->over == was_over && clock_monotonic_s() < until_s);
    return !self->over;
}

/* A campaign opens the same sensors for every run. */
static void say_once(const char *subject, const char *text)
{
    g_autofree char *line = g_strjoin(": ", subject, text, NULL);
    if (!g_quark_try_string(line))
        cli_note("%s", g_intern_string(line));
}

void session_explain(session *self)
{
    g_autoptr(GString) absent = g_string_new(NULL);
    for (size_t i = 0; i < sampler_count(self->sensors); i++) {
        sensor_status each = sampler_status(self->sensors, i);
        if (each.absent && !each.named)
            g_string_append_printf(absent, "%s%s", absent->len ? ", " : "", each.name);
        else if (each.message)
            say_once(each.name, each.message);
    }
    if (absent->len)
        say_once("not on this machine",
                 g_string_append(absent, " ('evowatt record --list' says why)")->str);
}

sensor_sample *session_take(session *self)
{
    sensor_sample *next = sampler_take(self->sensors);
    if (next && next->note)
        cli_note("%s: %s", next->sensor, next->note);
    return next;
}

void session_die_by(int number)
{
    if (!number)
        return;
    fflush(NULL);
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0}); /* Ours would replace the command's. */
    signal(number, SIG_DFL);
    sigset_t only;
    sigemptyset(&only);
    sigaddset(&only, number);
    pthread_sigmask(SIG_UNBLOCK, &only, NULL);
    raise(number);
}
