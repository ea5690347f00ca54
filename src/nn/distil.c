#include "nn/distil.h"

#include <string.h>

/* The choice takes a small share of the work of a short search, and never more than that of a
 * search of this many generations, counted over all islands. */
enum { FULL_EFFORT_GENERATIONS = 2000, FEWEST_ROWS = 256, MOST_ROWS = 3072 };

static const double full_work = 1e9, study_rate = 0.02, idle_share = 0.001;
static const double node_price = 0.003; /* On the logarithm of the squared error. */

/* A correction must bring the error below this share, and lower it on this share of the folds. */
static const double useful_ratio = 0.8, useful_folds = 0.8;

typedef struct {
    batch rows; /* Coded. */
    trainer coach;
    network *net;
    double miss; /* From the lessons, in the target's unit. */
} student;

typedef struct {
    const batch *lessons;
    bool *allowed;
    double noise; /* The jury's own error, in the target's unit. */
    double work, falling_price;
    random_stream *random;
} school;

static void student_clear(student *self)
{
    batch_clear(&self->rows);
    g_clear_pointer(&self->net, g_free);
}

static void study(student *self, const school *place, size_t nodes, double work)
{
    g_autoptr(network) before = self->net;
    self->net = train_resize(&self->coach, before, nodes, place->random);
    train_network(&self->coach, self->net, work, study_rate, place->random);
    self->miss = self->net->error * self->coach.code->unit;
}

/* It starts as that member, with every connection and the most nodes. */
static void enrol(student *self, const school *place, const coding *code, const network *member,
                  size_t nodes)
{
    penalties prices = {.decay = 0.003,
                        .rising = 0.001,
                        .falling = place->falling_price,
                        .noise = pow(place->noise / code->unit, 2) + 1e-8};
    self->rows = coding_apply(code, place->lessons);
    self->coach = (trainer){code, &self->rows, place->allowed, prices, NULL};
    self->net = network_copy(member);
    train_reconnect(&self->coach, self->net, 1, place->random);
    study(self, place, nodes, place->work);
}

/* Tries each coding that a member has, and returns the student that learns best. */
static student *audition(student students[CODINGS], const school *place, const GPtrArray *members,
                         const coding *codings, size_t nodes)
{
    student *best = NULL;
    for (guint m = 0; m < members->len; m++) {
        const champion *member = members->pdata[m];
        student *next = &students[member->made.coding];
        if (next->net)
            continue;
        enrol(next, place, &codings[member->made.coding], member->net, nodes);
        best = best && best->miss <= next->miss ? best : next;
    }
    return best;
}

/* Cuts the inputs without which the error on real rows hardly grows. They would gain nothing on
 * workloads like these, and could cost much on others. */
static void cut_idle_inputs(student *pupil, const school *place, const batch *real)
{
    const coding *code = pupil->coach.code;
    g_auto(batch) coded = coding_apply(code, real);
    float *predicted = batch_target(&coded);
    coding_predict(code, pupil->net, &coded, predicted);
    double limit = (1 + idle_share) * batch_error(real, predicted);
    for (size_t i = 0; i < real->inputs; i++) {
        g_autoptr(network) without = network_copy(pupil->net);
        memset(network_row(without, i), 0, without->columns * sizeof(float));
        coding_predict(code, without, &coded, predicted);
        place->allowed[i] &= batch_error(real, predicted) > limit;
    }
    train_reconnect(&pupil->coach, pupil->net, 0, place->random);
}

/* Shrinks the student step by step, and puts each size that beats all smaller ones on the front. */
static void fill_front(student *pupil, const school *place, const sample *rows,
                       evolver_outcome *outcome)
{
    network *sizes[KERNEL_MOST_NODES];
    size_t count = 0;
    for (size_t nodes = pupil->net->columns; nodes > 0; nodes = nodes * 3 / 4) {
        study(pupil, place, nodes, place->work * (count ? (double)nodes / sizes[0]->columns : 2));
        sizes[count++] = network_copy(pupil->net);
    }
    const coding *code = pupil->coach.code;
    double least_error = INFINITY, least_cost = INFINITY;
    while (count--) {
        g_autoptr(network) net = sizes[count];
        if (!(net->error < least_error))
            continue;
        least_error = net->error;
        double cost =
            log(pow(net->error, 2) + pupil->coach.prices.noise) + node_price * net->columns;
        if (cost < least_cost) {
            least_cost = cost;
            outcome->pick = outcome->front->len;
        }
        g_ptr_array_add(outcome->front, scaling_lower(net, code->inputs, &code->target, rows));
    }
}

