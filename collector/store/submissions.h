#ifndef COLLECTOR_STORE_SUBMISSIONS_H
#define COLLECTOR_STORE_SUBMISSIONS_H

#include "collector/store/tracks.h"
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
    const char *pinned;       /* a revision, or NULL */
    json_t *policy, *budgets; /* as JSON, or both NULL */
    struct bytes *files;
    struct run *runs;
    struct summary summary;
    bool created; /* set by storing: false if the same was stored before */
};

/* Stores all or nothing, creating the project and the track if need be, and fills in the ids. */
MUST_USE bool store_upload(struct store *store, struct upload *upload, struct error *err);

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
