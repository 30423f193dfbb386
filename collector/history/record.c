#include "collector/history/record.h"

#include "collector/history/main_branch.h"
#include "collector/history/order.h"
#include "collector/store/adjustments.h"
#include "collector/store/ancestry.h"
#include "collector/store/lines.h"
#include "collector/store/runs.h"
#include "collector/store/scans.h"
#include "collector/store/summaries.h"
#include "core/base/text.h"

struct recording {
    struct store *store;
    struct upload *upload;
    struct upload_effects effects;
    bool merged_tracks;
};

static bool has_names_of(const struct track *track, const struct track *other)
{
    return text_equal(track->benchmark, other->benchmark) &&
           text_equal(track->variant, other->variant);
}

/* The oldest track takes the new names, so that links to it hold, and whatever the others have. */
static bool take_over_former_tracks(struct recording *recording, struct error *err)
{
    struct store *store = recording->store;
    struct track track = recording->upload->submission.track, *tracks = NULL;
    struct former_names former = recording->upload->former;
    size_t count = 0;
    if (!former.benchmark && !former.variant)
        return true;
    if (!store_project_lock(store, err) ||
        !store_tracks_named(store, &track, former, &tracks, &count, err))
        return false;

    recording->merged_tracks = count > 1;
    for (size_t i = 1; i < count; i++)
        if (!store_track_merge(store, tracks[i].id, tracks->id, err))
            return false;
    if (count == 0 || has_names_of(tracks, &track))
        return true;
    recording->effects.former = (struct former_names){ tracks->benchmark, tracks->variant };
    track.id = tracks->id;
    return store_track_rename(store, &track, err);
}

static bool store_contents(struct store *store, const struct upload *upload, struct error *err)
{
    const struct submission *submission = &upload->submission;
    if (!upload->created)
        return store_runs_restore(store, upload, err) && store_submission_amend(store, upload, err);
    return store_runs_insert(store, upload, err) &&
           store_summary_insert(store, submission, &upload->summary, err) &&
           (!upload->adjustment ||
            store_adjustment_insert(store, submission->track.id, submission->id, upload->adjustment,
                                    err));
}

/* It comes last, since a project's uploads take turns here. */
static bool place_in_history(struct recording *recording, struct error *err)
{
    struct store *store = recording->store;
    const struct upload *upload = recording->upload;
    const struct submission *submission = &upload->submission;
    bool is_new = upload->created && submission->kind == SUBMISSION_HISTORY, reorders = false;
    if (!store_project_lock(store, err) ||
        !store_ancestry_add(store, submission->id, upload->ancestry, &reorders, err))
        return false;

    const char *main_before = store->project.main_branch;
    if (is_new && !main_branch_notice(store, upload, err))
        return false;
    recording->effects.was_on_main = text_equal(line_key(store, submission->branch), MAIN_LINE);
    if (is_new && !store_submission_note_effects(store, submission->id, &recording->effects, err))
        return false;

    if (!text_equal(main_before, store->project.main_branch))
        return store_scans_restart(store, 0, err) && order_anew(store, 0, err);
    if (recording->merged_tracks || (!is_new && upload->rename_count > 0))
        return store_scans_restart(store, submission->track.id, err) &&
               order_anew(store, reorders ? 0 : submission->track.id, err);
    return reorders ? order_anew(store, 0, err) : !is_new || order_add(store, submission, err);
}

static bool record(struct db *db, void *context, struct error *err)
{
    (void)db;
    struct recording recording = *(struct recording *)context;
    struct store *store = recording.store;
    struct upload *upload = recording.upload;
    struct submission *submission = &upload->submission;
    bool bears_on_order =
        submission->kind == SUBMISSION_HISTORY || json_array_size(upload->ancestry) > 0;
    return store_project_ensure(store, err) && take_over_former_tracks(&recording, err) &&
           store_track_ensure(store, &submission->track, err) &&
           store_pin_add(store, submission->track.id, upload->pinned, err) &&
           store_submission_insert(store, upload, err) && store_contents(store, upload, err) &&
           (!bears_on_order || place_in_history(&recording, err));
}

bool record_upload(struct store *store, struct upload *upload, struct error *err)
{
    size_t kept = 0;
    for (size_t i = 0; i < upload->rename_count; i++)
        if (rename_is_in_effect(upload->renames + i, upload->rename_count - i, &upload->summary))
            upload->renames[kept++] = upload->renames[i];
    upload->rename_count = kept;
    return db_transaction(store->db, record, &(struct recording){ store, .upload = upload }, err);
}
