/* Java's .properties files, as TeamCity writes them: one "key=value" on each line. */
#ifndef RUNNER_FORGE_PROPERTIES_H
#define RUNNER_FORGE_PROPERTIES_H

#include "core/base/arena.h"

/* NULL if `path` is NULL or cannot be read, or the key is missing or empty. */
const char *properties_get(struct arena *arena, const char *path, const char *key);

#endif
