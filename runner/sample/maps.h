/* Which file a sampled process had at an address. */
#ifndef RUNNER_SAMPLE_MAPS_H
#define RUNNER_SAMPLE_MAPS_H

#include "core/base/table.h"
#include "runner/os/code.h"

struct mapping {
    uint64_t start, end, offset;
    const char *name;   /* of the file, in brackets */
    bool is_own;        /* it is neither the system's nor framegate's */
    struct code *code;  /* NULL if it cannot be read */
    size_t last_listed; /* a place in the file of samples */
};

/* Zero is empty. */
struct maps {
    struct table numbers;
    struct mapping *items;
    size_t count;
};

/* Adds what is executable in the text of /proc/PID/maps, which was found at `place`. */
void maps_add(struct arena *arena, struct maps *maps, const char *text, size_t place);

/* For a sample at `place`, since a library may have come and gone. NULL if there is none. */
const struct mapping *maps_find(const struct maps *maps, uint64_t address, size_t place);

#endif
