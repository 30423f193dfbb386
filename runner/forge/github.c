#include "runner/forge/systems.h"

#include "core/base/json.h"
#include "core/base/text.h"
#include "core/report/job.h"
#include "core/report/markdown.h"
#include "core/report/words.h"
#include "runner/console/console.h"
#include "runner/forge/comment.h"
#include "runner/os/files.h"

#define MAX_SUMMARY_BYTES ((size_t)1 << 20)
#define MAX_COMMENT_BYTES 65536
#define MAX_DESCRIPTION_LENGTH 140

struct github {
    struct arena *arena;
    const struct forge *forge;
    struct api api;
    const char *repository; /* its path in the API */
};

/* GitHub drops a summary that is too large, so what the step wrote before us counts. */
static bool write_summary(struct arena *arena, const char *path, const struct job *job,
                          struct error *err)
{
    struct bytes before = { 0 };
    size_t most_before = MAX_SUMMARY_BYTES - MARKDOWN_MIN_BYTES - 1;
    if (file_kind(path) == FILE_REGULAR && !file_read(arena, path, most_before, &before, err))
        return false;

    struct buffer text = { 0 };
    buffer_puts(&text, before.size ? "\n" : "");
    report_markdown(&text, job, MAX_SUMMARY_BYTES - before.size - text.size);
    bool written = file_append(path, buffer_bytes(&text), err);
    buffer_free(&text);
    return written;
}

static bool github_open(struct github *github, struct error *err)
{
    forge_environment *get = github->forge->get;
    github->api.token = get("GITHUB_TOKEN") ? get("GITHUB_TOKEN") : get("GH_TOKEN");
    if (!github->api.token)
        return fail(err, ERR_USAGE, "GITHUB_TOKEN is not set; pass it in the step's env");
    if (!get("GITHUB_API_URL") || !api_is_path(get("GITHUB_REPOSITORY"), 1))
        return fail(err, ERR_USAGE, "GITHUB_API_URL and GITHUB_REPOSITORY must say where to post");
    github->repository = arena_printf(github->arena, "/repos/%s", get("GITHUB_REPOSITORY"));
    return http_base_url(github->arena, "GITHUB_API_URL", get("GITHUB_API_URL"), &github->api.url,
                         err);
}

/* A status holds no character of four bytes, such as an emoji. */
static json_t *status_text(struct arena *arena, const char *text)
{
    struct buffer out = { 0 };
    for (const char *at = text_head(arena, text, MAX_DESCRIPTION_LENGTH); *at;) {
        bool wide = (uint8_t)*at >= 0xf0;
        buffer_putc(&out, wide ? '?' : *at);
        at += wide ? 4 : 1;
    }
    return json_text(buffer_finish(&out, arena));
}

static const char *run_link(const struct github *github)
{
    forge_environment *get = github->forge->get;
    if (!get("GITHUB_SERVER_URL") || !get("GITHUB_RUN_ID"))
        return NULL;
    return arena_printf(github->arena, "%s/%s/actions/runs/%s", get("GITHUB_SERVER_URL"),
                        get("GITHUB_REPOSITORY"), get("GITHUB_RUN_ID"));
}

static bool post_status(struct github *github, const struct job *job, struct error *err)
{
    struct arena *arena = github->arena;
    const struct forge *forge = github->forge;
    const char *commit = forge->head_commit ? forge->head_commit : forge->commit;
    if (!api_is_path(commit, 0))
        return fail(err, ERR_USAGE, "the commit is not known");

    size_t count = job->entry_count;
    const struct job_entry **entries = job_ranked(arena, job);
    const struct job_entry *worst = count ? entries[0] : NULL;
    enum job_state state = job_state(job);
    const char *description = words_conclusion(arena, job);
    if (worst && state != JOB_PASSED)
        description = arena_printf(arena, "%s. %s: %s", description, words_entry_name(arena, worst),
                                   words_cause(arena, worst));

    const char *failure = state == JOB_BROKEN ? "error" : "failure";
    json_t *status =
        json_pack("{s:s, s:o, s:o, s:o}", "state", job_fails_on(job, state) ? failure : "success",
                  "context", status_text(arena, words_job_title(arena, job)), "description",
                  status_text(arena, description), "target_url",
                  json_text(worst && words_link(worst) ? words_link(worst) : run_link(github)));
    const char *path = arena_printf(arena, "%s/statuses/%s", github->repository, commit);
    return api_call(&github->api, "POST", path, status, NULL, err);
}

