#include "runner/forge/systems.h"

#include "core/base/json.h"
#include "core/base/text.h"
#include "runner/console/console.h"
#include "runner/forge/comment.h"

#define MAX_NOTE_BYTES 1000000

static const char *head_of(const json_t *request)
{
    return json_get_text(request, "sha");
}

static bool post_note(struct arena *arena, const struct forge *forge, struct api *api,
                      const struct job *job, struct error *err)
{
    forge_environment *get = forge->get;
    const char *project = get("CI_MERGE_REQUEST_PROJECT_ID"); /* not a fork's own */
    if (!project)
        project = get("CI_PROJECT_ID");
    if (!api->token || text_equal(api->token, get("CI_JOB_TOKEN")))
        return fail(err, ERR_USAGE,
                    "CI_JOB_TOKEN cannot write notes; set GITLAB_TOKEN to an access token with the "
                    "api scope");
    if (!get("CI_API_V4_URL") || !api_is_path(project, 0) || !api_is_path(forge->pull_request, 0))
        return fail(err, ERR_USAGE,
                    "CI_API_V4_URL, CI_MERGE_REQUEST_PROJECT_ID and CI_MERGE_REQUEST_IID must say "
                    "where to post");

    const char *request =
        arena_printf(arena, "/projects/%s/merge_requests/%s", project, forge->pull_request);
    const char *notes = arena_printf(arena, "%s/notes", request);
    const struct comment_thread thread = {
        .list_path = notes,
        .edit_path = arena_printf(arena, "%s/", notes),
        .edit_method = "PUT",
        .author_member = "author",
        .max_bytes = MAX_NOTE_BYTES,
        .head_commit = forge->head_commit,
        .request_path = request,
        .head_of = head_of,
    };
    return http_base_url(arena, "CI_API_V4_URL", get("CI_API_V4_URL"), &api->url, err) &&
           comment_put(arena, api, &thread, job, err);
}

bool gitlab_publish(struct arena *arena, const struct forge *forge, const struct job *job)
{
    struct api api = { .token = forge->get("GITLAB_TOKEN") };
    struct error err;
    if (!forge->pull_request || forge->event == EVENT_MERGE_QUEUE ||
        post_note(arena, forge, &api, job, &err))
        return true;
    console_warn("could not comment: %s%s", err.message,
                 api_was_denied(&api) ? ". GITLAB_TOKEN needs the api scope" : "");
    return false;
}
