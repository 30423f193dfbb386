/* Folders that take long to make, shared by the jobs of one user. Each entry has a claim: shared
 * while it is used, alone while it is made or removed. It counts as made only once it is stamped,
 * so whatever a killed job left is thrown away. */
#ifndef RUNNER_SOURCE_CACHE_H
#define RUNNER_SOURCE_CACHE_H

#include "core/base/arena.h"
#include "runner/os/claim.h"

struct cache_request {
    const char *key; /* all that the contents depend on */

    /* Makes `folder`, which does not exist yet and will never move. */
    bool (*make)(void *context, const char *folder, struct error *err);
    void (*waiting)(void *context); /* for another job that is making it */
    void *context;
};

struct cache_entry {
    const char *folder;  /* absolute */
    const char *stamp;   /* remove this file to have the entry made anew next time */
    struct claim *claim; /* the caller releases it */
};

/* Finds the entry or makes it, and then drops the least recently used ones beyond the limit. */
MUST_USE bool cache_get(struct arena *arena, const struct cache_request *request,
                        struct cache_entry *entry, struct error *err);

/* A file name for any key. */
const char *cache_name(struct arena *arena, const char *key);

/* The path of a small file that is kept beside the entries. NULL on failure. */
MUST_USE const char *cache_record(struct arena *arena, const char *key, struct error *err);

/* Moves an entry's contents out to `folder`, if it is made and nobody is using it. */
bool cache_take(struct arena *arena, const char *key, const char *folder);

#endif
