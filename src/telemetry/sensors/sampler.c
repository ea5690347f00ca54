#include "telemetry/sensors/sampler.h"

#include "telemetry/sensors/registry.h"

/* NVML takes seconds to start on a node with many GPUs. */
static const double opening_patience_s = 15;
static const double stuck_after_s = SENSOR_TIMEOUT_S + 1;
static const size_t most_notes = 10;

typedef enum { OPENING, OPENED, SAMPLING, CLOSED } stage;
typedef enum { WAIT, RUN, FINISH, QUIT } order;

typedef struct {
    sampler *owner;
    const sensor_choice *choice;
    GThread *thread;
    double period_s;

    /* Guarded by the owner's lock. */
    GCond ordered;
    order order;
    stage stage;
    bool opened, reported_stuck;
    GError *fault; /* These two are set once, on opening. */
    char *caveat;
    double reading_since_s; /* 0 between readings. */

    /* The thread's own. */
    bool failing, reported_slow;
    size_t rounds, failures, notes;
} worker;

/* Counted, because a stuck thread may outlive the sampler's user. */
struct sampler {
    sensor_settings *settings;
    pid_t command;
    GArray *choices;
    worker *workers;
    GMutex lock;
    GCond progressed;
    GQueue samples;
    double start_s;
};

/* The sensors that have a thread. PAPI and libsensors have global state, so a later sampler must
 * not open one that is still stuck in an earlier sampler. */
static GSList *occupied;
G_LOCK_DEFINE_STATIC(occupied);

static bool enter(const sensor_choice *choice, GError **error)
{
    if (choice->type->lacks)
        return sensor_absent(error, "evowatt was built without %s; install it and build again",
                             choice->type->lacks);
    const char *name = g_intern_string(choice->name);
    G_LOCK(occupied);
    bool vacant = !g_slist_find(occupied, name);
    if (vacant)
        occupied = g_slist_prepend(occupied, (gpointer)name);
    G_UNLOCK(occupied);
    return vacant || error_failed(error, "still stuck in an earlier run");
}

static void leave(const char *name)
{
    G_LOCK(occupied);
    occupied = g_slist_remove(occupied, g_intern_string(name));
    G_UNLOCK(occupied);
}

static void clear_sampler(gpointer data)
{
    sampler *self = data;
    for (guint i = 0; i < self->choices->len; i++) {
        g_cond_clear(&self->workers[i].ordered);
        g_clear_error(&self->workers[i].fault);
        g_free(self->workers[i].caveat);
    }
    g_free(self->workers);
    g_array_unref(self->choices);
    g_queue_clear_full(&self->samples, (GDestroyNotify)sensor_sample_free);
    g_cond_clear(&self->progressed);
    g_mutex_clear(&self->lock);
    sensor_settings_unref(self->settings);
}

static gint64 microseconds(double seconds)
{
    return (gint64)ceil(seconds * G_USEC_PER_SEC);
}

/* With the lock held. Takes `text`. */
static void push_note(worker *self, char *text)
{
    sensor_sample *note = sensor_sample_new(self->choice->name);
    note->monotonic_s = clock_monotonic_s();
    note->epoch_s = sample_epoch_now();
    note->note = text;
    g_queue_push_tail(&self->owner->samples, note);
}

/* Only changes are worth a note, and only the first few of a sensor that comes and goes. */
static char *remark(worker *self, const GError *fault, double took_s)
{
    bool changed = self->failing != (fault != NULL);
    self->failing = fault != NULL;
    self->failures += self->failing;
    self->rounds++;
    if (changed && self->notes++ < most_notes)
        return g_strdup(fault ? fault->message : "answers again");
    if (fault || took_s < MAX(self->period_s, 0.2) || self->reported_slow)
        return NULL;
    self->reported_slow = true;
    return g_strdup_printf("a reading took %.2g s, so it skips turns of %g s", took_s,
                           self->period_s);
}

