#include "runner/git/submodules.h"

#include "core/base/text.h"
#include "runner/git/run.h"
#include "runner/os/files.h"

#include <string.h>

#define ENTRY_START "160000 commit "

/* An entry of a tree is "MODE TYPE ID", a tab, and the path. */
bool submodules_list(const struct git *git, struct submodules *found, struct error *err)
{
    *found = (struct submodules){ 0 };
    struct words entries = { 0 };
    if (!git_list(git, GIT_ARGS("ls-tree", "-r", "-d", "-z", "HEAD"), &entries, err))
        return false;
    for (size_t i = 0; i < entries.count; i++) {
        const char *entry = entries.items[i], *tab = strchr(entry, '\t');
        if (!tab || !text_starts_with(entry, ENTRY_START))
            continue;
        const char *id = entry + strlen(ENTRY_START);
        *arena_push(git->arena, found->items, found->count) =
            (struct submodule){ arena_copy(git->arena, id, (size_t)(tab - id)), tab + 1 };
    }
    return true;
}

bool submodule_is_checked_out(const struct git *git, const char *path)
{
    return file_kind(arena_printf(git->arena, "%s/%s/.git", git->top, path)) != FILE_MISSING;
}

static bool check(const struct git *outer, const struct submodule *submodule,
                  struct stale_submodule *stale, struct error *err)
{
    struct git git = *outer;
    git.top = file_join(git.arena, outer->top, submodule->path);
    const char *head = git_resolve(&git, "HEAD", err);
    const char *changes = head ? git_changed_files(&git, err) : NULL;
    if (!changes)
        return false;
    if (*changes || !text_equal(head, submodule->commit)) {
        *stale = (struct stale_submodule){ submodule->path, submodule->commit, head };
        return true;
    }
    if (!submodules_find_stale(&git, stale, err))
        return false;
    if (stale->path)
        stale->path = arena_printf(git.arena, "%s/%s", submodule->path, stale->path);
    return true;
}

bool submodules_find_stale(const struct git *git, struct stale_submodule *stale, struct error *err)
{
    *stale = (struct stale_submodule){ 0 };
    struct submodules all;
    if (!submodules_list(git, &all, err))
        return false;
    for (size_t i = 0; i < all.count && !stale->path; i++) {
        const struct submodule *each = &all.items[i];
        if (submodule_is_checked_out(git, each->path) && !check(git, each, stale, err))
            return fail_within(err, "submodule %s", text_printable(git->arena, each->path));
    }
    return true;
}
