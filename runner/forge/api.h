/* Calls to the REST API of GitHub or GitLab. Every address is built from the one that the
 * environment gives: there is no default host, and no address in a reply is ever followed. */
#ifndef RUNNER_FORGE_API_H
#define RUNNER_FORGE_API_H

#include "runner/client/http.h"

#include <jansson.h>

/* For all the calls through one `struct api` together. */
#define API_MAX_WAIT_SECONDS 60

struct api {
    const char *url; /* as http_base_url gives it */
    const char *token;
    double waited_seconds;

    /* Of the last call. */
    long status;    /* 0 if no reply came */
    bool has_more;  /* there is a next page */
    bool throttled; /* it failed on a rate limit, and not for want of permission */
};

/* Succeeds on a 2xx reply. Takes over `body` (may be NULL); `*reply` (may be NULL) is the caller's
 * to release. */
MUST_USE bool api_call(struct api *api, const char *method, const char *path, json_t *body,
                       json_t **reply, struct error *err);

/* Whether the last call was turned down because of what the token may do. */
bool api_was_denied(const struct api *api);

/* Whether text can go into a path as it is: one part, or with `slashes` that many more. */
bool api_is_path(const char *text, size_t slashes);

#endif