static sensor_sample *take_round(worker *self, void *state, readings *out)
{
    g_autoptr(GError) fault = NULL;
    readings_begin(out, self->choice->name);
    double epoch_s = sample_epoch_now(), begun_s = clock_monotonic_s();
    self->choice->type->read(state, out, &fault);
    double took_s = clock_monotonic_s() - begun_s;
    sensor_sample *round = out->round;
    round->monotonic_s = begun_s + took_s / 2;
    round->epoch_s = epoch_s + took_s / 2;
    for (guint i = 0; i < round->added->len; i++)
        g_array_index(round->added, channel, i).schedule_s = self->period_s;
    if (took_s > stuck_after_s) {
        for (guint i = 0; i < round->values->len; i++)
            g_array_index(round->values, double, i) = NAN;
        if (!fault)
            (void)error_failed(&fault, "a reading took %.0f s, too long to say when it held",
                               took_s);
    }
    round->note = remark(self, fault, took_s);
    return round;
}

/* With the lock held, which is released to wait and to read. */
static void follow_schedule(worker *self, void *state)
{
    sampler *owner = self->owner;
    readings out = {.channels = channels_new()};
    while (self->order == WAIT)
        g_cond_wait(&self->ordered, &owner->lock);
    for (bool last = false; !last && self->order != QUIT;) {
        last = self->order == FINISH;
        self->reading_since_s = clock_monotonic_s();
        g_mutex_unlock(&owner->lock);
        sensor_sample *round = take_round(self, state, &out);
        g_mutex_lock(&owner->lock);
        g_queue_push_tail(&owner->samples, round);
        /* A sensor that has just timed out would only do so again, and hold up the exit. */
        last |= self->order == FINISH && self->failing;
        self->reading_since_s = 0;
        self->reported_stuck = false;
        self->stage = SAMPLING;
        g_cond_signal(&owner->progressed);

        double turn = floor((clock_monotonic_s() - owner->start_s) / self->period_s) + 1;
        gint64 due = microseconds(owner->start_s + turn * self->period_s);
        while (self->order == RUN && g_cond_wait_until(&self->ordered, &owner->lock, due))
            continue;
    }
    if (self->failures && self->order != QUIT)
        push_note(self,
                  g_strdup_printf("%zu of %zu samples have gaps", self->failures, self->rounds));
    g_array_unref(out.channels);
}

static gpointer work(gpointer data)
{
    worker *self = data;
    sampler *owner = self->owner;
    const sensor_choice *choice = self->choice;
    g_autofree void *state = g_malloc0(choice->type->size);
    sensor_context context = {owner->settings, choice->argument, choice->index,
                              choice->count,   owner->command,   g_string_new(NULL)};
    GError *fault = NULL;
    bool entered = enter(choice, &fault);
    bool opened = entered && choice->type->open(state, &context, &fault);

    g_mutex_lock(&owner->lock);
    self->opened = opened;
    self->fault = fault;
    self->caveat = g_string_free(context.caveat, context.caveat->len == 0);
    self->stage = OPENED;
    g_cond_signal(&owner->progressed);
    if (opened)
        follow_schedule(self, state);
    g_mutex_unlock(&owner->lock);

    if (entered) {
        choice->type->close(state);
        leave(choice->name);
    }
    g_mutex_lock(&owner->lock);
    self->stage = CLOSED;
    g_cond_signal(&owner->progressed);
    g_mutex_unlock(&owner->lock);
    g_atomic_rc_box_release_full(owner, clear_sampler);
    return NULL;
}

/* A whole multiple or fraction of the common period, so that the turns still coincide. */
static double period_for(const sensor_type *type, double period_s)
{
    if (type->longest_s > 0 && period_s > type->longest_s)
        return period_s / ceil(period_s / type->longest_s);
    return period_s * MAX(1, ceil(type->shortest_s / period_s - 1e-9));
}

/* With the lock held. Those known to be stuck are not waited for. */
static void await_stage(sampler *self, stage wanted, double patience_s)
{
    gint64 deadline = microseconds(clock_monotonic_s() + patience_s);
    for (guint i = 0; i < self->choices->len; i++)
        while (self->workers[i].stage < wanted && !self->workers[i].reported_stuck &&
               g_cond_wait_until(&self->progressed, &self->lock, deadline))
            continue;
}

