/* Marks of sections and loadings. While a loading lasts, no frame ends: the run gets it as a part
 * of one frame, and in lockstep as a part of one turn. */
#ifndef PROBE_SOURCE_SECTIONS_H
#define PROBE_SOURCE_SECTIONS_H

#include "threads.h"

static struct {
    SHARED bool loading; /* changed under LOCK_QUEUE, with the record that says so */

    /* Patterns of the messages that are marks, or empty. */
    char section_marker[MAX_NAME_BYTES + 1], loading_marker[MAX_NAME_BYTES + 1];
} sections;

COLD void section_mark(const char *name, bool is_loading)
{
    char kept[MAX_NAME_BYTES + 1];
    snprintf(kept, sizeof kept, "%.*s", (int)kept_size(name, MAX_NAME_BYTES), name);
    struct os_guard guard = os_guard_begin();
    uint8_t *out = queue_reserve(LARGE_RECORD_BYTES);
    int64_t now = clock_now();
    const uint64_t numbers[] = { is_loading, now > 0 ? (uint64_t)now : 0 };
    STORE(sections.loading, is_loading);
    queue_commit(put_text_record(out, RAW_SECTION, numbers, 2, kept, NULL));
    os_guard_end(guard);
}

/* In a pattern, `*` stands for any text. */
static bool pattern_matches(const char *pattern, const char *text)
{
    const char *after_star = NULL, *resume = NULL;
    while (*text) {
        if (*pattern == '*') {
            after_star = ++pattern;
            resume = text;
        } else if (*pattern == *text) {
            pattern++;
            text++;
        } else if (after_star) {
            pattern = after_star;
            text = ++resume;
        } else {
            return false;
        }
    }
    return !pattern[strspn(pattern, "*")];
}

static void section_mark_message(const char *text)
{
    bool is_loading = pattern_matches(sections.loading_marker, text);
    if (is_loading || pattern_matches(sections.section_marker, text))
        section_mark(text, is_loading);
}

#endif
