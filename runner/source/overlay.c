#include "runner/source/overlay.h"

#include "core/base/text.h"
#include "runner/git/run.h"
#include "runner/identify/digest.h"
#include "runner/os/files.h"
#include "runner/source/outputs.h"

#include <string.h>

#define MAX_BYTES ((size_t)1 << 30)

struct reader {
    struct overlay *overlay;
    struct outputs outputs;
    size_t bytes;
    const char *about_links; /* why one is refused, and what to do */
};

static bool read_file(struct reader *reader, const char *path, const char *whole, struct error *err)
{
    struct arena *arena = reader->outputs.arena;
    reader->bytes += file_size(whole);
    if (reader->bytes > MAX_BYTES)
        return fail(err, ERR_LIMIT, "with %s, its files pass the limit of %zu GiB", path,
                    MAX_BYTES >> 30);
    struct overlay_file *file =
        arena_push(arena, reader->overlay->files, reader->overlay->file_count);
    file->path = path;
    file->executable = file_find_program(arena, whole, NULL) != NULL;
    return file_read(arena, whole, MAX_BYTES, &file->contents, err);
}

static bool read_path(struct reader *reader, const char *path, struct error *err)
{
    struct arena *arena = reader->outputs.arena;
    const char *whole = file_join(arena, reader->outputs.folder, path);
    enum file_kind kind = file_kind(whole);
    if (file_is_link(whole))
        return fail(err, ERR_INPUT, "%s is a symbolic link%s", path, reader->about_links);
    if (kind == FILE_MISSING)
        return fail(err, ERR_INPUT, "there is no %s in %s", path, reader->outputs.folder);
    if (kind != FILE_FOLDER)
        return kind == FILE_SPECIAL || read_file(reader, path, whole, err);

    struct words names;
    if (!folder_list(arena, whole, &names.items, &names.count, err))
        return false;
    for (size_t i = 0; i < names.count; i++) {
        const char *inner = file_join(arena, path, names.items[i]);
        if (!text_equal(names.items[i], ".git") && !outputs_have(&reader->outputs, inner) &&
            !read_path(reader, inner, err))
            return false;
    }
    return true;
}

static bool read_listed(struct reader *reader, const char *path, struct error *err)
{
    if (outputs_have_binary(&reader->outputs, path))
        return fail(err, ERR_INPUT,
                    "%s is the \"binary\", so every revision would measure today's; list its "
                    "sources instead",
                    path);
    return read_path(reader, path, err);
}

static const char *digest_of(struct arena *arena, const struct overlay *overlay, bool sources_only)
{
    struct digest *parts =
        arena_array(arena, struct digest, overlay->paths.count + overlay->file_count);
    size_t count = 0;
    for (size_t i = 0; !sources_only && i < overlay->paths.count; i++)
        parts[count++] = digest_of_text(overlay->paths.items[i]);
    for (size_t i = 0; i < overlay->file_count; i++) {
        const struct overlay_file *file = &overlay->files[i];
        if (sources_only && text_equal(file->path, CONFIG_FILE))
            continue;
        struct digest contents = digest_of_bytes(file->contents);
        parts[count++] = digest_of_text(arena_printf(
            arena, "%s %d %s", digest_text(arena, &contents), file->executable, file->path));
    }
    return digest_of_set(arena, parts, count);
}

static bool read_configured(struct arena *arena, struct reader *reader, const char *folder,
                            const struct config *config, struct error *err)
{
    for (size_t i = 0; i < config->overlay.count; i++) {
        reader->outputs = outputs_below(arena, folder, config, config->overlay.items[i]);
        if (!read_listed(reader, config->overlay.items[i], err))
            return fail_within(err, "\"overlay\"");
    }
    return true;
}

bool overlay_read(struct arena *arena, const char *folder, const struct config *config,
                  const struct overlay **overlay, struct error *err)
{
    *overlay = NULL;
    if (config->overlay.count == 0)
        return true;
    struct reader reader = {
        arena_new(arena, struct overlay),
        .about_links =
            ", which could lead an old revision to today's code; list the paths beside it instead",
    };
    reader.overlay->paths = config->overlay;
    if (!read_configured(arena, &reader, folder, config, err))
        return false;
    reader.overlay->digest = digest_of(arena, reader.overlay, false);
    reader.overlay->sources_digest = digest_of(arena, reader.overlay, true);
    *overlay = reader.overlay;
    return true;
}

/* The paths that git prints, each after `start`. */
static bool list_paths(const struct git *git, const char *const *args, const char *start,
                       struct words *paths, struct error *err)
{
    *paths = (struct words){ 0 };
    if (!git_list(git, args, paths, err))
        return false;
    for (const char **path = paths->items; path < paths->items + paths->count; path++)
        *path = config_plain_path(git->arena, arena_printf(git->arena, "%s/%s", start, *path));
    return true;
}

