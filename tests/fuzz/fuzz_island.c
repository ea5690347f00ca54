/* The input edits an island's state, as a checkpoint holds it, and the search then goes on. Edits,
 * unlike whole states, stay meaningful when what an evolver packs changes.
 *
 * The first byte picks the method. Then four bytes make an edit: two of position, one that says
 * what to do, and a value. */
#include "fuzz.h"

#include "island/archipelago.h"
#include "search/method.h"
#include "search/problem.h"
#include "support.h"

enum { ISLANDS = 2, SAVED_GENERATIONS = 2, ROWS = 40, LONGEST_EMPTY = 16 };

static const char *const methods[] = {
    "population: 3, terms: 2",
    "preset: paper, population: 6, codons: 20",
    "method: nn, population: 2, hidden-nodes: 2",
    "method: nn, preset: paper, population: 4, hidden-nodes: 2",
};

typedef struct {
    job *whole;
    table *source;
    problem *task;
    method *way;
    GPtrArray *states;
    GArray *places; /* In the first island's state, outside its long runs of zeros. */
} fixture;

static const deadline never = {G_MAXINT64, NULL};
static const migration plan = {TOPOLOGY_RING, 1};

static const char *write_table(void)
{
    g_autoptr(GString) text = g_string_new("a,b,y\n");
    for (int r = 0; r < ROWS; r++)
        g_string_append_printf(text, "%d,%d,%d\n", r % 7, r % 5, r % 7 * (r % 5) + r % 3);
    return scratch_file("table.csv", text->str);
}

static void find_places(fixture *self)
{
    const GByteArray *state = self->states->pdata[0];
    self->places = g_array_new(FALSE, FALSE, sizeof(guint));
    for (guint at = 0, zeros = 0; at < state->len; at++) {
        zeros = state->data[at] ? 0 : zeros + 1;
        if (zeros <= LONGEST_EMPTY)
            g_array_append_val(self->places, at);
    }
}

static void set_up(fixture *self, const char *options)
{
    static const char *const none[256];
    g_autofree char *text = g_strdup_printf("{table: t, target: y, out: o, %s}", options);
    self->whole = job_load(scratch_file("job.yaml", text), none, NULL);
    self->source = table_read(write_table(), NULL);
    g_autoptr(GHashTable) held_out = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    self->task = problem_new(&(problem_source){self->whole, 0, self->source, NULL, held_out}, NULL);
    GError *error = NULL;
    evolver_context context = {.kernel = kernel_at(0), .seed = 1, .island_count = ISLANDS};
    self->way = method_new(self->whole->stages, &self->task->training, context, &error);
    g_autoptr(archipelago) islands = archipelago_new(self->way->evolver, plan);
    archipelago_advance(islands, SAVED_GENERATIONS, &never);
    self->states = archipelago_gather(islands, GATHER_STATE);
    find_places(self);
}

static void apply_edit(GByteArray *state, guint at, uint8_t action, uint8_t value)
{
    if (at >= state->len)
        return;
    guint left = state->len - at;
    if (action % 4 == 0)
        state->data[at] = value;
    else if (action % 4 == 1)
        state->data[at] += value;
    else if (action % 4 == 2)
        memset(state->data + at, value, MIN(left, 8));
    else
        g_byte_array_remove_range(state, at, MIN(left, 8U * value));
}

static void choose(const fixture *self, archipelago *islands)
{
    g_autoptr(GPtrArray) finalists = archipelago_gather(islands, GATHER_FINALISTS);
    bytes_reader entries[ISLANDS];
    for (size_t i = 0; i < ISLANDS; i++)
        entries[i] = bytes_read(finalists->pdata[i]);
    evolver *chooser = self->way->evolver;
    g_auto(evolver_outcome) outcome = evolver_outcome_new(self->task->training.input_count);
    chooser->class->choose(chooser, entries, &self->task->training, &outcome, NULL);
}

bool fuzz_one(const char *data, size_t size, GError **error)
{
    static fixture fixtures[G_N_ELEMENTS(methods)];
    const uint8_t *bytes = (const uint8_t *)data;
    size_t chosen = *bytes % G_N_ELEMENTS(methods);
    fixture *self = &fixtures[chosen];
    if (!self->way)
        set_up(self, methods[chosen]);
    const GByteArray *sound = self->states->pdata[0];
    g_autoptr(GByteArray) state = g_byte_array_append(g_byte_array_new(), sound->data, sound->len);
    for (const uint8_t *edit = bytes + 1; edit + 4 <= bytes + size; edit += 4) {
        guint place = (guint)(edit[0] | edit[1] << 8) % self->places->len;
        apply_edit(state, g_array_index(self->places, guint, place), edit[2], edit[3]);
    }
    g_autoptr(GPtrArray) states = g_ptr_array_new();
    for (size_t i = 0; i < ISLANDS; i++)
        g_ptr_array_add(states, i ? self->states->pdata[i] : state);
    g_autoptr(archipelago) islands = archipelago_new(self->way->evolver, plan);
    if (!archipelago_restore(islands, states, SAVED_GENERATIONS, error))
        return false;
    archipelago_advance(islands, SAVED_GENERATIONS + 2, &never);
    /* Choosing takes as long as a hundred other inputs. */
    if (size == 1 || bytes_hash(0, data, size) % 64 == 0)
        choose(self, islands);
    return true;
}
