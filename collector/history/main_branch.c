#include "collector/history/main_branch.h"

#include "collector/history/order.h"
#include "core/base/text.h"

#define LEAST_DOUBT 1
#define USUAL_NAME_DOUBT 3
#define NO_HISTORY_DOUBT 100

/* NULL is history that names no branch. */
static const char *const likeliest[] = { "main", "master", "trunk", NULL };

static size_t doubt_of(const char *branch)
{
    size_t rank = 0;
    while (rank < COUNT(likeliest) && !text_equal(branch, likeliest[rank]))
        rank++;
    return LEAST_DOUBT + rank;
}

/* A likelier name replaces the guess. So does one that is known to be a main branch's, if its
 * commit follows the last of the main line: the branch has been renamed. */
bool main_branch_notice(struct store *store, const struct upload *upload, struct error *err)
{
    const char *branch = upload->submission.branch;
    size_t doubt = upload->claims_main && branch ? LEAST_DOUBT : doubt_of(branch);
    bool replaces = doubt < store->project.main_branch_doubt;
    if (!replaces && doubt <= USUAL_NAME_DOUBT && !text_equal(branch, store->project.main_branch) &&
        !order_continues_main(store, &upload->submission, &replaces, err))
        return false;
    return !replaces ||
           store_project_guess_branch(store, branch ? branch : likeliest[0],
                                      MIN(doubt, store->project.main_branch_doubt), err);
}

bool main_branch_reconsider(struct store *store, struct error *err)
{
    const char *branch = NULL;
    bool found = false;
    if (!store_last_main_branch(store, &branch, &found, err))
        return false;
    return text_equal(branch, store->project.main_branch) ||
           store_project_guess_branch(store, branch ? branch : likeliest[0],
                                      found ? doubt_of(branch) : NO_HISTORY_DOUBT, err);
}
