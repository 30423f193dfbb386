/* Tables that the collector makes. Each function gives one that the caller owns, with the address
 * of its page as "link"; or NULL. */
#ifndef RUNNER_BUILDS_REMOTE_H
#define RUNNER_BUILDS_REMOTE_H

#include "runner/builds/plan.h"
#include "runner/client/collector.h"

/* Sends what the plan measured, and what plan_judge found. The runs are stored as paired ones, so
 * no trend sees them. */
MUST_USE json_t *remote_store(const struct collector *collector, const struct builds_plan *plan,
                              struct error *err);

/* Compares the variants that were uploaded at a commit. */
MUST_USE json_t *remote_compare(const struct collector *collector,
                                const struct builds_choice *choice, const char *commit,
                                struct error *err);

#endif
