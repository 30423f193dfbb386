#include "collector/store/submissions.h"

#include "collector/store/figures.h"
#include "core/base/text.h"
#include "core/run/file.h"
#include "core/run/identity.h"

#include <inttypes.h>
#include <math.h>
#include <sodium.h>
#include <string.h>

/* Labels are never empty and hold no zero byte, and the files' hashes are of one size, so two
 * different uploads cannot run together into the same bytes. Ancestry is not part of it. */
static void make_digest(const struct upload *upload, uint8_t *digest, size_t size)
{
    const struct submission *submission = &upload->submission;
    char warmup[32];
    snprintf(warmup, sizeof warmup, "%zu", upload->summary.warmup_frames);
    const char *const labels[] = {
        submission->track.benchmark,
        submission->track.variant,
        submission->track.machine,
        submission_kind_names[submission->kind],
        submission->revision,
        submission->branch,
        submission->pull_request,
        submission->benchmark_version,
        warmup,
    };

    crypto_generichash_state state;
    crypto_generichash_init(&state, NULL, 0, size);
    for (size_t i = 0; i < COUNT(labels); i++) {
        const char *label = labels[i] ? labels[i] : "";
        crypto_generichash_update(&state, (const uint8_t *)label, strlen(label) + 1);
    }
    for (size_t i = 0; i < upload->summary.run_count; i++) {
        struct bytes hash = run_file_hash(upload->files[i]);
        crypto_generichash_update(&state, hash.data, hash.size);
    }
    crypto_generichash_final(&state, digest, size);
}

static const char *hardware_of(struct arena *arena, const struct machine *machine)
{
    const char *quota = machine->cpu_quota > 0
                            ? arena_printf(arena, " under a quota of %.3g", machine->cpu_quota)
                            : "";
    return arena_printf(arena, "%s, %zu cores%s, %s, %s", text_printable(arena, machine->cpu),
                        machine->cores, quota, text_printable(arena, machine->gpu),
                        text_printable(arena, machine->os));
}

static struct db_arg db_renames(struct arena *arena, const struct upload *upload)
{
    return upload->rename_count
               ? db_document(arena, renames_to_json(upload->renames, upload->rename_count))
               : db_text(NULL);
}

/* Of two uploads with one digest, the second waits here until the first commits or gives up. */
bool store_submission_insert(struct store *store, struct upload *upload, struct error *err)
{
    static const char insert[] =
        "INSERT INTO submissions (project_id, digest, track_id, kind, revision, branch,"
        " pull_request, benchmark_version, run_count, warmup_frames, frame, frame_low, frame_high,"
        " build, command, driver, policy, budgets, hardware, host, renames, pinned, subject,"
        " author, committed_at)"
        " VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14, $15, $16,"
        " $17, $18, $19, $20, $21, $22, $23, $24, to_timestamp($25))"
        " ON CONFLICT (project_id, digest) DO NOTHING RETURNING id";
    static const char find[] = "SELECT id FROM submissions WHERE project_id = $1 AND digest = $2";

    uint8_t hash[crypto_generichash_BYTES];
    make_digest(upload, hash, sizeof hash);
    struct bytes digest = { hash, sizeof hash };
    struct submission *submission = &upload->submission;
    const struct summary *summary = &upload->summary;
    const struct run *first = &upload->runs[0];
    json_t *build = build_to_json(&first->build);
    struct db_args args = DB_ARGS(
        db_i64(store->project.id), db_bytes(digest), db_i64(submission->track.id),
        db_text(submission_kind_names[submission->kind]), db_text(submission->revision),
        db_text(submission->branch), db_text(submission->pull_request),
        db_text(submission->benchmark_version), db_i64((int64_t)summary->run_count),
        db_i64((int64_t)summary->warmup_frames), db_frame_figures(store->arena, &summary->frame),
        db_frame_extremes(store->arena, summary, fmin),
        db_frame_extremes(store->arena, summary, fmax), db_json(store->arena, build),
        db_text(first->command), db_text(first->machine.driver),
        upload->policy ? db_json(store->arena, upload->policy) : db_text(NULL),
        upload->budgets ? db_json(store->arena, upload->budgets) : db_text(NULL),
        db_text(hardware_of(store->arena, &first->machine)), db_text(first->machine.host),
        db_renames(store->arena, upload), db_text(upload->pinned), db_text(upload->details.subject),
        db_text(upload->details.author), db_id((int64_t)upload->details.date_s));
    json_decref(build);

    struct rows rows;
    if (!db_query(store->db, insert, args, &rows, err))
        return false;
    upload->created = rows.count > 0;
    if (!upload->created &&
        !db_query(store->db, find, DB_ARGS(db_i64(store->project.id), db_bytes(digest)), &rows,
                  err))
        return false;
    submission->id = row_i64(rows, 0, 0);
    return true;
}

bool store_submission_note_effects(struct store *store, int64_t id,
                                   const struct upload_effects *effects, struct error *err)
{
    static const char sql[] =
        "UPDATE submissions SET was_on_main = $3, former_benchmark = $4, former_variant = $5"
        " WHERE project_id = $1 AND id = $2";
    return db_query(store->db, sql,
                    DB_ARGS(db_i64(store->project.id), db_i64(id), db_bool(effects->was_on_main),
                            db_text(effects->former.benchmark), db_text(effects->former.variant)),
                    NULL, err);
}

