#include "collector/http/route.h"

#include "core/base/text.h"
#include "core/run/submission.h"

#include <sodium.h>
#include <string.h>
#include <strings.h>

static bool segment_matches(struct request *request, const char *pattern, const char *segment)
{
    if (text_equal(pattern, ":project")) {
        request->store.project.slug = segment;
        return segment[0] != '\0';
    }
    if (text_equal(pattern, ":id"))
        return text_to_integer(segment, &request->id);
    if (text_equal(pattern, ":number"))
        return text_to_integer(segment, &request->number);
    if (text_equal(pattern, ":frame"))
        return text_to_integer(segment, &request->frame);
    return text_equal(pattern, segment);
}

static bool path_matches(struct request *request, const char *route_path)
{
    char *pattern = arena_text(&request->arena, route_path);
    char *path = arena_text(&request->arena, request->path);
    request->store.project.slug = NULL;
    while (pattern && path) {
        if (text_equal(pattern, "*")) {
            request->rest = path;
            return true;
        }
        if (!segment_matches(request, strsep(&pattern, "/"), strsep(&path, "/")))
            return false;
    }
    return !pattern && !path;
}

const struct route *route_find(const struct route *routes, struct request *request,
                               const char **allowed)
{
    const char *method = text_equal(request->method, "HEAD") ? "GET" : request->method;
    *allowed = NULL;
    for (const struct route *route = routes; route->method; route++) {
        if (!path_matches(request, route->path))
            continue;
        if (text_equal(route->method, method))
            return route;
        *allowed = *allowed ? arena_printf(&request->arena, "%s, %s", *allowed, route->method)
                            : route->method;
    }
    return NULL;
}

/* NULL unless the Authorization header has that scheme. */
static const char *credentials(const struct request *request, const char *scheme)
{
    const char *header = request_header(request, "Authorization");
    size_t size = strlen(scheme);
    if (!header || strncasecmp(header, scheme, size) != 0 || header[size] != ' ')
        return NULL;
    return header + size + strspn(header + size, " ");
}

/* The user's name is ignored. */
static const char *basic_password(struct request *request)
{
    const char *encoded = credentials(request, "Basic");
    if (!encoded)
        return NULL;
    size_t size = strlen(encoded);
    char *pair = arena_array(&request->arena, char, size + 1);
    if (sodium_base642bin((uint8_t *)pair, size, encoded, size, " ", NULL, NULL,
                          sodium_base64_VARIANT_ORIGINAL) != 0)
        return NULL;
    const char *colon = strchr(pair, ':');
    return colon ? colon + 1 : NULL;
}

/* Browsers repeat a password unasked, and a proxy in front of us may want one of its own, so only
 * the routes for debuggers look at it. */
static bool identify(const struct route *route, struct request *request, struct error *err)
{
    const char *token = credentials(request, "Bearer");
    request->asks_for_password = route->for_debuggers;
    if (!token && route->for_debuggers)
        token = basic_password(request);
    if (!token)
        return true;

    if (!store_token_find(&request->arena, request->store.db, token, &request->caller, err))
        return false;
    if (request->caller.scope == SCOPE_NONE)
        return fail(err, ERR_UNAUTHORIZED, "the token is unknown or has been revoked");
    return true;
}

static bool authorise(const struct route *route, const struct request *request, struct error *err)
{
    const struct project *project = &request->store.project;
    const struct caller *caller = &request->caller;
    if (caller_is_collector_admin(caller)) {
        if (!project->id && !route->creates_project)
            return fail(err, ERR_NOT_FOUND, "there is no project \"%s\"; an upload creates it",
                        project->slug);
        return true;
    }

    if ((project->public && route->scope == SCOPE_READ && !route->never_public) ||
        (project->public_badges && route->badge))
        return true;
    if (caller->scope == SCOPE_NONE)
        return fail(err, ERR_UNAUTHORIZED, "this needs a token with the scope \"%s\"",
                    scope_names[route->scope]);
    if (caller->project != project->id)
        return fail(err, project->public ? ERR_FORBIDDEN : ERR_NOT_FOUND,
                    "the token is not for a project called \"%s\"", project->slug);
    if (caller->scope < route->scope)
        return fail(err, ERR_FORBIDDEN, "this needs the scope \"%s\", but the token has \"%s\"",
                    scope_names[route->scope], scope_names[caller->scope]);
    return true;
}

bool route_admit(const struct route *route, struct request *request, struct error *err)
{
    if (!identify(route, request, err))
        return false;
    const char *slug = request->store.project.slug;
    return !slug || (project_slug_check(slug, err) && store_project_find(&request->store, err) &&
                     authorise(route, request, err));
}
