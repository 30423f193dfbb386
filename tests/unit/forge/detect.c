#include "runner/forge/detect.h"

#include "core/base/buffer.h"
#include "core/base/text.h"
#include "tests/unit/harness/test.h"

#include <string.h>

static const char *const *variables;

/* The first one counts. */
static const char *lookup(const char *name)
{
    size_t size = strlen(name);
    for (const char *const *variable = variables; *variable; variable++)
        if (text_starts_with(*variable, name) && (*variable)[size] == '=')
            return (*variable)[size + 1] ? *variable + size + 1 : NULL;
    return NULL;
}

static void put(struct buffer *out, const char *label, const char *value)
{
    if (value)
        buffer_printf(out, " %s=%s", label, value);
}

/* All that was detected, in one line; or the error. */
static const char *detect(struct arena *arena, const char *const *environment)
{
    static const char *const systems[] = { "none",     "github",    "gitlab", "jenkins",
                                           "teamcity", "buildkite", "azure" };
    static const char *const events[] = { "other", "push", "pull_request", "queue", "tag" };
    struct forge forge;
    struct error err;
    variables = environment;
    if (!forge_detect(arena, lookup, &forge, &err))
        return arena_text(arena, err.message);

    struct buffer out = { 0 };
    buffer_printf(&out, "%s %s%s%s", systems[forge.system], events[forge.event],
                  forge.merge_build ? " merged" : "", forge.fork ? " fork" : "");
    put(&out, "commit", forge.commit);
    put(&out, "branch", forge.branch);
    put(&out, "default", forge.default_branch);
    put(&out, "number", forge.pull_request);
    put(&out, "head", forge.head_commit);
    put(&out, "target", forge.target_branch);
    put(&out, "base", forge.base_commit);
    put(&out, "job", forge.job);
    return buffer_finish(&out, arena);
}

#define DETECT(...) detect(arena, (const char *const[]){ __VA_ARGS__, NULL })
#define GITHUB(event) "GITHUB_ACTIONS=true", "GITHUB_SHA=c1", ("GITHUB_EVENT_NAME=" event)
#define GITHUB_PAYLOAD(name) ("GITHUB_EVENT_PATH=tests/unit/forge/" name ".json")

TEST(a_laptop_is_no_ci_system)
{
    CHECK_TEXT(DETECT("CI=true", "GITHUB_ACTIONS=false", "GITHUB_SHA=c1"), "none other");
}

TEST(github_pushes_and_tags_are_detected)
{
    CHECK_TEXT(DETECT(GITHUB("push"), "GITHUB_REF=refs/heads/release/2", "GITHUB_HEAD_REF=",
                      "GITHUB_WORKFLOW=perf", "GITHUB_JOB=frames", "RUNNER_OS=Linux"),
               "github push commit=c1 branch=release/2 job=perf / frames / Linux");
    CHECK_TEXT(DETECT(GITHUB("push"), "GITHUB_REF=refs/tags/main"), "github tag commit=c1");
    CHECK_TEXT(DETECT(GITHUB("schedule"), "GITHUB_REF=refs/heads/main", "GITHUB_JOB=frames",
                      "FRAMEGATE_JOB=nightly"),
               "github other commit=c1 branch=main job=nightly");
}

TEST(github_pull_requests_are_detected_with_or_without_a_payload)
{
#define PULL_REQUEST                                                                               \
    GITHUB("pull_request"), "GITHUB_REF=refs/pull/41/merge", "GITHUB_HEAD_REF=main",               \
        "GITHUB_BASE_REF=trunk"
    CHECK_TEXT(DETECT(PULL_REQUEST, GITHUB_PAYLOAD("pull_request"), "GITHUB_REPOSITORY=a/game"),
               "github pull_request merged commit=c1 branch=main default=trunk number=41 head=h1 "
               "target=trunk base=b1");
    CHECK_CONTAINS(DETECT(PULL_REQUEST, GITHUB_PAYLOAD("pull_request"), "GITHUB_REPOSITORY=b/game"),
                   " fork ");
    CHECK_TEXT(DETECT(PULL_REQUEST),
               "github pull_request merged commit=c1 branch=main number=41 target=trunk");
    CHECK_CONTAINS(DETECT(PULL_REQUEST, GITHUB_PAYLOAD("missing")), "GITHUB_EVENT_PATH");
    CHECK_CONTAINS(DETECT(GITHUB("pull_request_target")), "refusing to run");
}

TEST(githubs_merge_queue_is_detected_whoever_builds_it)
{
    CHECK_TEXT(DETECT(GITHUB("push"), "GITHUB_REF=refs/heads/gh-readonly-queue/rel/2/pr-7-b1"),
               "github queue commit=c1 branch=gh-readonly-queue/rel/2/pr-7-b1 number=7 "
               "target=rel/2");
    CHECK_TEXT(DETECT("BUILDKITE=true", "BUILDKITE_BRANCH=gh-readonly-queue/main/pr-7-b1"),
               "buildkite queue branch=gh-readonly-queue/main/pr-7-b1 number=7 target=main");
}

