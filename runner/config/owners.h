/* The key `owners`: names, each with patterns of blocks and of benchmarks. */
#ifndef RUNNER_CONFIG_OWNERS_H
#define RUNNER_CONFIG_OWNERS_H

#include "runner/config/config.h"
#include "runner/config/document.h"

/* Gives each benchmark's policy the owners that bear on it. */
MUST_USE bool owners_read(struct arena *arena, const struct node *map, struct config *config,
                          struct error *err);

#endif
