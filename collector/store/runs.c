#include "collector/store/runs.h"

#include "collector/store/figures.h"
#include "collector/store/objects.h"
#include "core/run/file.h"

#include <inttypes.h>

#define PIECE_BYTES ((size_t)4 << 20)

static bool insert_outline(struct store *store, const struct upload *upload, size_t index,
                           struct error *err)
{
    static const char sql[] =
        "INSERT INTO runs (project_id, submission_id, number, frame_count, file_bytes, frame,"
        " outline) VALUES ($1, $2, $3, $4, $5, $6, $7)";
    struct run outline = run_outline(&upload->runs[index]);
    struct buffer encoded = { 0 };
    bool ok = run_encode(&outline, &encoded, err) &&
              db_query(store->db, sql,
                       DB_ARGS(db_i64(store->project.id), db_i64(upload->submission.id),
                               db_i64((int64_t)index + 1), db_i64((int64_t)outline.frame_count),
                               db_i64((int64_t)upload->files[index].size),
                               db_frame_figures(store->arena, &upload->summary.runs[index]),
                               db_bytes(buffer_bytes(&encoded))),
                       NULL, err);
    buffer_free(&encoded);
    return ok;
}

static bool insert_pieces(struct store *store, const struct upload *upload, size_t index,
                          struct error *err)
{
    static const char sql[] = "INSERT INTO run_pieces (project_id, submission_id, number, piece,"
                              " data) VALUES ($1, $2, $3, $4, $5)";
    struct bytes file = upload->files[index];
    for (size_t start = 0; start < file.size; start += PIECE_BYTES) {
        struct bytes piece = { file.data + start, MIN(PIECE_BYTES, file.size - start) };
        if (!db_query(store->db, sql,
                      DB_ARGS(db_i64(store->project.id), db_i64(upload->submission.id),
                              db_i64((int64_t)index + 1), db_i64((int64_t)(start / PIECE_BYTES)),
                              db_bytes(piece)),
                      NULL, err))
            return false;
    }
    return true;
}

bool store_runs_insert(struct store *store, const struct upload *upload, struct error *err)
{
    for (size_t i = 0; i < upload->summary.run_count; i++)
        if (!insert_outline(store, upload, i, err) || !insert_pieces(store, upload, i, err))
            return false;
    return true;
}

bool store_runs_restore(struct store *store, const struct upload *upload, struct error *err)
{
    static const char sql[] = "UPDATE submissions SET has_raw = true, restored_at = now()"
                              " WHERE project_id = $1 AND id = $2 AND NOT has_raw RETURNING id";
    struct rows rows;
    if (!db_query(store->db, sql, DB_ARGS(db_i64(store->project.id), db_i64(upload->submission.id)),
                  &rows, err))
        return false;
    for (size_t i = 0; rows.count > 0 && i < upload->summary.run_count; i++)
        if (!insert_pieces(store, upload, i, err))
            return false;
    return true;
}

bool store_runs_list(struct store *store, const struct submission *submission,
                     struct stored_run **runs, struct error *err)
{
    static const char sql[] =
        "SELECT frame_count, file_bytes, frame, NOT EXISTS (SELECT FROM run_pieces p"
        "  WHERE p.project_id = $1 AND p.submission_id = $2 AND p.number = r.number)"
        " FROM runs r WHERE project_id = $1 AND submission_id = $2 ORDER BY number";
    struct rows rows;
    if (!db_query(store->db, sql, DB_ARGS(db_i64(store->project.id), db_i64(submission->id)), &rows,
                  err))
        return false;
    if (rows.count != submission->run_count)
        return fail(err, ERR_SYSTEM, "submission %" PRId64 " has lost runs", submission->id);

    *runs = arena_array(store->arena, struct stored_run, rows.count);
    for (size_t row = 0; row < rows.count; row++)
        (*runs)[row] = (struct stored_run){
            .frame_count = (size_t)row_i64(rows, row, 0),
            .file_bytes = (size_t)row_i64(rows, row, 1),
            .frame = row_frame_figures(store->arena, rows, row, 2),
            .expired = row_bool(rows, row, 3),
        };
    return true;
}

bool store_run_file(struct store *store, int64_t submission, int64_t number, struct spool *spool,
                    struct error *err)
{
    static const char sql[] =
        "SELECT data, object FROM run_pieces"
        " WHERE project_id = $1 AND submission_id = $2 AND number = $3::bigint AND piece = $4";
    struct buffer piece = { 0 };
    int64_t index = 0;
    bool ok = true;
    for (; ok; index++) {
        ok = store_piece_read(
            store, sql,
            DB_ARGS(db_i64(store->project.id), db_i64(submission), db_i64(number), db_i64(index)),
            &piece, err);
        if (!ok || piece.size == 0)
            break;
        ok = spool_append(spool, buffer_bytes(&piece), err);
    }
    buffer_free(&piece);
    return ok && (index > 0 || store_run_outline(store, submission, number, spool, err));
}

bool store_run_outline(struct store *store, int64_t submission, int64_t number, struct spool *spool,
                       struct error *err)
{
    static const char sql[] =
        "SELECT outline FROM runs"
        " WHERE project_id = $1 AND submission_id = $2 AND number = $3::bigint";
    struct bytes outline;
    if (!db_query_bytes(store->db, sql,
                        DB_ARGS(db_i64(store->project.id), db_i64(submission), db_i64(number)),
                        &outline, err))
        return false;
    if (outline.size == 0)
        return fail(err, ERR_NOT_FOUND, "there is no run %" PRId64 " of submission %" PRId64,
                    number, submission);
    return spool_append(spool, outline, err);
}
