/* What the CI system says about this job. docs/ci-systems.md lists the variables. */
#ifndef RUNNER_FORGE_DETECT_H
#define RUNNER_FORGE_DETECT_H

#include "core/base/arena.h"
#include "core/base/error.h"

enum forge_system {
    FORGE_NONE, /* somebody's own machine */
    FORGE_GITHUB,
    FORGE_GITLAB,
    FORGE_JENKINS,
    FORGE_TEAMCITY,
    FORGE_BUILDKITE,
    FORGE_AZURE,
};

enum forge_event {
    EVENT_OTHER, /* scheduled, started by hand, or not in CI; `branch` may still be known */
    EVENT_PUSH,
    EVENT_PULL_REQUEST,
    EVENT_MERGE_QUEUE,
    EVENT_TAG,
};

/* A variable's value, or NULL if it is unset or empty: environment_get, or a test's table. */
typedef const char *forge_environment(const char *name);

/* The run that triggered a GitHub workflow_run job, as the trusted event describes its head. */
struct forge_relay {
    bool of_pull_request;
    const char *repository, *branch, *commit;
};

/* Text is NULL where the system does not say. Options may overwrite any of it before publishing. */
struct forge {
    forge_environment *get;
    enum forge_system system;
    enum forge_event event;

    const char *commit;
    const char *branch; /* without refs/heads/; a pull request's source; NULL for a tag */
    const char *default_branch;

    const char *pull_request; /* its number; some merge queues give one too */
    const char *head_commit;
    const char *target_branch;

    /* As stated. GitHub's may lag, so in a merge build prefer the commit's first parent. */
    const char *base_commit;

    /* `commit` merges the head into the target. The job may have checked out something else, and
     * Jenkins, TeamCity and Buildkite do not say: the checkout has the last word. */
    bool merge_build;
    bool fork;

    /* For job_facts.name: FRAMEGATE_JOB, or else the system's name for the job. Append whatever
     * options select benchmarks or variants, since GitHub does not name a matrix's jobs. */
    const char *job;

    struct forge_relay *relay; /* NULL but under workflow_run */
};

/* Fails under pull_request_target, and if the event's file cannot be read. */
MUST_USE bool forge_detect(struct arena *arena, forge_environment *get, struct forge *forge,
                           struct error *err);

/* Reads no file and cannot fail. */
enum forge_system forge_system_of(forge_environment *get);

#endif
