#include "nn/train.h"

#include <string.h>

enum {
    MINIBATCH_ROWS = 128,
    FEWEST_STEPS = 8,
    MOST_PRODUCTS = KERNEL_MOST_UNKNOWNS * (KERNEL_MOST_UNKNOWNS + 1) / 2,
};

/* Cheap outputs and dear inputs keep the nodes near their straight middle. */
static const double output_decay_share = 0.1;

static int direction_of(const trainer *self, size_t input)
{
    return self->code->data->inputs[self->origins ? self->origins[input] : input].rule.direction;
}

static float random_weight(const trainer *self, size_t input, double size, random_stream *random)
{
    double weight = size * random_normal(random);
    int direction = direction_of(self, input);
    return (float)(direction ? direction * fabs(weight) : weight);
}

void train_seed_node(const trainer *self, network *net, size_t column, random_stream *random)
{
    double size = 1 / sqrt(net->inputs);
    for (size_t i = 0; i < net->inputs; i++)
        network_row(net, i)[column] = self->allowed[i] ? random_weight(self, i, size, random) : 0;
    network_biases(net)[column] = (float)random_normal(random);
    network_outputs(net)[column] = 0;
}

void train_reconnect(const trainer *self, network *net, double chance, random_stream *random)
{
    for (size_t i = 0; i < net->inputs; i++)
        for (size_t h = 0; h < net->columns; h++) {
            float *weight = &network_row(net, i)[h];
            if (!self->allowed[i])
                *weight = 0;
            else if (*weight == 0 && random_chance(random, chance))
                *weight = random_weight(self, i, 0.001, random);
        }
}

size_t train_weakest_node(const network *net)
{
    size_t weakest = 0;
    double least = INFINITY;
    for (size_t h = 0; h < net->columns; h++) {
        double squares = 0;
        for (size_t i = 0; i < net->inputs; i++)
            squares += network_row(net, i)[h] * network_row(net, i)[h];
        double effect = network_outputs(net)[h] * fmin(sqrt(squares), 2);
        if (effect < least) {
            least = effect;
            weakest = h;
        }
    }
    return weakest;
}

network *train_resize(const trainer *self, const network *net, size_t columns,
                      random_stream *random)
{
    size_t dropped = columns < net->columns ? train_weakest_node(net) : SIZE_MAX;
    g_autoptr(network) next = network_new(net->inputs, MAX(columns + 1, net->columns) - 1);
    for (size_t h = 0; h < next->columns; h++)
        if (h < net->columns)
            network_copy_node(next, h, net, h + (h >= dropped));
        else
            train_seed_node(self, next, h, random);
    next->error = net->error;
    return next->columns > columns ? train_resize(self, next, columns, random)
                                   : g_steal_pointer(&next);
}

/* The derivative of the mean loss by the logarithm of the squared error. */
static double price_unit(const trainer *self, double error)
{
    double squared = error * error + self->prices.noise;
    return self->rows->absolute ? sqrt(squared) / 2 : squared;
}

static void mirror_node(network *net, size_t column)
{
    for (size_t row = 0; row <= net->inputs; row++)
        network_row(net, row)[column] = 0 - network_row(net, row)[column];
}

static bool is_directed(const trainer *self, const network *net, size_t column)
{
    for (size_t i = 0; i < net->inputs; i++)
        if (direction_of(self, i) && network_row(net, i)[column] != 0)
            return true;
    return false;
}

/* Solves for the intercept and the nodes, of which those whose bits are set in `unused` get 0. */
static void solve_outputs(const trainer *self, const double *products, size_t nodes, double ridge,
                          uint64_t unused, double *weights)
{
    kernel_lanes system[MOST_PRODUCTS], solution[KERNEL_MOST_UNKNOWNS];
    for (size_t row = 0, p = 0; row < nodes + 2; row++)
        for (size_t column = 0; column <= row; column++, p++) {
            double value = (unused << 1 >> row | unused << 1 >> column) & 1 ? 0 : products[p];
            for (size_t l = 0; l < KERNEL_LANES; l++)
                system[p].lane[l] = value + (row && row == column ? ridge : 0);
        }
    self->code->kernel->solve(system, nodes + 1, solution);
    for (size_t u = 0; u <= nodes; u++)
        weights[u] = solution[u].lane[0];
}

