/* Codons to text, and random codons that are sure to map. */
#include "grammar/rules.h"

#include <string.h>

enum { LONGEST_TRACE = 16 << 20 };

typedef struct {
    const symbol *next, *end;
    uint32_t depth;
} frame;

static bool trace_step(grammar_mapping *mapping, const frame *bottom, const frame *top)
{
    g_string_append(mapping->trace, mapping->text->str);
    for (size_t level = (size_t)(top - bottom) + 1;
         level-- > 0 && mapping->trace->len < LONGEST_TRACE;)
        for (const symbol *next = bottom[level].next; next < bottom[level].end; next++)
            g_string_append(mapping->trace, next->text);
    g_string_append_c(mapping->trace, '\n');
    return mapping->trace->len < LONGEST_TRACE;
}

/* The choice that the next codon makes in `owner`, or -1 if there is no codon left. */
static long choose(const rule *owner, grammar_mapping *mapping)
{
    if (mapping->used >= mapping->count * (mapping->wraps + 1))
        return -1;
    size_t position =
        mapping->used < mapping->count ? mapping->used : mapping->used % mapping->count;
    uint32_t codon = mapping->codons[position], choice = codon % (uint32_t)owner->production_count;
    if (mapping->trace)
        g_string_append_printf(mapping->trace, "%s%s: %u mod %zu = %u gives ",
                               position == 0 && mapping->used ? "(wrap)\n" : "", owner->name, codon,
                               owner->production_count, choice);
    return choice;
}

bool grammar_map(const grammar *self, grammar_mapping *mapping)
{
    const symbol start = {.rule = 0};
    frame stack[GRAMMAR_DEEPEST], *top = stack;
    *top = (frame){&start, &start + 1, 0};
    g_string_truncate(mapping->text, 0);
    mapping->used = 0;
    for (size_t steps = 0; steps < GRAMMAR_LONGEST_TEXT; steps++) {
        while (top->next == top->end) {
            if (top == stack)
                return true;
            top--;
        }
        const symbol *next = top->next++;
        if (next->rule == NO_RULE) {
            g_string_append_len(mapping->text, next->text, (gssize)next->length);
            steps += next->length;
            continue;
        }
        const rule *owner = &self->rules[next->rule];
        bool decides = owner->production_count > 1;
        long number = decides ? choose(owner, mapping) : 0;
        if (number < 0 || top == &stack[GRAMMAR_DEEPEST - 1])
            return false;
        if (decides && mapping->choices)
            mapping->choices[mapping->used] = (grammar_choice){(uint32_t)next->rule, top->depth};
        mapping->used += decides;
        const production *choice = &self->productions[owner->first_production + (size_t)number];
        const symbol *first = &self->symbols[choice->first_symbol];
        top[1] = (frame){first, first + choice->symbol_count, top->depth + decides};
        top++;
        if (decides && mapping->trace && !trace_step(mapping, stack, top))
            return false;
    }
    return false;
}

static bool graft(grammar_growth *growth, uint32_t rule_number)
{
    for (size_t g = 0; g < growth->graft_count; g++) {
        grammar_subtree *ready = &growth->grafts[g];
        if (ready->codons && ready->rule == rule_number &&
            growth->count + ready->count <= growth->capacity) {
            memcpy(growth->codons + growth->count, ready->codons, ready->count * sizeof(uint32_t));
            growth->count += ready->count;
            ready->codons = NULL;
            return true;
        }
    }
    return false;
}

static bool grow(const grammar *self, const rule *owner, unsigned height, grammar_growth *growth)
{
    const production *first = &self->productions[owner->first_production];
    const production *choice = owner->shallowest;
    if (owner->production_count > 1) {
        for (int tries = 0; tries < 32; tries++) {
            const production *drawn =
                first + random_below(growth->random, (uint32_t)owner->production_count);
            if (drawn->height <= height && (drawn->scaled_input < 0 || !growth->allowed_inputs ||
                                            growth->allowed_inputs[drawn->scaled_input])) {
                choice = drawn;
                break;
            }
        }
        if (growth->count == growth->capacity)
            return false;
        growth->codons[growth->count++] = (uint32_t)(choice - first);
    }
    for (size_t s = 0; s < choice->symbol_count; s++) {
        int inner = self->symbols[choice->first_symbol + s].rule;
        if (inner != NO_RULE && !graft(growth, (uint32_t)inner) &&
            !grow(self, &self->rules[inner], height - 1, growth))
            return false;
    }
    return true;
}

bool grammar_grow(const grammar *self, uint32_t rule_number, unsigned slack, grammar_growth *growth)
{
    const rule *owner = &self->rules[rule_number];
    return grow(self, owner, owner->height + slack, growth);
}