/* Adds the predictions that were made without the row's fold to `unseen`. Returns whether they
 * clearly beat predicting 0: in all, and on most folds. */
static bool predict_unseen(const GArray *champions, const coding *codings, const batch *real,
                           GArray *unseen)
{
    g_autoptr(GPtrArray) witnesses = jury_select(champions, true);
    g_autofree verdict *said = jury_vote(witnesses, codings, real, true);
    double with[MOST_FOLDS] = {0}, without[MOST_FOLDS] = {0};
    for (size_t r = 0; r < real->rows; r++) {
        prediction each = {said[r].value, batch_target(real)[r], real->fold[r]};
        if (!isfinite(each.predicted))
            continue;
        g_array_append_val(unseen, each);
        double weight = pow(batch_roots(real)[r], 2), power = real->absolute ? 1 : 2;
        with[real->fold[r]] += weight * pow(fabs(each.predicted - each.measured), power);
        without[real->fold[r]] += weight * pow(fabs(each.measured), power);
    }
    double all_with = 0, all_without = 0, wins = 0, trials = 0;
    for (size_t f = 0; f < MOST_FOLDS; f++) {
        all_with += with[f];
        all_without += without[f];
        wins += with[f] < without[f];
        trials += with[f] > 0;
    }
    double ratio = real->absolute ? all_with / all_without : sqrt(all_with / all_without);
    /* A short search has not hidden every fold, and then the gain must be beyond doubt. */
    bool enough = 2 * wins > (double)codings->data->shape.fold_count || (wins > 1 && ratio < 0.5);
    return ratio < useful_ratio && wins >= useful_folds * trials && enough;
}

static model *nothing(const sample *rows)
{
    g_autoptr(network) empty = network_new(0, 0);
    return scaling_lower(empty, NULL, &(scaling){.scale = 1}, rows);
}

bool distil_choose(const evolver_context *context, const nn_settings *settings,
                   const coding *codings, const GArray *champions, const sample *rows,
                   evolver_outcome *outcome, GError **error)
{
    g_autoptr(GPtrArray) members = jury_select(champions, false);
    if (members->len == 0)
        return error_failed(error, "no network is finite on the training rows");
    g_autofree bool *allowed = g_new(bool, rows->input_count);
    for (size_t i = 0; i < rows->input_count; i++) {
        guint users = 0;
        for (guint m = 0; m < members->len; m++)
            users += network_uses(((champion *)members->pdata[m])->net, i);
        outcome->agreement[i] = (double)users / members->len;
        allowed[i] = users > 0;
    }
    double effort = 0;
    for (guint c = 0; c < champions->len; c++)
        effort +=
            (double)g_array_index(champions, champion, c).generations / FULL_EFFORT_GENERATIONS;
    effort = fmin(effort, 1);

    random_stream random = evolver_random(context, 0, 0, 0, RANDOM_CHOOSE);
    g_autoptr(view) seen = view_new(context->data, context->kernel,
                                    (size_t)fmax(FEWEST_ROWS, sqrt(effort) * MOST_ROWS), &random);
    g_auto(batch) real = batch_draw(seen, UINT64_MAX, &random);
    /* Power mostly rises with activity, but what a formula misses may go either way. */
    school place = {.allowed = allowed,
                    .work = effort * full_work,
                    .falling_price = settings->is_correction ? 0.001 : 0.1,
                    .random = &random};
    g_auto(batch) lessons = jury_lessons(members, codings, &real, &random, &place.noise);
    place.lessons = &lessons;
    if (settings->is_correction)
        g_ptr_array_add(outcome->front, nothing(rows));
    student students[CODINGS] = {0};
    student *pupil = audition(students, &place, members, codings, settings->hidden_nodes);
    cut_idle_inputs(pupil, &place, &real);
    fill_front(pupil, &place, rows, outcome);
    for (size_t kind = 0; kind < CODINGS; kind++)
        student_clear(&students[kind]);

    bool helps = predict_unseen(champions, codings, &real, outcome->unseen);
    if (settings->is_correction && !helps)
        outcome->pick = 0;
    else
        g_ptr_array_add(outcome->notes,
                        g_strdup_printf("The network sums up the best %u of %u rounds' champions.",
                                        members->len, champions->len));
    return outcome->front->len || error_failed(error, "no network is finite on the training rows");
}
