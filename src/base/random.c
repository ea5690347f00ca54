#include "base/random.h"

#include <math.h>
#include <string.h>

random_stream random_open(random_key key)
{
    return (random_stream){
        .key = {{key.seed, (uint64_t)key.stage << 32 | key.purpose}},
        .counter = {{0, key.generation, key.island, key.individual}},
    };
}

uint32_t random_bits(random_stream *self)
{
    if (self->left == 0) {
        philox4x64_ctr_t block = philox4x64(self->counter, self->key);
        memcpy(self->block, block.v, sizeof self->block);
        self->counter.v[0]++;
        self->left = 8;
    }
    return self->block[--self->left];
}

uint32_t random_below(random_stream *self, uint32_t bound)
{
    return (uint32_t)((uint64_t)random_bits(self) * bound >> 32);
}

double random_unit(random_stream *self)
{
    return (random_bits(self) + 0.5) * 0x1p-32;
}

bool random_chance(random_stream *self, double probability)
{
    return random_unit(self) < probability;
}

double random_normal(random_stream *self)
{
    double radius = sqrt(-2.0 * log(random_unit(self)));
    return radius * cos(2.0 * M_PI * random_unit(self));
}

uint32_t random_tournament(random_stream *self, uint32_t count, uint64_t entrants)
{
    uint32_t winner = count - 1;
    while (entrants--) {
        uint32_t entrant = random_below(self, count);
        winner = entrant < winner ? entrant : winner;
    }
    return winner;
}

void random_permutation(random_stream *self, uint32_t *order, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++) {
        uint32_t j = random_below(self, i + 1);
        order[i] = j == i ? i : order[j];
        order[j] = i;
    }
}