static void give_order(worker *self, order next)
{
    self->order = MAX(self->order, next);
    g_cond_signal(&self->ordered);
}

static void order_all(sampler *self, order next, stage wanted, double patience_s)
{
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&self->lock);
    for (guint i = 0; i < self->choices->len; i++)
        give_order(&self->workers[i], next);
    await_stage(self, wanted, patience_s);
}

sampler *sampler_open(sensor_settings *settings, pid_t command, GError **error)
{
    g_autoptr(sampler) self = g_atomic_rc_box_new0(sampler);
    self->settings = sensor_settings_ref(settings);
    self->command = command;
    self->choices = registry_choose(settings);
    self->workers = g_new0(worker, self->choices->len);
    g_mutex_init(&self->lock);
    g_cond_init(&self->progressed);
    for (guint i = 0; i < self->choices->len; i++) {
        worker *each = &self->workers[i];
        each->owner = g_atomic_rc_box_acquire(self);
        each->choice = &g_array_index(self->choices, sensor_choice, i);
        each->period_s = period_for(each->choice->type, settings->period_s);
        g_cond_init(&each->ordered);
        each->thread = g_thread_new(each->choice->name, work, each);
    }
    order_all(self, WAIT, OPENED, opening_patience_s);
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&self->lock);
    for (guint i = 0; i < self->choices->len; i++) {
        worker *each = &self->workers[i];
        each->reported_stuck = each->stage == OPENING;
        if (g_error_matches(each->fault, EVOWATT_ERROR, ERROR_INPUT)) {
            (void)error_input(error, "%s: %s", each->choice->name, each->fault->message);
            return NULL;
        }
    }
    return g_steal_pointer(&self);
}

void sampler_free(sampler *self)
{
    if (!self)
        return;
    order_all(self, QUIT, CLOSED, 1);
    g_mutex_lock(&self->lock);
    for (guint i = 0; i < self->choices->len; i++)
        if (self->workers[i].stage == CLOSED)
            g_thread_join(self->workers[i].thread);
        else
            g_thread_unref(self->workers[i].thread);
    g_mutex_unlock(&self->lock);
    g_atomic_rc_box_release_full(self, clear_sampler);
}

size_t sampler_count(const sampler *self)
{
    return self->choices->len;
}

sensor_status sampler_status(sampler *self, size_t index)
{
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&self->lock);
    const worker *each = &self->workers[index];
    return (sensor_status){each->choice->name,
                           each->choice->named,
                           each->opened,
                           g_error_matches(each->fault, EVOWATT_ERROR, SENSOR_ABSENT),
                           each->stage == OPENING ? "has not opened yet; it joins in if it does"
                           : each->fault          ? each->fault->message
                                                  : each->caveat,
                           each->period_s};
}

double sampler_start(sampler *self, double patience_s)
{
    self->start_s = clock_monotonic_s();
    order_all(self, RUN, SAMPLING, patience_s);
    return self->start_s;
}

void sampler_drop(sampler *self, size_t index)
{
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&self->lock);
    give_order(&self->workers[index], QUIT);
}

void sampler_stop(sampler *self)
{
    order_all(self, self->start_s > 0 ? FINISH : QUIT, CLOSED, stuck_after_s + 0.1);
}

sensor_sample *sampler_take(sampler *self)
{
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&self->lock);
    for (guint i = 0; g_queue_is_empty(&self->samples) && i < self->choices->len; i++) {
        worker *each = &self->workers[i];
        if (each->reading_since_s > 0 && !each->reported_stuck &&
            clock_monotonic_s() - each->reading_since_s > stuck_after_s) {
            each->reported_stuck = true;
            push_note(each, g_strdup_printf("no answer for %.0f s; the other sensors go on",
                                            stuck_after_s));
        }
    }
    return g_queue_pop_head(&self->samples);
}
