/* From a benchmark in framegate.yml to something that can be measured. */
#ifndef RUNNER_CONFIG_WORKLOAD_H
#define RUNNER_CONFIG_WORKLOAD_H

#include "runner/config/config.h"

/* One workload for each of the variant's layouts, with its build identified, to run in `folder`,
 * where the variant has been built. That stands in for `checkout`, the user's own folder. Sets all
 * of `side` but the commit and the time of the build. Fails if a binary or the profile is missing.
 */
MUST_USE bool config_workloads(struct arena *arena, const struct config_benchmark *benchmark,
                               const struct config_variant *variant, const char *folder,
                               const char *checkout, const struct machine *machine,
                               struct ab_side *side, struct error *err);

/* Compares the benchmark's inputs in both folders. If any differ, or one side lacks them, a caveat
 * names them. Fails on an input that neither side has. */
MUST_USE bool config_compare_inputs(struct arena *arena, const struct config_benchmark *benchmark,
                                    const char *base_folder, const char *head_folder,
                                    struct caveats *caveats, struct error *err);

#endif
