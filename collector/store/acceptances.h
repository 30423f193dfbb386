/* Regressions that somebody chose to allow. */
#ifndef COLLECTOR_STORE_ACCEPTANCES_H
#define COLLECTOR_STORE_ACCEPTANCES_H

#include "collector/store/projects.h"
#include "core/policy/policy.h"

struct acceptance_record {
    const char *pull_request, *benchmark, *token_name;
    struct acceptance terms;
};

/* Zero and NULL match anything. */
struct acceptance_filter {
    const char *pull_request;
    struct page page;
};

/* These give acceptances as the API shows them, the newest first. */
MUST_USE bool store_acceptance_insert(struct store *store, const struct acceptance_record *record,
                                      json_t **shown, struct error *err);
MUST_USE bool store_acceptances_list(struct store *store, const struct acceptance_filter *filter,
                                     json_t **shown, struct error *err);

#endif
