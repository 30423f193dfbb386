#include "runner/git/worktree.h"

#include "core/base/text.h"
#include "runner/git/run.h"
#include "runner/git/submodules.h"
#include "runner/os/files.h"

#include <string.h>

#define MAX_LINK_BYTES 8192
#define LINK_LABEL "gitdir: "
#define LFS_POINTER "version https://git-lfs"

/* Read before any build can change the link, since what it names will be removed. */
static const char *record_of(struct arena *arena, const char *folder, const char *link)
{
    struct error ignored;
    struct bytes contents;
    if (!file_read(arena, link, MAX_LINK_BYTES, &contents, &ignored) ||
        !text_starts_with((const char *)contents.data, LINK_LABEL))
        return NULL;
    const char *rest = (const char *)contents.data + strlen(LINK_LABEL);
    const char *record = arena_copy(arena, rest, strcspn(rest, "\n"));
    if (!text_ends_with(arena_copy(arena, record, (size_t)(file_name(record) - record)),
                        "/worktrees/") ||
        !*file_name(record))
        return NULL;
    return file_is_absolute(record) ? record : file_join(arena, folder, record);
}

static bool is_lfs_pointer(const char *path)
{
    char start[sizeof LFS_POINTER] = { 0 };
    struct error ignored;
    FILE *file = file_open(path, &ignored);
    bool is_pointer = file && fgets(start, sizeof start, file) && text_equal(start, LFS_POINTER);
    if (file)
        fclose(file);
    return is_pointer;
}

/* Whether the checkout has LFS files, and all are pointers. */
static bool has_only_pointers(const struct git *git)
{
    struct words files =
        git_list_or_none(git, GIT_ARGS("ls-files", "-z", "--", ":(attr:filter=lfs)"));
    for (size_t i = 0; i < files.count; i++) {
        const char *path = file_join(git->arena, git->top, files.items[i]);
        if (file_size(path) > 0 && !is_lfs_pointer(path))
            return false;
    }
    return files.count > 0;
}

static bool fill_lfs_files(const struct git *git, const struct git *inside, const char *commit,
                           struct error *err)
{
    if (git_list_or_none(inside, GIT_ARGS("ls-files", "-z", "--", ":(attr:filter=lfs)")).count ==
            0 ||
        has_only_pointers(git))
        return true;
    return ((!git->remote || git_ask(git, GIT_ARGS("lfs", "fetch", git->remote, commit), err)) &&
            git_ask(inside, GIT_ARGS("lfs", "checkout"), err)) ||
           fail(err, ERR_UNAVAILABLE, "its LFS files cannot be had: %s", err->message);
}

static struct words empty_submodules(const struct git *git)
{
    struct words empty = { 0 };
    struct submodules all;
    struct error ignored;
    if (!submodules_list(git, &all, &ignored))
        return empty;
    for (size_t i = 0; i < all.count; i++)
        if (!submodule_is_checked_out(git, all.items[i].path))
            words_add(git->arena, &empty, all.items[i].path);
    return empty;
}

const char *worktree_manner(const struct git *git)
{
    return arena_printf(git->arena, "%d %s", has_only_pointers(git),
                        text_join(git->arena, empty_submodules(git), "\n"));
}

/* A CI system's credentials are headers in the checkout's own settings, each for one server. */
static bool clone_submodule(const struct git *git, struct git inside, const char *path,
                            struct error *err)
{
    struct words headers =
        git_list_or_none(git, GIT_ARGS("config", "-z", "--local", "--includes", "--get-regexp",
                                       "^http\\..+\\.extraheader$"));
    for (size_t i = 0; i < headers.count; i++) {
        const char *entry = headers.items[i];
        size_t size = strcspn(entry, "\n");
        words_add(git->arena, &inside.settings, arena_copy(git->arena, entry, size));
        words_add(git->arena, &inside.settings, entry + size + (entry[size] != '\0'));
    }
    return git_ask(&inside,
                   GIT_ARGS("submodule", "update", "--quiet", "--init", "--recursive", "--", path),
                   err) ||
           fail(err, ERR_UNAVAILABLE, "%s", err->message);
}

static bool add_submodules(const struct git *git, const struct git *inside, struct worktrees *made,
                           struct error *err)
{
    if (file_kind(file_join(git->arena, inside->top, ".gitmodules")) == FILE_MISSING)
        return true;
    struct submodules all;
    if (!submodules_list(inside, &all, err))
        return false;
    struct words empty = all.count ? empty_submodules(git) : (struct words){ 0 };
    for (size_t i = 0; i < all.count; i++) {
        const struct submodule *each = &all.items[i];
        if (words_have(empty, each->path))
            continue;
        struct git own;
        bool is_here =
            submodule_is_checked_out(git, each->path) &&
            git_open(git->arena, file_join(git->arena, git->top, each->path), &own, err) &&
            git_obtain(&own, each->commit, err);
        const char *folder = file_join(git->arena, inside->top, each->path);
        if (!(is_here ? worktree_add(&own, each->commit, folder, made, err)
                      : clone_submodule(git, *inside, each->path, err)))
            return fail_within(err, "submodule %s", each->path);
    }
    return true;
}

bool worktree_add(const struct git *git, const char *commit, const char *folder,
                  struct worktrees *made, struct error *err)
{
    /* Forced twice, it replaces what a killed job left registered and locked under this path. */
    const char *const *add = GIT_ARGS("worktree", "add", "--quiet", "--force", "--force",
                                      "--detach", "--", folder, commit);
    bool added = git_ask(git, add, err) != NULL;
    const char *link = file_join(git->arena, folder, ".git");
    *arena_push(git->arena, made->items, made->count) =
        (struct worktree){ link, record_of(git->arena, folder, link) };
    if (!added)
        return fail(err, ERR_SYSTEM, "%s", err->message);

    const struct git inside = { .arena = git->arena, .top = folder };
    return fill_lfs_files(git, &inside, commit, err) && add_submodules(git, &inside, made, err);
}

/* `worktree remove` would take the files along, and `worktree prune` would also forget those of the
 * user's worktrees that are on an unplugged disk. This is what prune does, for ours alone. */
static void detach(const struct worktree *worktree)
{
    if (!worktree->record)
        return;
    folder_remove(worktree->record);

    /* Without a link, git would take the files for part of any repository around the cache. */
    static const char dead_end[] = LINK_LABEL "detached\n";
    struct error ignored;
    if (!file_replace(worktree->link, (struct bytes){ (const uint8_t *)dead_end, strlen(dead_end) },
                      &ignored))
        folder_remove(worktree->link);
}

void worktrees_detach(const struct worktrees *made)
{
    for (size_t i = 0; i < made->count; i++)
        detach(&made->items[i]);
}