static void fit_outputs(const trainer *self, network *net)
{
    kernel_network weights = network_view(net);
    kernel_rows rows = batch_view(self->rows);
    double products[MOST_PRODUCTS], fitted[KERNEL_MOST_UNKNOWNS];
    self->code->kernel->network_products(&weights, &rows, 0, kernel_network_rows(self->rows->rows),
                                         products);
    /* The least ridge covers the rounding of the products. */
    double ridge = products[0] * (self->prices.decay * output_decay_share *
                                      (net->error * net->error + self->prices.noise) +
                                  1e-6);
    /* A node that obeys a user's direction cannot be mirrored, so it is left out. */
    for (uint64_t unused = 0, before = 1; unused != before;) {
        solve_outputs(self, products, net->columns, ridge, before = unused, fitted);
        for (size_t h = 0; h < net->columns; h++)
            if (fitted[h + 1] < 0 && is_directed(self, net, h))
                unused |= UINT64_C(1) << h;
    }
    if (!isfinite(fitted[0]))
        return;
    for (size_t h = 0; h < net->columns; h++) {
        if (fitted[h + 1] < 0)
            mirror_node(net, h);
        network_outputs(net)[h] = (float)fabs(fitted[h + 1]);
        fitted[0] -= fabs(fitted[h + 1]) / 2;
    }
    *network_intercept(net) = (float)fitted[0];
}

/* A column of each, with a row for each weight. */
typedef enum { GRADIENT, MOMENTUM, ENERGY, LOWEST, HIGHEST, DECAY, RISING, FALLING, STATES } state;

static void set_terms(const trainer *self, const network *net, float *const states[STATES])
{
    for (size_t g = 0; g <= network_genes(net); g++) {
        size_t row = g / net->columns;
        bool is_input = row < net->inputs, is_output = row == net->inputs + 1;
        bool absent = is_input && net->genes[g] == 0;
        int direction = is_input ? direction_of(self, row) : is_output;
        states[LOWEST][g] = absent || direction > 0 ? 0 : -FLT_MAX;
        states[HIGHEST][g] = absent || direction < 0 ? 0 : FLT_MAX;
        states[DECAY][g] = (float)self->prices.decay * (is_input    ? 1
                                                        : is_output ? (float)output_decay_share
                                                                    : 0);
        states[RISING][g] = is_input ? (float)self->prices.rising : 0;
        states[FALLING][g] =
            is_input ? (float)(direction ? self->prices.rising : self->prices.falling) : 0;
    }
}

/* A step of Adam, after which each connection is drawn towards 0 by its price, and stops there. */
static void take_step(float *restrict genes, float *const states[STATES], size_t count, float share,
                      float price, float rate, float novelty)
{
    const float *restrict gradient = states[GRADIENT], *restrict decay = states[DECAY];
    const float *restrict lowest = states[LOWEST], *restrict highest = states[HIGHEST];
    const float *restrict rising = states[RISING], *restrict falling = states[FALLING];
    float *restrict momentum = states[MOMENTUM], *restrict energy = states[ENERGY];
#pragma omp simd
    for (size_t g = 0; g < count; g++) {
        float slope = share * gradient[g] + 2 * price * decay[g] * genes[g];
        momentum[g] += 0.1F * (slope - momentum[g]);
        energy[g] += novelty * (slope * slope + 1e-16F - energy[g]);
        float pace = rate / sqrtf(energy[g]), moved = genes[g] - pace * momentum[g];
        float up = pace * price * rising[g], down = -pace * price * falling[g];
        float held = moved < up ? moved : up;
        moved -= held > down ? held : down;
        moved = moved < highest[g] ? moved : highest[g];
        genes[g] = moved > lowest[g] ? moved : lowest[g];
    }
}

/* In multiplications, for one row, as measured. The nodes of a small network wait on their own
 * sums, so it costs about as much as one of three. */
static double pass_cost(const network *net, bool backward)
{
    double by_inputs = hypot(net->columns, 2.7) * net->inputs;
    return (backward ? 2.6 * by_inputs + 30 * net->columns : by_inputs + 22 * net->columns) + 12;
}

