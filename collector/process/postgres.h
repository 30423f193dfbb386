/* A private PostgreSQL, reached only through a socket in a folder that nobody else can enter.
 * Call these from the main thread alone: the server stops when the thread that started it ends. */
#ifndef COLLECTOR_PROCESS_POSTGRES_H
#define COLLECTOR_PROCESS_POSTGRES_H

#include "core/base/arena.h"
#include "core/base/error.h"

#include <sys/types.h>

struct postgres {
    const char *address; /* a libpq connection string, good in this process only */

    struct arena *arena;
    const char *folder;   /* as the user knows it */
    const char *shortcut; /* the same folder, through a descriptor */
    const char *programs;
    uid_t user;
    gid_t group;
    pid_t pid; /* 0 when it is not running */
};

/* Creates the database under `data` if it is not there, and waits until it takes connections. The
 * caller holds the lock on `data`. */
MUST_USE bool postgres_start(struct arena *arena, const char *data, struct postgres *postgres,
                             struct error *err);

/* Starts the server again if it has died. */
MUST_USE bool postgres_revive(struct postgres *postgres, struct error *err);

/* Does nothing to a zeroed struct. */
void postgres_stop(struct postgres *postgres);

#endif