bool store_submission_amend(struct store *store, const struct upload *upload, struct error *err)
{
    static const char sql[] =
        "UPDATE submissions SET renames = coalesce($3, renames), pinned = coalesce($4, pinned)"
        " WHERE project_id = $1 AND id = $2";
    return db_query(store->db, sql,
                    DB_ARGS(db_i64(store->project.id), db_i64(upload->submission.id),
                            db_renames(store->arena, upload), db_text(upload->pinned)),
                    NULL, err);
}

bool store_last_main_branch(struct store *store, const char **branch, bool *found,
                            struct error *err)
{
    static const char sql[] =
        "SELECT branch FROM submissions WHERE project_id = $1 AND kind = 'history'"
        " ORDER BY was_on_main DESC, branch IS NULL, id DESC LIMIT 1";
    struct rows rows;
    if (!db_query(store->db, sql, DB_ARGS(db_i64(store->project.id)), &rows, err))
        return false;
    *found = rows.count > 0;
    *branch = *found ? row_text(rows, 0, 0) : NULL;
    return true;
}

static struct submission read_submission(struct arena *arena, struct rows rows, size_t row)
{
    struct submission submission = {
        .id = row_i64(rows, row, 0),
        .track = { row_i64(rows, row, 1), row_text(rows, row, 2), row_text(rows, row, 3),
                   row_text(rows, row, 4) },
        .revision = row_text(rows, row, 6),
        .branch = row_text(rows, row, 7),
        .pull_request = row_text(rows, row, 8),
        .benchmark_version = row_text(rows, row, 9),
        .created_at = row_text(rows, row, 10),
        .run_count = (size_t)row_i64(rows, row, 11),
        .warmup_frames = (size_t)row_i64(rows, row, 12),
        .frame = row_frame_figures(arena, rows, row, 13),
        .build_json = row_text(rows, row, 14),
        .budgets_json = row_text(rows, row, 15),
    };
    for (enum submission_kind kind = 0; kind < SUBMISSION_KIND_COUNT; kind++)
        if (text_equal(row_text(rows, row, 5), submission_kind_names[kind]))
            submission.kind = kind;
    return submission;
}

bool store_submissions_list(struct store *store, const struct submission_filter *filter,
                            struct submission **submissions, size_t *count, struct error *err)
{
    static const char sql[] =
        "SELECT s.id, t.id, benchmark, variant, machine, kind, revision, branch, pull_request,"
        " benchmark_version, rfc3339(created_at), run_count, warmup_frames, frame, build,"
        " coalesce(budgets, '[]')"
        " FROM submissions s JOIN tracks t ON t.project_id = s.project_id AND t.id = s.track_id"
        " WHERE s.project_id = $1"
        " AND ($2::bigint[] IS NULL OR s.id = ANY ($2))"
        " AND ($3::bigint IS NULL OR track_id = $3)"
        " AND ($4::bigint IS NULL OR s.id < $4)"
        " AND ($5::text IS NULL OR revision = $5)"
        " AND ($6::text IS NULL OR kind = $6)"
        " AND ($7::text IS NULL OR branch = $7 OR (branch IS NULL AND kind = 'history' AND $7 = "
        "$8))"
        " AND ($9::text IS NULL OR pull_request = $9)"
        " ORDER BY s.id DESC LIMIT $10";
    struct db_arg ids =
        filter->ids ? db_ids(store->arena, filter->ids, filter->id_count) : db_text(NULL);
    struct rows rows;
    if (!db_query(store->db, sql,
                  DB_ARGS(db_i64(store->project.id), ids, db_id(filter->track),
                          db_id(filter->page.before), db_text(filter->revision),
                          db_text(filter->kind), db_text(filter->branch),
                          db_text(store->project.main_branch), db_text(filter->pull_request),
                          db_id((int64_t)filter->page.rows)),
                  &rows, err))
        return false;

    *count = rows.count;
    *submissions = arena_array(store->arena, struct submission, rows.count);
    for (size_t row = 0; row < rows.count; row++)
        (*submissions)[row] = read_submission(store->arena, rows, row);
    return true;
}

bool store_submission_get(struct store *store, int64_t id, struct submission *submission,
                          struct error *err)
{
    struct submission_filter filter = { .ids = &id, .id_count = 1 };
    struct submission *found = NULL;
    size_t count = 0;
    if (!store_submissions_list(store, &filter, &found, &count, err))
        return false;
    if (count == 0)
        return fail(err, ERR_NOT_FOUND, "the project has no submission %" PRId64, id);
    *submission = found[0];
    return true;
}

bool store_submission_policy(struct store *store, int64_t id, struct policy *policy,
                             struct error *err)
{
    static const char sql[] = "SELECT policy FROM submissions"
                              " WHERE project_id = $1 AND id = $2 AND policy IS NOT NULL";
    struct rows rows;
    if (!db_query(store->db, sql, DB_ARGS(db_i64(store->project.id), db_i64(id)), &rows, err))
        return false;
    json_t *object = rows.count ? row_json(rows, 0, 0) : NULL;
    bool ok = policy_from_json(store->arena, object, policy, err);
    json_decref(object);
    return ok;
}
