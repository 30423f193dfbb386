/* Seeded pseudo-random numbers for schedules, simulations and tests. Not for secrets. */
#ifndef CORE_BASE_RANDOM_H
#define CORE_BASE_RANDOM_H

#include "core/base/base.h"

/* Any value is a good seed: `struct random random = { 42 };` */
struct random {
    uint64_t state;
};

uint64_t random_next(struct random *random);
/* 0 to bound - 1. */
size_t random_below(struct random *random, size_t bound);
/* Strictly between 0 and 1. */
double random_unit(struct random *random);
/* Mean 0, deviation 1. */
double random_normal(struct random *random);

#endif
