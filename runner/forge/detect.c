#include "runner/forge/detect.h"

#include "core/base/json.h"
#include "core/base/text.h"
#include "runner/forge/properties.h"
#include "runner/os/files.h"

#include <string.h>

#define MAX_EVENT_BYTES ((size_t)32 << 20)
#define MAX_EVENT_VALUES 1000000
#define DIGITS "0123456789"

static const char *either(const char *first, const char *second)
{
    return first ? first : second;
}

static const char *without(const char *text, const char *prefix)
{
    return text && text_starts_with(text, prefix) ? text + strlen(prefix) : text;
}

static const char *branch_of(const char *ref)
{
    return without(ref, "refs/heads/");
}

/* Systems write "false", "HEAD" or zeros where they have no number or commit to give. */
static const char *number_or_null(const char *text)
{
    return text && *text && !text[strspn(text, DIGITS)] ? text : NULL;
}

static const char *commit_or_null(const char *text)
{
    return text && text[strspn(text, "0")] && !text_equal(text, "HEAD") ? text : NULL;
}

static bool both_differ(const char *a, const char *b)
{
    return a && b && !text_equal(a, b);
}

/* The values of those variables that are set, joined. */
static const char *job_named_by(struct arena *arena, const struct forge *forge,
                                const char *const *names, size_t count)
{
    const char *job = NULL;
    for (size_t i = 0; i < count; i++) {
        const char *part = forge->get(names[i]);
        if (part)
            job = job ? arena_printf(arena, "%s / %s", job, part) : part;
    }
    return job;
}

static void take_ref(struct forge *forge, const char *ref)
{
    if (ref && text_starts_with(ref, "refs/tags/"))
        forge->event = EVENT_TAG;
    else if (ref && !text_starts_with(ref, "refs/pull/"))
        forge->branch = branch_of(ref);
}

static void read_github_pull_request(struct arena *arena, struct forge *forge, const json_t *event)
{
    const json_t *request = json_object_get(event, "pull_request");
    const json_t *head = json_object_get(request, "head");
    const json_t *source = json_object_get(head, "repo"); /* null once a fork is deleted */
    const json_t *number = json_object_get(request, "number");
    const char *ref = either(without(forge->get("GITHUB_REF"), "refs/pull/"), "");

    forge->event = EVENT_PULL_REQUEST;
    forge->merge_build = text_ends_with(ref, "/merge");
    forge->pull_request = number_or_null(
        json_is_integer(number) ? arena_printf(arena, "%lld", (long long)json_integer_value(number))
                                : arena_copy(arena, ref, strcspn(ref, "/")));
    forge->branch = forge->get("GITHUB_HEAD_REF");
    forge->target_branch = forge->get("GITHUB_BASE_REF");
    forge->head_commit = arena_text(arena, json_get_text(head, "sha"));
    forge->base_commit = arena_text(arena, json_get_text(json_object_get(request, "base"), "sha"));
    forge->fork = json_is_null(source) ||
                  both_differ(json_get_text(source, "full_name"), forge->get("GITHUB_REPOSITORY"));
}

static void read_github_merge_group(struct arena *arena, struct forge *forge, const json_t *event)
{
    const json_t *group = json_object_get(event, "merge_group");
    forge->event = EVENT_MERGE_QUEUE;
    forge->branch = branch_of(forge->get("GITHUB_REF"));
    forge->target_branch = arena_text(arena, branch_of(json_get_text(group, "base_ref")));
    forge->base_commit = arena_text(arena, json_get_text(group, "base_sha"));
}

/* GITHUB_REF names the default branch here, whatever the job goes on to check out. */
static void read_github_workflow_run(struct arena *arena, struct forge *forge, const json_t *event)
{
    const json_t *run = json_object_get(event, "workflow_run");
    const json_t *source = json_object_get(run, "head_repository");
    forge->relay = arena_new(arena, struct forge_relay);
    *forge->relay = (struct forge_relay){
        .of_pull_request = text_equal(json_get_text(run, "event"), "pull_request"),
        .repository = arena_text(arena, json_get_text(source, "full_name")),
        .branch = arena_text(arena, json_get_text(run, "head_branch")),
        .commit = arena_text(arena, json_get_text(run, "head_sha")),
    };
}