static const char *head_of(const json_t *request)
{
    return json_get_text(json_object_get(request, "head"), "sha");
}

static bool post_comment(struct github *github, const char *number, const struct job *job,
                         struct error *err)
{
    struct arena *arena = github->arena;
    if (!api_is_path(number, 0))
        return fail(err, ERR_USAGE, "\"%s\" is not the number of a pull request", number);
    const struct comment_thread thread = {
        .list_path = arena_printf(arena, "%s/issues/%s/comments", github->repository, number),
        .edit_path = arena_printf(arena, "%s/issues/comments/", github->repository),
        .edit_method = "PATCH",
        .author_member = "user",
        .max_bytes = MAX_COMMENT_BYTES,
        .head_commit = github->forge->head_commit,
        .request_path = arena_printf(arena, "%s/pulls/%s", github->repository, number),
        .head_of = head_of,
        .may_be_app = true,
        .scope = github->forge->relay ? "workflow_run" : NULL,
    };
    return comment_put(arena, &github->api, &thread, job, err);
}

/* The event does not list a fork's pull request, so its number has to come from the job, which the
 * fork wrote. It counts only if that pull request's head is the very thing that ran. */
static bool check_relayed(struct github *github, const char *number, struct error *err)
{
    const struct forge_relay *run = github->forge->relay;
    if (!run->of_pull_request || !run->repository || !run->branch || !run->commit)
        return fail(err, ERR_INPUT, "the run that triggered this one was not a pull request's");
    if (!api_is_path(number, 0))
        return fail(err, ERR_INPUT, "the job names no pull request");

    json_t *request;
    const char *path = arena_printf(github->arena, "%s/pulls/%s", github->repository, number);
    if (!api_call(&github->api, "GET", path, NULL, &request, err))
        return false;
    const json_t *head = json_object_get(request, "head");
    const char *repository = json_get_text(json_object_get(head, "repo"), "full_name");
    bool same = text_equal(repository, run->repository) &&
                text_equal(json_get_text(head, "ref"), run->branch) &&
                text_equal(head_of(request), run->commit);
    json_decref(request);
    return same || fail(err, ERR_INPUT,
                        "the head of pull request %s is not what the triggering run built: it has "
                        "been pushed to since, or the job names the wrong one",
                        number);
}

static bool warn(const struct github *github, const char *what, const char *permission,
                 const struct error *err)
{
    const char *advice = "";
    if (api_was_denied(&github->api) && github->forge->fork)
        advice = ". A fork's pull request gets a read-only token; a workflow_run job can comment "
                 "for it with `framegate report --publish`";
    else if (api_was_denied(&github->api))
        advice =
            arena_printf(github->arena, ". The job needs the permission `%s: write`", permission);
    console_warn("could not %s: %s%s", what, err->message, advice);
    return false;
}

static bool comment_for_another_run(struct github *github, const struct job *job)
{
    struct error err;
    const char *number = job->pull_request;
    return (github_open(github, &err) && check_relayed(github, number, &err) &&
            post_comment(github, number, job, &err)) ||
           warn(github, "comment", "pull-requests", &err);
}

bool github_publish(struct arena *arena, const struct forge *forge, const struct job *job)
{
    struct github github = { .arena = arena, .forge = forge };
    if (forge->relay)
        return comment_for_another_run(&github, job);

    struct error err;
    bool ok = true;
    const char *summary = forge->get("GITHUB_STEP_SUMMARY");
    if (summary && !write_summary(arena, summary, job, &err))
        ok = warn(&github, "write the step summary", NULL, &err);
    if (!github_open(&github, &err))
        return warn(&github, "comment or set the commit status", NULL, &err);
    if (!post_status(&github, job, &err))
        ok = warn(&github, "set the commit status", "statuses", &err);
    if (forge->pull_request && forge->event != EVENT_MERGE_QUEUE &&
        !post_comment(&github, forge->pull_request, job, &err))
        ok = warn(&github, "comment", "pull-requests", &err);
    return ok;
}
