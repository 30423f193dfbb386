/* A block is a thread role and a path: names joined by `/`, with `/` and `\` in a name escaped by
 * `\`. */
#ifndef CORE_RUN_PATH_H
#define CORE_RUN_PATH_H

#include "core/base/arena.h"
#include "core/base/error.h"

/* Escapes `name`. A NULL parent makes an outermost block. */
char *path_join(struct arena *arena, const char *parent, const char *name);

/* The last name, still escaped; it points into `path`. */
const char *path_leaf(const char *path);

/* The name that path_join made an outermost block of. */
char *path_unescape(struct arena *arena, const char *path);

/* NULL for an outermost block. */
char *path_parent(struct arena *arena, const char *path);

/* Whether the block is `outer` or lies inside it. */
bool path_is_within(const char *path, const char *outer);

/* Refuses empty names, stray escapes, and depths or names past the limits. */
MUST_USE bool path_check(const char *path, struct error *err);

/* The same for the name of a thread or a counter, which `what` says. */
MUST_USE bool name_check(const char *what, const char *name, struct error *err);

/* The order of blocks everywhere: the main thread first, and each block before its children. */
int block_order(const char *thread_a, const char *path_a, const char *thread_b, const char *path_b);

/* Thread and path as one key for a table. */
struct bytes block_identity(struct arena *arena, const char *thread, const char *path);

/* The key of a block in storage. It never changes between releases. */
uint64_t block_key(const char *thread, const char *path);

#endif
