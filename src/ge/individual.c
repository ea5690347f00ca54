#include "ge/individual.h"

#include "fit/weights.h"

#include <string.h>

/* A term's weight, and the + and * that join it to the sum. */
enum { JOINING_NODES = 3 };

/* The standard deviations that any well-behaved column spans. */
enum { USUAL_SWING = 6 };

/* Nothing about a term that is constant, or not finite, can be learnt. */
static bool has_values(const brood *self, size_t number)
{
    const kernel_lanes *square = &self->gram[gram_entries(number + 1) - 1];
    double sum = 0;
    for (size_t f = 0; f < MOST_FOLDS; f++)
        sum += square->lane[f];
    return isfinite(sum) && (self->shop->settings.weights == WEIGHTS_NONE ||
                             gram_variance(self->gram, number) * self->gram[0].lane[GRAM_SEEN] >
                                 1e-4 * square->lane[GRAM_SEEN] + 1e-12);
}

static double term_price(const brood *self, size_t number)
{
    const prices *costs = &self->shop->prices;
    const term *priced = self->terms[number];
    double price = costs->node * (double)(priced->formula.count + JOINING_NODES) +
                   costs->growth * (double)priced->exponentials;
    if (costs->swing == 0)
        return price;
    double swings = priced->swing / sqrt(gram_variance(self->gram, number));
    return price + costs->swing * log(CLAMP(swings / USUAL_SWING, 1, 1e9));
}

/* The price of the subset's terms, other than its term `without`, given their weights. */
static double price_of(const brood *self, const gram_subset *subset, const double *term_prices,
                       const double *weights, size_t without)
{
    const expr *formulas[MOST_TERMS + 1];
    size_t count = 0;
    double price = 0;
    for (size_t t = 0; t < subset->count; t++) {
        const term *priced = self->terms[subset->terms[t]];
        if (t == without)
            continue;
        bool negative = weights[t + 1] < 0;
        price += term_prices[subset->terms[t]] + negative * self->shop->prices.negative;
        price += FAULT_PRICE * !(priced->signs & (negative ? SIGN_NEGATIVE : SIGN_POSITIVE));
        formulas[count++] = &priced->formula;
    }
    return price +
           FAULT_PRICE * (double)language_input_faults(&self->shop->language, formulas, count);
}

static void remove_term(gram_subset *subset, size_t position)
{
    memmove(&subset->terms[position], &subset->terms[position + 1], --subset->count - position);
}

/* Drops one by one those of the first `droppable` terms that cost more than they explain, or that
 * do not fit in the limit. Returns the mean squared error of the rest. */
static double prune(const brood *self, gram_subset *subset, size_t droppable,
                    const double *term_prices)
{
    const prices *costs = &self->shop->prices;
    gram_fit fits[MOST_TERMS + 2];
    for (;; droppable--) {
        gram_fit_each_without(self->gram, self->seen, subset, fits);
        size_t all = subset->count, chosen = all;
        double least = INFINITY, base = fits[all].seen_error + costs->error_floor;
        if (all <= self->shop->settings.terms)
            least = price_of(self, subset, term_prices, fits[all].weights, all);
        for (size_t t = 0; t < droppable; t++) {
            double cost = price_of(self, subset, term_prices, fits[t].weights, t);
            if (cost >= least && chosen == all)
                continue;
            cost += log((fits[t].seen_error + costs->error_floor) / base);
            if (cost < least) {
                least = cost;
                chosen = t;
            }
        }
        if (chosen == all)
            return fits[all].seen_error;
        remove_term(subset, chosen);
    }
}

/* The weights that undo the centring and scaling of each column, and so add the terms as they are.
 */
static void unit_weights(const brood *self, const gram_subset *subset, double *weights)
{
    const dataset_shape *shape = &self->seen->data->shape;
    weights[0] = -shape->target_mean / shape->target_deviation;
    for (size_t t = 0; t < subset->count; t++) {
        const term *added = self->terms[subset->terms[t]];
        weights[0] += added->centre / shape->target_deviation;
        weights[t + 1] = 1 / (added->scale * shape->target_deviation);
    }
}

/* As a squared error, whatever the loss. */
static double mean_loss(const double *losses, const view *seen, bool with_hidden)
{
    const dataset_shape *shape = &seen->data->shape;
    double sum = 0, total = 0;
    for (size_t f = 0; f < shape->fold_count; f++)
        if (with_hidden || !seen->hidden[f]) {
            sum += shape->fold_weights[f] * losses[f];
            total += shape->fold_weights[f];
        }
    return shape->loss == LOSS_ABSOLUTE ? pow(sum / total, 2) : sum / total;
}

/* Scores the subset, and keeps it if it is the brood's best. */
static void score(brood *self, gram_subset *subset, size_t droppable)
{
    const workshop *shop = self->shop;
    double term_prices[MOST_TERMS + 1], weights[MOST_TERMS + 2], losses[MOST_FOLDS] = {0};
    for (size_t t = 0; t < subset->count; t++)
        term_prices[subset->terms[t]] = term_price(self, subset->terms[t]);
    double fitted = NAN, floor = shop->prices.error_floor;
    if (shop->settings.weights == WEIGHTS_NONE) {
        unit_weights(self, subset, weights);
        gram_validate(self->gram, self->seen, subset, weights, self->columns, losses);
    } else {
        fitted = prune(self, subset, droppable, term_prices);
        /* The worse the terms explain the target, the less their weights are trusted. */
        gram_cross_validate(self->gram, self->seen, subset, shop->prices.shrinkage * fitted,
                            self->columns, weights, losses);
    }
    double price = price_of(self, subset, term_prices, weights, subset->count);
    double validated = mean_loss(losses, self->seen, false);
    if (isnan(fitted) || self->seen->data->shape.loss == LOSS_ABSOLUTE)
        fitted = validated;
    /* Cross-validation over a few workloads is noisy enough to be overfitted itself. */
    double fitness = 0.3 * log(validated + floor) + 0.7 * log(fitted + floor) + price;
    if (isnan(fitness))
        fitness = INFINITY;
    if (self->best && fitness >= self->best->fitness)
        return;

    individual_free(self->best);
    individual *child =
        g_malloc(sizeof *child + gram_entries(subset->count) * sizeof(kernel_lanes));
    *child = (individual){.count = subset->count, .price = price, .fitness = fitness};
    for (size_t t = 0; t < subset->count; t++) {
        child->terms[t] = term_ref(self->terms[subset->terms[t]]);
        child->signature += child->terms[t]->meaning;
    }
    memcpy(child->weights, weights, (subset->count + 1) * sizeof *weights);
    memcpy(child->losses, losses, sizeof losses);
    gram_select(child->gram, self->gram, subset);
    self->best = child;
}

