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
    migration_settle(self);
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
    g_byte_array_set_size(subject->snapshot, 0);
    if (deadline_passed(limit))
        return false;
    island_pack(self, subject, subject->snapshot);
    migration_take_in(self, subject);
    for (uint64_t generation = self->generations; generation < end; generation++) {
        if (deadline_passed(limit) || !class->step(subject->state, generation, limit))
            return false;
        history_add(&subject->history, generation, class->status(subject->state));
    }
    return true;
}

static bool evolve_all(archipelago *self, uint64_t end, const deadline *limit)
{
    bool whole = true;
#pragma omp parallel
#pragma omp single
    for (size_t i = 0; i < self->count; i++) {
#pragma omp task firstprivate(i) shared(whole)
        if (!evolve(self, &self->islands[i], end, limit)) {
#pragma omp atomic write
            whole = false;
        }
    }
    return whole;
}

archipelago_state archipelago_advance(archipelago *self, uint64_t generations,
                                      const deadline *limit, bool flag)
{
    uint64_t stretch = self->plan.interval;
    uint64_t end = MIN(generations, (self->generations / stretch + 1) * stretch);
    gint64 start_us = g_get_monotonic_time();
    bool whole = self->generations ? evolve_all(self, end, limit)
                                   : evolve_all(self, end = 1, &(deadline){G_MAXINT64, NULL});
    gint64 computed_us = g_get_monotonic_time();

    enum { CUT_SHORT, OUT_OF_TIME, FLAGGED, NEGATED_ERROR, VALUES };
    double agreed[VALUES] = {!whole, deadline_passed(limit), flag, -self->best_error};
    for (size_t i = 0; i < self->count && whole; i++) {
        island_status status = self->method->class->status(self->islands[i].state);
        agreed[NEGATED_ERROR] = fmax(agreed[NEGATED_ERROR], -status.best_error);
    }
    comm_maximum(agreed, VALUES);
    if (agreed[CUT_SHORT]) {
        for (island *each = self->islands; each < self->islands + self->count; each++)
            if (each->snapshot->len)
                island_unpack(self, each, bytes_read(each->snapshot));
    } else {
        self->generations = end;
        self->best_error = -agreed[NEGATED_ERROR];
        if (end % stretch == 0)
            migration_exchange(self);
    }
    self->times.computing_s += (double)(computed_us - start_us) / G_USEC_PER_SEC;
    self->times.waiting_s += (double)(g_get_monotonic_time() - computed_us) / G_USEC_PER_SEC;
    return (archipelago_state){self->generations, self->best_error, agreed[OUT_OF_TIME] != 0,
                               agreed[FLAGGED] != 0};
}

archipelago_times archipelago_timing(const archipelago *self)
{
    return self->times;
}
