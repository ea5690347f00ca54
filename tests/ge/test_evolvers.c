/* Both evolvers, driven by hand through the interface that the islands use. */
#include "support.h"

#include "ge/ge.h"

enum { ROWS = 300, INPUTS = 4 };

static const deadline never = {G_MAXINT64, NULL};
static const char *const names[INPUTS] = {"a", "b", "c", "d"};

typedef struct {
    double x[INPUTS][ROWS], y[ROWS], weight[ROWS];
    uint8_t fold[ROWS];
    const double *columns[INPUTS];
    model_input inputs[INPUTS];
    input_rule rules[INPUTS];
    sample rows;
    grammar *language;
    dataset *data;
    evolver *method;
} fixture;

static int make_fixture(void **state)
{
    static const quantity target = {.name = "y"};
    const char *grammar_name = *state;
    fixture *self = *state = g_new0(fixture, 1);
    random_stream random = random_open((random_key){.seed = 9});
    for (size_t i = 0; i < INPUTS; i++) {
        for (size_t r = 0; r < ROWS; r++)
            self->x[i][r] = 1 + random_unit(&random);
        self->columns[i] = self->x[i];
        self->inputs[i] = (model_input){.about.name = (char *)names[i], .range = {1, 2}};
    }
    for (size_t r = 0; r < ROWS; r++) {
        double a = self->x[0][r], b = self->x[1][r], c = self->x[2][r];
        self->y[r] = a * b * b + 3 * tanh(c) + a * exp(2 * c) / 10 + 0.001 * random_normal(&random);
        self->weight[r] = 1;
        self->fold[r] = r % 5;
    }
    self->rows = (sample){ROWS,        INPUTS,        5,       self->inputs, self->rules,
                          &target,     self->columns, self->y, self->weight, self->fold,
                          LOSS_SQUARED};
    g_autofree char *source = grammar_source(grammar_name, NULL);
    self->language = grammar_parse(source, grammar_name, names, INPUTS, NULL);
    bool paper = g_str_equal(grammar_name, "paper");
    for (size_t i = 0; i < 3 && !paper; i++)
        self->rules[i].required = true; /* So that no view hides what a migrant brings. */
    self->data = dataset_new(&self->rows, !paper);
    const ge_settings settings = {.population = paper ? 200 : 8,
                                  .tournament = 2,
                                  .migrants = 2,
                                  .terms = 6,
                                  .codons = 100,
                                  .codon_bits = 8,
                                  .wraps = 3,
                                  .elites = 1,
                                  .crossover = 0.9,
                                  .mutation = NAN};
    const evolver_context context = {self->data, kernel_at(0), .seed = 1, .island_count = 2};
    self->method = (paper ? ge_paper_new : ge_sums_new)(&context, self->language, &settings);
    return 0;
}

static int free_fixture(void **state)
{
    fixture *self = *state;
    evolver_free(self->method);
    dataset_free(self->data);
    grammar_free(self->language);
    g_free(self);
    return 0;
}

static void evolve(const evolver_class *class, void *island, uint64_t first, uint64_t end)
{
    for (uint64_t generation = first; generation < end; generation++)
        assert_true(class->step(island, generation, &never));
}

static void an_unpacked_island_goes_on_as_the_original_does(void **state)
{
    evolver *method = ((fixture *)*state)->method;
    const evolver_class *class = method->class;
    void *original = class->island_new(method, 1), *copy = class->island_new(method, 1);
    g_autoptr(GByteArray) bytes = g_byte_array_new(), again = g_byte_array_new();
    evolve(class, original, 0, 37);
    class->pack(original, bytes);
    bytes_reader in = bytes_read(bytes);
    class->unpack(copy, &in);
    assert_true(!in.failed && in.left == 0);
    evolve(class, original, 37, 70);
    evolve(class, copy, 37, 70);
    class->pack(original, g_byte_array_set_size(bytes, 0));
    class->pack(copy, again);
    assert_int_equal(bytes->len, again->len);
    assert_memory_equal(bytes->data, again->data, bytes->len);
    class->island_free(original);
    class->island_free(copy);
}

static void migrants_breed_and_their_island_gains(void **state)
{
    evolver *method = ((fixture *)*state)->method;
    const evolver_class *class = method->class;
    void *source = class->island_new(method, 0), *host = class->island_new(method, 1);
    void *alone = class->island_new(method, 1);
    evolve(class, source, 0, 20);
    evolve(class, host, 0, 1);
    g_autoptr(GByteArray) message = g_byte_array_new();
    class->emigrate(source, 1, 1, message);
    bytes_reader in = bytes_read(message);
    class->immigrate(host, 0, &in);
    evolve(class, host, 1, 2);
    evolve(class, alone, 0, 2);
    assert_int_equal(class->status(host).migrants, 2);
    assert_true(class->status(host).migrant_children > 0);
    assert_true(class->status(host).error < class->status(alone).error);
    class->island_free(source);
    class->island_free(host);
    class->island_free(alone);
}

static void the_front_gains_accuracy_with_size(void **state)
{
    fixture *self = *state;
    const evolver_class *class = self->method->class;
    GByteArray *entries[2];
    bytes_reader readers[2];
    for (uint32_t i = 0; i < 2; i++) {
        void *island = class->island_new(self->method, i);
        evolve(class, island, 0, 60);
        class->finalists(island, entries[i] = g_byte_array_new());
        readers[i] = bytes_read(entries[i]);
        class->island_free(island);
    }
    g_auto(evolver_outcome) outcome = evolver_outcome_new(INPUTS);
    assert_true(class->choose(self->method, readers, &self->rows, &outcome, NULL));
    model **front = (model **)outcome.front->pdata;
    assert_true(outcome.front->len > 0);
    for (guint m = 1; m < outcome.front->len; m++) {
        assert_true(model_nodes(front[m]) > model_nodes(front[m - 1]));
        assert_true(sample_model_error(&self->rows, front[m]) <
                    sample_model_error(&self->rows, front[m - 1]));
    }
    assert_true(sample_model_error(&self->rows, front[outcome.pick]) <
                self->data->shape.target_deviation);
    g_byte_array_unref(entries[0]);
    g_byte_array_unref(entries[1]);
}

int main(void)
{
    int failures = 0;
    for (char *const *name = (char *[]){"power", "paper", NULL}; *name; name++) {
#define WITH_FIXTURE(test)                                                                         \
    cmocka_unit_test_prestate_setup_teardown(test, make_fixture, free_fixture, *name)
        const struct CMUnitTest tests[] = {
            WITH_FIXTURE(an_unpacked_island_goes_on_as_the_original_does),
            WITH_FIXTURE(migrants_breed_and_their_island_gains),
            WITH_FIXTURE(the_front_gains_accuracy_with_size),
        };
        failures += cmocka_run_group_tests_name(*name, tests, NULL, NULL);
    }
    return failures;
}
