/* Performance counters: for the command with its threads and children, or summed over every CPU.
 *
 * PAPI turns each name into this processor's events, and its libpfm encodes them. They are then
 * opened directly, not as a PAPI event set: PAPI 7 cannot attach to a process or a CPU where there
 * are only software events, and it scales a multiplexed count over the whole run, not the period.
 */
#include "telemetry/sensors/sensor.h"

#if defined(HAVE_PAPI) && defined(HAVE_PFM)

#include "telemetry/sensors/events.h"

#include <errno.h>
#include <papi.h>
#include <perfmon/pfmlib_perf_event.h>

static const char *const usual_events[] = {"PAPI_TOT_INS",
                                           "PAPI_TOT_CYC",
                                           "perf::CACHE-MISSES",
                                           "perf::BRANCH-MISSES",
                                           "perf::PAGE-FAULTS",
                                           "perf::TASK-CLOCK",
                                           NULL};

typedef struct {
    int descriptor;
    size_t native; /* Its place in its event's formula. */
    event_reading last;
} counter;

typedef struct {
    char *metric, *postfix;
    bool is_time;
    GArray *counters;
    double accrued[PAPI_MAX_INFO_TERMS]; /* By each native event, and not yet in `total`. */
    double total;
} event;

typedef struct {
    pid_t command; /* 0 for the whole node. */
    GArray *cpus;  /* Of int. For a command it holds -1, which is any CPU. */
    int levels;    /* libpfm's privilege levels. */
    GPtrArray *events;
} counters;

static void free_event(gpointer data)
{
    event *self = data;
    for (guint i = 0; i < self->counters->len; i++)
        close(g_array_index(self->counters, counter, i).descriptor);
    g_array_unref(self->counters);
    g_free(self->metric);
    g_free(self->postfix);
    g_free(self);
}
G_DEFINE_AUTOPTR_CLEANUP_FUNC(event, free_event)

/* Returns a descriptor, or -1 with errno set. */
static int open_native(const counters *self, const char *name, int cpu, bool *is_time)
{
    struct perf_event_attr request = {.size = sizeof request};
    pfm_perf_encode_arg_t encoding = {.attr = &request, .size = sizeof encoding};
    if (pfm_get_os_event_encoding(name, self->levels, PFM_OS_PERF_EVENT, &encoding) !=
        PFM_SUCCESS) {
        errno = ENOENT;
        return -1;
    }
    request.inherit = self->command != 0;
    request.read_format = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING;
    *is_time = request.type == PERF_TYPE_SOFTWARE && request.config <= PERF_COUNT_SW_TASK_CLOCK;
    return perf_event_open(&request, self->command ? self->command : -1, cpu, -1,
                           PERF_FLAG_FD_CLOEXEC);
}

/* Every kernel has this event, so failing to count it is a matter of permission. */
static bool may_count(counters *self, int levels)
{
    self->levels = levels;
    int probe = open_native(self, "perf::CPU-CLOCK", g_array_index(self->cpus, int, 0), &(bool){0});
    return probe >= 0 && close(probe) == 0;
}

static char *formula_of(const PAPI_event_info_t *about)
{
    if (g_str_equal(about->derived, "DERIVED_POSTFIX") ||
        g_str_equal(about->derived, "DERIVED_INFIX"))
        return g_strdup(about->postfix);
    bool adds = g_str_equal(about->derived, "DERIVED_ADD");
    GString *formula = g_string_new("N0|");
    for (unsigned i = 1; (adds || g_str_equal(about->derived, "DERIVED_SUB")) && i < about->count;
         i++)
        g_string_append_printf(formula, "N%u|%c|", i, adds ? '+' : '-');
    return g_string_free(formula, FALSE);
}

/* Other components' events, such as the uncore's, belong to no one process or CPU. */
static bool look_up(const char *name, PAPI_event_info_t *about)
{
    int code;
    if (PAPI_event_name_to_code(name, &code) != PAPI_OK ||
        PAPI_get_event_info(code, about) != PAPI_OK)
        return false;
    if (IS_PRESET(code))
        return !g_str_has_suffix(about->derived, "_PS"); /* Those are rates, not counts. */
    *about = (PAPI_event_info_t){.count = 1};
    g_strlcpy(about->name[0], name, sizeof about->name[0]);
    return PAPI_get_event_component(code) == PAPI_get_component_index("perf_event");
}

