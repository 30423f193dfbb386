#include "runner/live/live.h"

#include "core/base/json.h"
#include "core/base/text.h"
#include "runner/console/console.h"
#include "runner/os/system.h"

#include <sodium.h>

#define SILENCE_S 2
#define REPEAT_EVERY_S 2
#define PAUSE_AFTER_FAILURE_S 10

static bool send_snapshot(struct live *live, const char *state, struct error *err)
{
    json_object_set_new(live->snapshot, "command", json_text(live->command));
    json_object_set_new(live->snapshot, "runs", json_count(live->runs));
    json_object_set_new(live->snapshot, "state", json_text(state));
    struct buffer text = { 0 };
    json_write(&text, live->snapshot, false);
    live->sent_at = clock_seconds();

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

bool live_open(struct arena *arena, struct live *live, const char *command, size_t runs,
               struct error *err)
{
    uint32_t id = randombytes_uniform(INT32_MAX) + 1;
    *live = (struct live){
        .route = arena_printf(arena, "live/%u", id),
        .command = text_head(arena, command, 200),
        .runs = runs,
        .snapshot = json_pack("{s:i, s:i, s:[], s:[]}", "run", 1, "frames", 0, "ms", "blocks"),
    };
    if (!collector_from_environment(arena, &live->collector, err) ||
        !send_snapshot(live, "running", err)) {
        json_decref(live->snapshot);
        return fail_within(err, "--live");
    }
    live->link =
        arena_printf(arena, "%s/#/p/%s/live/%u", live->collector.url, live->collector.project, id);
    return true;
}

void live_update(struct live *live, struct tail *tail, size_t run)
{
    json_t *fresh = tail_snapshot(tail);
    if (fresh) {
        json_decref(live->snapshot);
        live->snapshot = fresh;
    }
    json_object_set_new(live->snapshot, "run", json_count(run));

    struct error err;
    double now = clock_seconds();
    bool due = now >= live->quiet_until && (fresh || now >= live->sent_at + REPEAT_EVERY_S);
    if (due && !send_snapshot(live, "running", &err)) {
        console_warn("the live view is paused: %s", err.message);
        live->quiet_until = clock_seconds() + PAUSE_AFTER_FAILURE_S;
    }
}

void live_close(struct live *live, bool finished)
{
    if (!live->link)
        return;
    struct error err;
    if (!send_snapshot(live, finished ? "finished" : "failed", &err))
        console_warn("the live view was not told of the end: %s", err.message);
    json_decref(live->snapshot);
}
