/* A YAML file as a tree that remembers its lines. Scalars stay text, so that `1.10`, `no` and
 * `0123456` mean whatever their key says. Aliases and merge keys are resolved. */
#ifndef RUNNER_CONFIG_DOCUMENT_H
#define RUNNER_CONFIG_DOCUMENT_H

#include "core/base/arena.h"
#include "core/base/error.h"

enum node_kind {
    NODE_EMPTY,
    NODE_TEXT,
    NODE_LIST,
    NODE_MAP,
};

struct entry {
    const struct node *key; /* text, and unique; NULL in a list */
    const struct node *value;
};

struct node {
    enum node_kind kind;
    size_t line; /* from 1 */
    const char *text;
    struct entry *entries;
    size_t count;
    size_t expanded_bytes; /* about what it would take to write it without aliases */
};

/* Messages begin "LINE: ", here and in fail_at. NULL on failure. */
MUST_USE const struct node *document_parse(struct arena *arena, struct bytes text,
                                           struct error *err);

/* A mapping's entry, or NULL. */
struct entry *node_find(const struct node *map, const char *key);

#define fail_at(node, err, ...)                                                                    \
    (error_set((err), ERR_INPUT, __VA_ARGS__), fail_within((err), "%zu", (node)->line))

#endif
