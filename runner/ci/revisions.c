#include "runner/ci/revisions.h"

#include "core/base/json.h"
#include "core/base/text.h"
#include "runner/git/submodules.h"

const char *const base_reason_names[BASE_REASON_COUNT] = {
    [BASE_GIVEN] = "given",
    [BASE_FIRST_PARENT] = "first_parent",
    [BASE_MERGE_BASE] = "merge_base",
    [BASE_STATED] = "stated",
};

struct search {
    const struct revisions_options *options;
    const struct forge *forge;
    const struct git *git;
    struct revisions *found;
    const char *main_branch;
    bool on_heads_word; /* only head's framegate.yml says that this is the main branch */
};

static const char *either(const char *preferred, const char *fallback)
{
    return preferred ? preferred : fallback;
}

static bool in_ci(const struct forge *forge)
{
    return forge->system != FORGE_NONE;
}

static bool is_proposal(const struct forge *forge)
{
    return forge->event == EVENT_PULL_REQUEST || forge->event == EVENT_MERGE_QUEUE;
}

static bool find_head(const struct search *search, struct error *err)
{
    const struct revisions_options *options = search->options;
    const struct forge *forge = search->forge;
    const struct git *git = search->git;
    struct revisions *found = search->found;

    found->pull_request = either(options->pull_request, forge->pull_request);
    found->branch = either(options->branch, forge->branch);
    found->commit = either(options->commit, forge->commit);
    if (!git)
        return true;

    /* What a CI system calls the local branch says nothing about what it is building. */
    if (!found->branch && !in_ci(forge))
        found->branch = git_current_branch(git);
    found->commit = git_resolve(git, either(options->commit, "HEAD"), err);
    if (!found->commit || !git_differs_from(git, found->commit, &found->dirty, err))
        return false;
    const char *checked_out = git_resolve(git, "HEAD", err);
    return !found->dirty || options->allow_dirty || text_equal(found->commit, checked_out) ||
           fail(err, ERR_USAGE, "--commit names %.12s, but %.12s is checked out", found->commit,
                checked_out ? checked_out : "nothing");
}

static const char *merge_base_with_branch(const struct search *search, const char *branch,
                                          struct error *err)
{
    const struct git *git = search->git;

    /* An agent's clone may be stale, and may also have lost its right to fetch. */
    const char *tip = in_ci(search->forge) ? git_branch_tip(git, branch, true, err) : NULL;
    if (!tip)
        tip = git_branch_tip(git, branch, false, err);
    return tip ? git_merge_base(git, search->found->commit, tip, err) : NULL;
}

/* A job that a comment or a button starts is said to be on the main branch, whatever it goes on to
 * check out. Filing that as history would also pass it unjudged. */
static bool has_left_main(const struct search *search)
{
    const struct revisions *found = search->found;
    const char *announced = search->forge->commit;
    if (!search->git || search->options->branch || !announced ||
        text_equal(announced, found->commit))
        return false;
    struct error unknown;
    const char *shared = merge_base_with_branch(search, search->main_branch, &unknown);
    return !text_equal(shared, found->commit);
}

/* A checkout moves no submodule unless it is told to, so an agent keeps those of its last job. The
 * base's are checked out afresh, and a change to one would be compared with itself. */
static bool check_submodules(const struct git *git, struct error *err)
{
    struct stale_submodule stale;
    if (!submodules_find_stale(git, &stale, err))
        return false;
    if (!stale.path)
        return true;
    const char *path = text_printable(git->arena, stale.path);
    if (text_equal(stale.found, stale.wanted))
        return fail(err, ERR_INPUT,
                    "tracked files in submodule %s differ from the commit's; restore them with "
                    "`git submodule update --init --recursive --checkout --force`, or give "
                    "--allow-dirty",
                    path);
    return fail(err, ERR_INPUT,
                "submodule %s is at %.12s, but the commit has it at %.12s; run "
                "`git submodule update --init --recursive --checkout` after the checkout",
                path, stale.found, stale.wanted);
}

static bool choose_purpose(const struct search *search, struct error *err)
{
    const struct revisions_options *options = search->options;
    const struct forge *forge = search->forge;
    struct revisions *found = search->found;

    bool compares = found->pull_request || is_proposal(forge) || options->base ||
                    options->base_branch || options->base_folder;
    if (options->history && compares)
        return fail(err, ERR_USAGE,
                    "--history does not go with a pull request, a merge queue or a base");
    if (in_ci(forge) && !compares && !options->history && !found->branch &&
        forge->event != EVENT_TAG)
        return fail(err, ERR_USAGE,
                    "the CI system does not say what this job builds; give --branch or "
                    "--pull-request");

    bool on_main = in_ci(forge) && !compares && text_equal(found->branch, search->main_branch);
    if (on_main && !options->history && has_left_main(search)) {
        on_main = false;
        found->branch = NULL;
    }
    found->on_main_branch = text_equal(found->branch, search->main_branch);
    found->history = options->history || on_main;
    found->recorded = in_ci(forge) || options->history || options->pull_request || options->commit;
    if (found->recorded && !found->commit)
        return fail(err, ERR_USAGE,
                    "there is no git repository here; name the revision with --commit");
    bool wrongly_dirty = found->recorded && found->dirty && !options->allow_dirty;
    if (wrongly_dirty && !check_submodules(search->git, err))
        return false;
    if (wrongly_dirty && found->history)
        return fail(err, ERR_INPUT,
                    "tracked files differ from commit %s, so their times are not its history; "
                    "restore them, or give --allow-dirty",
                    found->commit);
    return true;
}

