#include "runner/forge/api.h"

#include "core/base/json.h"
#include "core/base/text.h"
#include "runner/os/system.h"

#include <string.h>
#include <time.h>

#define MAX_REPLY_BYTES ((size_t)64 << 20)
#define MAX_REPLY_VALUES 1000000
#define MAX_MESSAGE_LENGTH 200
#define SILENCE_SECONDS 15
#define UNSTATED_WAIT_SECONDS 60

static bool header_number(const struct http_reply *reply, const char *name, double *number)
{
    const char *text = http_reply_header(reply, name);
    return text && text_to_number(text, number);
}

/* How long a throttled client is to wait; 0 if this reply is not throttling. GitHub throttles with
 * 403 as well as 429. */
static double wait_asked_for(const struct http_reply *reply)
{
    double seconds;
    if (reply->status != 403 && reply->status != 429 && reply->status != 503)
        return 0;
    if (header_number(reply, "retry-after", &seconds))
        return MAX(seconds, 1);
    if (text_equal(http_reply_header(reply, "x-ratelimit-remaining"), "0") &&
        header_number(reply, "x-ratelimit-reset", &seconds))
        return MAX(seconds - (double)time(NULL), 1);
    bool limited = reply->status == 429 || strstr((const char *)reply->body.data, "rate limit");
    return limited ? UNSTATED_WAIT_SECONDS : 0;
}

static bool send_patiently(struct arena *arena, struct api *api, const struct http_request *request,
                           struct http_reply *reply, struct error *err)
{
    for (;;) {
        if (!http_send(arena, request, reply, err))
            return false;
        api->status = reply->status;
        double seconds = wait_asked_for(reply);
        if (seconds == 0)
            return true;
        if (api->waited_seconds + seconds > API_MAX_WAIT_SECONDS || interrupt_pending()) {
            api->throttled = true;
            return fail(err, ERR_UNAVAILABLE,
                        "the rate limit lasts another %.0f s, and framegate waits %d s at most",
                        seconds, API_MAX_WAIT_SECONDS);
        }
        api->waited_seconds += seconds;
        clock_sleep(seconds);
    }
}

static bool fail_with_reply(struct arena *arena, const struct api *api,
                            const struct http_reply *reply, struct error *err)
{
    json_t *document = json_parse(reply->body, MAX_REPLY_VALUES, err);
    const char *message = json_get_text(document, "message");
    if (!message || strstr(message, api->token))
        error_set(err, ERR_SYSTEM, "the server answered %ld", reply->status);
    else
        error_set(err, ERR_SYSTEM, "the server answered %ld (%s)", reply->status,
                  text_head(arena, text_printable(arena, message), MAX_MESSAGE_LENGTH));
    json_decref(document);
    return false;
}

static bool read_reply(struct arena *arena, struct api *api, const struct http_reply *reply,
                       json_t **document, struct error *err)
{
    if (reply->status < 200 || reply->status > 299)
        return fail_with_reply(arena, api, reply, err);

    const char *link = http_reply_header(reply, "link");
    const char *next_page = http_reply_header(reply, "x-next-page");
    api->has_more = (link && strstr(link, "rel=\"next\"")) || (next_page && *next_page);
    if (!document)
        return true;
    *document = json_parse(reply->body, MAX_REPLY_VALUES, err);
    return *document || fail(err, ERR_SYSTEM, "the server's reply is not the JSON of its API");
}

bool api_call(struct api *api, const char *method, const char *path, json_t *body, json_t **reply,
              struct error *err)
{
    struct arena arena = { 0 };
    struct buffer text = { 0 };
    if (body)
        json_write(&text, body, false);
    struct bytes content = buffer_bytes(&text);
    const struct http_header headers[] = {
        { "Authorization", arena_printf(&arena, "Bearer %s", api->token) },
        { "Accept", "application/json" },
        { "Content-Type", body ? "application/json" : NULL },
    };
    const struct http_request request = {
        .method = method,
        .url = arena_printf(&arena, "%s%s", api->url, path),
        .headers = headers,
        .header_count = COUNT(headers),
        .body = &content,
        .body_count = body ? 1 : 0,
        .repeatable = !text_equal(method, "POST"),
        .caller_waits = true,
        .silence_seconds = SILENCE_SECONDS,
        .max_reply_bytes = MAX_REPLY_BYTES,
    };

    struct http_reply answer;
    api->status = 0;
    api->throttled = false;
    bool ok = send_patiently(&arena, api, &request, &answer, err) &&
              read_reply(&arena, api, &answer, reply, err);
    json_decref(body);
    buffer_free(&text);
    arena_free(&arena);
    return ok;
}

bool api_was_denied(const struct api *api)
{
    return api->status == 403 && !api->throttled;
}

bool api_is_path(const char *text, size_t slashes)
{
    static const char allowed[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
                                  "0123456789-_.";
    size_t size = text ? strspn(text, allowed) : 0;
    if (size == 0 || strspn(text, ".") == size)
        return false;
    return slashes ? text[size] == '/' && api_is_path(text + size + 1, slashes - 1) : !text[size];
}
