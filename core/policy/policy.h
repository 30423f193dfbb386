/* What a team asks of a comparison: plain data that travels with `check`. */
#ifndef CORE_POLICY_POLICY_H
#define CORE_POLICY_POLICY_H

#include "core/base/codec.h"
#include "core/base/error.h"

#define POLICY_MAX_THRESHOLD_PCT 1000

#define POLICY_MAX_TEXT_BYTES 4096
#define POLICY_MAX_ENTRIES 256 /* of rules, of ignored patterns and of renames */

enum rule_kind {
    RULE_FRAME,
    RULE_BLOCK,
    RULE_COUNTER,
    RULE_CHECKSUM, /* the sides' output must match; it has no subject or limits */
};

/* A limit that makes more than frame time fail a comparison. */
struct rule {
    enum rule_kind kind;

    /* A figure of the frame, such as p99_ms; or a pattern, in which `*` stands for any text, of
     * counters' names or of blocks written `path` or `thread:path`. */
    const char *subject;

    double threshold_pct; /* on the rise over base; NaN for none. Not for RULE_FRAME */
    double max;           /* on head's own value (a block's total ms a frame); NaN for none */
};

/* Applies to a block and to everything inside it. */
struct rename {
    const char *from, *to;
};

/* A deliberate regression: a failure turns into a pass if frames slowed by no more than this. */
struct acceptance {
    const char *reason; /* NULL when nothing is accepted */
    double up_to_pct;
};

struct policy {
    double threshold_pct;  /* above zero */
    size_t warmup;         /* frames, or WARMUP_AUTO */
    double budget_ms;      /* frames slower than this are counted; 0 for no count */
    const char *gate;      /* a block whose total time is judged in place of the frame's, written
                              `path` or `thread:path`; NULL for the frame */
    size_t job_benchmarks; /* how many comparisons share the job's risk of a false failure */

    struct rule *rules;
    size_t rule_count;
    const char **ignored; /* patterns of blocks that reports and rules leave out */
    size_t ignored_count;
    struct rename *renames;
    size_t rename_count;

    struct acceptance accepted;
    bool report_only; /* the verdict is given, and does not reach the exit code */
};

struct policy policy_default(void);

json_t *policy_to_json(const struct policy *policy);

/* Absent fields, or a NULL object, take the defaults. Unknown fields are refused: a rule that is
 * silently dropped would pass what it should fail. */
MUST_USE bool policy_from_json(struct arena *arena, const json_t *object, struct policy *policy,
                               struct error *err);

/* Takes the kind from `subjects`, of which exactly one must be set unless `checksum` is. */
MUST_USE bool rule_choose_subject(struct rule *rule, const char *const subjects[RULE_CHECKSUM],
                                  bool checksum);

/* One entry of "rules", such as { "block": "update/physics", "threshold_pct": 10 }. */
MUST_USE bool rule_from_json(struct arena *arena, const json_t *object, struct rule *rule,
                             struct error *err);
json_t *rule_to_json(const struct rule *rule);

/* Where a RULE_FRAME's subject lies among the frame figures' `values`; false if it names no figure.
 */
MUST_USE bool rule_figure(const char *subject, size_t *figure);

void acceptance_fields(struct codec codec, struct acceptance *accepted);
json_t *acceptance_to_json(const struct acceptance *accepted);

/* [{ "from": ..., "to": ... }]. Reading appends. */
json_t *renames_to_json(const struct rename *renames, size_t count);
MUST_USE bool renames_from_json(struct arena *arena, const json_t *array, struct rename **renames,
                                size_t *count, struct error *err);

/* Today's path of a block, after each rename in turn. */
const char *renames_apply(struct arena *arena, const struct rename *renames, size_t count,
                          const char *path);

bool pattern_matches_block(const char *pattern, const char *thread, const char *path);
bool policy_ignores(const struct policy *policy, const char *thread, const char *path);

#endif
