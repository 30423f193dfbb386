#include "collector/store/lines.h"

#include "collector/store/tracks.h"
#include "core/base/json.h"
#include "core/base/text.h"

#include <inttypes.h>

#define SELECT_LINES                                                                               \
    "SELECT track_id, branch, length, ordered, adjusted, renames FROM lines WHERE project_id = $1"
#define OF_LINE " WHERE project_id = $1 AND track_id = $2 AND branch = $3"
#define SELECT_POINTS "SELECT submission_id, revision, place, depth, run_count, marks FROM points"
#define LINE_ARGS(store, stored, ...)                                                              \
    DB_ARGS(db_i64((store)->project.id), db_i64((stored)->track), db_text((stored)->branch),       \
            __VA_ARGS__)

const char *line_key(const struct store *store, const char *branch)
{
    return !branch || text_equal(branch, store->project.main_branch) ? MAIN_LINE : branch;
}

const char *line_branch_name(const struct store *store, const struct stored_line *stored)
{
    return *stored->branch ? stored->branch : store->project.main_branch;
}

static struct stored_line read_line(struct arena *arena, struct rows rows, size_t row)
{
    json_t *renames = row_json(rows, row, 5);
    struct stored_line stored = {
        .track = row_i64(rows, row, 0),
        .branch = row_text(rows, row, 1),
        .length = (size_t)row_i64(rows, row, 2),
        .ordered = row_bool(rows, row, 3),
        .adjusted = row_bool(rows, row, 4),
        .renames = line_renames_from_json(arena, renames),
    };
    json_decref(renames);
    return stored;
}

bool store_line_find(struct store *store, int64_t track, const char *branch,
                     struct stored_line *stored, struct error *err)
{
    static const char sql[] = SELECT_LINES " AND track_id = $2 AND branch = $3";
    struct rows rows;
    *stored = (struct stored_line){ track, line_key(store, branch), .ordered = true };
    if (!db_query(store->db, sql,
                  DB_ARGS(db_i64(store->project.id), db_i64(track), db_text(stored->branch)), &rows,
                  err))
        return false;
    if (rows.count == 0)
        return store_track_check(store, track, err);
    *stored = read_line(store->arena, rows, 0);
    return true;
}

bool store_lines_list(struct store *store, int64_t track, struct stored_line **lines, size_t *count,
                      struct error *err)
{
    static const char sql[] =
        SELECT_LINES " AND ($2::bigint IS NULL OR track_id = $2) ORDER BY track_id, branch";
    struct rows rows;
    if (!db_query(store->db, sql, DB_ARGS(db_i64(store->project.id), db_id(track)), &rows, err))
        return false;
    *count = rows.count;
    *lines = arena_array(store->arena, struct stored_line, rows.count);
    for (size_t row = 0; row < rows.count; row++)
        (*lines)[row] = read_line(store->arena, rows, row);
    return true;
}

static bool query_points(struct store *store, const char *sql, struct db_args args,
                         struct line *line, struct error *err)
{
    struct rows rows;
    if (!db_query(store->db, sql, args, &rows, err))
        return false;
    struct measurement *points = arena_array(store->arena, struct measurement, rows.count);
    line->points = arena_array(store->arena, const struct measurement *, rows.count);
    line->count = rows.count;
    for (size_t row = 0; row < rows.count; row++) {
        points[row] = (struct measurement){
            .submission = row_i64(rows, row, 0),
            .revision = row_text(rows, row, 1),
            .place = (size_t)row_i64(rows, row, 2),
            .depth = row_i64(rows, row, 3),
            .run_count = (size_t)row_i64(rows, row, 4),
            .marks = (unsigned)row_i64(rows, row, 5),
        };
        line->points[row] = &points[row];
    }
    return true;
}

bool store_line_part(struct store *store, const struct stored_line *stored, size_t start,
                     size_t end, struct line *line, struct error *err)
{
    static const char sql[] =
        SELECT_POINTS OF_LINE " AND place >= $4 AND place < $5 ORDER BY place";
    line->ordered = stored->ordered;
    return query_points(
        store, sql,
        LINE_ARGS(store, stored, db_i64((int64_t)start), db_i64((int64_t)MIN(end, stored->length))),
        line, err);
}

bool store_line_last(struct store *store, const struct stored_line *stored, size_t count,
                     struct line *line, struct error *err)
{
    return store_line_part(store, stored, stored->length - MIN(count, stored->length),
                           stored->length, line, err);
}

bool store_line_sample(struct store *store, const struct stored_line *stored, struct ids places,
                       struct line *line, struct error *err)
{
    static const char sql[] = SELECT_POINTS OF_LINE " AND place = ANY ($4) ORDER BY place";
    line->ordered = stored->ordered;
    return query_points(store, sql,
                        LINE_ARGS(store, stored, db_ids(store->arena, places.items, places.count)),
                        line, err);
}

