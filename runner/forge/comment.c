#include "runner/forge/comment.h"

#include "core/base/json.h"
#include "core/base/text.h"
#include "core/report/markdown.h"
#include "runner/console/console.h"

#include <sodium.h>
#include <string.h>

#define PAGE_SIZE 100
#define MAX_PAGES 100
#define MARKER_HASH_BYTES 12

struct search {
    const struct comment_thread *thread;
    const char *marker;
    json_int_t author; /* 0 for any bot */
    json_int_t found;  /* 0 for none */
    const char *body;  /* of that one */
};

/* Hashed, since a job's name could close the HTML comment. */
static const char *marker_of(struct arena *arena, const char *scope, const struct job *job)
{
    const char *name = text_printable(arena, job->name);
    const char *key = arena_printf(arena, "%s\n%s", scope ? scope : "", name);
    uint8_t hash[crypto_hash_sha256_BYTES];
    crypto_hash_sha256(hash, (const uint8_t *)key, strlen(key));
    return arena_printf(arena, "<!-- framegate:%s -->", text_hex(arena, hash, MARKER_HASH_BYTES));
}

static json_int_t id_of(const json_t *object)
{
    return json_integer_value(json_object_get(object, "id"));
}

static bool find_author(struct api *api, struct search *search, struct error *err)
{
    json_t *user;
    if (!api_call(api, "GET", "/user", NULL, &user, err))
        return search->thread->may_be_app && api_was_denied(api);
    search->author = id_of(user);
    json_decref(user);
    return search->author || fail(err, ERR_SYSTEM, "the server did not say whose token this is");
}

/* Anybody can copy the marker, and a token that may edit their comment would then publish the
 * verdict under their name, where they can rewrite it. */
static bool is_ours(const struct search *search, const json_t *comment)
{
    const json_t *author = json_object_get(comment, search->thread->author_member);
    const char *body = json_get_text(comment, "body");
    if (!body || !text_starts_with(body, search->marker))
        return false;
    return search->author ? id_of(author) == search->author
                          : text_equal(json_get_text(author, "type"), "Bot");
}

static bool find_comment(struct arena *arena, struct api *api, struct search *search,
                         struct error *err)
{
    for (int page = 1; page <= MAX_PAGES; page++) {
        const char *path = arena_printf(arena, "%s?per_page=%d&page=%d", search->thread->list_path,
                                        PAGE_SIZE, page);
        json_t *comments;
        if (!api_call(api, "GET", path, NULL, &comments, err))
            return false;
        for (size_t i = 0; i < json_array_size(comments) && !search->found; i++) {
            const json_t *comment = json_array_get(comments, i);
            if (is_ours(search, comment)) {
                search->found = id_of(comment);
                search->body = arena_text(arena, json_get_text(comment, "body"));
            }
        }
        json_decref(comments);
        if (search->found || !api->has_more)
            return true;
    }
    return fail(err, ERR_LIMIT, "there are more than %d pages of comments to look through",
                MAX_PAGES);
}

/* The comment's first line: whose it is, and which push it is about. */
static const char *heading_of(struct arena *arena, const struct search *search, const char *head)
{
    if (!api_is_path(head, 0))
        return search->marker;
    return arena_printf(arena, "%s<!-- head:%s -->", search->marker, head);
}

/* Jobs finish in any order, and old ones can be run again. When in doubt, it is not. */
static bool is_outdated(struct arena *arena, struct api *api, const struct search *search)
{
    const struct comment_thread *thread = search->thread;
    if (text_starts_with(search->body, heading_of(arena, search, thread->head_commit)))
        return false;
    json_t *request;
    struct error ignored;
    if (!api_call(api, "GET", thread->request_path, NULL, &request, &ignored))
        return false;
    const char *latest = thread->head_of(request);
    bool outdated =
        api_is_path(latest, 0) && text_starts_with(search->body, heading_of(arena, search, latest));
    json_decref(request);
    return outdated;
}

static json_t *body_of(const struct search *search, const char *heading, const struct job *job)
{
    struct buffer text = { 0 };
    buffer_printf(&text, "%s\n", heading);
    report_markdown(&text, job, search->thread->max_bytes - text.size);
    json_t *body = json_pack("{s:o}", "body", json_text(buffer_text(&text)));
    buffer_free(&text);
    return body;
}

bool comment_put(struct arena *arena, struct api *api, const struct comment_thread *thread,
                 const struct job *job, struct error *err)
{
    struct search search = { thread, .marker = marker_of(arena, thread->scope, job) };
    if (!find_author(api, &search, err) || !find_comment(arena, api, &search, err))
        return false;

    if (search.found && is_outdated(arena, api, &search)) {
        console_note("the comment is about a later push, and was left as it is");
        return true;
    }

    const char *heading = heading_of(arena, &search, thread->head_commit);
    if (search.found) {
        const char *path =
            arena_printf(arena, "%s%lld", thread->edit_path, (long long)search.found);
        if (api_call(api, thread->edit_method, path, body_of(&search, heading, job), NULL, err))
            return true;
        if (api->status != 404) /* otherwise somebody has just deleted it */
            return false;
    }
    return api_call(api, "POST", thread->list_path, body_of(&search, heading, job), NULL, err);
}
