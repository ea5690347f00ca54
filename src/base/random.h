/* Counter-based random numbers: a stream is a pure function of its key, so no draw depends on
 * which rank or thread makes it, and nothing needs saving in a checkpoint. */
#ifndef BASE_RANDOM_H
#define BASE_RANDOM_H

#include <Random123/philox.h>
#include <stdbool.h>
#include <stdint.h>

typedef enum {
    RANDOM_SPLIT,
    RANDOM_VIEW,
    RANDOM_BREED,
    RANDOM_SELECT,
    RANDOM_MIGRATE,
    RANDOM_CHOOSE,
} random_purpose;

typedef struct {
    uint64_t seed, generation;
    uint32_t stage, island, individual;
    random_purpose purpose;
} random_key;

typedef struct {
    philox4x64_key_t key;
    philox4x64_ctr_t counter;
    uint32_t block[8];
    unsigned left;
} random_stream;

random_stream random_open(random_key key);
uint32_t random_bits(random_stream *self);
uint32_t random_below(random_stream *self, uint32_t bound); /* 0 .. bound - 1 */
double random_unit(random_stream *self);                    /* Never 0 or 1. */
bool random_chance(random_stream *self, double probability);
double random_normal(random_stream *self);

/* The lowest of `entrants` draws below `count`: the winner, in a list sorted from the best. */
uint32_t random_tournament(random_stream *self, uint32_t count, uint64_t entrants);

/* Fills `order` with a random permutation of 0 .. count - 1. */
void random_permutation(random_stream *self, uint32_t *order, uint32_t count);

#endif
