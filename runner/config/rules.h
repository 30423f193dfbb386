/* The lists of a policy, as framegate.yml writes them. */
#ifndef RUNNER_CONFIG_RULES_H
#define RUNNER_CONFIG_RULES_H

#include "core/policy/policy.h"
#include "runner/config/document.h"

/* NULL where the file has none. */
struct policy_lists {
    const struct node *rules, *ignore, *renames;
};

/* Adds to what the policy has. It gets arrays of its own, so it may be a copy of another. */
MUST_USE bool policy_lists_read(struct arena *arena, const struct policy_lists *lists,
                                struct policy *policy, struct error *err);

#endif
