/* Seeded pseudo-random numbers, the same on every system. */
#pragma once

#include <stddef.h>
#include <stdint.h>

typedef struct {
    uint64_t state; /* Any value is a good seed. */
} Random;

uint64_t random_next(Random *random);
size_t random_below(Random *random, size_t bound);
double random_fraction(Random *random); /* In [0, 1). */
void random_shuffle(Random *random, uint32_t *items, size_t count);
/* Fills `items` with 0 to count - 1 in a random order. */
void random_permutation(Random *random, uint32_t *items, size_t count);

/* A one-to-one hash; kernels/common.cl has the same function. */
uint32_t scramble(uint32_t value);
