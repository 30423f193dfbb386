/* The collector that the environment names. It is only read from. */
#include "runner/doctor/checks.h"

#include "core/base/json.h"
#include "core/base/text.h"
#include "runner/client/collector.h"
#include "runner/os/system.h"

#define SILENCE_SECONDS 8

static struct diagnosis reach(struct arena *arena)
{
    if (!environment_get("FRAMEGATE_URL"))
        return diagnose(arena, CHECK_NOT_TRIED, NULL,
                        "FRAMEGATE_URL is not set. The gate needs no collector; history does.");
    struct collector collector;
    struct error err;
    if (!collector_from_environment(arena, &collector, &err))
        return diagnose_error(arena, "Correct the variable, and try again.", "A setting is wrong",
                              &err);

    /* A collector that refuses the token has still answered. */
    if (!collector_ping(&collector, &err) && err.kind != ERR_UNAUTHORIZED)
        return diagnose_error(arena,
                              "Check that framegate-collector and its database are running, and "
                              "that FRAMEGATE_URL is the address that it printed.",
                              "No collector answered", &err);
    return diagnose(arena, CHECK_WORKS, NULL, "A collector answers at %s.", collector.url);
}

struct diagnosis check_collector(struct doctor *doctor)
{
    if (!doctor->collector.message)
        doctor->collector = reach(doctor->arena);
    return doctor->collector;
}

/* A member of the reply, or "" if it is not text. NULL on failure. */
static const char *ask(const struct collector *collector, const char *route, const char *member,
                       struct error *err)
{
    const struct http_request request = { "GET", .is_brief = true,
                                          .silence_seconds = SILENCE_SECONDS };
    json_t *reply = collector_call(collector, route, request, member, err);
    const char *text =
        reply ? text_printable(collector->arena, json_get_text(reply, member)) : NULL;
    json_decref(reply);
    return text;
}

static const char *limit_of(const char *scope)
{
    if (text_equal(scope, "read"))
        return "It cannot upload. Pull requests need the scope pull_request, and history write.";
    if (text_equal(scope, "pull_request"))
        return "That suits pull requests. The main branch's history needs the scope write.";
    return NULL;
}

struct diagnosis check_token(struct doctor *doctor)
{
    struct arena *arena = doctor->arena;
    struct collector collector;
    struct error err;
    if (check_collector(doctor).result != CHECK_WORKS ||
        !collector_from_environment(arena, &collector, &err))
        return diagnose(arena, CHECK_NOT_TRIED, NULL, "It needs a collector that answers.");
    const char *make_one = "Set FRAMEGATE_TOKEN to a token from `framegate token create`, or from "
                           "the dashboard's settings.";
    if (!collector.token)
        return diagnose(arena, CHECK_NOT_TRIED, make_one,
                        "FRAMEGATE_TOKEN is not set, so nothing would be uploaded.");

    const char *scope = ask(&collector, "/caller", "scope", &err);
    const char *project = scope ? ask(&collector, "/caller", "project", &err) : NULL;
    if (!project)
        return diagnose_error(arena, make_one, "The token was not accepted", &err);
    if (!*scope)
        return diagnose(arena, CHECK_FAILS, "Let the proxy pass the Authorization header on.",
                        "The token did not reach the collector.");
    if (!*project)
        return diagnose(arena, CHECK_WORKS,
                        "Give CI a token of its project alone, from `framegate token create`.",
                        "It is the collector's admin token, which may do anything.");
    if (!text_equal(project, collector.project))
        return diagnose(
            arena, CHECK_FAILS,
            arena_printf(arena, "Set FRAMEGATE_PROJECT=%s, or use another token.", project),
            "The token is for the project \"%s\", and not for \"%s\".", project, collector.project);
    return diagnose(arena, CHECK_WORKS, limit_of(scope),
                    "The token has the scope %s in the project \"%s\".", scope, project);
}
