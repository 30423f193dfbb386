/* Noise that is remembered in this machine's cache. Without it a comparison only takes longer, so
 * nothing here fails. `subject` tells benchmarks and classes of machine apart. */
#ifndef RUNNER_CLI_NOISE_H
#define RUNNER_CLI_NOISE_H

#include "runner/ab/ab.h"

/* Empty if there is none, or if it is damaged. */
struct noise cli_noise_load(struct arena *arena, const char *subject);

/* Adds what the outcome showed, unless the job is a fork's. */
void cli_noise_learn(struct arena *arena, const char *subject, const struct ab_outcome *outcome);

#endif