static brood brood_empty(const workshop *shop, const view *seen)
{
    return (brood){.shop = shop,
                   .seen = seen,
                   .columns = {[GRAM_INTERCEPT] = seen->roots, [GRAM_RESPONSE] = seen->response},
                   .gram = workshop_bench(shop)->gram};
}

static gram_subset all_but(size_t count, int excepted)
{
    gram_subset subset = {0};
    for (size_t t = 0; t < count; t++)
        if ((int)t != excepted)
            subset.terms[subset.count++] = (uint8_t)t;
    return subset;
}

individual *individual_new(const workshop *shop, const view *seen, term *const *terms, size_t count)
{
    brood own = brood_empty(shop, seen);
    gram_add_row(own.gram, seen, own.columns, GRAM_INTERCEPT);
    gram_add_row(own.gram, seen, own.columns, GRAM_RESPONSE);
    for (size_t t = 0; t < count; t++) {
        if (!term_is_allowed(terms[t], shop, seen))
            continue;
        own.terms[own.count] = terms[t];
        own.columns[GRAM_TERMS + own.count] = term_column(terms[t], shop, seen);
        gram_add_row(own.gram, seen, own.columns, GRAM_TERMS + own.count);
        own.count += has_values(&own, own.count);
    }
    gram_subset subset = all_but(own.count, -1);
    score(&own, &subset, 0);
    return own.best;
}

void individual_free(individual *self)
{
    for (size_t t = 0; self && t < self->count; t++)
        term_unref(self->terms[t]);
    g_free(self);
}

brood brood_start(const workshop *shop, const view *seen, const individual *parent)
{
    brood self = brood_empty(shop, seen);
    for (; self.count < parent->count; self.count++) {
        self.terms[self.count] = parent->terms[self.count];
        self.columns[GRAM_TERMS + self.count] = term_column(parent->terms[self.count], shop, seen);
    }
    self.columns[GRAM_TERMS + self.count] = workshop_bench(shop)->column;
    memcpy(self.gram, parent->gram, gram_entries(parent->count) * sizeof *self.gram);
    return self;
}

static size_t count_nodes(term *const *terms, const gram_subset *subset)
{
    size_t nodes = 1;
    for (size_t t = 0; t < subset->count; t++)
        nodes += terms[subset->terms[t]]->formula.count + JOINING_NODES;
    return nodes;
}

size_t brood_try(brood *self, term *added, int replaced)
{
    self->terms[self->count] = added;
    term_fill_column(added, self->shop, self->seen, workshop_bench(self->shop)->column);
    gram_add_row(self->gram, self->seen, self->columns, GRAM_TERMS + self->count);
    if (!has_values(self, self->count))
        return 0;
    gram_subset subset = all_but(self->count + 1, replaced);
    score(self, &subset, subset.count - 1);
    return count_nodes(self->terms, &subset);
}

size_t individual_nodes(const individual *self)
{
    gram_subset subset = all_but(self->count, -1);
    return count_nodes(self->terms, &subset);
}

double individual_error(const individual *self, const view *seen)
{
    double error = sqrt(mean_loss(self->losses, seen, true));
    return isnan(error) ? INFINITY : error * seen->data->shape.target_deviation;
}

expr individual_formula(const individual *self, const workshop *shop)
{
    const dataset_shape *shape = &shop->language.data->shape;
    expr formulas[MOST_TERMS + 1];
    double weights[MOST_TERMS + 2] = {shape->target_mean +
                                      shape->target_deviation * self->weights[0]};
    for (size_t t = 0; t < self->count; t++) {
        formulas[t] = self->terms[t]->formula;
        weights[t + 1] = self->weights[t + 1] * self->terms[t]->scale * shape->target_deviation;
        weights[0] -= weights[t + 1] * self->terms[t]->centre;
    }
    return weights_sum(formulas, self->count, weights);
}

void individual_pack(const individual *self, GByteArray *out)
{
    bytes_put_u64(out, self->is_migrant);
    bytes_put_u64(out, self->count);
    for (size_t t = 0; t < self->count; t++)
        term_pack(self->terms[t], out);
}

individual *individual_unpack(const workshop *shop, const view *seen, bytes_reader *in)
{
    bool is_migrant = bytes_take_count(in, 1);
    term *terms[MOST_TERMS] = {0};
    size_t count = 0;
    for (size_t left = bytes_take_count(in, shop->settings.terms); left; left--)
        if ((terms[count] = term_unpack(shop, in)))
            count++;
    individual *self = individual_new(shop, seen, terms, count);
    self->is_migrant = is_migrant;
    for (size_t t = 0; t < count; t++)
        term_unref(terms[t]);
    return self;
}
