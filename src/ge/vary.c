#include "ge/vary.h"

#include <string.h>

enum { MOST_GRAFTS = 4 };

/* A grammar with scaled inputs can count on constants near 1, and on the signs that it wrote. */
static bool constants_are_tame(const variation *self)
{
    return self->seen->data->shape.scaled;
}

static double three_digits(double value)
{
    double unit = pow(10, floor(log10(fabs(value))) - 2);
    return rint(value / unit) * unit;
}

static double new_constant(const variation *self)
{
    double position = random_unit(self->random);
    if (constants_are_tame(self))
        return three_digits(exp(4 * position));
    double span = random_chance(self->random, 0.5) ? 5 : 50;
    return three_digits(exp(span * (position - 0.5))) *
           (random_chance(self->random, 0.25) ? -1 : 1);
}

/* A change may bring a few more constants into use. The rest of the slots hold 1. */
static void add_constants(const variation *self, genome *out, size_t first)
{
    for (size_t slot = first; slot < EXPR_MOST_TUNABLES; slot++)
        out->constants[slot] = slot < first + 2 ? new_constant(self) : 1;
}

static bool grow(const variation *self, uint32_t rule, grammar_subtree *grafts, size_t graft_count,
                 genome *out)
{
    grammar_growth growth = {.random = self->random,
                             .allowed_inputs = self->seen->allowed,
                             .codons = out->codons,
                             .count = out->count,
                             .capacity = MOST_CODONS,
                             .grafts = grafts,
                             .graft_count = graft_count};
    bool fits =
        grammar_grow(self->shop->language.rules, rule, random_below(self->random, 4), &growth);
    out->count = growth.count;
    return fits;
}

bool vary_create(const variation *self, genome *out)
{
    out->count = 0;
    add_constants(self, out, 0);
    return grow(self, 0, NULL, 0, out);
}

static grammar_subtree subtree_at(const term *self, size_t first)
{
    size_t end = first + 1;
    while (end < self->genes.count && self->choices[end].depth > self->choices[first].depth)
        end++;
    return (grammar_subtree){self->choices[first].rule, self->genes.codons + first, end - first};
}

static bool append(genome *out, const uint32_t *codons, size_t count)
{
    if (out->count + count > MOST_CODONS)
        return false;
    memcpy(out->codons + out->count, codons, count * sizeof *codons);
    out->count += count;
    return true;
}

/* Starts `out` as the parent up to a random point, and returns the subtree that began there. */
static grammar_subtree cut(const variation *self, const term *parent, genome *out, size_t *after)
{
    *out = parent->genes;
    add_constants(self, out, parent->constant_count);
    out->count = random_below(self->random, (uint32_t)parent->genes.count);
    grammar_subtree removed = subtree_at(parent, out->count);
    *after = out->count + removed.count;
    return removed;
}

bool vary_mutate(const variation *self, const term *parent, genome *out)
{
    if (parent->genes.count == 0)
        return false;
    size_t after, count = 0;
    grammar_subtree removed = cut(self, parent, out, &after), grafts[MOST_GRAFTS];
    double kind = random_unit(self->random);
    if (kind < 0.2) {
        grafts[count++] = removed;
    } else if (kind < 0.85) {
        for (size_t child = out->count + 1; child < after && count < MOST_GRAFTS; count++) {
            grammar_subtree kept = subtree_at(parent, child);
            size_t place = random_below(self->random, (uint32_t)count + 1);
            grafts[count] = place == count ? kept : grafts[place];
            grafts[place] = kept;
            child += kept.count;
        }
    }
    return grow(self, removed.rule, grafts, count, out) &&
           append(out, parent->genes.codons + after, parent->genes.count - after);
}

bool vary_cross(const variation *self, const term *parent, const term *donor, genome *out)
{
    if (parent->genes.count == 0 || donor->genes.count == 0)
        return false;
    size_t after, start = random_below(self->random, (uint32_t)donor->genes.count);
    uint32_t rule = cut(self, parent, out, &after).rule;
    for (size_t i = 0; i < donor->genes.count; i++) {
        size_t position = (start + i) % donor->genes.count;
        if (donor->choices[position].rule == rule) {
            grammar_subtree given = subtree_at(donor, position);
            return append(out, given.codons, given.count) &&
                   append(out, parent->genes.codons + after, parent->genes.count - after);
        }
    }
    return false;
}

bool vary_constant(const variation *self, const term *parent, genome *out)
{
    if (parent->constant_count == 0)
        return false;
    *out = parent->genes;
    double *constant =
        &out->constants[random_below(self->random, (uint32_t)parent->constant_count)];
    double step = exp(-4 * random_unit(self->random)) * random_normal(self->random);
    *constant =
        random_chance(self->random, 0.1) ? new_constant(self) : three_digits(*constant * exp(step));
    return isnormal(*constant);
}
