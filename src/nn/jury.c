#include "nn/jury.h"

#include <gsl/gsl_statistics_float.h>
#include <stdlib.h>

enum { MOST_MEMBERS = 120 };

static const double seated_share = 0.5, most_varied_share = 0.4, stretch_chance = 0.3;

static double merit(const champion *self)
{
    return hypot(self->seen_error, self->hidden_error / 2);
}

/* The worst of those that hid the commonest fold, so that each fold stays unseen by some. It goes
 * by the seen folds alone, which leaves the hidden ones fit to estimate errors. */
guint jury_most_dispensable(const GArray *champions)
{
    const champion *all = (champion *)champions->data;
    guint counts[MOST_FOLDS] = {0}, worst = 0;
    for (guint c = 0; c < champions->len; c++)
        counts[all[c].made.hidden_fold]++;
    for (guint c = 1; c < champions->len; c++) {
        guint own = counts[all[c].made.hidden_fold], most = counts[all[worst].made.hidden_fold];
        if (own > most || (own == most && all[c].seen_error > all[worst].seen_error))
            worst = c;
    }
    return worst;
}

static int compare_champions(const void *left, const void *right, void *blind)
{
    const champion *first = *(champion *const *)left, *second = *(champion *const *)right;
    double a = *(bool *)blind ? first->seen_error : merit(first);
    double b = *(bool *)blind ? second->seen_error : merit(second);
    return (a > b) - (a < b);
}

GPtrArray *jury_select(const GArray *champions, bool blind)
{
    g_autoptr(GPtrArray) ranking = g_ptr_array_new();
    double seats[MOST_FOLDS] = {0},
           share = fmin(seated_share, (double)(MOST_MEMBERS - MOST_FOLDS) / champions->len);
    for (champion *each = (champion *)champions->data;
         each < (champion *)champions->data + champions->len; each++)
        if (isfinite(merit(each))) {
            g_ptr_array_add(ranking, each);
            seats[each->made.hidden_fold] += share;
        }
    g_ptr_array_sort_with_data(ranking, compare_champions, &blind);
    GPtrArray *members = g_ptr_array_new();
    for (guint r = 0; r < ranking->len && members->len < MOST_MEMBERS; r++) {
        champion *each = ranking->pdata[r];
        if (seats[each->made.hidden_fold]-- > 0)
            g_ptr_array_add(members, each);
    }
    /* In a short search, all that hid some fold may have failed. */
    float errors[MOST_MEMBERS] = {0};
    for (guint m = 0; m < members->len; m++)
        errors[m] = (float)((champion *)members->pdata[m])->seen_error;
    double limit = 2 * gsl_stats_float_select(errors, 1, MAX(members->len, 1), members->len / 3);
    for (guint m = members->len; m-- > 0;)
        if (((champion *)members->pdata[m])->seen_error > limit)
            g_ptr_array_remove_index(members, m);
    return members;
}

verdict *jury_vote(const GPtrArray *members, const coding *codings, const batch *rows, bool unseen)
{
    float *votes = kernel_allocate(members->len * rows->stride);
    batch coded[CODINGS] = {{0}};
    for (guint m = 0; m < members->len; m++) {
        const champion *member = members->pdata[m];
        size_t kind = member->made.coding;
        if (!coded[kind].matrix)
            coded[kind] = coding_apply(&codings[kind], rows);
        coding_predict(&codings[kind], member->net, &coded[kind], votes + m * rows->stride);
    }
    verdict *verdicts = g_new(verdict, rows->rows);
    for (size_t r = 0; r < rows->rows; r++) {
        float cast[MOST_MEMBERS];
        size_t count = 0;
        for (guint m = 0; m < members->len; m++)
            if (!unseen || ((champion *)members->pdata[m])->made.hidden_fold == rows->fold[r])
                cast[count++] = fminf(votes[m * rows->stride + r], FLT_MAX);
        verdicts[r] = votes_count(cast, count);
    }
    for (size_t kind = 0; kind < CODINGS; kind++)
        batch_clear(&coded[kind]);
    free(votes);
    return verdicts;
}

/* Some of the row's inputs take the values of other rows, or any within their limits. */
static void vary_row(batch *lessons, size_t row, const batch *real, const coding *code,
                     random_stream *random)
{
    uint32_t inputs = (uint32_t)real->inputs;
    for (uint32_t left = 1 + random_below(random, (uint32_t)ceil(inputs * most_varied_share)); left;
         left--) {
        size_t i = random_below(random, inputs);
        interval limits = code->inputs[i].limits;
        batch_column(lessons, i)[row] =
            random_chance(random, stretch_chance)
                ? (float)(limits.low + random_unit(random) * (limits.high - limits.low))
                : batch_column(real, i)[random_below(random, (uint32_t)real->rows)];
    }
}

batch jury_lessons(const GPtrArray *members, const coding *codings, const batch *real,
                   random_stream *random, double *error)
{
    /* Real and made-up rows alternate, so that a minibatch has both. */
    batch lessons = batch_new(real->inputs, 2 * real->rows, real->absolute);
    for (size_t c = 0; c < real->inputs + 2; c++)
        for (size_t r = 0; r < lessons.rows; r++)
            batch_column(&lessons, c)[r] = batch_column(real, c)[r / 2];
    for (size_t r = 1; r < lessons.rows; r += 2)
        vary_row(&lessons, r, real, codings, random);

    g_autofree verdict *said = jury_vote(members, codings, &lessons, false);
    g_autofree float *on_real = g_new(float, real->rows);
    float lowest = INFINITY;
    for (size_t r = 0; r < real->rows; r++) {
        on_real[r] = (float)said[2 * r].value;
        lowest = fminf(lowest, batch_target(real)[r]);
    }
    *error = batch_error(real, on_real);
    for (size_t r = 0; r < lessons.rows; r++) {
        /* A positive target stays so, for the codings that take its logarithm. */
        batch_target(&lessons)[r] = fmaxf((float)said[r].value, lowest > 0 ? lowest / 2 : -FLT_MAX);
        /* A made-up row counts less the more the members differ on it. */
        if (r % 2 && said[r].spread > 0)
            batch_roots(&lessons)[r] *= (float)(*error / hypot(*error, said[r].spread));
    }
    return lessons;
}
