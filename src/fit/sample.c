#include "fit/sample.h"

static drawn_sample copy_rows(const sample *self, const size_t *picks, size_t count, size_t room)
{
    drawn_sample drawn = {.view = *self,
                          .columns = g_new(double *, self->input_count),
                          .measured = g_new(double, room),
                          .weight = g_new(double, room),
                          .fold = g_new(uint8_t, room)};
    for (size_t p = 0; p < count; p++) {
        drawn.measured[p] = self->measured[picks[p]];
        drawn.weight[p] = self->weight[picks[p]];
        drawn.fold[p] = self->fold[picks[p]];
    }
    for (size_t i = 0; i < self->input_count; i++) {
        drawn.columns[i] = g_new(double, room);
        for (size_t p = 0; p < count; p++)
            drawn.columns[i][p] = self->columns[i][picks[p]];
    }
    drawn.view.rows = count;
    drawn.view.columns = (const double *const *)drawn.columns;
    drawn.view.measured = drawn.measured;
    drawn.view.weight = drawn.weight;
    drawn.view.fold = drawn.fold;
    return drawn;
}

drawn_sample sample_draw(const sample *self, size_t most, size_t spare, random_stream *random)
{
    size_t left = 0;
    for (size_t r = 0; r < self->rows; r++)
        left += self->weight[r] > 0;
    size_t count = MIN(most, left);
    g_autofree size_t *picks = g_new(size_t, count);
    for (size_t r = 0, taken = 0; taken < count; r++)
        if (self->weight[r] > 0 && random_below(random, (uint32_t)left--) < count - taken)
            picks[taken++] = r;
    return copy_rows(self, picks, count, count * (1 + spare));
}

/* A fold's rows in use, cut into `quota` equal stretches, of which each gives one row. */
typedef struct {
    size_t rows, quota, passed, taken, next;
} stretches;

/* At a random place, since a fixed step could fall in with a workload's own period. */
static void aim(stretches *self, random_stream *random)
{
    size_t first = self->taken * self->rows / self->quota;
    size_t end = (self->taken + 1) * self->rows / self->quota;
    self->next = first + random_below(random, (uint32_t)(end - first));
}

drawn_sample sample_thin(const sample *self, size_t most)
{
    random_stream random = random_open((random_key){.purpose = RANDOM_SPLIT});
    stretches folds[MOST_FOLDS] = {0};
    for (size_t r = 0; r < self->rows; r++)
        folds[self->fold[r]].rows += self->weight[r] > 0;
    for (stretches *fold = folds; fold < folds + self->fold_count; fold++)
        if ((fold->quota = MIN(fold->rows, most / self->fold_count)))
            aim(fold, &random);
    g_autofree size_t *picks = g_new(size_t, most);
    size_t count = 0;
    for (size_t r = 0; r < self->rows; r++) {
        stretches *fold = &folds[self->fold[r]];
        if (self->weight[r] > 0 && fold->passed++ == fold->next) {
            picks[count++] = r;
            fold->taken++;
            aim(fold, &random);
        }
    }
    drawn_sample drawn = copy_rows(self, picks, count, count);
    for (size_t r = 0; r < count; r++)
        drawn.weight[r] *= (double)folds[drawn.fold[r]].rows / (double)folds[drawn.fold[r]].quota;
    return drawn;
}

drawn_sample sample_draw_for_ranking(const sample *self)
{
    random_stream random = random_open((random_key){.purpose = RANDOM_CHOOSE});
    /* A network's cost grows with its inputs, and so does that of copying the rows. */
    return sample_draw(self, CLAMP(1000000 / self->input_count, 1000, 20000), 0, &random);
}

void drawn_sample_clear(drawn_sample *self)
{
    for (size_t i = 0; i < self->view.input_count; i++)
        g_free(self->columns[i]);
    g_free(self->columns);
    g_free(self->measured);
    g_free(self->weight);
    g_free(self->fold);
    *self = (drawn_sample){0};
}

model *sample_new_model(const sample *self, const char *method)
{
    model *result = model_new(method, self->target);
    for (size_t i = 0; i < self->input_count; i++)
        model_add_input(result, &self->inputs[i]);
    return result;
}

double *sample_predict(const sample *self, const model *candidate)
{
    g_autofree double **steps = g_new0(double *, candidate->step_count);
    double *predicted = steps[candidate->step_count - 1] = g_new(double, self->rows);
    /* A candidate lists every input, and uses few. */
    g_autofree const double **used = g_new0(const double *, candidate->input_count);
    for (size_t s = 0; s < candidate->step_count; s++) {
        const expr *formula = &candidate->steps[s].formula;
        for (const expr_node *node = formula->nodes; node <= expr_root(formula); node++)
            if (node->op == EXPR_VARIABLE && node->index < candidate->input_count)
                used[node->index] = self->columns[node->index];
    }
    model_predict_rows(candidate, used, self->rows, steps);
    return predicted;
}

double sample_error(const sample *self, const double *predicted)
{
    double sum = 0, total = 0;
    for (size_t r = 0; r < self->rows; r++)
        if (self->weight[r] > 0) {
            double miss = predicted[r] - self->measured[r];
            sum += self->weight[r] * (self->loss == LOSS_ABSOLUTE ? fabs(miss) : miss * miss);
            total += self->weight[r];
        }
    double error = self->loss == LOSS_ABSOLUTE ? sum / total : sqrt(sum / total);
    return isnan(error) ? INFINITY : error;
}

double sample_model_error(const sample *self, const model *candidate)
{
    g_autofree double *predicted = sample_predict(self, candidate);
    return sample_error(self, predicted);
}
