/* A lock that every user of this host shares, so that measurements take turns. The system releases
 * it when its holder dies, of whatever cause. Programs that the holder starts count as holding it,
 * so a framegate inside a framegate does not wait for its own parent. */
#ifndef RUNNER_OS_LOCK_H
#define RUNNER_OS_LOCK_H

#include "core/base/arena.h"
#include "core/base/error.h"

struct lock;

/* The same for all users, whatever their environment. */
const char *lock_default_path(void);

/* Opens the file, making it if need be, and takes nothing yet. NULL on failure. */
MUST_USE struct lock *lock_open(const char *path, struct error *err);

/* Takes the lock if it is free; `purpose` is then shown to those who wait. Fails with ERR_CONFLICT
 * and a description of the holder if it is not. */
MUST_USE bool lock_try(struct lock *lock, const char *purpose, struct error *err);

/* Releases the lock if it is held. NULL is allowed. */
void lock_close(struct lock *lock);

#endif
