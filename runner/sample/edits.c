#include "runner/sample/edits.h"

#include "core/base/text.h"
#include "runner/git/run.h"
#include "runner/identify/digest.h"
#include "runner/os/files.h"

#include <stdlib.h>
#include <string.h>

const char *edits_top(struct arena *arena, const char *folder, const char *checkout)
{
    struct error ignored;
    struct git git;
    const char *top = file_absolute(arena, folder ? folder : ".", &ignored);
    if (!top || !git_open(arena, checkout ? checkout : ".", &git, &ignored))
        return top;
    const char *below = arena_printf(arena, "/%s", git.prefix);
    const char *whole = arena_printf(arena, "%s/", top);
    return text_ends_with(whole, below) ? arena_copy(arena, top, strlen(whole) - strlen(below))
                                        : top;
}

/* Reads "-START,COUNT" or "+START,COUNT", where a count of 1 is left out. */
static const char *read_range(const char *text, size_t *start, size_t *count)
{
    char *rest;
    *start = strtoul(text + strspn(text, "@ +-"), &rest, 10);
    *count = *rest == ',' ? strtoul(rest + 1, &rest, 10) : 1;
    return rest;
}

static bool are_equal(const char *one, const char *other)
{
    struct error ignored;
    struct digest first, second;
    return digest_file(one, NULL, &first, &ignored) &&
           digest_file(other, NULL, &second, &ignored) &&
           memcmp(&first, &second, sizeof first) == 0;
}

static bool compare(struct arena *arena, const char *base, const char *head,
                    struct file_edits *edits)
{
    struct bytes diff;
    struct error ignored;
    if (are_equal(base, head))
        return true;
    if (!git_diff_files(arena, base, head, &diff, &ignored))
        return false;
    for (const char *at = (const char *)diff.data; (at = strstr(at, "\n@@ -"));) {
        struct hunk *hunk = arena_push(arena, edits->hunks, edits->hunk_count);
        at = read_range(at + 1, &hunk->base_start, &hunk->base_count);
        at = read_range(at, &hunk->head_start, &hunk->head_count);
    }
    return true;
}

/* The file at the same place in base's tree, or else the one where base has that function. */
static const char *source_in_base(struct arena *arena, const struct code_place *place,
                                  const struct profile *base, const char *base_top)
{
    const char *twin = base_top && !file_is_absolute(place->file)
                           ? file_join(arena, base_top, place->file)
                           : place->source;
    if (!text_equal(twin, place->source))
        return twin;
    for (size_t i = 0; i < base->place_count; i++) {
        const struct code_place *other = &base->places[i];
        if (other->source && text_equal(other->function, place->function) &&
            text_equal(file_name(other->source), file_name(place->source)))
            return other->source;
    }
    return NULL;
}

void edits_find(struct arena *arena, const struct profile *base, const struct profile *head,
                const char *base_top, struct source_edits *edits)
{
    for (size_t i = 0; i < head->place_count; i++) {
        const struct code_place *place = &head->places[i];
        if (!place->is_own || !place->source ||
            table_find(&edits->seen, place->file, strlen(place->file), &(size_t){ 0 }))
            continue;
        const char *before = source_in_base(arena, place, base, base_top);
        if (!before)
            continue;
        table_intern(arena, &edits->seen, place->file, strlen(place->file));

        struct file_edits file = { .file = place->file };
        if (file_kind(before) == FILE_MISSING)
            *arena_push(arena, file.hunks, file.hunk_count) = (struct hunk){ 0, 0, 1, UINT32_MAX };
        else if (text_equal(before, place->source) || !compare(arena, before, place->source, &file))
            continue;
        *arena_push(arena, edits->files, edits->count) = file;
    }
}
