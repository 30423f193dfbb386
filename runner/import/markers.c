#include "runner/import/markers.h"

#include "core/base/text.h"
#include "core/run/sections.h"

static bool matches(const char *pattern, const char *text)
{
    return pattern && text_matches(pattern, text);
}

bool markers_apply(struct arena *arena, const struct import_options *options, struct run *run,
                   struct error *err)
{
    if (run->section_count || !(options->section_marker || options->loading_marker))
        return true;
    struct section_marks marks = { 0 };
    size_t frame = 0; /* messages are ordered by time, and threads may disagree about frames */
    for (const struct log_message *log = run->logs; log < run->logs + run->log_count; log++) {
        bool is_loading = matches(options->loading_marker, log->text);
        if (!is_loading && !matches(options->section_marker, log->text))
            continue;
        frame = MAX(frame, log->frame);
        if (!section_marks_add(arena, &marks,
                               (struct section_mark){ log->text, is_loading, frame, log->time_ns },
                               err))
            return false;
    }
    if (marks.count == 0)
        run_note(
            arena, run, "marker_unmatched",
            "none of its %zu messages matches the marker of sections or of loadings, so it has "
            "no sections",
            run->log_count);
    return run_set_sections(arena, run, marks, err);
}
