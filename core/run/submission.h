/* What the runner and the collector agree on about submissions. */
#ifndef CORE_RUN_SUBMISSION_H
#define CORE_RUN_SUBMISSION_H

#include "core/base/error.h"
#include "core/run/run.h"

/* The variant, machine or project that nobody named. */
#define DEFAULT_NAME "default"

#define LABEL_MAX_BYTES 200
#define SUBMISSION_MAX_ANCESTRY 10000
#define SUBMISSION_MAX_HEADER_BYTES ((size_t)4 << 20)

enum submission_kind {
    SUBMISSION_HISTORY,
    SUBMISSION_PULL_REQUEST,
    SUBMISSION_PAIRED,
    SUBMISSION_KIND_COUNT,
};
extern const char *const submission_kind_names[SUBMISSION_KIND_COUNT];

struct commit_parents {
    const char *commit;
    const char *const *parents; /* the first parent first */
    size_t parent_count;
};

/* What people know a commit by. Any of it may be NULL or 0. */
struct commit_details {
    const char *subject, *author;
    size_t date_s; /* since 1970 */
};
#define COMMIT_DETAILS_MAX_BYTES 1000 /* of each text */
#define COMMIT_LAST_DATE_S 253402300799

/* The names that a track had before. Either may be NULL. */
struct former_names {
    const char *benchmark, *variant;
};

/* A label names a benchmark, variant, machine, commit, branch or the like. It is UTF-8 without
 * control characters, and not empty. NULL passes. `what` is for the message. */
MUST_USE bool label_check(const char *what, const char *label, struct error *err);

MUST_USE bool project_slug_check(const char *slug, struct error *err);

/* The machine that all the runs name. */
MUST_USE bool submission_machine(const struct run *runs, size_t count, const char **machine,
                                 struct error *err);

#endif
