#include "collector/history/order.h"

#include "collector/base/log.h"
#include "collector/store/ancestry.h"
#include "collector/store/lines.h"
#include "collector/store/scans.h"
#include "core/base/json.h"
#include "core/base/text.h"

#include <string.h>

static unsigned marks_between(const struct traits *before, const struct traits *after)
{
    unsigned marks = 0;
    for (enum mark_bit bit = 0; bit < MARK_SAME_BINARY; bit++)
        marks |= (unsigned)!text_equal(before->values[bit], after->values[bit]) << bit;
    const char *binary = after->values[MARK_SAME_BINARY];
    bool same = binary && text_equal(before->values[MARK_SAME_BINARY], binary);
    return marks | (unsigned)same << MARK_SAME_BINARY;
}

static bool declare_renames(struct arena *arena, struct stored_line *stored, const char *json,
                            size_t place, struct error *err)
{
    struct rename *renames = NULL;
    size_t count = 0;
    json_t *array = json ? json_loads(json, 0, NULL) : NULL;
    bool ok = renames_from_json(arena, array, &renames, &count, err);
    json_decref(array);
    for (size_t i = 0; ok && i < count; i++)
        line_renames_declare(arena, &stored->renames, renames[i], place);
    return ok;
}

/* Completes the points from `first` on, and makes them the end of `stored`. */
static bool extend(struct store *store, struct stored_line *stored, struct line line, size_t first,
                   struct error *err)
{
    struct traits *traits = NULL;
    if (!store_line_traits(store, line, &traits, err))
        return false;
    for (size_t i = first; i < line.count; i++) {
        struct measurement *point = arena_copy(store->arena, line.points[i], sizeof *point);
        line.points[i] = point;
        point->place = stored->length++;
        point->run_count = traits[i].run_count;
        point->marks |= i > 0 ? marks_between(&traits[i - 1], &traits[i]) : 0;
        stored->adjusted |= traits[i].adjusted;
        if (!declare_renames(store->arena, stored, traits[i].renames_json, point->place, err))
            return false;
    }
    return true;
}

static bool request_scan(struct store *store, const struct stored_line *stored, struct line points,
                         struct error *err)
{
    struct ids ids = { 0 };
    for (size_t i = 0; i < points.count && text_equal(stored->branch, MAIN_LINE); i++)
        *arena_push(store->arena, ids.items, ids.count) = points.points[i]->submission;
    return store_scan_request(store, stored->track, ids, err);
}

static bool same_point(const struct measurement *a, const struct measurement *b)
{
    return a->submission == b->submission && a->marks == b->marks;
}

/* Writes the line from where it first differs, and has the stretch that differs scanned. */
static bool replace(struct store *store, const struct stored_line *old, struct line line,
                    struct error *err)
{
    struct stored_line stored = { old->track, old->branch, .ordered = line.ordered };
    struct line before;
    if (!store_line_last(store, old, SIZE_MAX, &before, err) ||
        !extend(store, &stored, line, 0, err))
        return false;

    size_t shorter = MIN(line.count, before.count), kept = 0, start = 0, same_end = 0;
    while (start < shorter && same_point(line.points[start], before.points[start]))
        start++;
    while (kept < start && line.points[kept]->depth == before.points[kept]->depth)
        kept++;
    while (start + same_end < shorter && same_point(line.points[line.count - 1 - same_end],
                                                    before.points[before.count - 1 - same_end]))
        same_end++;
    return store_line_write(store, &stored, line_part(line, kept, line.count), err) &&
           request_scan(store, &stored, line_part(line, start, line.count - same_end + 1), err);
}

/* A commit of the main branch, from any track, or NULL. With it, a track that has not been measured
 * since the branch was renamed keeps its line. */
static bool find_main_tip(struct store *store, const char **revision, struct error *err)
{
    const struct submission_filter filter = { .kind = submission_kind_names[SUBMISSION_HISTORY],
                                              .branch = store->project.main_branch,
                                              .page.rows = 1 };
    struct submission *newest = NULL;
    size_t count = 0;
    bool ok = store_submissions_list(store, &filter, &newest, &count, err);
    *revision = ok && count ? newest->revision : NULL;
    return ok;
}

static bool order_track(struct store *store, struct ancestry *ancestry, int64_t track,
                        const char *main_tip, struct error *err)
{
    struct measurements all;
    struct stored_line *lines = NULL;
    size_t line_count = 0;
    if (!store_measurements(store, &track, 1, &all, err) ||
        !store_lines_list(store, track, &lines, &line_count, err))
        return false;

    /* Those that are stored, the main one, and those of the submissions. */
    struct table seen = { 0 };
    for (size_t i = 0; i <= line_count + all.count; i++) {
        struct stored_line old = { track, .branch = MAIN_LINE };
        if (i < line_count)
            old = lines[i];
        else if (i > line_count)
            old.branch = line_key(store, all.items[i - line_count - 1].branch);
        size_t count = seen.count;
        if (table_intern(store->arena, &seen, old.branch, strlen(old.branch) + 1) != count)
            continue;

        /* A stored line may have the name that has since become the main one. */
        struct line line = { 0 };
        if (!text_equal(old.branch, store->project.main_branch))
            line = ancestry_line(ancestry, all, line_branch_name(store, &old),
                                 *old.branch ? NULL : main_tip);
        if (!replace(store, &old, line, err))
            return false;
    }
    return true;
}

