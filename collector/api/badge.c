/* A picture for a README: a track's latest mean frame time, and whether it keeps its budgets. */
#include "collector/api/api.h"

#include "collector/history/series.h"
#include "core/base/text.h"

#include <string.h>

#define CHARACTER_PX 7
#define PADDING_PX 7
#define MAX_LABEL_CHARACTERS 40

struct panel {
    const char *text, *colour;
};

static size_t text_width(struct panel panel)
{
    return text_length(panel.text) * CHARACTER_PX;
}

static size_t panel_width(struct panel panel)
{
    return text_width(panel) + 2 * (size_t)PADDING_PX;
}

/* The reader's font is unknown, so the text is told its width. */
static void draw_panel(struct buffer *out, struct panel panel, size_t x)
{
    buffer_printf(out, "<rect x=\"%zu\" width=\"%zu\" height=\"20\" fill=\"%s\"/>", x,
                  panel_width(panel), panel.colour);
    buffer_printf(out, "<text x=\"%zu\" y=\"14\" textLength=\"%zu\">", x + PADDING_PX,
                  text_width(panel));
    for (const char *c = panel.text; *c; c++) {
        if (strchr("<>&", *c))
            buffer_printf(out, "&#%d;", *c);
        else
            buffer_putc(out, *c);
    }
    buffer_puts(out, "</text>");
}

static void draw(struct buffer *out, struct panel label, struct panel state)
{
    size_t width = panel_width(label) + panel_width(state);
    buffer_printf(out,
                  "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%zu\" height=\"20\">"
                  "<clipPath id=\"round\"><rect width=\"%zu\" height=\"20\" rx=\"3\"/></clipPath>"
                  "<g clip-path=\"url(#round)\" fill=\"#fff\" font-size=\"11.5\""
                  " font-family=\"Menlo,Consolas,DejaVu Sans Mono,monospace\">",
                  width, width);
    draw_panel(out, label, 0);
    draw_panel(out, state, panel_width(label));
    buffer_puts(out, "</g></svg>\n");
}

static struct panel label_of(struct arena *arena, const struct track *track)
{
    const char *name = text_equal(track->variant, DEFAULT_NAME)
                           ? track->benchmark
                           : arena_printf(arena, "%s %s", track->benchmark, track->variant);
    return (struct panel){ text_tail(arena, name, MAX_LABEL_CHARACTERS), "#454c59" };
}

static struct panel state_of(struct arena *arena, const struct submission *latest, double mean_ms)
{
    json_t *budgets = json_loads(latest->budgets_json, 0, NULL);
    size_t count = json_array_size(budgets);
    bool over = false;
    for (size_t i = 0; i < count; i++)
        over |= json_is_true(json_object_get(json_array_get(budgets, i), "over"));
    json_decref(budgets);

    const char *time = arena_printf(arena, "%.2f ms", mean_ms);
    if (over)
        return (struct panel){ arena_printf(arena, "%s, over budget", time), "#b83a06" };
    if (count > 0)
        return (struct panel){ arena_printf(arena, "%s, within budget", time), "#09707c" };
    return (struct panel){ time, "#2b5bd7" };
}

bool badge_get(struct request *request, struct error *err)
{
    struct store *store = &request->store;
    struct stored_line stored;
    struct series_query query = { .stored = &stored };
    if (!store_line_find(store, request->id, NULL, &stored, err) ||
        !store_line_last(store, &stored, 1, &query.line, err))
        return false;

    struct panel label = { "frame time", "#454c59" }, state = { "no history", "#5b6474" };
    if (query.line.count > 0) {
        struct submission latest;
        if (!store_submission_get(store, query.line.points[0]->submission, &latest, err) ||
            !series_query_frames(store, &query, err))
            return false;
        label = label_of(store->arena, &latest.track);
        state = state_of(store->arena, &latest, query.adjusted->points[0].ms.value);
    }
    struct buffer picture = { 0 };
    draw(&picture, label, state);
    reply_bytes(request, MHD_HTTP_OK, "image/svg+xml", buffer_bytes(&picture));
    buffer_free(&picture);
    return true;
}
