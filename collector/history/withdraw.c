#include "collector/history/record.h"

#include "collector/base/log.h"
#include "collector/history/main_branch.h"
#include "collector/history/order.h"
#include "collector/store/ancestry.h"
#include "collector/store/findings.h"
#include "collector/store/lines.h"
#include "collector/store/retention.h"
#include "collector/store/scans.h"
#include "core/base/text.h"

#include <inttypes.h>

struct withdrawal {
    struct store *store;
    const struct submission *submission;
};

static bool is_ordered(struct store *store, const struct submission *submission,
                       const json_t *left_out, bool *ordered, struct error *err)
{
    struct ancestry ancestry;
    struct measurements all;
    if (!store_ancestry_load(store, left_out, &ancestry, err) ||
        !store_measurements(store, &submission->track.id, 1, &all, err))
        return false;
    const char *branch = submission->branch ? submission->branch : store->project.main_branch;
    *ordered = ancestry_line(&ancestry, all, branch, NULL).ordered;
    return true;
}

/* The links that only it sent go, unless its line would fall apart without them: it may have been
 * withdrawn for its times alone. */
static bool take_back_ancestry(struct store *store, const struct submission *submission,
                               struct error *err)
{
    json_t *unsent = NULL;
    bool with = false, without = false;
    bool ok = store_ancestry_disown(store, submission->id, &unsent, err) &&
              (json_array_size(unsent) == 0 ||
               (is_ordered(store, submission, NULL, &with, err) &&
                is_ordered(store, submission, unsent, &without, err) &&
                ((with && !without) || store_ancestry_remove(store, unsent, err))));
    json_decref(unsent);
    return ok;
}

/* Before the line is made anew. A scan then knows the findings again, and they keep their marks. */
static bool move_findings(struct store *store, const struct submission *submission,
                          struct error *err)
{
    const struct submission_filter filter = { .track = submission->track.id,
                                              .revision = submission->revision,
                                              .kind = submission_kind_names[SUBMISSION_HISTORY] };
    struct submission *others = NULL;
    struct stored_line stored;
    struct line near;
    size_t other_count = 0, place = SIZE_MAX;
    if (!store_submissions_list(store, &filter, &others, &other_count, err) ||
        !store_line_find(store, submission->track.id, NULL, &stored, err) ||
        !store_line_place(store, &stored, submission->revision, &place, err))
        return false;
    if (other_count > 0 || place == SIZE_MAX)
        return true;
    return store_line_part(store, &stored, place - MIN(place, 1), place + 2, &near, err) &&
           store_findings_move(store, stored.track, submission->revision,
                               place > 0 ? near.points[0] : NULL,
                               place + 1 < stored.length ? near.points[near.count - 1] : NULL, err);
}

static bool withdraw(struct db *db, void *context, struct error *err)
{
    (void)db;
    const struct withdrawal *withdrawal = context;
    const struct submission *submission = withdrawal->submission;
    struct store *store = withdrawal->store;
    int64_t track = submission->track.id;
    if (!store_project_lock(store, err) || !store_submission_remove(store, submission, err) ||
        !take_back_ancestry(store, submission, err))
        return false;

    const char *main_before = store->project.main_branch;
    if (submission->kind == SUBMISSION_HISTORY &&
        !(main_branch_reconsider(store, err) &&
          store_scans_restart(
              store, text_equal(main_before, store->project.main_branch) ? track : 0, err) &&
          move_findings(store, submission, err)))
        return false;
    return order_anew(store, 0, err) && store_track_remove_unused(store, track, err);
}

bool record_withdraw(struct store *store, const struct submission *submission, struct error *err)
{
    if (!db_transaction(store->db, withdraw, &(struct withdrawal){ store, submission }, err))
        return false;
    log_line("project %s: submission %" PRId64 " was withdrawn", store->project.slug,
             submission->id);
    return true;
}