TEST(gitlab_is_detected)
{
#define GITLAB "GITLAB_CI=true", "CI_COMMIT_SHA=c1"
#define MERGE_REQUEST                                                                              \
    GITLAB, "CI_MERGE_REQUEST_IID=4", "CI_MERGE_REQUEST_SOURCE_BRANCH_NAME=fog",                   \
        "CI_MERGE_REQUEST_TARGET_BRANCH_NAME=main", "CI_MERGE_REQUEST_DIFF_BASE_SHA=b0"
    CHECK_TEXT(DETECT(GITLAB, "CI_PIPELINE_SOURCE=push", "CI_COMMIT_BRANCH=main",
                      "CI_DEFAULT_BRANCH=main", "CI_JOB_NAME=frames"),
               "gitlab push commit=c1 branch=main default=main job=frames");
    CHECK_TEXT(DETECT(GITLAB, "CI_COMMIT_TAG=v1"), "gitlab tag commit=c1");
    CHECK_TEXT(
        DETECT(MERGE_REQUEST, "CI_MERGE_REQUEST_EVENT_TYPE=detached",
               "CI_MERGE_REQUEST_TARGET_BRANCH_SHA=", "CI_MERGE_REQUEST_PROJECT_ID=1",
               "CI_MERGE_REQUEST_SOURCE_PROJECT_ID=2"),
        "gitlab pull_request fork commit=c1 branch=fog number=4 head=c1 target=main base=b0");
    CHECK_TEXT(DETECT(MERGE_REQUEST, "CI_MERGE_REQUEST_EVENT_TYPE=merge_train",
                      "CI_MERGE_REQUEST_SOURCE_BRANCH_SHA=h1",
                      "CI_MERGE_REQUEST_TARGET_BRANCH_SHA=b1"),
               "gitlab queue merged commit=c1 branch=fog number=4 head=h1 target=main base=b1");
}

TEST(jenkins_is_detected)
{
#define JENKINS "JENKINS_URL=http://jenkins.invalid/"
    CHECK_TEXT(DETECT(JENKINS, "GIT_COMMIT=c1", "GIT_BRANCH=origin/rel/2", "JOB_NAME=game"),
               "jenkins push commit=c1 branch=rel/2 job=game");
    CHECK_TEXT(DETECT(JENKINS, "P4_CHANGELIST=1200"), "jenkins push commit=1200");
    CHECK_TEXT(DETECT(JENKINS, "BRANCH_NAME=v1", "TAG_NAME=v1"), "jenkins tag");
    CHECK_TEXT(DETECT(JENKINS, "BRANCH_NAME=PR-24", "CHANGE_ID=24", "CHANGE_BRANCH=fog",
                      "CHANGE_TARGET=main", "CHANGE_FORK=stranger"),
               "jenkins pull_request fork branch=fog number=24 target=main");
}

TEST(teamcity_is_detected)
{
#define TEAMCITY "TEAMCITY_VERSION=2024.12", "BUILD_VCS_NUMBER=1200"
    CHECK_TEXT(DETECT(TEAMCITY, "TEAMCITY_BUILD_BRANCH=refs/heads/main",
                      "TEAMCITY_PULLREQUEST_NUMBER=%teamcity.pullRequest.number%",
                      "TEAMCITY_PROJECT_NAME=Game", "TEAMCITY_BUILDCONF_NAME=Frames"),
               "teamcity push commit=1200 branch=main job=Game / Frames");
    CHECK_TEXT(DETECT(TEAMCITY, "TEAMCITY_BUILD_BRANCH=<default>"), "teamcity push commit=1200");
    CHECK_TEXT(DETECT(TEAMCITY, "TEAMCITY_PULLREQUEST_NUMBER=9",
                      "TEAMCITY_PULLREQUEST_SOURCE_BRANCH=fog",
                      "TEAMCITY_PULLREQUEST_TARGET_BRANCH=refs/heads/main"),
               "teamcity pull_request commit=1200 branch=fog number=9 target=main");
}

TEST(buildkite_is_detected)
{
    CHECK_TEXT(DETECT("BUILDKITE=true", "BUILDKITE_COMMIT=HEAD", "BUILDKITE_BRANCH=main",
                      "BUILDKITE_PULL_REQUEST=false", "BUILDKITE_PIPELINE_DEFAULT_BRANCH=main"),
               "buildkite push branch=main default=main");
    CHECK_TEXT(DETECT("BUILDKITE=true", "BUILDKITE_BRANCH=v1", "BUILDKITE_TAG=v1"),
               "buildkite tag");
    CHECK_TEXT(
        DETECT("BUILDKITE=true", "BUILDKITE_BRANCH=gh-readonly-queue/main/pr-4-b1",
               "BUILDKITE_MERGE_QUEUE_BASE_COMMIT=b2", "BUILDKITE_MERGE_QUEUE_BASE_BRANCH=main"),
        "buildkite queue branch=gh-readonly-queue/main/pr-4-b1 number=4 target=main base=b2");
    CHECK_TEXT(DETECT("BUILDKITE=true", "BUILDKITE_COMMIT=c1", "BUILDKITE_BRANCH=stranger:fog",
                      "BUILDKITE_PULL_REQUEST=5", "BUILDKITE_PULL_REQUEST_BASE_BRANCH=main"),
               "buildkite pull_request fork commit=c1 branch=stranger:fog number=5 head=c1 "
               "target=main");
}

TEST(azure_is_detected)
{
#define AZURE "TF_BUILD=True", "BUILD_SOURCEVERSION=c1"
    CHECK_TEXT(DETECT(AZURE, "BUILD_REASON=IndividualCI", "BUILD_SOURCEBRANCH=refs/heads/rel/main",
                      "BUILD_SOURCEBRANCHNAME=main"),
               "azure push commit=c1 branch=rel/main");
    CHECK_TEXT(DETECT(AZURE, "SYSTEM_PULLREQUEST_PULLREQUESTID=90210",
                      "SYSTEM_PULLREQUEST_PULLREQUESTNUMBER=6", "SYSTEM_PULLREQUEST_ISFORK=False",
                      "SYSTEM_PULLREQUEST_SOURCEBRANCH=refs/heads/fog",
                      "SYSTEM_PULLREQUEST_TARGETBRANCH=main",
                      "SYSTEM_PULLREQUEST_SOURCECOMMITID=h1"),
               "azure pull_request merged commit=c1 branch=fog number=6 head=h1 target=main");
}
