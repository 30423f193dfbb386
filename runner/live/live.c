#include "runner/live/live.h"

#include "core/base/json.h"
#include "core/base/text.h"
#include "runner/console/console.h"
#include "runner/os/system.h"

#include <sodium.h>

#define SILENCE_S 2
#define PAUSE_AFTER_FAILURE_S 10

/* Releases the snapshot. */
static bool send_snapshot(const struct live *live, json_t *snapshot, size_t run, struct error *err)
{
    json_object_set_new(snapshot, "command", json_text(live->command));
    json_object_set_new(snapshot, "run", json_count(run));
    struct buffer text = { 0 };
    json_write(&text, snapshot, false);
    json_decref(snapshot);

    struct arena scratch = { 0 };
    struct collector collector = live->collector;
    collector.arena = &scratch;
    struct bytes body = buffer_bytes(&text);
    const struct http_request request = {
        .method = "PUT",
        .body = &body,
        .body_count = 1,
        .is_brief = true,
        .caller_waits = true,
        .silence_seconds = SILENCE_S,
    };
    json_t *reply = collector_call(&collector, live->route, request, NULL, err);
    json_decref(reply);
    buffer_free(&text);
    arena_free(&scratch);
    return reply != NULL;
}

bool live_open(struct arena *arena, struct live *live, const char *command, struct error *err)
{
    uint32_t id = randombytes_uniform(INT32_MAX) + 1;
    *live = (struct live){
        .route = arena_printf(arena, "live/%u", id),
        .command = text_head(arena, command, 200),
    };
    if (!collector_from_environment(arena, &live->collector, err) ||
        !send_snapshot(live, json_pack("{s:i, s:[], s:[]}", "frames", 0, "ms", "blocks"), 1, err))
        return fail_within(err, "--live");
    live->link =
        arena_printf(arena, "%s/#/p/%s/live/%u", live->collector.url, live->collector.project, id);
    return true;
}

void live_update(struct live *live, struct tail *tail, size_t run)
{
    struct error err;
    json_t *snapshot = tail_snapshot(tail);
    if (clock_seconds() < live->quiet_until) {
        json_decref(snapshot);
    } else if (snapshot && !send_snapshot(live, snapshot, run, &err)) {
        console_warn("the live view is paused: %s", err.message);
        live->quiet_until = clock_seconds() + PAUSE_AFTER_FAILURE_S;
    }
}
