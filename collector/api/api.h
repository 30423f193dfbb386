/* The handlers, each in the file of its prefix. docs/openapi.yaml describes their routes. */
#ifndef COLLECTOR_API_API_H
#define COLLECTOR_API_API_H

#include "collector/http/route.h"
#include "collector/store/summaries.h"
#include "core/comparison/comparison.h"

#define TREND_DEFAULT_POINTS 10000
#define TREND_MAX_POINTS 100000

extern const struct route api_routes[];

bool pages_get(struct request *request, struct error *err);
bool pages_ready(struct request *request, struct error *err);
bool pages_metrics(struct request *request, struct error *err);
bool pages_health(struct request *request, struct error *err);

bool projects_list(struct request *request, struct error *err);
bool projects_get(struct request *request, struct error *err);
bool projects_size(struct request *request, struct error *err);
bool projects_expiry(struct request *request, struct error *err);
bool projects_put(struct request *request, struct error *err);

bool tokens_caller(struct request *request, struct error *err);
bool tokens_list(struct request *request, struct error *err);
bool tokens_create(struct request *request, struct error *err);
bool tokens_revoke(struct request *request, struct error *err);

bool tracks_list(struct request *request, struct error *err);
bool tracks_series(struct request *request, struct error *err);
bool tracks_pins(struct request *request, struct error *err);
bool trend_get(struct request *request, struct error *err);
bool sparklines_get(struct request *request, struct error *err);
bool overview_get(struct request *request, struct error *err);
bool badge_get(struct request *request, struct error *err);
bool between_get(struct request *request, struct error *err);

bool reference_find(struct request *request, struct error *err);
bool upload_create(struct request *request, struct error *err);

bool submissions_list(struct request *request, struct error *err);
bool submissions_get(struct request *request, struct error *err);
bool submissions_withdraw(struct request *request, struct error *err);
bool submissions_download(struct request *request, struct error *err);

bool views_curve(struct request *request, struct error *err);
bool views_overview(struct request *request, struct error *err);
bool views_activity(struct request *request, struct error *err);
bool views_frame(struct request *request, struct error *err);

bool comparisons_check(struct request *request, struct error *err);
bool comparisons_create(struct request *request, struct error *err);
bool comparisons_list(struct request *request, struct error *err);
bool comparisons_get(struct request *request, struct error *err);

bool builds_create(struct request *request, struct error *err);
bool builds_list(struct request *request, struct error *err);
bool builds_get(struct request *request, struct error *err);

bool acceptances_create(struct request *request, struct error *err);
bool acceptances_list(struct request *request, struct error *err);

bool noise_get(struct request *request, struct error *err);
bool noise_put(struct request *request, struct error *err);

bool archives_create(struct request *request, struct error *err);
bool archives_list(struct request *request, struct error *err);
bool archives_list_profiles(struct request *request, struct error *err);
bool archives_get(struct request *request, struct error *err);
bool archives_delete(struct request *request, struct error *err);

bool archive_files_missing(struct request *request, struct error *err);
bool archive_files_put(struct request *request, struct error *err);
bool archive_files_get(struct request *request, struct error *err);
bool archive_files_for_debugger(struct request *request, struct error *err);

bool findings_list(struct request *request, struct error *err);
bool findings_get(struct request *request, struct error *err);
bool findings_mark(struct request *request, struct error *err);

bool live_put(struct request *request, struct error *err);
bool live_get(struct request *request, struct error *err);
bool live_list(struct request *request, struct error *err);

bool webhook_get(struct request *request, struct error *err);
bool webhook_put(struct request *request, struct error *err);
bool webhook_test(struct request *request, struct error *err);
bool webhook_delete(struct request *request, struct error *err);

/* For an array of { "commit": ..., "parents": [...] }, or NULL. */
MUST_USE bool upload_check_ancestry(struct arena *arena, const json_t *ancestry, struct error *err);

/* As it is listed. */
json_t *submission_to_json(const struct submission *submission);
json_t *budgets_to_json(struct arena *arena, const struct policy *policy,
                        const struct summary *summary);

/* request_json for a body that may hold results, which have a row for every block. */
MUST_USE bool result_request_json(struct request *request, const struct field *fields, size_t count,
                                  struct error *err);

/* Reads the result that a runner gave for these submissions, and fails unless it fits them. */
MUST_USE bool result_read(struct store *store, const json_t *document,
                          const struct submission *base, const struct submission *head,
                          const struct comparison **result, struct error *err);

/* A command that makes the comparison again; NULL if it had no base. */
const char *reproduce_command(struct arena *arena, const struct policy *policy,
                              const struct comparison *comparison, const char *machine);

#endif
