/* What the default search's islands share on one rank: the language, the prices, and for each
 * thread its buffers and a bounded cache of term columns. */
#ifndef GE_WORKSHOP_H
#define GE_WORKSHOP_H

#include "fit/gram.h"
#include "ge/language.h"

enum { CACHED_COLUMNS = 96 };

/* Fitness is the logarithm of the squared error plus prices, so a price of 0.01 asks for 1%. */
typedef struct {
    double node;        /* For each node of a term. */
    double growth;      /* For each exponential. */
    double negative;    /* For each negative weight. */
    double swing;       /* For each e-fold that a term could swing beyond its usual spread. */
    double shrinkage;   /* The ridge, for each unit of the target's variance left unexplained. */
    double error_floor; /* Added to the error, as a share of the target's variance. */
} prices;

typedef struct {
    uint64_t key, last_used;
    float *values;
} cached_column;

typedef struct {
    GString *text;
    expr parsed, scratch;
    kernel_program program;
    kernel_lanes *gram;
    float *column; /* For the term on trial. */
    cached_column cache[CACHED_COLUMNS];
    size_t cache_size;
    uint64_t clock;
    char apart[64]; /* Keeps threads off each other's cache lines. */
} bench;

typedef struct {
    language language;
    const kernel *kernel;
    ge_settings settings;
    prices prices;
    bench *benches;
    size_t bench_count, column_floats;
} workshop;

workshop *workshop_new(const grammar *rules, const dataset *data, const kernel *variant,
                       const ge_settings *settings, prices costs);
void workshop_free(workshop *self); /* Accepts NULL. */
G_DEFINE_AUTOPTR_CLEANUP_FUNC(workshop, workshop_free)

/* The calling thread's. It must not be held across a point where OpenMP may switch tasks. */
bench *workshop_bench(const workshop *self);

/* The column that is cached under `key`. If `*fresh` is set, the caller must fill it in. */
float *bench_cached_column(bench *self, const workshop *shop, uint64_t key, bool *fresh);

#endif