/* PAPI lists events that the machine cannot count, so only opening them tells. */
static bool add_event(counters *self, const char *name, const PAPI_event_info_t *about)
{
    g_autoptr(event) made = g_new(event, 1);
    *made = (event){g_strconcat(self->command ? "command." : "node.", name, NULL),
                    formula_of(about), .counters = g_array_new(FALSE, FALSE, sizeof(counter))};
    for (size_t native = 0; native < about->count; native++)
        for (guint c = 0; c < self->cpus->len; c++) {
            int cpu = g_array_index(self->cpus, int, c);
            counter opened = {open_native(self, about->name[native], cpu, &made->is_time),
                              .native = native};
            if (opened.descriptor < 0)
                return false;
            g_array_append_val(made->counters, opened);
        }
    if (!about->count)
        return false;
    g_ptr_array_add(self->events, g_steal_pointer(&made));
    return true;
}

static bool add_events(counters *self, const sensor_context *context, GError **error)
{
    const char *const *asked = (const char *const *)context->settings->events;
    g_autoptr(GString) left_out = g_string_new(NULL);
    for (const char *const *name = asked ? asked : usual_events; *name; name++) {
        PAPI_event_info_t about;
        bool known = look_up(*name, &about);
        if (asked && !known)
            return error_input(error,
                               "PAPI knows no CPU event '%s' here; papi_avail and "
                               "papi_native_avail list them",
                               *name);
        if (!asked && !self->command && g_str_has_suffix(*name, "-CLOCK"))
            continue; /* For a whole node it is the time of day. */
        if (!known || !add_event(self, *name, &about))
            g_string_append_printf(left_out, "%s%s", left_out->len ? ", " : "", *name);
    }
    const char *cause = "the processor lacks them, or a virtual machine hides its counters";
    if (!self->events->len)
        return error_failed(error, "cannot count %s: %s", left_out->str, cause);
    if (left_out->len)
        g_string_append_printf(context->caveat, "%scannot count %s: %s",
                               context->caveat->len ? "; " : "", left_out->str, cause);
    return true;
}

static bool open_counters(void *state, const sensor_context *context, GError **error)
{
    counters *self = state;
    self->command = context->settings->whole_node ? 0 : context->command;
    self->events = g_ptr_array_new_with_free_func(free_event);
    g_autofree char *online =
        self->command ? NULL : sensor_file_line("/sys/devices/system/cpu/online");
    self->cpus = sensor_cpu_list(online);
    if (!self->cpus->len)
        g_array_append_val(self->cpus, (int){-1});
    int status = PAPI_library_init(PAPI_VER_CURRENT);
    if (status != PAPI_VER_CURRENT)
        return error_failed(error, "PAPI does not start: %s", PAPI_strerror(status));
    pfm_initialize();
    if (!may_count(self, PFM_PLM0 | PFM_PLM3)) {
        if (!may_count(self, PFM_PLM3))
            return error_failed(error,
                                "may not count for the %s: %s. As root: sysctl "
                                "kernel.perf_event_paranoid=%d, or grant evowatt CAP_PERFMON",
                                self->command ? "command" : "whole node", g_strerror(errno),
                                self->command ? 1 : 0);
        g_string_append(context->caveat, "only user space is counted (for the kernel too: sysctl "
                                         "kernel.perf_event_paranoid=1)");
    }
    return add_events(self, context, error);
}

/* While a counter waits for its turn the total is unknown. Nothing is lost: it comes next time. */
static bool read_event(event *self, readings *out, GError **error)
{
    bool known = true;
    for (guint i = 0; i < self->counters->len; i++) {
        counter *each = &g_array_index(self->counters, counter, i);
        event_reading now;
        if (read(each->descriptor, &now, sizeof now) != sizeof now)
            return error_failed(error, "%s cannot be read", self->metric);
        double amount = events_since(&each->last, now);
        known &= !isnan(amount);
        self->accrued[each->native] += isnan(amount) ? 0 : amount;
    }
    if (known) {
        /* A difference of two estimates can come out below zero. */
        double amount = events_derive(self->postfix, self->accrued, G_N_ELEMENTS(self->accrued));
        self->total += amount < 0 ? 0 : amount;
        memset(self->accrued, 0, sizeof self->accrued);
    }
    readings_put(
        out, &(channel){NULL, self->metric, self->is_time ? "ns" : NULL, .kind = SERIES_CUMULATIVE},
        known ? self->total : NAN);
    return true;
}

static bool read_counters(void *state, readings *out, GError **error)
{
    const counters *self = state;
    bool whole = true;
    for (guint i = 0; i < self->events->len; i++)
        whole &= read_event(self->events->pdata[i], out, whole ? error : NULL);
    return whole;
}

static void close_counters(void *state)
{
    counters *self = state;
    g_ptr_array_unref(self->events);
    g_array_unref(self->cpus);
    if (PAPI_is_initialized())
        PAPI_shutdown();
}

const sensor_type sensor_counters = {"counters", sizeof(counters), .open = open_counters,
                                     .read = read_counters, .close = close_counters};

#else
const sensor_type sensor_counters = {"counters", .lacks = "PAPI (libpapi-dev, libpfm4-dev)"};
#endif
