/* Renames are applied as runs are read; what was stored keeps its old names. */
#ifndef CORE_VERDICT_ALIASES_H
#define CORE_VERDICT_ALIASES_H

#include "core/verdict/verdict.h"

/* The input with every block under today's name. A block keeps its old one where the new one is
 * taken. */
const struct comparison_input *aliases_apply(struct arena *arena,
                                             const struct comparison_input *input);

#endif
