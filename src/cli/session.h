/* What record and monitor share: sensors around a command whose output, signals and exit status
 * pass through. */
#ifndef CLI_SESSION_H
#define CLI_SESSION_H

#include "telemetry/sensors/sampler.h"

typedef struct {
    GStrv command;  /* Or NULL, to run until a signal or the limit. */
    double limit_s; /* After it, the command is ended and has not failed. 0 for none. */
    /* The command is a shell script. It gets no input, and a process group that signals go to.
     * If we are killed, it gets SIGALRM. */
    bool script;
} session_plan;

typedef struct {
    sampler *sensors;
    int status; /* The command's, as a shell gives it, once session_wait has returned false. */
    int fatal_signal; /* That ended the command; or 0. */
    int interruption; /* The last signal that asked us to stop; or 0. */

    session_plan plan;
    pid_t process;
    int gate; /* The command begins once this is written to. */
    double deadline_s;
    bool expired, over;
} session;

/* Reads the value of --time, which may be NULL. */
bool session_parse_limit(const char *text, double *limit_s, GError **error);

/* Refuses a command, if there is one, that has lost some of its words in `argv` to our options. */
bool session_check_command(GStrv command, char **argv, GError **error);

/* Starts the command's process, held back before it runs, and opens the sensors. */
bool session_open(session *self, const session_plan *plan, sensor_settings *settings,
                  GError **error);
void session_clear(session *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(session, session_clear)

void session_release(session *self); /* Lets the command run. */

/* Passes signals on until the monotonic time `until_s`, and returns false as soon as the run is
 * over. Called again after that, it only waits, or notes an interruption. */
bool session_wait(session *self, double until_s);

/* Says which sensors did not open, and why. Nothing is said twice. */
void session_explain(session *self);

/* As sampler_take, and prints the sample's note. */
sensor_sample *session_take(session *self);

/* Ends this process by signal `number`, unless that is 0, as the command was ended. */
void session_die_by(int number);

/* Replaces this process with `command`. Returns only on failure. */
bool session_become(GStrv command, GError **error);

#endif