bool store_line_named(struct store *store, const struct stored_line *stored, struct words revisions,
                      struct line *line, struct error *err)
{
    static const char sql[] = SELECT_POINTS
        " WHERE project_id = $1 AND track_id + 0 = $2 AND branch = $3"
        " AND revision = ANY (ARRAY(SELECT json_array_elements_text($4))) ORDER BY place";
    line->ordered = stored->ordered;
    return query_points(store, sql, LINE_ARGS(store, stored, db_words(store->arena, revisions)),
                        line, err);
}

bool store_line_place(struct store *store, const struct stored_line *stored, const char *revision,
                      size_t *place, struct error *err)
{
    static const char sql[] = "SELECT place FROM points WHERE project_id = $1"
                              " AND track_id + 0 = $2 AND branch = $3 AND revision = $4";
    struct rows rows = { 0 };
    if (revision &&
        !db_query(store->db, sql, LINE_ARGS(store, stored, db_text(revision)), &rows, err))
        return false;
    if (rows.count > 0)
        *place = (size_t)row_i64(rows, 0, 0);
    return true;
}

bool store_line_window(struct store *store, const struct stored_line *stored, const char *revision,
                       size_t count, size_t *start, struct error *err)
{
    size_t place = stored->length;
    if (!store_line_place(store, stored, revision, &place, err))
        return false;
    *start = MIN(place - MIN(place, count / 2), stored->length - MIN(count, stored->length));
    return true;
}

/* Labels have no control characters, so only a backslash means anything to COPY. */
static void write_label(struct buffer *rows, const char *label)
{
    for (const char *c = label; *c; c++) {
        if (*c == '\\')
            buffer_putc(rows, '\\');
        buffer_putc(rows, *c);
    }
}

static bool copy_points(struct store *store, const struct stored_line *stored, struct line line,
                        struct error *err)
{
    struct buffer rows = { 0 };
    for (size_t i = 0; i < line.count; i++) {
        const struct measurement *point = line.points[i];
        buffer_printf(&rows, "%" PRId64 "\t%" PRId64 "\t", store->project.id, stored->track);
        write_label(&rows, stored->branch);
        buffer_printf(&rows, "\t%zu\t%" PRId64 "\t", point->place, point->submission);
        write_label(&rows, point->revision);
        buffer_printf(&rows, "\t%" PRId64 "\t%zu\t%u\n", point->depth, point->run_count,
                      point->marks);
    }
    bool ok = !line.count || db_copy(store->db, "COPY points FROM STDIN", buffer_bytes(&rows), err);
    buffer_free(&rows);
    return ok;
}

bool store_line_write(struct store *store, const struct stored_line *stored, struct line end,
                      struct error *err)
{
    static const char sql[] =
        "WITH replaced AS (DELETE FROM points" OF_LINE " AND place >= $4),"
        " emptied AS (DELETE FROM lines" OF_LINE " AND $5 = 0)"
        " INSERT INTO lines SELECT $1, $2, $3, $5, $6, $7, $8 WHERE $5 > 0"
        " ON CONFLICT (project_id, track_id, branch)"
        " DO UPDATE SET length = $5, ordered = $6, adjusted = $7, renames = $8";
    struct db_args args = LINE_ARGS(
        store, stored, db_i64((int64_t)(stored->length - end.count)),
        db_i64((int64_t)stored->length), db_bool(stored->ordered), db_bool(stored->adjusted),
        db_document(store->arena, line_renames_to_json(&stored->renames)));
    return db_query(store->db, sql, args, NULL, err) && copy_points(store, stored, end, err);
}

bool store_main_depths(struct store *store, int64_t least, struct ids *depths, struct error *err)
{
    static const char sql[] = "SELECT DISTINCT depth FROM points"
                              " WHERE project_id = $1 AND branch = '' AND depth >= $2 ORDER BY 1";
    return store_query_ids(store, sql, least, depths, err);
}

bool store_projects_unordered(struct store *store, struct words *slugs, struct error *err)
{
    static const char sql[] =
        "SELECT DISTINCT slug FROM projects p JOIN tracks t ON t.project_id = p.id"
        " WHERE NOT EXISTS (SELECT FROM lines WHERE project_id = p.id AND track_id = t.id)"
        " AND EXISTS (SELECT FROM submissions"
        "  WHERE project_id = p.id AND track_id = t.id AND kind = 'history')";
    struct rows rows;
    if (!db_query(store->db, sql, DB_NO_ARGS, &rows, err))
        return false;
    *slugs = (struct words){ 0 };
    for (size_t row = 0; row < rows.count; row++)
        words_add(store->arena, slugs, arena_text(store->arena, row_text(rows, row, 0)));
    return true;
}