static bool read_untracked(struct reader *reader, const struct git *git, const char *within,
                           struct error *err)
{
    const char *folder = file_join(git->arena, reader->outputs.folder, within);
    struct words paths;
    if (!list_paths(git,
                    GIT_ARGS("-C", folder, "ls-files", "--others", "--exclude-standard",
                             "--directory", "-z", ":/"),
                    within, &paths, err))
        return false;
    for (size_t i = 0; i < paths.count; i++)
        if (!outputs_have(&reader->outputs, paths.items[i]) &&
            !read_path(reader, paths.items[i], err))
            return false;
    return true;
}

/* `top` leads to a repository's top, whose files are compared with the commit. A folder among the
 * differences is a submodule, which is compared with the commit that is recorded for it. */
static bool read_differences(struct reader *reader, const struct git *git, const char *top,
                             const char *commit, struct error *err)
{
    struct arena *arena = git->arena;
    const char *folder = file_join(arena, reader->outputs.folder, top);
    struct words names;
    if (!list_paths(git,
                    GIT_ARGS("-C", folder, "diff", "--name-only", "--no-renames",
                             "--ignore-submodules=none", "-z", commit, "--"),
                    ".", &names, err))
        return false;
    for (const char **name = names.items; name < names.items + names.count; name++) {
        const char *path = config_plain_path(arena, file_join(arena, top, *name));
        const char *whole = file_join(arena, folder, *name);
        const char *recorded = file_kind(file_join(arena, whole, ".git")) == FILE_MISSING
                                   ? NULL
                                   : git_ask(git,
                                             GIT_ARGS("-C", folder, "rev-parse", "--verify",
                                                      arena_printf(arena, "%s:%s", commit, *name)),
                                             &(struct error){ 0 });
        if (recorded) {
            if (!read_differences(reader, git, path, recorded, err) ||
                !read_untracked(reader, git, path, err))
                return false;
            continue;
        }
        words_add(arena, &reader->overlay->paths, path);
        if (file_kind(whole) != FILE_MISSING && !read_path(reader, path, err))
            return false;
    }
    return true;
}

bool overlay_read_edits(struct arena *arena, const struct git *git, const char *folder,
                        const struct config *config, const struct overlay **overlay,
                        struct error *err)
{
    struct reader reader = {
        arena_new(arena, struct overlay),
        .about_links = "; commit it if the build needs it, or else have git ignore it",
    };
    if (!read_configured(arena, &reader, folder, config, err))
        return false;

    reader.outputs = outputs_below(arena, folder, config, ".");
    const char *up = git_ask(git, GIT_ARGS("-C", folder, "rev-parse", "--show-cdup"), err);
    if (!up || !read_differences(&reader, git, *up ? up : ".", "HEAD", err) ||
        !read_untracked(&reader, git, ".", err))
        return fail_within(err, "copying what is not committed");
    reader.overlay->digest = digest_of(arena, reader.overlay, false);
    *overlay = reader.overlay;
    return true;
}

const struct overlay_file *overlay_find(const struct overlay *overlay, const char *path)
{
    for (size_t i = 0; overlay && i < overlay->file_count; i++)
        if (text_equal(overlay->files[i].path, path))
            return &overlay->files[i];
    return NULL;
}

/* Removes what the tree has at the path, and gives the whole path, or NULL on failure. A link or a
 * file on the way there becomes a folder, since a link could lead out of the tree. */
static const char *clear_path(struct arena *arena, const char *tree, const char *prefix,
                              const char *path, struct error *err)
{
    struct words parts = text_split(arena, arena_printf(arena, "%s%s", prefix, path), "/");
    const char *place = tree;
    for (size_t i = 0; i < parts.count; i++) {
        if (!folder_make(place, err))
            return NULL;
        place = file_join(arena, place, parts.items[i]);
        if (i + 1 < parts.count && !file_is_link(place) && file_kind(place) == FILE_FOLDER)
            continue;
        folder_remove(place);
        if (file_is_link(place) || file_kind(place) != FILE_MISSING) {
            error_set(err, ERR_SYSTEM, "cannot remove %s", place);
            return NULL;
        }
    }
    return place;
}

/* The file is made to look old. If a build generated it from today's sources, the revision's build
 * then generates it again. */
static bool write_file(const struct overlay_file *file, const char *place, struct error *err)
{
    return file_write_new(place, file->contents, file->executable, err) &&
           file_backdate(place, err);
}

bool overlay_write(const struct overlay *overlay, const char *tree, const char *prefix, bool clears,
                   struct error *err)
{
    struct arena arena = { 0 };
    bool ok = !file_is_link(tree) ||
              fail(err, ERR_INPUT, "\"fetch\" made FRAMEGATE_DESTINATION a link; have it copy");
    for (size_t i = 0; ok && clears && i < overlay->paths.count; i++)
        ok = clear_path(&arena, tree, prefix, overlay->paths.items[i], err) != NULL;
    for (size_t i = 0; ok && i < overlay->file_count; i++) {
        const char *place = clear_path(&arena, tree, prefix, overlay->files[i].path, err);
        ok = place && write_file(&overlay->files[i], place, err);
    }
    arena_free(&arena);
    return ok || fail_within(err, "\"overlay\"");
}
