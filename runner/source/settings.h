/* All that a build depends on besides its source: commands, compilers and the environment. */
#ifndef RUNNER_SOURCE_SETTINGS_H
#define RUNNER_SOURCE_SETTINGS_H

#include "runner/config/config.h"

/* A sorted line for each setting: a hash of its value, a space, and its name. */
const char *settings_describe(struct arena *arena, const struct config_variant *variant);

/* The names of those that differ, as "CC and CFLAGS"; NULL if none does. */
const char *settings_changes(struct arena *arena, const char *before, const char *now);

#endif
