/* What `adb shell dumpsys gfxinfo PACKAGE framestats` prints: among other text, a table for each
 * window with the moments, in ns, of its latest frames. It keeps only about 120, so people append
 * one dump to another, and those overlap and may come in any order. */
#include "runner/import/readers.h"

#include "core/base/table.h"
#include "core/base/text.h"
#include "runner/import/choices.h"
#include "runner/import/documents/times.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define MAX_WINDOWS 1000
#define WINDOW_CLASS "/android.view.ViewRootImpl@"
#define RENDER_THREAD "RenderThread"

/* The first is the whole frame. */
static const struct stage {
    const char *from, *to, *thread, *name;
    bool wait;
} stages[] = {
    { "IntendedVsync", "FrameCompleted", NULL, NULL, false },
    { "HandleInputStart", "AnimationStart", MAIN_THREAD, "input", false },
    { "AnimationStart", "PerformTraversalsStart", MAIN_THREAD, "animation", false },
    { "PerformTraversalsStart", "DrawStart", MAIN_THREAD, "layout", false },
    { "DrawStart", "SyncQueued", MAIN_THREAD, "draw", false },
    { "SyncStart", "IssueDrawCommandsStart", RENDER_THREAD, "sync", false },
    { "IssueDrawCommandsStart", "SwapBuffers", RENDER_THREAD, "issue_commands", false },
    { "SwapBuffers", "FrameCompleted", RENDER_THREAD, "swap", true },
};

struct frame {
    double start_ns, ms[COUNT(stages)];
};

struct window {
    const char *name;
    struct table starts; /* of the frames that were taken or left out */
    struct frame *frames;
    size_t count, flagged;
};

struct reader {
    struct arena arena;
    struct csv *csv;
    struct table numbers;
    struct window *windows;
    size_t count, current;
    size_t flags, from[COUNT(stages)], to[COUNT(stages)]; /* columns */
};

bool gfxinfo_is_header(const struct csv_header *header)
{
    return csv_has(header, stages->from) && csv_has(header, stages->to);
}

static bool at_header(const struct csv *csv)
{
    for (size_t i = 0; i < csv->row.filled; i++)
        if (csv_same_name(csv_cell(csv, i), stages->from))
            return true;
    return false;
}

static void find_columns(struct reader *reader)
{
    struct csv *csv = reader->csv;
    csv_adopt_header(csv);
    csv->needed_cells = csv->row.filled;
    reader->flags = csv_column(&csv->header, "Flags");
    for (size_t i = 0; i < COUNT(stages); i++) {
        reader->from[i] = csv_column(&csv->header, stages[i].from);
        reader->to[i] = csv_column(&csv->header, stages[i].to);
    }
}

/* "NAME/android.view.ViewRootImpl@HASH (visibility=0)". The hash tells windows of one name apart.
 */
static bool enter_window(struct reader *reader, const char *line, struct error *err)
{
    const char *class = strstr(line, WINDOW_CLASS);
    size_t size = class ? (size_t)(class - line) : strlen(line);
    reader->current =
        table_intern(&reader->arena, &reader->numbers, line, size + strcspn(line + size, " "));
    if (reader->current < reader->count)
        return true;
    if (reader->count == MAX_WINDOWS)
        return fail(err, ERR_LIMIT, "more than the limit of %d windows", MAX_WINDOWS);

    const char *name = text_clean(&reader->arena, line, MIN(size, RUN_MAX_NAME_BYTES));
    arena_push(&reader->arena, reader->windows, reader->count)->name = name;
    return true;
}

/* NaN for a moment that never came, which Android writes as 0, -1 or the largest number. */
static bool read_moment(const struct csv *csv, size_t column, double *ns, struct error *err)
{
    if (!csv_number(csv, column, ns, err))
        return false;
    if (*ns <= 0 || *ns >= (double)INT64_MAX)
        *ns = NAN;
    return isnan(*ns) || !strpbrk(csv_cell(csv, column), "eE") ||
           fail(err, ERR_INPUT,
                "line %zu: %.200s is \"%.60s\", which a spreadsheet has rounded; give the text "
                "that adb wrote",
                csv->row.line, csv->header.names[column], csv_cell(csv, column));
}

