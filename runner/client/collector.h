/* The runner's side of the HTTP API. A refusal keeps the kind and message that the collector gave
 * it; a collector that is down, busy or too old for the request is ERR_UNAVAILABLE. Replies are the
 * caller's to release. */
#ifndef RUNNER_CLIENT_COLLECTOR_H
#define RUNNER_CLIENT_COLLECTOR_H

#include "core/comparison/adjustment.h"
#include "core/comparison/caveats.h"
#include "core/comparison/noise.h"
#include "core/policy/policy.h"
#include "core/run/submission.h"
#include "runner/client/http.h"

/* Room for a document that holds a result with every block that a run may have. */
#define RESULT_MAX_BYTES ((size_t)256 << 20)
#define RESULT_MAX_VALUES 4000000

struct collector {
    struct arena *arena;
    const char *url; /* without a final slash */
    const char *project;
    const char *token; /* may be NULL */
};

/* From FRAMEGATE_URL, FRAMEGATE_PROJECT and FRAMEGATE_TOKEN. */
MUST_USE bool collector_from_environment(struct arena *arena, struct collector *collector,
                                         struct error *err);

/* Sends `request` with the token, to a route of the project or, if it starts with a slash, of the
 * API. The reply must have the member `expected`; if that is NULL any success will do, and gives an
 * empty object. */
MUST_USE json_t *collector_call(const struct collector *collector, const char *route,
                                struct http_request request, const char *expected,
                                struct error *err);

/* [{ "commit": ..., "parents": [...] }] */
json_t *ancestry_to_json(const struct commit_parents *ancestry, size_t count);

/* What history may bring besides its runs. */
struct history_extras {
    struct former_names former;
    struct commit_details details;
    bool on_main_branch;
    struct adjustment *adjustment; /* or NULL */
};

/* Adds its members to an upload's header. */
void history_extras_write(const struct history_extras *extras, json_t *header);

/* In these requests, NULL text takes the collector's default. */
struct submit_request {
    const char *benchmark, *commit; /* required */
    const char *variant, *machine, *branch, *pull_request, *benchmark_version;
    enum submission_kind kind;
    size_t warmup; /* frames, or WARMUP_AUTO */
    const struct commit_parents *ancestry;
    size_t ancestry_count;
    const struct rename *renames; /* these, `pinned` and `policy` go only with history */
    size_t rename_count;
    const char *pinned;
    const struct policy *policy; /* for the budgets that the dashboard shows; may be NULL */
    struct history_extras extras;
    const struct run *runs;
    size_t run_count;
};

/* Gives the submission. `created` becomes false if the collector had it already. */
MUST_USE json_t *collector_submit(const struct collector *collector,
                                  const struct submit_request *request, bool *created,
                                  struct error *err);

/* What the collector has of a commit's history. */
struct reference_reply {
    bool measured, adjusted; /* the commit itself */

    /* The nearest adjusted ancestor, or NULL; the reference for what comes after it; and its change
     * from that. */
    const char *previous, *benchmark_version, *overlay, *reference;
    struct interval percent;
};

/* It goes by the request's names, commit, branch, ancestry and former names. */
MUST_USE bool collector_reference(const struct collector *collector,
                                  const struct submit_request *request,
                                  struct reference_reply *reply, struct error *err);

struct check_request {
    const char *benchmark, *commit, *base; /* required */
    const char *variant, *machine, *base_branch;
    const char *submission;                /* the head's id, in place of the commit's newest */
    const struct commit_parents *ancestry; /* of the base; used, and not stored */
    size_t ancestry_count;
    struct policy policy;
    struct caveats caveats;
};

/* Gives the stored comparison; the engine's document is its "result". */
MUST_USE json_t *collector_check(const struct collector *collector,
                                 const struct check_request *request, struct error *err);

/* Has the collector keep an A/B comparison, and gives what collector_check gives. Releases
 * `fields`, which docs/openapi.yaml describes. */
MUST_USE json_t *collector_compare(const struct collector *collector, json_t *fields,
                                   struct error *err);

/* Has the collector make a table of builds and keep it; the document is the reply's "table".
 * Releases `fields`, which docs/openapi.yaml describes. */
MUST_USE json_t *collector_builds(const struct collector *collector, json_t *fields,
                                  struct error *err);

/* Gives the acceptance as it was recorded. */
MUST_USE json_t *collector_accept(const struct collector *collector, const char *pull_request,
                                  const char *benchmark, const struct acceptance *terms,
                                  struct error *err);

/* Gives { "acceptances": [...] }, the newest first. It waits only briefly for an answer. */
MUST_USE json_t *collector_acceptances(const struct collector *collector, const char *pull_request,
                                       struct error *err);

/* What the collector remembers, in its arena; and the same to replace that. They too wait only
 * briefly. */
MUST_USE bool collector_noise(const struct collector *collector, struct noise_subject subject,
                              struct noise *noise, struct error *err);
MUST_USE bool collector_keep_noise(const struct collector *collector, struct noise_subject subject,
                                   const struct noise *noise, struct error *err);

/* Downloads a submission's runs into the collector's arena. One whose raw data has expired has
 * only its frame times, and a note that says so. */
MUST_USE bool collector_runs(const struct collector *collector, const char *submission,
                             struct run **runs, size_t *count, struct error *err);

/* Whether the collector is up. It too waits only briefly, unlike an upload. */
MUST_USE bool collector_ping(const struct collector *collector, struct error *err);

/* The dashboard's page for a stored comparison. */
const char *collector_comparison_link(const struct collector *collector, const json_t *comparison);

#endif
