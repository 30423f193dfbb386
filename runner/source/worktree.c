#include "runner/source/worktree.h"

#include "runner/os/files.h"
#include "runner/source/git_run.h"

bool worktree_add(const struct git *git, const char *commit, const char *folder, struct error *err)
{
    /* Forced twice, it replaces what a killed job left registered and locked under this path. */
    if (!git_ask(git,
                 GIT_ARGS("worktree", "add", "--quiet", "--force", "--force", "--detach", "--",
                          folder, commit),
                 err))
        return fail(err, ERR_SYSTEM, "%s", err->message);
    if (file_kind(file_join(git->arena, folder, ".gitmodules")) == FILE_MISSING)
        return true;

    const struct git inside = { .arena = git->arena, .top = folder };
    return git_ask(&inside, GIT_ARGS("submodule", "update", "--quiet", "--init", "--recursive"),
                   err) ||
           fail(err, ERR_UNAVAILABLE, "%s", err->message);
}

/* `worktree remove` would take the files along, so they step aside. `worktree prune` would also
 * forget those of the user's worktrees that are on an unplugged disk. */
void worktree_detach(const struct git *git, const char *folder)
{
    struct error ignored;
    const char *aside = arena_printf(git->arena, "%s.aside", folder);
    bool moved = file_move(folder, aside, &ignored);
    const char *const *remove = GIT_ARGS("worktree", "remove", "--force", "--force", "--", folder);
    bool forgotten = git_ask(git, remove, &ignored);
    if (moved && file_move(aside, folder, &ignored) && forgotten)
        folder_remove(file_join(git->arena, folder, ".git"));
}
