/* Parents, ranges and merge bases. To git's walks, a commit at the edge of a shallow clone has no
 * parents, so their answers hold only if they met no such commit. Its object still names them. */
#include "runner/git/git.h"

#include "core/base/text.h"
#include "runner/git/run.h"

#include <string.h>

#define FIRST_DEEPENING 16
#define LAST_DEEPENING 4096
#define DEEPENING_FACTOR 4

/* Repairing a byte that is not UTF-8 can make three of it. */
#define MAX_DETAIL_BYTES (COMMIT_DETAILS_MAX_BYTES / 3)

bool git_parents(const struct git *git, const char *commit, struct words *parents,
                 struct error *err)
{
    static const char label[] = "\nparent ";
    *parents = (struct words){ 0 };
    const char *object = git_ask(git, GIT_ARGS("cat-file", "commit", "--", commit), err);
    if (!object)
        return false;

    /* They directly follow the first line, which names the tree. */
    const char *next = object + strcspn(object, "\n");
    while (text_starts_with(next, label)) {
        next += strlen(label);
        size_t size = strcspn(next, "\n");
        *arena_push(git->arena, parents->items, parents->count) =
            arena_copy(git->arena, next, size);
        next += size;
    }
    return true;
}

/* The commits of a range whose parents the clone has cut off. */
static bool find_cuts(const struct git *git, const char *range, struct words *cuts,
                      struct error *err)
{
    *cuts = (struct words){ 0 };
    if (!git_is_shallow(git))
        return true;
    const char *listing =
        git_ask(git, GIT_ARGS("rev-list", "--max-parents=0", "--end-of-options", range, "--"), err);
    if (!listing)
        return false;

    struct words roots = text_split(git->arena, listing, "\n");
    for (size_t i = 0; i < roots.count; i++) {
        struct words parents;
        if (!git_parents(git, roots.items[i], &parents, err))
            return false;
        if (parents.count > 0)
            *arena_push(git->arena, cuts->items, cuts->count) = roots.items[i];
    }
    return true;
}

/* Asks for the cuts themselves: the remote may never have seen the commits above them. */
static bool deepen(const struct git *git, struct words cuts, size_t depth, struct error *err)
{
    return git_fetch(git, arena_printf(git->arena, "--deepen=%zu", depth), cuts, err) ||
           fail_within(err, "this clone is shallow and cannot be deepened; check out the whole "
                            "history (on GitHub, fetch-depth: 0)");
}

/* Deepens until both histories are whole down to where they meet. */
static bool connect_histories(const struct git *git, const char *one, const char *other,
                              struct error *err)
{
    const char *range = arena_printf(git->arena, "%s...%s", one, other);
    for (size_t depth = FIRST_DEEPENING;; depth *= DEEPENING_FACTOR) {
        struct words cuts;
        if (!find_cuts(git, range, &cuts, err))
            return false;
        if (cuts.count == 0)
            return true;
        if (depth > LAST_DEEPENING)
            return fail(err, ERR_LIMIT,
                        "%.12s and %.12s do not meet within 5,000 commits of this shallow clone; "
                        "check out the whole history (on GitHub, fetch-depth: 0)",
                        one, other);
        if (!deepen(git, cuts, depth, err))
            return false;
    }
}

const char *git_merge_base(const struct git *git, const char *one, const char *other,
                           struct error *err)
{
    if (!connect_histories(git, one, other, err))
        return NULL;
    const char *base = git_ask(git, GIT_ARGS("merge-base", "--", one, other), err);
    if (!base && err->kind == ERR_NOT_FOUND)
        error_set(err, ERR_NOT_FOUND, "%.12s and %.12s have no common ancestor", one, other);
    return base;
}

bool git_deepen(const struct git *git, const char *commit, size_t depth, struct error *err)
{
    struct words cuts;
    if (!find_cuts(git, commit, &cuts, err))
        return false;
    if (cuts.count == 0)
        return true;
    struct error ignored;
    const char *ancestor = arena_printf(git->arena, "%s~%zu", commit, depth);
    return git_resolve(git, ancestor, &ignored) || deepen(git, cuts, depth, err);
}

bool git_ancestry(const struct git *git, const char *commit, size_t limit,
                  struct commit_parents **ancestry, size_t *count, struct error *err)
{
    const char *most = arena_printf(git->arena, "--max-count=%zu", limit);
    const char *listing = git_ask(
        git, GIT_ARGS("rev-list", "--parents", most, "--end-of-options", commit, "--"), err);
    if (!listing)
        return false;

    struct words lines = text_split(git->arena, listing, "\n");
    *ancestry = arena_array(git->arena, struct commit_parents, lines.count);
    *count = lines.count;
    for (size_t i = 0; i < lines.count; i++) {
        struct words ids = text_split(git->arena, lines.items[i], " ");
        struct words parents = { ids.items + 1, ids.count - 1 };
        if (parents.count == 0 && !git_parents(git, ids.items[0], &parents, err))
            return false;
        (*ancestry)[i] = (struct commit_parents){ ids.items[0], parents.items, parents.count };
    }
    return true;
}

static const char *take_line(struct arena *arena, const char **text)
{
    size_t size = strcspn(*text, "\n");
    const char *line = arena_copy(arena, *text, size);
    *text += size + ((*text)[size] == '\n');
    return line;
}

bool git_details(const struct git *git, const char *commit, struct commit_details *details,
                 struct error *err)
{
    const char *record =
        git_ask(git,
                GIT_ARGS("log", "-1", "--no-show-signature", "--encoding=UTF-8",
                         "--format=%ct%n%an%n%s", "--end-of-options", commit, "--"),
                err);
    if (!record)
        return false;
    int64_t date_s = 0;
    if (text_to_integer(take_line(git->arena, &record), &date_s) && date_s <= COMMIT_LAST_DATE_S)
        details->date_s = (size_t)MAX(date_s, 0);
    const char **texts[] = { &details->author, &details->subject };
    for (size_t i = 0; i < COUNT(texts); i++) {
        const char *line = take_line(git->arena, &record);
        *texts[i] = text_clean(git->arena, line, MIN(strlen(line), MAX_DETAIL_BYTES));
    }
    return true;
}

static struct git_commit read_commit(struct arena *arena, const char *record)
{
    const char *rest = text_clean(arena, record, strlen(record));
    struct git_commit commit = { .id = take_line(arena, &rest) };
    commit.author = take_line(arena, &rest);
    commit.subject = take_line(arena, &rest);
    commit.trailers = text_split(arena, rest, "\r\n");
    return commit;
}

bool git_log(const struct git *git, const char *base, const char *head, bool first_parents_only,
             struct git_commit **commits, size_t *count, struct error *err)
{
    *commits = NULL;
    *count = 0;
    const char *const *args = GIT_ARGS(
        "log", "-z", "--reverse", first_parents_only ? "--first-parent" : "--topo-order",
        "--no-show-signature", "--encoding=UTF-8", "--format=%H%n%an%n%s%n%(trailers:only,unfold)",
        "--end-of-options", arena_printf(git->arena, "%s..%s", base, head), "--");
    struct words records = { 0 };
    if (!connect_histories(git, base, head, err) || !git_list(git, args, &records, err))
        return false;
    for (size_t i = 0; i < records.count; i++)
        *arena_push(git->arena, *commits, *count) = read_commit(git->arena, records.items[i]);
    return true;
}
