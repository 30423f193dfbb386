/* Where a file holds several series of frames, this picks the one that the user named, or lists
 * them. */
#ifndef RUNNER_IMPORT_CHOICES_H
#define RUNNER_IMPORT_CHOICES_H

#include "core/base/arena.h"
#include "core/base/error.h"

struct choice {
    const char *name;
    size_t frames;
};

/* Lines to end a message with, each with the option that picks that choice. */
const char *choices_list(struct arena *arena, const char *option, const struct choice *choices,
                         size_t count);

/* The choice that --stream names, in any letter case, or else the only one. */
MUST_USE bool choices_pick(const struct choice *choices, size_t count, const char *stream,
                           size_t *picked, struct error *err);

#endif
