/* Renames are applied as runs are read; what was stored keeps its old names. */
#ifndef CORE_COMPARISON_ALIASES_H
#define CORE_COMPARISON_ALIASES_H

#include "core/comparison/compare.h"

/* The input with every block under today's name. A block keeps its old one where the new one is
 * taken. */
const struct comparison_input *aliases_apply(struct arena *arena,
                                             const struct comparison_input *input);

#endif