static bool read_github_event(struct arena *arena, const char *path, json_t **event,
                              struct error *err)
{
    struct bytes text;
    if (path && file_read(arena, path, MAX_EVENT_BYTES, &text, err))
        *event = text.size ? json_parse(text, MAX_EVENT_VALUES, err) : json_object();
    return !path || *event || fail_within(err, "GITHUB_EVENT_PATH");
}

static bool detect_github(struct arena *arena, struct forge *forge, struct error *err)
{
    static const char *const job[] = { "GITHUB_WORKFLOW", "GITHUB_JOB", "RUNNER_OS",
                                       "RUNNER_ARCH" };
    const char *name = forge->get("GITHUB_EVENT_NAME");
    if (text_equal(name, "pull_request_target"))
        return fail(err, ERR_USAGE,
                    "refusing to run under pull_request_target: it would build and run a pull "
                    "request's code with this repository's secrets and a token that can write. "
                    "Use pull_request, and comment on forks from a workflow_run job");
    json_t *event = NULL;
    if (!read_github_event(arena, forge->get("GITHUB_EVENT_PATH"), &event, err))
        return false;

    forge->commit = forge->get("GITHUB_SHA");
    forge->job = job_named_by(arena, forge, job, COUNT(job));
    forge->default_branch =
        arena_text(arena, json_get_text(json_object_get(event, "repository"), "default_branch"));
    if (name && text_starts_with(name, "pull_request")) {
        read_github_pull_request(arena, forge, event);
    } else if (text_equal(name, "merge_group")) {
        read_github_merge_group(arena, forge, event);
    } else if (text_equal(name, "workflow_run")) {
        read_github_workflow_run(arena, forge, event);
    } else {
        forge->event = text_equal(name, "push") ? EVENT_PUSH : EVENT_OTHER;
        take_ref(forge, forge->get("GITHUB_REF"));
    }
    json_decref(event);
    return true;
}

static void detect_gitlab(struct forge *forge)
{
    forge_environment *get = forge->get;
    forge->commit = get("CI_COMMIT_SHA");
    forge->job = get("CI_JOB_NAME");
    forge->default_branch = get("CI_DEFAULT_BRANCH");
    forge->pull_request = number_or_null(get("CI_MERGE_REQUEST_IID"));
    if (!forge->pull_request) {
        forge->branch = get("CI_COMMIT_BRANCH");
        if (get("CI_COMMIT_TAG"))
            forge->event = EVENT_TAG;
        else if (text_equal(get("CI_PIPELINE_SOURCE"), "push"))
            forge->event = EVENT_PUSH;
        return;
    }

    const char *type = get("CI_MERGE_REQUEST_EVENT_TYPE");
    forge->event = text_equal(type, "merge_train") ? EVENT_MERGE_QUEUE : EVENT_PULL_REQUEST;
    forge->merge_build = text_equal(type, "merged_result") || text_equal(type, "merge_train");
    forge->branch = get("CI_MERGE_REQUEST_SOURCE_BRANCH_NAME");
    forge->target_branch = get("CI_MERGE_REQUEST_TARGET_BRANCH_NAME");
    forge->head_commit = either(get("CI_MERGE_REQUEST_SOURCE_BRANCH_SHA"), forge->commit);
    forge->base_commit =
        either(get("CI_MERGE_REQUEST_TARGET_BRANCH_SHA"), get("CI_MERGE_REQUEST_DIFF_BASE_SHA"));
    forge->fork =
        both_differ(get("CI_MERGE_REQUEST_SOURCE_PROJECT_ID"), get("CI_MERGE_REQUEST_PROJECT_ID"));
}

