#include "runner/git/worktree.h"

#include "core/base/text.h"
#include "runner/git/run.h"
#include "runner/os/files.h"

#include <string.h>

#define MAX_LINK_BYTES 8192
#define LINK_LABEL "gitdir: "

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

bool worktree_add(const struct git *git, const char *commit, const char *folder,
                  struct worktree *worktree, struct error *err)
{
    /* Forced twice, it replaces what a killed job left registered and locked under this path. */
    const char *const *add = GIT_ARGS("worktree", "add", "--quiet", "--force", "--force",
                                      "--detach", "--", folder, commit);
    bool added = git_ask(git, add, err) != NULL;
    worktree->link = file_join(git->arena, folder, ".git");
    worktree->record = record_of(git->arena, folder, worktree->link);
    if (!added)
        return fail(err, ERR_SYSTEM, "%s", err->message);
    if (file_kind(file_join(git->arena, folder, ".gitmodules")) == FILE_MISSING)
        return true;

    const struct git inside = { .arena = git->arena, .top = folder };
    return git_ask(&inside, GIT_ARGS("submodule", "update", "--quiet", "--init", "--recursive"),
                   err) ||
           fail(err, ERR_UNAVAILABLE, "%s", err->message);
}

/* `worktree remove` would take the files along, and `worktree prune` would also forget those of the
 * user's worktrees that are on an unplugged disk. This is what prune does, for ours alone. */
void worktree_detach(const struct worktree *worktree)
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
