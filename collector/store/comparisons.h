#ifndef COLLECTOR_STORE_COMPARISONS_H
#define COLLECTOR_STORE_COMPARISONS_H

#include "collector/store/submissions.h"
#include "core/comparison/compare.h"

/* `base` is NULL without a baseline. Of the input, it keeps the policy and the baseline's distance.
 */
MUST_USE bool store_comparison_insert(struct store *store, const struct submission *base,
                                      const struct submission *head,
                                      const struct comparison_input *input,
                                      const struct comparison *comparison, int64_t *id,
                                      struct error *err);

/* The id of a comparison that says just the same, or 0. */
MUST_USE bool store_comparison_find(struct store *store, const struct submission *base,
                                    const struct submission *head, const struct policy *policy,
                                    const struct comparison *comparison, int64_t *id,
                                    struct error *err);

/* Zero and NULL match anything. */
struct comparison_filter {
    int64_t track, submission; /* on either side */
    const char *revision, *verdict, *pull_request;
    struct page page;
};

/* These give comparisons as the API shows them. */
MUST_USE bool store_comparison_get(struct store *store, int64_t id, json_t **shown,
                                   struct error *err);
MUST_USE bool store_comparisons_list(struct store *store, const struct comparison_filter *filter,
                                     json_t **shown, struct error *err);

#endif
