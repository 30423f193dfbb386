/* What a job is for: which commit, and against which. Finding that out builds and measures
 * nothing. The options have the first word, then the checkout, and then the CI system. */
#ifndef RUNNER_CI_REVISIONS_H
#define RUNNER_CI_REVISIONS_H

#include "runner/forge/detect.h"
#include "runner/git/git.h"

#include <jansson.h>

/* Zero and NULL leave it to detection. */
struct revisions_options {
    const char *commit, *branch, *pull_request;
    const char *base, *base_branch, *base_folder;
    const char *main_branch;
    const char *heads_main_branch; /* what head's framegate.yml says */
    struct words parents;
    bool history, allow_dirty;
};

enum base_reason {
    BASE_NONE,
    BASE_GIVEN,
    BASE_FIRST_PARENT,
    BASE_MERGE_BASE,
    BASE_STATED, /* by the CI system */
    BASE_REASON_COUNT,
};
extern const char *const base_reason_names[BASE_REASON_COUNT];

/* Text is NULL where there is none. */
struct revisions {
    bool history;  /* measure and file; otherwise compare */
    bool recorded; /* results are meant for the collector: not so for a try on a laptop */
    bool dirty;
    bool on_main_branch;
    const char *commit, *branch, *pull_request;

    /* A comparison lacks a base only if it was given a prebuilt one. */
    const char *base, *base_branch;
    enum base_reason base_reason;
    bool usual_base_branch; /* any clone would choose it without being told */
};

/* `git` is NULL without a repository. */
MUST_USE bool revisions_find(const struct revisions_options *options, const struct forge *forge,
                             const struct git *git, struct revisions *revisions, struct error *err);

json_t *revisions_to_json(const struct revisions *revisions);

#endif