static void detect_jenkins(struct forge *forge)
{
    forge_environment *get = forge->get;
    forge->commit = either(get("GIT_COMMIT"), get("P4_CHANGELIST"));
    forge->job = get("JOB_NAME");
    forge->pull_request = get("CHANGE_ID");
    if (forge->pull_request) {
        forge->event = EVENT_PULL_REQUEST;
        forge->branch = get("CHANGE_BRANCH");
        forge->target_branch = get("CHANGE_TARGET");
        forge->fork = get("CHANGE_FORK") != NULL;
    } else if (get("TAG_NAME")) {
        forge->event = EVENT_TAG;
    } else {
        const char *remote_branch = without(get("GIT_BRANCH"), "refs/remotes/");
        forge->event = EVENT_PUSH;
        take_ref(forge, either(get("BRANCH_NAME"), without(remote_branch, "origin/")));
    }
}

/* A parameter is in the environment only if the build maps it there, and otherwise in a file. One
 * that the build lacks arrives as its own reference, such as %teamcity.build.branch%. */
static const char *teamcity_parameter(struct arena *arena, const struct forge *forge,
                                      const char *variable, const char *parameter)
{
    const char *value = forge->get(variable);
    if (!value || value[0] == '%') {
        const char *file = properties_get(arena, forge->get("TEAMCITY_BUILD_PROPERTIES_FILE"),
                                          "teamcity.configuration.properties.file");
        value = properties_get(arena, file, parameter);
    }
    return text_equal(value, "<default>") ? NULL : value;
}

static void detect_teamcity(struct arena *arena, struct forge *forge)
{
    static const char *const job[] = { "TEAMCITY_PROJECT_NAME", "TEAMCITY_BUILDCONF_NAME" };
    forge->commit = forge->get("BUILD_VCS_NUMBER");
    forge->job = job_named_by(arena, forge, job, COUNT(job));
    forge->pull_request = number_or_null(teamcity_parameter(
        arena, forge, "TEAMCITY_PULLREQUEST_NUMBER", "teamcity.pullRequest.number"));
    forge->event = forge->pull_request ? EVENT_PULL_REQUEST : EVENT_PUSH;
    if (forge->pull_request) {
        forge->branch =
            branch_of(teamcity_parameter(arena, forge, "TEAMCITY_PULLREQUEST_SOURCE_BRANCH",
                                         "teamcity.pullRequest.source.branch"));
        forge->target_branch =
            branch_of(teamcity_parameter(arena, forge, "TEAMCITY_PULLREQUEST_TARGET_BRANCH",
                                         "teamcity.pullRequest.target.branch"));
    } else {
        take_ref(forge, teamcity_parameter(arena, forge, "TEAMCITY_BUILD_BRANCH",
                                           "teamcity.build.branch"));
    }
}

static void detect_buildkite(struct arena *arena, struct forge *forge)
{
    static const char *const job[] = { "BUILDKITE_PIPELINE_SLUG", "BUILDKITE_LABEL" };
    forge_environment *get = forge->get;
    forge->commit = commit_or_null(get("BUILDKITE_COMMIT"));
    forge->job = job_named_by(arena, forge, job, COUNT(job));
    forge->default_branch = get("BUILDKITE_PIPELINE_DEFAULT_BRANCH");
    forge->pull_request = number_or_null(get("BUILDKITE_PULL_REQUEST"));
    forge->branch = get("BUILDKITE_TAG") ? NULL : get("BUILDKITE_BRANCH");
    if (forge->pull_request) {
        forge->event = EVENT_PULL_REQUEST;
        forge->head_commit = forge->commit;
        forge->target_branch = get("BUILDKITE_PULL_REQUEST_BASE_BRANCH");
        /* A fork's branch is written owner:branch, and git allows no colon in a name. */
        forge->fork = forge->branch && strchr(forge->branch, ':');
    } else if (get("BUILDKITE_MERGE_QUEUE_BASE_COMMIT")) {
        forge->event = EVENT_MERGE_QUEUE;
        forge->base_commit = get("BUILDKITE_MERGE_QUEUE_BASE_COMMIT");
        forge->target_branch = branch_of(get("BUILDKITE_MERGE_QUEUE_BASE_BRANCH"));
    } else {
        forge->event = get("BUILDKITE_TAG") ? EVENT_TAG : EVENT_PUSH;
    }
}