static bool add_row(struct reader *reader, struct error *err)
{
    const struct csv *csv = reader->csv;
    struct window *window = &reader->windows[reader->current];
    double flags, from[COUNT(stages)], to[COUNT(stages)];
    if (!csv_number(csv, reader->flags, &flags, err))
        return false;
    for (size_t i = 0; i < COUNT(stages); i++)
        if (!read_moment(csv, reader->from[i], &from[i], err) ||
            !read_moment(csv, reader->to[i], &to[i], err))
            return false;

    /* A frame that is not complete yet comes again in the next dump. */
    if (!(to[0] >= from[0]))
        return true;
    size_t seen = window->starts.count;
    if (table_intern(&reader->arena, &window->starts, from, sizeof *from) < seen)
        return true;
    if (seen == RUN_MAX_FRAMES)
        return fail(err, ERR_LIMIT, "more than the limit of %d frames a run", RUN_MAX_FRAMES);
    if (flags > 0) {
        window->flagged++;
        return true;
    }
    struct frame *frame = arena_push(&reader->arena, window->frames, window->count);
    frame->start_ns = from[0];
    for (size_t i = 0; i < COUNT(stages); i++)
        frame->ms[i] = (to[i] - from[i]) / NS_PER_MS;
    return true;
}

static bool read_dumps(struct reader *reader, struct error *err)
{
    struct csv *csv = reader->csv;
    bool in_table = false, ok = enter_window(reader, "window", err);
    csv_start_at_top(csv);
    while (ok && csv_next_record(csv)) {
        const char *first = csv_cell(csv, 0);
        if (at_header(csv)) {
            find_columns(reader);
            in_table = true;
        } else if (strstr(first, WINDOW_CLASS)) {
            ok = enter_window(reader, first, err);
        } else if (text_starts_with(first, "---")) {
            in_table = false;
        } else if (in_table) {
            ok = !csv_take_record(csv, err) ? !csv->failed : add_row(reader, err);
        }
    }
    return ok;
}

/* Hashes change with every launch, so later windows of one name are numbered. */
static const char *unique_name(struct reader *reader, const char *name, size_t earlier)
{
    size_t same = 0;
    for (size_t i = 0; i < earlier; i++)
        same += text_equal(reader->windows[i].name, name);
    return same ? arena_printf(&reader->arena, "%s#%zu", name, same + 1) : name;
}

static const struct window *choose_window(struct reader *reader, const char *stream,
                                          struct error *err)
{
    struct choice *choices = arena_array(&reader->arena, struct choice, reader->count);
    size_t count = 0, flagged = 0, picked;
    for (size_t i = 0; i < reader->count; i++) {
        struct window window = reader->windows[i];
        flagged += window.flagged;
        if (window.count > 0) {
            choices[count] =
                (struct choice){ unique_name(reader, window.name, count), window.count };
            reader->windows[count++] = window;
        }
    }
    if (count == 0) {
        fail(err, ERR_INPUT,
             "this dump has no frames%s. gfxinfo sees only what Android's views draw; for a game's "
             "own surface use the probe",
             flagged ? " but those whose Flags mark them as outliers" : "");
        return NULL;
    }
    return choices_pick(choices, count, stream, &picked, err) ? &reader->windows[picked] : NULL;
}

static int earliest_first(const void *a, const void *b)
{
    const struct frame *one = a, *other = b;
    return (one->start_ns > other->start_ns) - (one->start_ns < other->start_ns);
}

static bool window_to_run(struct arena *arena, struct arena *scratch, const struct window *window,
                          struct run *run, struct error *err)
{
    qsort(window->frames, window->count, sizeof *window->frames, earliest_first);
    struct companion blocks[COUNT(stages)];
    struct times times[COUNT(stages)] = { 0 };
    for (size_t i = 0; i < COUNT(stages); i++) {
        for (size_t frame = 0; frame < window->count; frame++)
            *arena_push(scratch, times[i].ms, times[i].count) = window->frames[frame].ms[i];
        blocks[i] =
            (struct companion){ stages[i].thread, stages[i].name, stages[i].wait, times[i] };
    }
    run->source = (struct source){
        .format = "gfxinfo",
        .frame_time = "from the intended vsync to completion",
        .detail = arena_printf(arena, "stream %s, in ns", text_tail(arena, window->name, 100)),
    };
    if (window->flagged)
        run_note(arena, run, "rows_skipped",
                 "Left out %zu frame%s that Flags marks as outliers, such as a window's first.",
                 window->flagged, text_plural(window->flagged));
    return times_to_run(arena, times[0], blocks + 1, COUNT(stages) - 1, run, err);
}

bool gfxinfo_read(struct arena *arena, struct csv *csv, const struct import_options *options,
                  struct run *run, struct error *err)
{
    struct reader reader = { .csv = csv };
    const struct window *window =
        read_dumps(&reader, err) ? choose_window(&reader, options->stream, err) : NULL;
    bool ok = window && csv_finish(arena, csv, run, err) &&
              window_to_run(arena, &reader.arena, window, run, err);
    arena_free(&reader.arena);
    return ok;
}
