/* What a team asks of a comparison: plain data that travels with `check`. */
#ifndef CORE_POLICY_POLICY_H
#define CORE_POLICY_POLICY_H

#include "core/base/codec.h"
#include "core/base/error.h"
#include "core/run/summary.h"

#define POLICY_MAX_THRESHOLD_PCT 1000

#define POLICY_MAX_TEXT_BYTES 4096
#define POLICY_MAX_ENTRIES 256 /* of rules, of ignored patterns and of renames */
#define POLICY_MAX_OWNERS 1024

enum rule_kind {
    RULE_FRAME,
    RULE_BLOCK,
    RULE_COUNTER,
    RULE_LOADING,
    RULE_CHECKSUM, /* the sides' output must match; it has no subject or limits */
};

/* A limit that makes more than frame time fail a comparison. */
struct rule {
    enum rule_kind kind;

    /* A figure of the frame, such as p99_ms; or a pattern, in which `*` stands for any text, of
     * counters' or loadings' names or of blocks written `path` or `thread:path`. */
    const char *subject;

    /* NaN for none. */
    double threshold_pct, max_fall_pct; /* on the rise, and on the fall, from base */
    double max, min;                    /* on head's own value */

    const char *section; /* a pattern of the sections that it holds in; NULL for the whole */
};

/* Applies to a block and to everything inside it. */
struct rename {
    const char *from, *to;
};

/* A person or a team, and one thing that is theirs. */
struct owner {
    const char *name;
    const char *block; /* a pattern, as in a rule; NULL for the benchmark */
};

/* What an acceptance can allow besides longer frames. */
enum allowance {
    ALLOW_HITCHES,
    ALLOW_CHECKSUM,
    ALLOW_RULES,
    ALLOW_WARMUP,
    ALLOW_FRAME_COUNT,
    ALLOW_SHUTDOWN,
    ALLOW_CAP,
    ALLOW_INCOMPARABLE,
    ALLOWANCE_COUNT,
};
extern const char *const allowance_names[ALLOWANCE_COUNT];

/* A deliberate regression. */
struct acceptance {
    const char *reason; /* NULL when nothing is accepted */
    double up_to_pct;   /* raises the threshold to this, and an estimate within it passes */
    bool allows[ALLOWANCE_COUNT];
};

struct policy {
    double threshold_pct; /* above zero */
    size_t warmup;        /* frames, or WARMUP_AUTO */
    size_t cooldown;      /* frames */
    double budget_ms;     /* frames slower than this are counted; 0 for no count */
    const char *gate;     /* a block whose total time is judged in place of the frame's, written
                             `path` or `thread:path`; NULL for the frame */
    bool judges_stalls;
    double stall_floor_ms; /* a frame that loses less is no stall, however short frames are */
    size_t job_benchmarks; /* how many comparisons share the job's risk of a false failure */

    struct rule *rules;
    size_t rule_count;
    const char **ignored; /* patterns of blocks that reports and rules leave out */
    size_t ignored_count;
    struct rename *renames;
    size_t rename_count;
    struct owner *owners;
    size_t owner_count;

    struct acceptance accepted;
    bool retrains;    /* head was to retrain its PGO profile, so a stale one does not excuse it */
    bool report_only; /* the verdict is given, and does not reach the exit code */
};

struct policy policy_default(void);

/* summary_make, with the policy's warmup and cooldown. */
MUST_USE bool policy_summarise(struct arena *arena, const struct policy *policy,
                               const struct run *runs, size_t count, struct summary *summary,
                               struct error *err);

json_t *policy_to_json(const struct policy *policy);

/* Absent fields, or a NULL object, take the defaults. Unknown fields are refused: a rule that is
 * silently dropped would pass what it should fail. */
MUST_USE bool policy_from_json(struct arena *arena, const json_t *object, struct policy *policy,
                               struct error *err);

/* A checksum rule without limits. */
struct rule rule_empty(void);
bool rule_has_limit(const struct rule *rule);

/* Takes the kind from `subjects`, of which exactly one must be set unless `checksum` is. */
MUST_USE bool rule_choose_subject(struct rule *rule, const char *const subjects[RULE_CHECKSUM],
                                  bool checksum);

/* One entry of "rules", such as { "block": "update/physics", "threshold_pct": 10 }. */
MUST_USE bool rule_from_json(struct arena *arena, const json_t *object, struct rule *rule,
                             struct error *err);
json_t *rule_to_json(const struct rule *rule);

/* The place among the frame's figures of the one that a RULE_FRAME names, and its value. */
size_t rule_figure_place(const struct rule *rule);
double rule_figure(const struct rule *rule, const struct frame_figures *figures);

/* Whether it limits a time of head's own, which lockstep's runs cannot give. */
bool rule_needs_solo_runs(const struct rule *rule);

/* Adds one of allowance_names. */
MUST_USE bool acceptance_allow(struct acceptance *accepted, const char *name, struct error *err);

/* The names of what it allows. */
struct words acceptance_allowances(struct arena *arena, const struct acceptance *accepted);

/* Reads the "allow" of an acceptance, which may be NULL. */
MUST_USE bool acceptance_read_allow(const json_t *array, struct acceptance *accepted,
                                    struct error *err);

void acceptance_fields(struct codec codec, struct acceptance *accepted);
json_t *acceptance_to_json(const struct acceptance *accepted);

/* [{ "from": ..., "to": ... }]. Reading appends. */
json_t *renames_to_json(const struct rename *renames, size_t count);
MUST_USE bool renames_from_json(struct arena *arena, const json_t *array, struct rename **renames,
                                size_t *count, struct error *err);

/* Today's path of a block, after each rename in turn. */
const char *renames_apply(struct arena *arena, const struct rename *renames, size_t count,
                          const char *path);

/* Whether the pattern names the block, as it is written or after the policy's renames. */
bool policy_names_block(const struct policy *policy, const char *pattern, const char *thread,
                        const char *path);
bool policy_ignores(const struct policy *policy, const char *thread, const char *path);

/* The owners of the culprit, or of the nearest block around it that has any, or else of the
 * benchmark. `path` is NULL if there is no culprit. */
struct words policy_owners(struct arena *arena, const struct policy *policy, const char *thread,
                           const char *path);

/* [{ "name": ..., "block": ... }] */
json_t *owners_to_json(const struct policy *policy);
MUST_USE bool owners_from_json(struct arena *arena, const json_t *array, struct policy *policy,
                               struct error *err);

#endif
