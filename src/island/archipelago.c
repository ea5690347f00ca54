#include "island/island.h"

static double cost_of(const evolver *method, uint32_t number)
{
    return method->class->cost ? method->class->cost(method, number) : 1;
}

/* In blocks of about equal cost, so that most of a ring's neighbours share a rank or a node. */
static void deal_islands(const evolver *method, int *owners)
{
    int count = (int)method->context.island_count, ranks = MIN(comm_size(), count);
    double total = 0, before = 0;
    for (int i = 0; i < count; i++)
        total += cost_of(method, (uint32_t)i);
    for (int i = 0; i < count; i++) {
        double cost = cost_of(method, (uint32_t)i);
        int fair = (int)((before + cost / 2) / total * ranks);
        /* No rank is passed over. */
        owners[i] = i ? CLAMP(MAX(fair, ranks - count + i), owners[i - 1], owners[i - 1] + 1) : 0;
        before += cost;
    }
}

archipelago *archipelago_new(evolver *method, migration plan)
{
    uint32_t total = method->context.island_count;
    archipelago *self = g_new(archipelago, 1);
    *self = (archipelago){.method = method,
                          .plan = plan,
                          .owners = g_new(int, total),
                          .peers = g_new(uint32_t, total),
                          .best_error = INFINITY};
    deal_islands(method, self->owners);
    for (uint32_t i = 0; i < total; i++)
        self->count += self->owners[i] == comm_rank();
    island *next = self->islands = g_new0(island, self->count);
    for (uint32_t i = 0; i < total; i++)
        if (self->owners[i] == comm_rank()) {
            next->number = i;
            next->state = method->class->island_new(method, i);
            next->arrived = g_byte_array_new();
            next->received = g_byte_array_new();
            next++->snapshot = g_byte_array_new();
        }
    return self;
}

void archipelago_free(archipelago *self)
{
    if (!self)
        return;
    for (island *each = self->islands; each < self->islands + self->count; each++) {
        self->method->class->island_free(each->state);
        g_byte_array_unref(each->arrived);
        g_byte_array_unref(each->received);
        g_byte_array_unref(each->snapshot);
    }
    g_free(self->islands);
    g_free(self->owners);
    g_free(self->peers);
    g_free(self);
}

static bool evolve(const archipelago *self, island *subject, uint64_t end, const deadline *limit)
{
    const evolver_class *class = self->method->class;
    migration_take_in(self, subject);
    for (uint64_t generation = self->generations; generation < end; generation++) {
        if (deadline_passed(limit) || !class->step(subject->state, generation, limit))
            return false;
        history_add(&subject->history, generation, class->status(subject->state));
    }
    return true;
}

/* Returns the time that it took. */
static double evolve_all(archipelago *self, uint64_t end, const deadline *limit)
{
    gint64 start_us = g_get_monotonic_time();
#pragma omp parallel
#pragma omp single
    for (size_t i = 0; i < self->count; i++) {
#pragma omp task firstprivate(i)
        if (!evolve(self, &self->islands[i], end, limit)) {
#pragma omp atomic write
            self->cut_short = true;
        }
    }
    return (double)(g_get_monotonic_time() - start_us) / G_USEC_PER_SEC;
}

/* Returns the time spent computing. */
static double run_leg(archipelago *self, uint64_t generations, const deadline *limit)
{
    uint64_t stretch = self->plan.interval;
    double computing_s = 0;
    while (self->generations < generations) {
        uint64_t end = MIN(generations, (self->generations / stretch + 1) * stretch);
        if (!self->cut_short)
            computing_s += evolve_all(self, end, limit);
        self->generations = end;
        if (end % stretch == 0)
            migration_exchange(self);
    }
    migration_settle(self);
    return computing_s;
}

static void take_snapshots(archipelago *self)
{
    for (island *each = self->islands; each < self->islands + self->count; each++)
        island_pack(self, each, g_byte_array_set_size(each->snapshot, 0));
}

static void return_to_snapshots(archipelago *self, uint64_t generations)
{
    for (island *each = self->islands; each < self->islands + self->count; each++)
        if (generations)
            island_unpack(self, each, bytes_read(each->snapshot));
        else
            island_reset(self, each);
    self->generations = generations;
    self->cut_short = false;
}

static const island_status *latest_status(const island *source)
{
    static const island_status unborn = {.best_error = INFINITY};
    const history *past = &source->history;
    return past->count ? &past->entries[past->count - 1].status : &unborn;
}

archipelago_state archipelago_advance(archipelago *self, uint64_t generations,
                                      const deadline *limit)
{
    uint64_t start = self->generations;
    if (start)
        take_snapshots(self);
    double computing_s = run_leg(self, generations, limit);

    enum { CUT_SHORT, INTERRUPTED, BUSIEST, NEGATED_ERROR, MAXIMA };
    double most[MAXIMA] = {self->cut_short, limit->interrupt && *limit->interrupt, computing_s,
                           -INFINITY};
    for (const island *each = self->islands; each < self->islands + self->count; each++)
        most[NEGATED_ERROR] = fmax(most[NEGATED_ERROR], -latest_status(each)->best_error);
    comm_maximum(most, MAXIMA);
    if (most[CUT_SHORT])
        return_to_snapshots(self, start);
    else
        self->best_error = fmin(self->best_error, -most[NEGATED_ERROR]);

    enum { COMPUTING_US, EVALUATIONS, SUMS };
    uint64_t sums[SUMS] = {(uint64_t)(computing_s * G_USEC_PER_SEC)};
    for (const island *each = self->islands; each < self->islands + self->count; each++)
        sums[EVALUATIONS] += latest_status(each)->evaluations;
    comm_sum(sums, SUMS);
    return (archipelago_state){.generations = self->generations,
                               .evaluations = sums[EVALUATIONS],
                               .best_error = self->best_error,
                               .interrupted = most[INTERRUPTED] != 0,
                               .computing_s =
                                   (double)sums[COMPUTING_US] / G_USEC_PER_SEC / comm_size(),
                               .busiest_s = most[BUSIEST]};
}
