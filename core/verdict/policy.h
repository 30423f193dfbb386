/* What a team asks of a comparison: plain data that travels with `check`. */
#ifndef CORE_VERDICT_POLICY_H
#define CORE_VERDICT_POLICY_H

#include "core/base/arena.h"
#include "core/base/error.h"

#include <jansson.h>

#define POLICY_MAX_THRESHOLD_PCT 1000

struct policy {
    double threshold_pct;  /* above zero */
    size_t warmup;         /* frames, or WARMUP_AUTO */
    double budget_ms;      /* frames slower than this are counted; 0 for no count */
    const char *gate;      /* a block whose total time is judged in place of the frame's, written
                              `path` or `thread:path`; NULL for the frame */
    size_t job_benchmarks; /* how many comparisons share the job's risk of a false failure */
};

struct policy policy_default(void);

json_t *policy_to_json(const struct policy *policy);

/* Absent fields, or a NULL object, take the defaults. Unknown fields are refused: a rule that is
 * silently dropped would pass what it should fail. */
MUST_USE bool policy_from_json(struct arena *arena, const json_t *object, struct policy *policy,
                               struct error *err);

#endif
