#include "runner/git/git.h"

#include "core/base/text.h"
#include "runner/git/run.h"
#include "runner/git/submodules.h"
#include "runner/os/files.h"

#include <ctype.h>
#include <string.h>

#define SHA1_DIGITS 40
#define SHA256_DIGITS 64

static const char *choose_remote(struct words remotes)
{
    for (size_t i = 0; i < remotes.count; i++)
        if (text_equal(remotes.items[i], "origin"))
            return "origin";
    return remotes.count ? remotes.items[0] : NULL;
}

bool git_open(struct arena *arena, const char *folder, struct git *git, struct error *err)
{
    if (!file_find_program(arena, "git", NULL))
        return fail(err, ERR_NOT_FOUND, "git is not installed");

    const struct git here = { .arena = arena, .top = folder };
    *git = (struct git){ .arena = arena };
    git->top = git_ask(&here, GIT_ARGS("rev-parse", "--show-toplevel"), err);
    if (!git->top && strstr(err->message, "not a git repository"))
        return fail(err, ERR_NOT_FOUND, "%s is not in a git repository", folder);
    if (!git->top)
        return false;

    git->prefix = git_ask(&here, GIT_ARGS("rev-parse", "--show-prefix"), err);
    const char *remotes = git->prefix ? git_ask(git, GIT_ARGS("remote"), err) : NULL;
    if (!remotes)
        return false;
    git->remote = choose_remote(text_split(arena, remotes, "\n"));
    return true;
}

const char *git_resolve(const struct git *git, const char *revision, struct error *err)
{
    /* With a ^ in front, rev-parse would answer with an exclusion. */
    if (!*revision || strchr("-^", *revision)) {
        error_set(err, ERR_INPUT, "\"%.200s\" is not a revision", revision);
        return NULL;
    }
    const char *peeled = arena_printf(git->arena, "%s^{commit}", revision);
    const char *commit = git_ask(git, GIT_ARGS("rev-parse", "--verify", "--quiet", peeled), err);
    if (!commit && err->kind == ERR_NOT_FOUND)
        error_set(err, ERR_NOT_FOUND, "this clone has no commit \"%.200s\"", revision);
    return commit;
}

/* Whether fetch would take it as one name, and not as a pattern or a ref to write to. */
static bool is_plain_name(const char *name)
{
    return *name && !strchr("+-", *name) && !strpbrk(name, ":*^~?[\\ ");
}

static bool is_full_id(const char *revision)
{
    size_t digits = strspn(revision, "0123456789abcdefABCDEF");
    return !revision[digits] && (digits == SHA1_DIGITS || digits == SHA256_DIGITS);
}

/* A full clone stays full, and a shallow one takes no more than it needs. */
static bool fetch_new(const struct git *git, const char *refspec, struct error *err)
{
    return git_fetch(git, git_is_shallow(git) ? "--depth=1" : NULL, (struct words){ &refspec, 1 },
                     err);
}

static const char *tracking_ref(const struct git *git, const char *branch)
{
    return arena_printf(git->arena, "refs/remotes/%s/%s", git->remote ? git->remote : "origin",
                        branch);
}

const char *git_obtain(const struct git *git, const char *revision, struct error *err)
{
    const char *commit = git_resolve(git, revision, err);
    if (commit || err->kind != ERR_NOT_FOUND || !git->remote || !is_plain_name(revision))
        return commit;
    commit = git_resolve(git, tracking_ref(git, revision), err);
    if (commit)
        return commit;
    if (fetch_new(git, revision, err))
        return git_resolve(git, is_full_id(revision) ? revision : "FETCH_HEAD", err);
    error_prefix(err, "this clone has no commit \"%.200s\", and cannot fetch it", revision);
    return NULL;
}

const char *git_branch_tip(const struct git *git, const char *branch, bool refresh,
                           struct error *err)
{
    if (!is_plain_name(branch)) {
        error_set(err, ERR_INPUT, "\"%.200s\" is not the name of a branch", branch);
        return NULL;
    }
    const char *tracking = tracking_ref(git, branch);
    const char *local = arena_printf(git->arena, "refs/heads/%s", branch);
    const char *tracked = git_resolve(git, tracking, err);
    const char *known = tracked ? tracked : git_resolve(git, local, err);
    if (known && !refresh)
        return known;

