/* Frames of empty blocks. A tree is three levels of seven blocks, each of them a path of its own.
 */
#ifndef BENCHMARKS_PROBE_WORKLOADS_H
#define BENCHMARKS_PROBE_WORKLOADS_H

#include <stddef.h>

#define TREE_BLOCKS (7 + 7 * 7 + 7 * 7 * 7)

void tree_with_literal_names(void);
void tree_with_variable_names(void);

/* The same calls, with a bare clock read for each begin and end. */
void tree_with_bare_tsc(void);
void tree_with_bare_monotonic(void);

#endif