static void descend(const trainer *self, network *net, float *const states[STATES], double work,
                    double rate, random_stream *random)
{
    size_t rows = kernel_network_rows(self->rows->rows), length = MIN(rows, MINIBATCH_ROWS);
    size_t count = network_genes(net) + 1;
    double step_cost = (double)length * pass_cost(net, true) + 80 * (double)count + 1500;
    size_t steps = (size_t)fmax(work / step_cost, FEWEST_STEPS);
    kernel_network weights = network_view(net);
    kernel_rows table = batch_view(self->rows);
    uint32_t places = (uint32_t)((rows - length) / KERNEL_ALIGN + 1);
    double mean_loss = self->rows->absolute ? net->error : net->error * net->error;
    for (size_t s = 0; s < steps; s++) {
        double sum = self->code->kernel->network_loss(&weights, &table,
                                                      KERNEL_ALIGN * random_below(random, places),
                                                      length, states[GRADIENT]);
        mean_loss += 0.05 * (sum / (double)length - mean_loss);
        double price = price_unit(self, self->rows->absolute ? mean_loss : sqrt(mean_loss));
        take_step(net->genes, states, count, 1 / (float)length, (float)price,
                  (float)(rate * (double)(steps - s) / (double)steps),
                  fmaxf(1 / (float)(s + 1), 0.02F));
    }
}

static void measure(const trainer *self, network *net, float *const states[STATES])
{
    kernel_network weights = network_view(net);
    kernel_rows rows = batch_view(self->rows);
    double mean = self->code->kernel->network_loss(&weights, &rows, 0,
                                                   kernel_network_rows(self->rows->rows), NULL) /
                  (double)self->rows->rows;
    net->error = self->rows->absolute ? mean : sqrt(mean);
    net->fitness = log(net->error * net->error + self->prices.noise);
    for (size_t g = 0; g < network_genes(net); g++) {
        double weight = net->genes[g];
        net->fitness += weight * (states[DECAY][g] * weight +
                                  (weight > 0 ? states[RISING][g] : -states[FALLING][g]));
    }
    if (isnan(net->fitness))
        net->error = net->fitness = INFINITY;
}

static void train_whole(const trainer *self, network *net, double work, double rate,
                        random_stream *random)
{
    size_t count = network_genes(net) + 1;
    g_autofree float *memory = g_new0(float, (STATES * count));
    float *states[STATES];
    for (size_t s = 0; s < STATES; s++)
        states[s] = memory + s * count;
    /* Only an unchanged copy keeps its parent's intercept, and outputs that suit its nodes. */
    bool stale = *network_intercept(net) == 0;
    double fitting =
        (double)self->rows->rows * (pass_cost(net, false) + 0.7 * pow(net->columns + 2, 2));
    if (stale)
        fit_outputs(self, net);
    set_terms(self, net, states);
    work -= (stale + !self->rows->absolute) * fitting +
            (double)self->rows->rows * pass_cost(net, false);
    descend(self, net, states, work, rate, random);
    /* Least squares would undo what the steps gained on an absolute loss. */
    if (!self->rows->absolute)
        fit_outputs(self, net);
    measure(self, net, states);
}

/* Training adds no connection, so the inputs that have none can stay out of every pass. */
void train_network(const trainer *self, network *net, double work, double rate,
                   random_stream *random)
{
    g_autofree size_t *origins = g_new(size_t, net->inputs + 2);
    size_t count = 0, row_bytes = net->columns * sizeof(float);
    for (size_t i = 0; i < net->inputs; i++) {
        bool connected = false;
        for (size_t h = 0; h < net->columns; h++)
            connected |= network_row(net, i)[h] != 0;
        if (connected)
            origins[count++] = i;
    }
    if (count == net->inputs) {
        train_whole(self, net, work, rate, random);
        return;
    }
    /* Two more follow the inputs: in a network its biases and outputs, in a batch its target and
     * weights. */
    origins[count] = net->inputs;
    origins[count + 1] = net->inputs + 1;
    g_auto(batch) rows = batch_new(count, self->rows->rows, self->rows->absolute);
    g_autoptr(network) narrow = network_new(count, net->columns);
    for (size_t i = 0; i < count + 2; i++) {
        memcpy(batch_column(&rows, i), batch_column(self->rows, origins[i]),
               rows.rows * sizeof(float));
        memcpy(network_row(narrow, i), network_row(net, origins[i]), row_bytes);
    }
    *network_intercept(narrow) = *network_intercept(net);
    narrow->error = net->error;
    train_whole(&(trainer){self->code, &rows, NULL, self->prices, origins}, narrow, work, rate,
                random);
    for (size_t i = 0; i < count + 2; i++)
        memcpy(network_row(net, origins[i]), network_row(narrow, i), row_bytes);
    *network_intercept(net) = *network_intercept(narrow);
    net->error = narrow->error;
    net->fitness = narrow->fitness;
}
