#include "collector/api/api.h"

#include "collector/store/live.h"

#define MAX_COMMAND_BYTES 1000

bool live_put(struct request *request, struct error *err)
{
    static const char *const states[] = { "running", "finished", "failed" };
    const size_t state_count = COUNT(states);
    const char *command = NULL;
    size_t run, runs, frames;
    int state;
    json_t *times, *blocks, *frame;
    const struct field fields[] = {
        { "command", .text = &command, .max = MAX_COMMAND_BYTES, .required = true },
        { "run", .count = &run, .required = true },
        { "runs", .count = &runs },
        { "state", .choice = &state, .choices = states, .max = (double)state_count },
        { "frames", .count = &frames, .required = true },
        { "ms", .array = &times, .required = true },
        { "blocks", .array = &blocks, .required = true },
        { "frame", .object = &frame },
    };
    return request_json(request, request->body, fields, COUNT(fields), err) &&
           store_project_ensure(&request->store, err) &&
           store_live_put(&request->store, request->id, command, request->document, err) &&
           reply_json(request, MHD_HTTP_OK, json_object());
}

bool live_get(struct request *request, struct error *err)
{
    json_t *shown = NULL;
    return store_live_get(&request->store, request->id, &shown, err) &&
           reply_json(request, MHD_HTTP_OK, shown);
}

bool live_list(struct request *request, struct error *err)
{
    json_t *shown = NULL;
    return store_live_list(&request->store, &shown, err) &&
           reply_json(request, MHD_HTTP_OK, json_pack("{s:o}", "live", shown));
}