bool order_anew(struct store *store, int64_t track, struct error *err)
{
    struct ancestry ancestry;
    struct track *tracks = NULL;
    size_t count = 0;
    const char *main_tip = NULL;
    if (!store_ancestry_load(store, NULL, &ancestry, err) ||
        !store_tracks_list(store, &tracks, &count, err) || !find_main_tip(store, &main_tip, err))
        return false;
    for (size_t i = 0; i < count; i++)
        if ((!track || tracks[i].id == track) &&
            !order_track(store, &ancestry, tracks[i].id, main_tip, err))
            return false;
    return true;
}

/* Orders only what lies between the submission and the points of the line. `*pair` gets the last
 * point and the submission if that is all that would change, and stays empty otherwise. */
static bool follow(struct store *store, const struct stored_line *stored,
                   const struct submission *submission, struct line *pair, struct error *err)
{
    struct line last;
    struct ancestry ancestry;
    struct measurements near;
    bool whole = false;
    *pair = (struct line){ 0 };
    if (!store_line_last(store, stored, 1, &last, err) ||
        !store_history_since_points(store, stored->track, stored->branch, submission->revision,
                                    &ancestry, &near, &whole, err))
        return false;
    if (last.count == 0 || !whole)
        return true;

    /* A revision number has no link that would lead to the last point. */
    const struct measurement *tip = last.points[0];
    struct measurement *items = arena_array(store->arena, struct measurement, near.count + 1);
    memcpy(items, near.items, near.count * sizeof *items);
    items[near.count] = *tip;
    items[near.count].branch = line_branch_name(store, stored);
    struct line line =
        ancestry_line(&ancestry, (struct measurements){ items, near.count + 1 },
                      submission->branch ? submission->branch : store->project.main_branch,
                      *stored->branch ? NULL : submission->revision);

    /* A merge also reaches older points. It might join another tip of the line, or bring back
     * commits that a force-push dropped. */
    bool follows = line.ordered && line.count >= 2 && (stored->ordered || line.count == 2) &&
                   line.points[0]->submission == tip->submission &&
                   line.points[line.count - 1]->submission == submission->id;
    for (size_t i = 1; follows && i + 1 < line.count; i++) {
        size_t place = SIZE_MAX;
        if (!store_line_place(store, stored, line.points[i]->revision, &place, err))
            return false;
        follows = place < tip->place;
    }
    if (follows) {
        line.points[1] = line.points[line.count - 1];
        *pair = line_part(line, 0, 2);
    }
    return true;
}

bool order_continues_main(struct store *store, const struct submission *submission, bool *continues,
                          struct error *err)
{
    struct stored_line stored;
    struct line pair = { 0 };
    bool ok = store_line_find(store, submission->track.id, NULL, &stored, err) &&
              follow(store, &stored, submission, &pair, err);
    *continues = pair.count > 0;
    return ok;
}

bool order_add(struct store *store, const struct submission *submission, struct error *err)
{
    struct stored_line stored;
    struct line pair;
    bool may_be_on_main = false;
    if (!store_line_find(store, submission->track.id, submission->branch, &stored, err) ||
        !follow(store, &stored, submission, &pair, err) ||
        (*stored.branch &&
         !store_commit_has_child(store, submission->revision, &may_be_on_main, err)))
        return false;
    if (pair.count == 0 || may_be_on_main)
        return order_anew(store, submission->track.id, err);
    return extend(store, &stored, pair, 1, err) &&
           store_line_write(store, &stored, line_last(pair, 1), err) &&
           request_scan(store, &stored, line_last(pair, 1), err);
}

static bool order_project(struct db *db, void *context, struct error *err)
{
    (void)db;
    struct store *store = context;
    return store_project_find(store, err) && store_project_lock(store, err) &&
           order_anew(store, 0, err);
}

bool order_missing(struct arena *arena, struct db *db, struct error *err)
{
    struct words slugs;
    bool ok = store_projects_unordered(&(struct store){ .db = db, .arena = arena }, &slugs, err);
    for (size_t i = 0; ok && i < slugs.count; i++) {
        struct arena scratch = { 0 };
        struct store store = { db, &scratch, .project.slug = slugs.items[i] };
        log_line("putting the commits of %s in order", slugs.items[i]);
        ok = db_transaction(db, order_project, &store, err);
        db_forget(db);
        arena_free(&scratch);
    }
    return ok;
}
