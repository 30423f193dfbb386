/* A lock on a file's name that many can share or one can have alone. The system releases it when
 * its holder dies. */
#ifndef RUNNER_OS_CLAIM_H
#define RUNNER_OS_CLAIM_H

#include "core/base/error.h"

struct claim;

enum claim_kind {
    CLAIM_SHARED,
    CLAIM_ALONE,
};

/* Makes the file if need be, and never waits. NULL on failure, with ERR_CONFLICT if another claim
 * is in the way, also one of this process. */
MUST_USE struct claim *claim_try(const char *path, enum claim_kind kind, struct error *err);

/* NULL is allowed. Whoever has a claim alone may remove its file first. */
void claim_release(struct claim *claim);

#endif
