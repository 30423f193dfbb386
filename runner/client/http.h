/* One HTTP request, tried again while that may help. Redirects are not followed, so credentials
 * reach only the address they were meant for; and no message quotes a header. */
#ifndef RUNNER_CLIENT_HTTP_H
#define RUNNER_CLIENT_HTTP_H

#include "core/base/arena.h"
#include "core/base/error.h"

#include <stdio.h>

struct http_header {
    const char *name, *value;
};

/* A seekable file that passes through in small pieces, from its start. */
struct http_file {
    FILE *file;
    uint64_t size;
};

struct http_request {
    const char *method, *url;
    const struct http_header *headers; /* one whose value is NULL is left out */
    size_t header_count;
    const struct bytes *body; /* pieces, sent one after another */
    size_t body_count;
    struct http_file body_file;  /* in place of the pieces */
    struct http_file reply_file; /* takes the body of a 200, up to its size */

    /* Doing it twice does no harm, so it is sent again even if the server may have acted on it. */
    bool repeatable;
    bool is_unique;         /* collector_call sets `repeatable` unless this is set */
    bool is_brief;          /* it is not tried again after a time-out */
    bool caller_waits;      /* a 429, or a reply with Retry-After, is returned at once */
    long silence_seconds;   /* gives up when nothing moves for this long; 0 is 30 */
    double busy_seconds;    /* goes on trying for this long while the answer is 503 */
    size_t max_reply_bytes; /* 0 is 16 MiB */
};

struct http_reply {
    long status;
    struct http_header *headers;
    size_t header_count;
    struct bytes body;
};

/* Succeeds if a reply came, whatever its status; that is 429 or 503 only once retries have run
 * out. A server that cannot be reached is ERR_UNAVAILABLE. */
MUST_USE bool http_send(struct arena *arena, const struct http_request *request,
                        struct http_reply *reply, struct error *err);

/* Ignores case. NULL if the reply has none. */
const char *http_reply_header(const struct http_reply *reply, const char *name);

/* Accepts http and https without a password, query or fragment, and drops final slashes. `what`
 * names the address in messages, which never quote it. */
MUST_USE bool http_base_url(struct arena *arena, const char *what, const char *url,
                            const char **base, struct error *err);

#endif
