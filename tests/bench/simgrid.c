/* The compute model of the SimGrid build, which the linker puts between the program and its
 * evolver. All else is the real program, on a simulated clock. simgrid.py drives it.
 *
 * EVOWATT_TRACE_OUT=FILE: generations really run, and each takes the processor time that it used.
 * EVOWATT_TRACE_IN=FILE: after the first, they only take the time that a traced one took.
 * A trace has a `traced` for each of EVOWATT_TRACE_GENERATIONS generations of each island. */
#include "island/archipelago.h"

#include <fcntl.h>
#include <time.h>
#include <unistd.h>

double simgrid_get_clock(void);
void sg_actor_sleep_for(double seconds);

/* NOLINTBEGIN(bugprone-reserved-identifier): the linker's names. */
archipelago *__real_archipelago_new(evolver *method, migration plan);
archipelago *__wrap_archipelago_new(evolver *method, migration plan);
/* NOLINTEND(bugprone-reserved-identifier) */

typedef struct {
    double seconds;       /* With the migration before it. */
    double message_bytes; /* The mean of those in the exchange before it. */
} traced;

/* Of this rank, which has one island. */
static const evolver_class *real;
static uint32_t island_number, kinds;
static uint64_t trace_generations;
static const traced *trace;
static size_t traced_islands;
static int trace_out = -1;
static traced next;
static double messages;

gint64 g_get_monotonic_time(void)
{
    return (gint64)((1 + simgrid_get_clock()) * G_USEC_PER_SEC);
}

static double processor_s(void)
{
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

static void *island_new(evolver *method, uint32_t number)
{
    island_number = number;
    return real->island_new(method, number);
}

static bool measured_step(void *island, uint64_t generation, const deadline *limit)
{
    next.seconds -= processor_s();
    bool whole = real->step(island, generation, limit);
    next.seconds += processor_s();
    next.message_bytes /= MAX(1, messages);
    off_t place = (off_t)((island_number * trace_generations + generation) * sizeof next);
    if (pwrite(trace_out, &next, sizeof next, place) != sizeof next)
        g_error("cannot write the trace");
    sg_actor_sleep_for(next.seconds);
    next = (traced){0};
    messages = 0;
    return whole;
}

static void measured_emigrate(void *island, uint64_t exchange, uint32_t to, GByteArray *out)
{
    next.message_bytes -= out->len;
    next.seconds -= processor_s();
    real->emigrate(island, exchange, to, out);
    next.seconds += processor_s();
    next.message_bytes += out->len;
    messages++;
}

static void measured_immigrate(void *island, uint32_t from, bytes_reader *in)
{
    next.seconds -= processor_s();
    real->immigrate(island, from, in);
    next.seconds += processor_s();
}

/* An island follows one traced island of its kind, such as its species, from start to end, so slow
 * spells last as long as they did. Then it draws another. */
static const traced *replayed(uint64_t generation)
{
    uint64_t draw = bytes_mix(bytes_mix(1, island_number / kinds), generation / trace_generations);
    uint64_t source = draw % (traced_islands / kinds) * kinds + island_number % kinds;
    return &trace[source * trace_generations + generation % trace_generations];
}

static bool replayed_step(void *island, uint64_t generation, const deadline *limit)
{
    sg_actor_sleep_for(replayed(generation)->seconds);
    next = *replayed(generation + 1);
    return generation > 0 || real->step(island, generation, limit);
}

static void replayed_emigrate(G_GNUC_UNUSED void *island, G_GNUC_UNUSED uint64_t exchange,
                              G_GNUC_UNUSED uint32_t to, GByteArray *out)
{
    g_byte_array_set_size(out, out->len + (guint)next.message_bytes);
}

static void replayed_immigrate(G_GNUC_UNUSED void *island, G_GNUC_UNUSED uint32_t from,
                               G_GNUC_UNUSED bytes_reader *in)
{
}

static uint64_t count_from(const char *variable)
{
    guint64 count;
    const char *text = g_getenv(variable);
    if (!text || !g_ascii_string_to_unsigned(text, 10, 1, G_MAXUINT32, &count, NULL))
        g_error("%s must be a count", variable);
    return count;
}

archipelago *__wrap_archipelago_new(evolver *method, migration plan)
{
    static evolver_class modelled;
    if (method->context.island_count != (uint32_t)comm_size())
        g_error("the compute model needs one island on each rank");
    real = method->class;
    modelled = *real;
    modelled.island_new = island_new;
    trace_generations = count_from("EVOWATT_TRACE_GENERATIONS");
    if (g_getenv("EVOWATT_TRACE_OUT")) {
        trace_out = open(g_getenv("EVOWATT_TRACE_OUT"), O_WRONLY | O_CREAT, 0666);
        modelled.step = measured_step;
        modelled.emigrate = measured_emigrate;
        modelled.immigrate = measured_immigrate;
    } else {
        GMappedFile *file = g_mapped_file_new(g_getenv("EVOWATT_TRACE_IN"), FALSE, NULL);
        trace = (const traced *)g_mapped_file_get_contents(file);
        traced_islands = g_mapped_file_get_length(file) / sizeof *trace / trace_generations;
        kinds = (uint32_t)count_from("EVOWATT_TRACE_KINDS");
        modelled.step = replayed_step;
        modelled.emigrate = replayed_emigrate;
        modelled.immigrate = replayed_immigrate;
    }
    method->class = &modelled;
    return __real_archipelago_new(method, plan);
}
