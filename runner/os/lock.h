/* A lock that all users of this host can share. The system releases it when its holder dies, of
 * whatever cause, and no child process inherits it. */
#ifndef RUNNER_OS_LOCK_H
#define RUNNER_OS_LOCK_H

#include "core/base/error.h"

struct lock;

/* The same for all users, whatever their environment. */
const char *lock_default_path(void);

/* Takes the lock if it is free, making its file if need be; `purpose` is then shown to those who
 * wait. If it is held, the error is ERR_CONFLICT and describes the holder. NULL on failure. */
MUST_USE struct lock *lock_try(const char *path, const char *purpose, struct error *err);

/* NULL is allowed. */
void lock_release(struct lock *lock);

#endif
