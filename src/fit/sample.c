#include "fit/sample.h"

drawn_sample sample_draw(const sample *self, size_t most, size_t spare, random_stream *random)
{
    size_t left = 0;
    for (size_t r = 0; r < self->rows; r++)
        left += self->weight[r] > 0;
    size_t count = MIN(most, left), room = count * (1 + spare);
    drawn_sample drawn = {.view = *self,
                          .columns = g_new(double *, self->input_count),
                          .measured = g_new(double, room),
                          .weight = g_new(double, room),
                          .fold = g_new(uint8_t, room)};
    g_autofree size_t *picks = g_new(size_t, count);
    for (size_t r = 0, taken = 0; taken < count; r++) {
        if (self->weight[r] <= 0 || random_below(random, (uint32_t)left--) >= count - taken)
            continue;
        picks[taken] = r;
        drawn.measured[taken] = self->measured[r];
        drawn.weight[taken] = self->weight[r];
        drawn.fold[taken++] = self->fold[r];
    }
    for (size_t i = 0; i < self->input_count; i++) {
        drawn.columns[i] = g_new(double, room);
        for (size_t taken = 0; taken < count; taken++)
            drawn.columns[i][taken] = self->columns[i][picks[taken]];
    }
    drawn.view.rows = count;
    drawn.view.columns = (const double *const *)drawn.columns;
    drawn.view.measured = drawn.measured;
    drawn.view.weight = drawn.weight;
    drawn.view.fold = drawn.fold;
    return drawn;
}

drawn_sample sample_draw_for_ranking(const sample *self)
{
    random_stream random = random_open((random_key){.purpose = RANDOM_CHOOSE});
    return sample_draw(self, 20000, 0, &random);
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
