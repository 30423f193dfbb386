#include "runner/sample/edits.h"

#include "core/base/text.h"
#include "runner/git/run.h"
#include "runner/os/files.h"
#include "runner/sample/source_text.h"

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

/* Git compares files, so the texts are written to two. */
static bool find_hunks(struct arena *arena, const char *base, const char *head,
                       struct file_edits *edits)
{
    struct bytes diff;
    struct error ignored;
    const char *folder = folder_make_temporary(arena, &ignored);
    if (!folder)
        return false;
    const char *one = file_join(arena, folder, "base"), *other = file_join(arena, folder, "head");
    bool ok = file_write_new(one, text_bytes(base), false, &ignored) &&
              file_write_new(other, text_bytes(head), false, &ignored) &&
              git_diff_files(arena, one, other, &diff, &ignored);
    folder_remove(folder);
    for (const char *at = ok ? (const char *)diff.data : ""; (at = strstr(at, "\n@@ -"));) {
        struct hunk *hunk = arena_push(arena, edits->hunks, edits->hunk_count);
        at = read_range(at + 1, &hunk->base_start, &hunk->base_count);
        at = read_range(at, &hunk->head_start, &hunk->head_count);
    }
    return ok;
}

static bool has_code(struct source_lines widths, size_t start, size_t count)
{
    for (size_t line = start; line < MIN(start + count, widths.count); line++)
        if (widths.items[line])
            return true;
    return false;
}

static void add_lines(struct arena *arena, struct source_lines base, struct source_lines head,
                      struct hunk hunk, struct file_edits *edits)
{
    size_t first = hunk.head_start, end = first + hunk.head_count;
    if (!has_code(head, first, hunk.head_count) &&
        has_code(base, hunk.base_start, hunk.base_count)) {
        while (first > 0 && !has_code(head, first, 1))
            first--;
        end = first + 1;
    }
    for (size_t line = first; line < end; line++)
        if (has_code(head, line, 1))
            *arena_push(arena, edits->lines, edits->line_count) = line;
}

bool edits_compare(struct arena *arena, const char *base, const char *head,
                   struct file_edits *edits)
{
    if (text_equal(base, head))
        return true;
    if (!find_hunks(arena, base, head, edits))
        return false;
    struct source_lines before = source_widths(arena, base), after = source_widths(arena, head);
    for (size_t i = 0; i < edits->hunk_count; i++)
        add_lines(arena, before, after, edits->hunks[i], edits);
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

static void add_file(struct arena *arena, const char *before, const struct code_place *place,
                     struct source_edits *edits)
{
    struct arena scratch = { 0 };
    struct file_edits file = { .file = place->file };
    const char *base =
        file_kind(before) == FILE_MISSING ? "" : source_read_code(&scratch, before, false);
    const char *head = source_read_code(&scratch, place->source, false);
    if (base && head && edits_compare(arena, base, head, &file))
        *arena_push(arena, edits->files, edits->count) = file;
    arena_free(&scratch);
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
        if (!text_equal(before, place->source))
            add_file(arena, before, place, edits);
    }
}

struct edited_files edits_list(struct arena *arena, const char *checkout, const char *base,
                               const char *head)
{
    struct edited_files edited = { 0 };
    struct error ignored;
    struct git git;
    if (!checkout || !base || !git_open(arena, checkout, &git, &ignored) ||
        !(base = git_resolve(&git, base, &ignored)) ||
        (head && !(head = git_resolve(&git, head, &ignored))))
        return edited;

    /* The checkout's own commit is measured with what is not yet committed. */
    if (text_equal(head, git_resolve(&git, "HEAD", &ignored)))
        head = NULL;
    struct words names = git_list_or_none(
        &git, GIT_ARGS("diff", "--name-only", "--no-renames", "-z", base, head ? head : "--"));
    for (size_t i = 0; i < names.count; i++) {
        const char *name = names.items[i];
        words_add(arena, &edited.names, text_clean(arena, name, strlen(name)));
        bool is_submodule = file_kind(file_join(arena, git.top, name)) == FILE_FOLDER;
        edited.has_source |= is_submodule || source_is_compiled(name);
    }
    return edited;
}
