#include "nn/screen.h"

/* An input may act only together with another, or in a bend that a line does not see. */
enum { CHANCE_INPUTS = 4 };

typedef struct {
    const kernel *kernel;
    size_t rows;
} space;

static double dot(const space *self, const float *a, const float *b)
{
    double sum;
    self->kernel->dots(a, &b, 1, 0, self->rows, &sum);
    return sum;
}

/* Takes out of `column` what it shares with `known`. */
static void take_out(const space *self, float *column, const float *known)
{
    float share = (float)(dot(self, column, known) / (dot(self, known, known) + DBL_MIN));
    for (size_t r = 0; r < self->rows; r++)
        column[r] -= share * known[r];
}

/* The open input that explains most of the target's misses, if that is more than the luckiest of
 * them would by chance; else the number of inputs. */
static size_t most_telling(const space *self, const batch *left, const bool *open)
{
    const float *misses = batch_target(left);
    double most = 2 * log((double)left->inputs) * dot(self, misses, misses) / (double)left->rows;
    size_t chosen = left->inputs;
    for (size_t i = 0; i < left->inputs; i++) {
        const float *column = batch_column(left, i);
        double gain =
            open[i] ? pow(dot(self, column, misses), 2) / (dot(self, column, column) + 1e-6) : 0;
        if (gain > most) {
            most = gain;
            chosen = i;
        }
    }
    return chosen;
}

void screen_inputs(const batch *rows, const kernel *variant, bool *allowed, random_stream *random)
{
    size_t inputs = rows->inputs, count = 0, kept = 0;
    for (size_t i = 0; i < inputs; i++)
        count += allowed[i];
    if (count <= SCREEN_MOST_INPUTS)
        return;
    g_autofree bool *open = g_memdup2(allowed, inputs * sizeof *allowed);
    const space columns = {variant, kernel_network_rows(rows->rows)};
    g_auto(batch) left = batch_new(inputs, rows->rows, false);
    for (size_t c = 0; c <= inputs; c++) {
        for (size_t r = 0; r < rows->rows; r++)
            batch_column(&left, c)[r] = batch_roots(rows)[r] * batch_column(rows, c)[r];
        take_out(&columns, batch_column(&left, c), batch_roots(rows));
    }
    for (size_t next; kept < SCREEN_MOST_INPUTS - CHANCE_INPUTS &&
                      (next = most_telling(&columns, &left, open)) < inputs;
         kept++) {
        open[next] = false;
        for (size_t c = 0; c <= inputs; c++)
            if (c == inputs || open[c])
                take_out(&columns, batch_column(&left, c), batch_column(&left, next));
    }
    for (size_t i = 0, wanted = CHANCE_INPUTS, rest = count - kept; i < inputs; i++)
        if (open[i]) {
            allowed[i] = random_below(random, (uint32_t)rest--) < wanted;
            wanted -= allowed[i];
        }
}
