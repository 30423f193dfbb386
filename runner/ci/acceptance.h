/* The regressions that one pull request is allowed: from the collector, or from commit trailers. */
#ifndef RUNNER_CI_ACCEPTANCE_H
#define RUNNER_CI_ACCEPTANCE_H

#include "core/policy/policy.h"
#include "runner/git/git.h"

#define ACCEPTANCE_MAX_PCT 100000
#define ACCEPTANCE_TRAILER "Framegate-Accept"

struct acceptance_entry {
    const char *benchmark;
    struct acceptance terms;
};

/* Of a benchmark's entries, the last counts. */
struct acceptances {
    struct acceptance_entry *items;
    size_t count;
};

/* Adds "Framegate-Accept: BENCHMARK [PERCENT%] [+ALLOWANCE...] REASON", and passes over other
 * trailers. Fails on one that has this key and another form. */
MUST_USE bool acceptances_add_trailer(struct arena *arena, struct acceptances *acceptances,
                                      const struct git_commit *commit, const char *trailer,
                                      struct error *err);

/* Adds what collector_acceptances gave. */
void acceptances_add_records(struct arena *arena, struct acceptances *acceptances,
                             const json_t *reply);

/* Its reason is NULL if there is none. */
struct acceptance acceptances_find(const struct acceptances *acceptances, const char *benchmark);

#endif
