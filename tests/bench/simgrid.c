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

typedef struct {
    uint32_t number;
    traced next; /* Of the coming generation. */
    double messages;
} account;

/* Each rank has its own copy of these. */
static const evolver_class *real;
static GHashTable *accounts; /* By island. */
static uint64_t trace_generations;
static const traced *trace;
static size_t traced_islands, kinds;
static int trace_out = -1;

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
    void *island = real->island_new(method, number);
    g_hash_table_insert(accounts, island, g_memdup2(&(account){.number = number}, sizeof(account)));
    return island;
}

static bool measured_step(void *island, uint64_t generation, const deadline *limit)
{
    account *own = g_hash_table_lookup(accounts, island);
    own->next.seconds -= processor_s();
    bool whole = real->step(island, generation, limit);
    own->next.seconds += processor_s();
    own->next.message_bytes /= MAX(1, own->messages);
    off_t place = (off_t)((own->number * trace_generations + generation) * sizeof(traced));
    if (pwrite(trace_out, &own->next, sizeof(traced), place) != sizeof(traced))
        g_error("cannot write the trace");
    sg_actor_sleep_for(own->next.seconds);
    *own = (account){.number = own->number};
    return whole;
}

static void measured_emigrate(void *island, uint64_t exchange, uint32_t to, GByteArray *out)
{
    account *own = g_hash_table_lookup(accounts, island);
    own->next.message_bytes -= out->len;
    own->next.seconds -= processor_s();
    real->emigrate(island, exchange, to, out);
    own->next.seconds += processor_s();
    own->next.message_bytes += out->len;
    own->messages++;
}

static void measured_immigrate(void *island, uint32_t from, bytes_reader *in)
{
    account *own = g_hash_table_lookup(accounts, island);
    own->next.seconds -= processor_s();
    real->immigrate(island, from, in);
    own->next.seconds += processor_s();
}

/* An island follows one traced island of its kind, such as its species, from start to end, so slow
 * spells last as long as they did. Then it draws another. */
static const traced *replayed(uint32_t number, uint64_t generation)
{
    uint64_t draw = bytes_mix(bytes_mix(1, number / kinds), generation / trace_generations);
    uint64_t source = draw % (traced_islands / kinds) * kinds + number % kinds;
    return &trace[source * trace_generations + generation % trace_generations];
}

static bool replayed_step(void *island, uint64_t generation, const deadline *limit)
{
    account *own = g_hash_table_lookup(accounts, island);
    sg_actor_sleep_for(replayed(own->number, generation)->seconds);
    own->next = *replayed(own->number, generation + 1);
    return generation > 0 || real->step(island, generation, limit);
}

static void replayed_emigrate(void *island, G_GNUC_UNUSED uint64_t exchange,
                              G_GNUC_UNUSED uint32_t to, GByteArray *out)
{
    const account *own = g_hash_table_lookup(accounts, island);
    g_byte_array_set_size(out, out->len + (guint)own->next.message_bytes);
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
    accounts = g_hash_table_new_full(NULL, NULL, NULL, g_free);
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
        kinds = count_from("EVOWATT_TRACE_KINDS");
        modelled.step = replayed_step;
        modelled.emigrate = replayed_emigrate;
        modelled.immigrate = replayed_immigrate;
    }
    method->class = &modelled;
    return __real_archipelago_new(method, plan);
}
