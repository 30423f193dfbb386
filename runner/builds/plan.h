/* What `framegate builds` builds and measures, and what came of it. */
#ifndef RUNNER_BUILDS_PLAN_H
#define RUNNER_BUILDS_PLAN_H

#include "core/builds/table.h"
#include "runner/ab/ab.h"
#include "runner/source/builds.h"

/* Zero selects what framegate.yml says. */
struct builds_choice {
    const char *reference;             /* by default the first variant that is chosen */
    struct words variants, benchmarks; /* patterns */
    const char *machine;
    double threshold_pct, max_time_s;
    size_t pairs;
    int explain; /* an enum ab_explain; a table has no regression, so only `always` samples */
    bool checks_profile; /* of the one chosen variant, against a fresh one */
    int schedule;        /* an enum ab_schedule, or SCHEDULE_OF_FILE */
};
#define SCHEDULE_OF_FILE (-1)

struct builds_plan {
    struct arena *arena;
    struct builds_choice choice;
    struct config config;
    struct origin origin;
    const char *commit; /* NULL if it is not known */
    struct git git;
    const char *downloads; /* a temporary folder of stored profiles, or NULL */

    struct config_variant **variants; /* the reference first */
    size_t variant_count;
    struct planned_pair {
        const struct config_benchmark *benchmark;
        const struct config_variant *variant;
    } * pairs;
    size_t pair_count;

    struct built *built; /* of each variant, from plan_build, which also gives the times */
    struct build_time *times;
    size_t time_count;
    struct ab_outcome *outcomes; /* from plan_measure, for each pair */
};

/* Reads the nearest framegate.yml, with the usual variants if it names none, and opens git. */
MUST_USE bool plan_open(struct arena *arena, struct builds_plan *plan, struct error *err);

/* The variant of that name, or with NULL the only one that framegate can train. NULL on failure. */
MUST_USE const struct config_variant *plan_trained_variant(const struct builds_plan *plan,
                                                           const char *name, struct error *err);

/* Opens it, and chooses what to compare. */
MUST_USE bool plan_make(struct arena *arena, const struct builds_choice *choice,
                        struct builds_plan *plan, struct error *err);

/* In the table: a variant that is compared with itself has a second name. */
const char *plan_name_of(const struct builds_plan *plan, const struct config_variant *variant);

/* Those of the file's variants whose output may differ. */
struct words plan_differing_outputs(struct arena *arena, const struct config *config);

/* Gives each variant that wants a stored profile the one that suits it. */
MUST_USE bool plan_fetch_profiles(struct builds_plan *plan, struct error *err);

/* Whether each variant needs a tree of its own, in place of the user's folder. */
bool plan_builds_apart(const struct builds_plan *plan);

/* Fails if one variant destroys another's binary. Call plan_release even then. */
MUST_USE bool plan_build(struct builds_plan *plan, struct error *err);
void plan_release(struct builds_plan *plan);

MUST_USE bool plan_measure(struct builds_plan *plan, struct error *err);

/* The table, which the caller owns. Each outcome's comparison becomes the one that it shows. */
MUST_USE json_t *plan_judge(const struct builds_plan *plan, struct error *err);

#endif
