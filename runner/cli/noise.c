#include "runner/cli/noise.h"

#include "core/base/json.h"
#include "runner/console/console.h"
#include "runner/forge/detect.h"
#include "runner/os/system.h"
#include "runner/source/cache.h"

static const char *path_of(struct arena *arena, const char *subject, struct error *err)
{
    return cache_record(arena, arena_printf(arena, "noise %s", subject), err);
}

struct noise cli_noise_load(struct arena *arena, const char *subject)
{
    struct noise noise = { 0 };
    struct error why;
    struct bytes text;
    const char *path = path_of(arena, subject, &why);
    if (!path || file_kind(path) != FILE_REGULAR)
        return noise;
    json_t *document = file_read(arena, path, NOISE_MAX_BYTES, &text, &why)
                           ? json_parse(text, NOISE_MAX_VALUES, &why)
                           : NULL;
    if (!document || !noise_from_json(arena, document, &noise, &why)) {
        console_warn("%s is damaged, so the noise is learnt anew: %s", path, why.message);
        file_remove(path);
    }
    json_decref(document);
    noise_expire(&noise, clock_unix_seconds());
    return noise;
}

/* A job that another workflow set off may have checked out a fork's code. */
static bool may_be_of_fork(struct arena *arena)
{
    struct forge forge;
    struct error why;
    return !forge_detect(arena, environment_get, &forge, &why) || forge.fork || forge.relay;
}

void cli_noise_learn(struct arena *arena, const char *subject, const struct ab_outcome *outcome)
{
    if (!ab_can_teach(outcome) || may_be_of_fork(arena))
        return;
    struct noise noise = cli_noise_load(arena, subject);
    ab_learn(arena, outcome, &noise);

    struct buffer text = { 0 };
    struct error why;
    json_t *document = noise_to_json(&noise);
    json_write(&text, document, false);
    const char *path = path_of(arena, subject, &why);
    if (!path || !file_replace(path, buffer_bytes(&text), &why))
        console_warn("the noise could not be remembered: %s", why.message);
    json_decref(document);
    buffer_free(&text);
}
