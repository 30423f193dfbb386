#include "runner/bisect/range.h"

#include "core/base/text.h"

static bool refuse_order(const char *good, const char *bad, struct error *err)
{
    return fail(err, ERR_USAGE, "%.100s does not come after %.100s; give the older revision first",
                bad, good);
}

static bool list_commits(const struct git *git, const char *good, const char *bad,
                         struct range *range, struct error *err)
{
    const char *first = git_obtain(git, good, err);
    const char *last = first ? git_obtain(git, bad, err) : NULL;
    struct git_commit *later;
    if (!last || !git_log(git, first, last, true, &later, &range->last, err))
        return false;
    if (range->last == 0)
        return refuse_order(good, bad, err);

    struct words parents;
    if (!git_parents(git, later->id, &parents, err))
        return false;
    if (parents.count == 0)
        return fail(err, ERR_INPUT, "the first parents of %.100s never meet %.100s", bad, good);

    struct git_commit *commits = arena_array(git->arena, struct git_commit, range->last + 1);
    commits[0].id = parents.items[0];
    for (size_t i = 0; i < range->last; i++)
        commits[i + 1] = later[i];
    range->commits = commits;
    range->moved = !text_equal(commits[0].id, first);
    return true;
}

static bool list_builds(struct arena *arena, const char *command, const char *folder,
                        int64_t last_number, struct range *range, struct error *err)
{
    if (!listing_get(arena, command, folder, range->first_number + 1, last_number, &range->listed,
                     err))
        return false;
    range->last = range->listed.count;
    return range->last > 0 ||
           fail(err, ERR_NOT_FOUND, "\"revisions\" lists none after %jd and up to %jd",
                (intmax_t)range->first_number, (intmax_t)last_number);
}

bool range_open(struct arena *arena, const struct config *config, struct origin *origin,
                const char *good, const char *bad, struct range *range, struct error *err)
{
    *range = (struct range){ 0 };
    int64_t last_number;
    if (origin->fetch && text_to_integer(good, &range->first_number) &&
        text_to_integer(bad, &last_number) && range->first_number >= 0) {
        if (last_number <= range->first_number)
            return refuse_order(good, bad, err);
        range->last = (size_t)(last_number - range->first_number);
        return !config->revisions ||
               list_builds(arena, config->revisions, origin->folder, last_number, range, err);
    }

    struct git *git = arena_new(arena, struct git);
    if (git_open(arena, origin->folder, git, err)) {
        origin->git = git;
        return list_commits(git, good, bad, range, err);
    }
    if (err->kind != ERR_NOT_FOUND)
        return false;
    return fail(err, ERR_USAGE,
                "%s. Without git, the two are revision numbers, and " CONFIG_FILE
                " has a \"fetch\" command",
                err->message);
}

const char *range_revision(struct arena *arena, const struct range *range, size_t position)
{
    if (range->commits)
        return range->commits[position].id;
    if (range->listed.count && position > 0)
        return arena_printf(arena, "%jd", (intmax_t)range->listed.items[position - 1].number);
    return arena_printf(arena, "%jd", (intmax_t)range->first_number + (intmax_t)position);
}

struct commit_details range_details(const struct range *range, size_t position)
{
    if (range->commits)
        return (struct commit_details){ range->commits[position].subject,
                                        .author = range->commits[position].author };
    return range->listed.count && position > 0 ? range->listed.items[position - 1].details
                                               : (struct commit_details){ 0 };
}
