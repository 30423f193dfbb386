#include "runner/git/branches.h"

#include "core/base/text.h"
#include "runner/git/run.h"

#include <string.h>

#define LOCAL "refs/heads/"

bool branch_count_lacking(const struct git *git, const char *branch, const char *commit,
                          size_t *count, struct error *err)
{
    if (!branch)
        return true;

    /* A local branch that has left the remote's has commits that the real one never will. */
    const char *local = git_resolve(git, arena_printf(git->arena, LOCAL "%s", branch), err);
    const char *tip = git_branch_tip(git, branch, false, err);
    struct git_commit *commits;
    size_t behind = 0, lacking = *count;
    if (local && tip && !git_log(git, local, tip, false, &commits, &behind, err))
        return false;
    tip = local && behind == 0 ? local : tip;
    if (tip && !git_log(git, tip, commit, true, &commits, &lacking, err))
        return false;
    *count = MIN(*count, lacking);
    return true;
}

/* NULL if the ref is no branch. */
static const char *branch_of_ref(const char *ref, const char *remote)
{
    if (ref && text_starts_with(ref, LOCAL))
        return ref + strlen(LOCAL);
    const char *name = ref && text_starts_with(ref, remote) ? ref + strlen(remote) : NULL;
    return text_equal(name, "HEAD") ? NULL : name;
}

const char *branch_of_commit(const struct git *git, const char *commit, const char *written,
                             struct error *err)
{
    struct arena *arena = git->arena;
    const char *remote =
        arena_printf(arena, "refs/remotes/%s/", git->remote ? git->remote : "origin");
    const char *listing = git_ask(
        git, GIT_ARGS("for-each-ref", "--format=%(refname)", "--contains", commit, LOCAL, remote),
        err);
    if (!listing)
        return NULL;
    struct words refs = text_split(arena, listing, "\n"), names = { 0 };
    for (size_t i = 0; i < refs.count; i++) {
        const char *name = branch_of_ref(refs.items[i], remote);
        if (name && !words_have(names, name))
            words_add(arena, &names, name);
    }

    const char *stem = arena_copy(arena, written, strcspn(written, "~^"));
    const char *ref = git_ask(
        git, GIT_ARGS("rev-parse", "--verify", "--quiet", "--symbolic-full-name", stem), err);
    const char *likeliest[] = { branch_of_ref(ref, remote), git_current_branch(git) };
    for (size_t i = 0; i < COUNT(likeliest); i++)
        if (likeliest[i] && words_have(names, likeliest[i]))
            return likeliest[i];
    if (names.count == 1)
        return names.items[0];
    error_set(err, ERR_NOT_FOUND, "it is on %s",
              names.count ? text_head(arena, text_list(arena, names), 200) : "no other");
    return NULL;
}