    /* A depth would cut off history that the clone already has. */
    const char *refspec = arena_printf(git->arena, "+%s:%s", local, tracking);
    if (known ? git_fetch(git, NULL, (struct words){ &refspec, 1 }, err)
              : fetch_new(git, refspec, err))
        return git_resolve(git, tracking, err);
    if (!known)
        error_prefix(err, "this clone has no branch \"%.200s\", and cannot fetch it", branch);
    return known;
}

/* What a symbolic ref points to, after `prefix`; NULL if it is something else. */
static const char *target_of(const struct git *git, const char *ref, const char *prefix)
{
    struct error ignored;
    const char *target = git_ask(git, GIT_ARGS("symbolic-ref", "--quiet", ref), &ignored);
    return target && text_starts_with(target, prefix) ? target + strlen(prefix) : NULL;
}

const char *git_current_branch(const struct git *git)
{
    return target_of(git, "HEAD", "refs/heads/");
}

const char *git_default_branch(const struct git *git)
{
    static const char *const usual[] = { "main", "master" };
    const char *branch = target_of(git, tracking_ref(git, "HEAD"), tracking_ref(git, ""));
    for (size_t i = 0; !branch && i < COUNT(usual); i++) {
        struct error ignored;
        if (git_resolve(git, tracking_ref(git, usual[i]), &ignored) ||
            git_resolve(git, arena_printf(git->arena, "refs/heads/%s", usual[i]), &ignored))
            branch = usual[i];
    }
    return branch;
}

/* The option overrules a submodule's `ignore = all`. */
bool git_differs_from(const struct git *git, const char *commit, bool *dirty, struct error *err)
{
    struct stale_submodule stale;
    if (!submodules_find_stale(git, &stale, err))
        return false;
    const char *changes = stale.path ? stale.path : git_changed_files(git, err);
    if (changes && !*changes)
        changes = git_ask(
            git,
            GIT_ARGS("diff-tree", "--name-only", "--ignore-submodules=none", commit, "HEAD", "--"),
            err);
    *dirty = changes && *changes;
    return changes;
}

const char *git_settle(struct arena *arena, const char *revision, struct error *err)
{
    if (!revision[strspn(revision, "0123456789abcdef")] || *revision == '-')
        return revision;
    bool moves = text_starts_with(revision, "HEAD") && !isalnum((unsigned char)revision[4]);
    struct git git;
    if (!git_open(arena, ".", &git, err))
        return moves ? NULL : revision;

    const char *name = arena_copy(arena, revision, strcspn(revision, "~^"));
    const char *ref = git_ask(
        &git, GIT_ARGS("rev-parse", "--verify", "--quiet", "--symbolic-full-name", name), err);
    moves |=
        ref && (strlen(name) < strlen(revision) || (*ref && !text_starts_with(ref, "refs/tags/")));
    return moves ? git_resolve(&git, revision, err) : revision;
}

bool git_read_file(const struct git *git, const char *commit, const char *path, size_t max_bytes,
                   struct bytes *contents, struct error *err)
{
    enum {
        MODE,
        TYPE,
        BLOB,
        SIZE,
    };
    const char *whole = arena_printf(git->arena, "%s%s", git->prefix, path);
    const char *line = git_ask(git, GIT_ARGS("ls-tree", "--long", "--", commit, whole), err);
    if (!line)
        return fail(err, ERR_SYSTEM, "%s", err->message);

    struct words fields = text_split(git->arena, line, " \t");
    int64_t size;
    if (fields.count <= SIZE)
        return fail(err, ERR_NOT_FOUND, "commit %.12s has no %s", commit, whole);
    if (!text_starts_with(fields.items[MODE], "100") || !text_to_integer(fields.items[SIZE], &size))
        return fail(err, ERR_INPUT, "in commit %.12s, %s is a link or a folder, not a file", commit,
                    whole);
    if ((size_t)size > max_bytes)
        return fail(err, ERR_LIMIT, "in commit %.12s, %s is larger than the limit of %g MiB",
                    commit, whole, (double)max_bytes / (1 << 20));
    return git_run(git, GIT_ARGS("cat-file", "blob", fields.items[BLOB]), contents, err) ||
           fail(err, ERR_SYSTEM, "%s", err->message);
}
