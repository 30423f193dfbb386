#ifndef COLLECTOR_STORE_SUBMISSIONS_H
#define COLLECTOR_STORE_SUBMISSIONS_H

#include "collector/store/tracks.h"
#include "core/comparison/adjustment.h"
#include "core/run/submission.h"
#include "core/run/summary.h"

struct submission {
    int64_t id;
    struct track track;
    enum submission_kind kind;
    const char *revision, *branch, *pull_request, *benchmark_version;

    /* Known once it is stored. */
    const char *created_at;
    size_t run_count, warmup_frames;
    struct frame_figures frame;
    const char *build_json, *budgets_json;
};

/* A submission that has been checked and is ready to store. */
struct upload {
    struct submission submission;
    const json_t *ancestry; /* as store_ancestry_add takes it, or NULL */
    struct rename *renames;
    size_t rename_count;
    const char *pinned; /* a revision, or NULL */
    struct former_names former;
    struct commit_details details;
    bool claims_main;              /* the uploader knows its branch to be the main one */
    struct adjustment *adjustment; /* or NULL */
    json_t *policy, *budgets;      /* as JSON, or both NULL */
    struct bytes *files;
    struct run *runs;
    struct summary summary;
    bool created; /* set by storing: false if the same was stored before */
};

/* Fills in the id and `created`. The track has its id. */
MUST_USE bool store_submission_insert(struct store *store, struct upload *upload,
                                      struct error *err);

/* What storing a history submission did beyond it, as far as a withdrawal has to know. */
struct upload_effects {
    bool was_on_main;
    struct former_names former; /* if it renamed its track */
};
MUST_USE bool store_submission_note_effects(struct store *store, int64_t id,
                                            const struct upload_effects *effects,
                                            struct error *err);

/* For a repeated upload: takes its renames and its pin, if it has any. */
MUST_USE bool store_submission_amend(struct store *store, const struct upload *upload,
                                     struct error *err);

/* The branch of the newest history submission that was on the main branch when it came, or else of
 * any. `*found` is false without history. */
MUST_USE bool store_last_main_branch(struct store *store, const char **branch, bool *found,
                                     struct error *err);

/* Zero and NULL match anything. */
struct submission_filter {
    const int64_t *ids;
    size_t id_count;
    int64_t track;
    const char *revision, *kind, *branch, *pull_request;
    struct page page;
};

/* Newest first. */
MUST_USE bool store_submissions_list(struct store *store, const struct submission_filter *filter,
                                     struct submission **submissions, size_t *count,
                                     struct error *err);

/* ERR_NOT_FOUND if the project has no such submission. */
MUST_USE bool store_submission_get(struct store *store, int64_t id, struct submission *submission,
                                   struct error *err);

/* The policy that came with it, or else the default one. */
MUST_USE bool store_submission_policy(struct store *store, int64_t id, struct policy *policy,
                                      struct error *err);

#endif
