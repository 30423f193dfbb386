/* The unit of time in a column's title. */
#ifndef RUNNER_IMPORT_TABLES_TITLE_H
#define RUNNER_IMPORT_TABLES_TITLE_H

#include "core/base/arena.h"

struct title {
    const char *name; /* without the unit; "" if there is nothing else */
    const char *unit; /* "s", "ms", "us" or "ns"; NULL if it has none */
    double unit_ns;

    /* A name, a separator and ms, us or ns. Other spellings count only for the frames' column,
     * since draws_per_s and numItems are no times. */
    bool is_block;
};

/* Splits name_ms, name ms, name (ms), name [ms], nameMs and ms. */
struct title title_split(struct arena *arena, const char *title);

#endif