/* A pull request's own head may be a merge too, of the target into it, and its first parent is then
 * the previous push. So two parents prove nothing: the CI system has to vouch for the merge. */
static bool is_merge_build(const struct forge *forge, const char *commit, struct words parents)
{
    if (!is_proposal(forge) || parents.count != 2)
        return false;
    if (forge->event == EVENT_MERGE_QUEUE)
        return true;
    if (text_equal(commit, forge->head_commit) || text_equal(parents.items[0], forge->head_commit))
        return false;
    return text_equal(parents.items[1], forge->head_commit) ||
           (forge->merge_build && text_equal(commit, forge->commit));
}

/* When a job is run again after the merge, the branch holds the commit itself; and the branch may
 * be gone. What the CI system stated then stands in for it. */
static const char *find_merge_base(const struct search *search, const char *stated,
                                   struct error *err)
{
    const char *commit = search->found->commit;
    const char *base = merge_base_with_branch(search, search->found->base_branch, err);
    if (!stated || (base && !text_equal(base, commit)))
        return base;
    const char *tip = git_obtain(search->git, stated, err);
    return tip ? git_merge_base(search->git, commit, tip, err) : NULL;
}

static bool find_base_in_git(const struct search *search, const char *stated, struct error *err)
{
    const struct git *git = search->git;
    struct revisions *found = search->found;
    struct words parents;
    if (!git_parents(git, found->commit, &parents, err))
        return false;

    if (search->options->base) {
        found->base_reason = BASE_GIVEN;
        found->base = git_obtain(git, search->options->base, err);
    } else if (is_merge_build(search->forge, found->commit, parents)) {
        found->base_reason = BASE_FIRST_PARENT;
        found->base = git_obtain(git, parents.items[0], err);
    } else if (search->forge->event == EVENT_MERGE_QUEUE && stated) {
        /* The queue rebased or squashed onto those ahead, which the branch does not have yet. */
        found->base_reason = BASE_STATED;
        found->base = git_obtain(git, stated, err);
    } else {
        found->base_reason = BASE_MERGE_BASE;
        found->base = find_merge_base(search, stated, err);
    }
    return found->base != NULL;
}

static bool find_base(const struct search *search, struct error *err)
{
    const struct revisions_options *options = search->options;
    const struct forge *forge = search->forge;
    struct revisions *found = search->found;
    const char *stated = is_proposal(forge) ? forge->base_commit : NULL;
    found->base_branch = either(options->base_branch, forge->target_branch);

    if (!search->git) {
        found->base = either(options->base, stated);
        found->base_reason = options->base ? BASE_GIVEN : stated ? BASE_STATED : BASE_NONE;
        return found->base || options->base_folder ||
               fail(err, ERR_USAGE,
                    "there is no git repository here; give --base or --base-dir to compare, or "
                    "--history to measure");
    }

    if (found->pull_request && !found->base_branch && !options->base && search->on_heads_word)
        return fail(err, ERR_USAGE,
                    "the pull request's target is not known, and its own \"main_branch\" cannot "
                    "choose its base; give --base-branch");
    found->base_branch = either(found->base_branch, search->main_branch);
    found->usual_base_branch =
        !options->main_branch && text_equal(found->base_branch, search->main_branch);
    if (find_base_in_git(search, stated, err))
        return true;
    found->base_reason = BASE_NONE;
    return (options->base_folder && !options->base) ||
           fail_within(err, "cannot find the base, which --base or --base-branch can name");
}

bool revisions_find(const struct revisions_options *options, const struct forge *forge,
                    const struct git *git, struct revisions *revisions, struct error *err)
{
    *revisions = (struct revisions){ 0 };
    const char *usual = forge->default_branch;
    if (!usual && git)
        usual = git_default_branch(git);
    usual = either(options->main_branch, either(usual, "main"));

    const char *chosen = either(options->main_branch, either(options->heads_main_branch, usual));
    struct search search = { options, forge, git, revisions, chosen, !text_equal(chosen, usual) };
    return find_head(&search, err) && choose_purpose(&search, err) &&
           (revisions->history || find_base(&search, err)) &&
           label_check("commit", revisions->commit, err) &&
           label_check("base", revisions->base, err) &&
           label_check("pull request", revisions->pull_request, err);
}

json_t *revisions_to_json(const struct revisions *revisions)
{
    return json_pack("{s:b, s:b, s:b, s:o, s:o, s:o, s:o, s:o, s:o}", "history", revisions->history,
                     "recorded", revisions->recorded, "dirty", revisions->dirty, "commit",
                     json_text(revisions->commit), "branch", json_text(revisions->branch),
                     "pull_request", json_text(revisions->pull_request), "base",
                     json_text(revisions->base), "base_branch", json_text(revisions->base_branch),
                     "base_reason", json_text(base_reason_names[revisions->base_reason]));
}
