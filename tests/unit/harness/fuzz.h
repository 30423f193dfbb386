/* Seeded mutation fuzzing. The sanitizers are the oracle; the reader may add checks of its own.
 * FUZZ_ROUNDS and FUZZ_SEED in the environment make a longer or different run. */
#ifndef TESTS_UNIT_HARNESS_FUZZ_H
#define TESTS_UNIT_HARNESS_FUZZ_H

#include "tests/unit/harness/test.h"

typedef bool fuzz_reader(struct arena *arena, struct bytes input, struct error *err);

/* Checks that the reader accepts `sample`, and that it refuses a damaged copy only with a message
 * about the input. Returns how many of the copies it accepted. */
size_t fuzz(fuzz_reader *reader, struct bytes sample, size_t rounds);

#endif