static void detect_azure(struct arena *arena, struct forge *forge)
{
    static const char *const job[] = { "BUILD_DEFINITIONNAME", "SYSTEM_JOBDISPLAYNAME" };
    forge_environment *get = forge->get;
    forge->commit = get("BUILD_SOURCEVERSION");
    forge->job = job_named_by(arena, forge, job, COUNT(job));
    forge->pull_request = number_or_null(either(get("SYSTEM_PULLREQUEST_PULLREQUESTNUMBER"),
                                                get("SYSTEM_PULLREQUEST_PULLREQUESTID")));
    if (!forge->pull_request) {
        const char *reason = get("BUILD_REASON");
        if (text_equal(reason, "IndividualCI") || text_equal(reason, "BatchedCI"))
            forge->event = EVENT_PUSH;
        take_ref(forge, get("BUILD_SOURCEBRANCH"));
        return;
    }
    forge->event = EVENT_PULL_REQUEST;
    forge->merge_build = true;
    forge->branch = branch_of(get("SYSTEM_PULLREQUEST_SOURCEBRANCH"));
    forge->target_branch = branch_of(get("SYSTEM_PULLREQUEST_TARGETBRANCH"));
    forge->head_commit = get("SYSTEM_PULLREQUEST_SOURCECOMMITID");
    forge->fork = text_equal(get("SYSTEM_PULLREQUEST_ISFORK"), "True");
}

/* GitHub's queue pushes gh-readonly-queue/TARGET/pr-NUMBER-COMMIT, which any system may build. */
static void notice_merge_queue(struct arena *arena, struct forge *forge)
{
    const char *target = without(forge->branch, "gh-readonly-queue/");
    const char *last = target ? strrchr(target, '/') : NULL;
    if (forge->pull_request || target == forge->branch || !last || !text_starts_with(last, "/pr-"))
        return;
    const char *number = without(last, "/pr-");
    forge->event = EVENT_MERGE_QUEUE;
    forge->pull_request = number_or_null(arena_copy(arena, number, strspn(number, DIGITS)));
    forge->target_branch =
        either(forge->target_branch, arena_copy(arena, target, (size_t)(last - target)));
}

enum forge_system forge_system_of(forge_environment *get)
{
    static const char *const signs[] = {
        [FORGE_GITHUB] = "GITHUB_ACTIONS", [FORGE_GITLAB] = "GITLAB_CI",
        [FORGE_JENKINS] = "JENKINS_URL",   [FORGE_TEAMCITY] = "TEAMCITY_VERSION",
        [FORGE_BUILDKITE] = "BUILDKITE",   [FORGE_AZURE] = "TF_BUILD",
    };
    for (size_t system = FORGE_GITHUB; system < COUNT(signs); system++)
        if (get(signs[system]) && !text_equal(get(signs[system]), "false"))
            return (enum forge_system)system;
    return FORGE_NONE;
}

bool forge_detect(struct arena *arena, forge_environment *get, struct forge *forge,
                  struct error *err)
{
    *forge = (struct forge){ .get = get, .system = forge_system_of(get) };
    switch (forge->system) {
    case FORGE_GITHUB:
        if (!detect_github(arena, forge, err))
            return false;
        break;
    case FORGE_GITLAB:
        detect_gitlab(forge);
        break;
    case FORGE_JENKINS:
        detect_jenkins(forge);
        break;
    case FORGE_TEAMCITY:
        detect_teamcity(arena, forge);
        break;
    case FORGE_BUILDKITE:
        detect_buildkite(arena, forge);
        break;
    case FORGE_AZURE:
        detect_azure(arena, forge);
        break;
    case FORGE_NONE:
        break;
    }
    notice_merge_queue(arena, forge);
    forge->base_commit = commit_or_null(forge->base_commit);
    forge->job = either(get("FRAMEGATE_JOB"), forge->job);
    return true;
}
