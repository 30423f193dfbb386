#include "collector/store/history.h"

#include "collector/store/figures.h"

#include <math.h>

#define OF_SUBMISSIONS " FROM submissions WHERE project_id = $1 AND id = ANY ($2)"
#define OF_SERIES " WHERE project_id = $1 AND track_id = $2 AND series_id = $3 AND history"

#define NO_ROW SIZE_MAX

const char *const trait_names[TRAIT_COUNT] = {
    "benchmark_version", "command", "compiler", "flags", "profile", "driver",
};

bool store_ancestry_add(struct store *store, const json_t *commits, struct error *err)
{
    /* Sorted, or two uploads that share commits could deadlock. */
    static const char sql[] =
        "INSERT INTO commit_parents (project_id, revision, parent, position)"
        " SELECT $1, entry ->> 'commit', parent, place - 1"
        " FROM jsonb_array_elements($2) AS entry,"
        "  jsonb_array_elements_text(entry -> 'parents') WITH ORDINALITY AS listed (parent, place)"
        " ORDER BY 2, 3, 4 ON CONFLICT DO NOTHING";
    if (json_array_size(commits) == 0)
        return true;
    return db_query(store->db, sql,
                    DB_ARGS(db_i64(store->project.id), db_json(store->arena, commits)), NULL, err);
}

void rows_link(struct ancestry *ancestry, struct rows rows)
{
    for (size_t row = 0; row < rows.count; row++)
        if (row_text(rows, row, 1))
            ancestry_link(ancestry, row_text(rows, row, 0), row_text(rows, row, 1));
}

struct measurements rows_measurements(struct arena *arena, struct rows rows)
{
    struct measurement *items = arena_array(arena, struct measurement, rows.count);
    for (size_t row = 0; row < rows.count; row++)
        items[row] = (struct measurement){ row_i64(rows, row, 0), row_text(rows, row, 1),
                                           row_text(rows, row, 2), row_text(rows, row, 3) };
    return (struct measurements){ items, rows.count };
}

bool store_ancestry_load(struct store *store, struct ancestry *ancestry, struct error *err)
{
    static const char sql[] = "SELECT revision, parent FROM commit_parents"
                              " WHERE project_id = $1 ORDER BY position, parent";
    struct rows rows;
    if (!db_query(store->db, sql, DB_ARGS(db_i64(store->project.id)), &rows, err))
        return false;
    *ancestry = (struct ancestry){ .arena = store->arena };
    rows_link(ancestry, rows);
    return true;
}

bool store_measurements(struct store *store, const int64_t *tracks, size_t track_count,
                        struct measurements *measurements, struct error *err)
{
    static const char sql[] = "SELECT " MEASUREMENT_COLUMNS " FROM submissions"
                              " WHERE project_id = $1 AND track_id = ANY ($2) AND kind = 'history'"
                              " ORDER BY id DESC";
    struct rows rows;
    if (!db_query(store->db, sql,
                  DB_ARGS(db_i64(store->project.id), db_ids(store->arena, tracks, track_count),
                          db_text(store->project.main_branch)),
                  &rows, err))
        return false;
    *measurements = rows_measurements(store->arena, rows);
    return true;
}

bool store_history_near(struct store *store, int64_t track, const json_t *starts, size_t reach,
                        struct ancestry *ancestry, struct measurements *measurements, bool *whole,
                        struct error *err)
{
    /* Breadth first. OFFSET keeps each step a look-up, whatever the statistics say. */
    static const char links[] =
        "WITH RECURSIVE reached (revision) AS ("
        "  SELECT json_array_elements_text($2) COLLATE \"C\""
        "  UNION SELECT parent FROM reached, LATERAL (SELECT parent FROM commit_parents"
        "   WHERE project_id = $1 AND revision = reached.revision OFFSET 0) AS link)"
        " SELECT revision, parent FROM (SELECT revision FROM reached LIMIT $3) AS near"
        " LEFT JOIN LATERAL (SELECT parent, position FROM commit_parents"
        "  WHERE project_id = $1 AND revision = near.revision OFFSET 0) AS link ON true"
        " ORDER BY position, parent";
    static const char measured[] =
        "SELECT " MEASUREMENT_COLUMNS " FROM ("
        "  SELECT id, revision, branch, benchmark_version"
        "  FROM (SELECT json_array_elements_text($4) AS name) AS near, LATERAL (SELECT * FROM"
        "   submissions WHERE project_id = $1 AND revision = near.name COLLATE \"C\" OFFSET 0) AS s"
        "  WHERE track_id = $2 AND kind = 'history'"
        "  UNION (SELECT id, revision, branch, benchmark_version FROM submissions"
        "   WHERE project_id = $1 AND track_id = $2 AND kind = 'history'"
        "   AND revision_number(revision) <= (SELECT max(revision_number(name))"
        "    FROM json_array_elements_text($4) AS name)"
        "   ORDER BY revision_number(revision) DESC LIMIT $5)) AS found ORDER BY id DESC";
    struct db_arg project = db_i64(store->project.id), limit = db_i64((int64_t)reach);
    struct rows parents, submissions;
    if (!db_query(store->db, links, DB_ARGS(project, db_json(store->arena, starts), limit),
                  &parents, err))
        return false;

    json_t *near = json_array();
    for (size_t row = 0; row < parents.count; row++)
        json_array_append_new(near, json_string(row_text(parents, row, 0)));
    struct db_args args = DB_ARGS(project, db_i64(track), db_text(store->project.main_branch),
                                  db_json(store->arena, near), limit);
    json_decref(near);
    if (!db_query(store->db, measured, args, &submissions, err))
        return false;

    *ancestry = (struct ancestry){ .arena = store->arena };
    rows_link(ancestry, parents);
    *measurements = rows_measurements(store->arena, submissions);
    *whole = parents.count < reach && submissions.count < reach;
    return true;
}

struct db_arg db_line_ids(struct arena *arena, struct line line)
{
    int64_t *ids = arena_array(arena, int64_t, line.count);
    for (size_t i = 0; i < line.count; i++)
        ids[i] = line.points[i]->submission;
    return db_ids(arena, ids, line.count);
}

/* For each point of the line, the row whose first column is its submission, or NO_ROW. A join
 * would do this too, but with a quadratic plan whenever the table's statistics are stale. */
static size_t *match_rows(struct arena *arena, struct line line, struct rows rows)
{
    struct table places = { 0 };
    size_t *matches = arena_array(arena, size_t, line.count);
    for (size_t i = 0; i < line.count; i++) {
        table_intern(arena, &places, &line.points[i]->submission, sizeof(int64_t));
        matches[i] = NO_ROW;
    }
    for (size_t row = 0, place = 0; row < rows.count; row++) {
        int64_t submission = row_i64(rows, row, 0);
        if (table_find(&places, &submission, sizeof submission, &place))
            matches[place] = row;
    }
    return matches;
}

/* Like match_rows, for a query of the line's submissions that must find them all. */
static bool query_line(struct store *store, const char *sql, struct line line, struct rows *rows,
                       size_t **matches, struct error *err)
{
    if (!db_query(store->db, sql,
                  DB_ARGS(db_i64(store->project.id), db_line_ids(store->arena, line)), rows, err))
        return false;
    *matches = match_rows(store->arena, line, *rows);
    return rows->count == line.count ||
           fail(err, ERR_UNAVAILABLE, "a submission was removed while it was being read");
}

bool store_line_frames(struct store *store, struct line line, struct frame_figures **figures,
                       struct error *err)
{
    struct rows rows;
    size_t *matches = NULL;
    if (!query_line(store, "SELECT id, frame" OF_SUBMISSIONS, line, &rows, &matches, err))
        return false;
    *figures = arena_array(store->arena, struct frame_figures, line.count);
    for (size_t i = 0; i < line.count; i++)
        (*figures)[i] = row_frame_figures(store->arena, rows, matches[i], 1);
    return true;
}

bool store_line_traits(struct store *store, struct line line, struct traits **traits,
                       struct error *err)
{
    static const char sql[] =
        "SELECT id, run_count, benchmark_version, hashtextextended(command, 0)::text,"
        " build ->> 'compiler', hashtextextended(build ->> 'flags', 0)::text,"
        " build ->> 'profile_sha256', driver,"
        " hardware, host" OF_SUBMISSIONS;
    struct rows rows;
    size_t *matches = NULL;
    if (!query_line(store, sql, line, &rows, &matches, err))
        return false;
    *traits = arena_array(store->arena, struct traits, line.count);
    for (size_t i = 0; i < line.count; i++) {
        (*traits)[i].run_count = (size_t)row_i64(rows, matches[i], 1);
        for (int trait = 0; trait < TRAIT_COUNT; trait++)
            (*traits)[i].values[trait] = row_text(rows, matches[i], trait + 2);
        (*traits)[i].hardware = row_text(rows, matches[i], TRAIT_COUNT + 2);
        (*traits)[i].host = row_text(rows, matches[i], TRAIT_COUNT + 3);
    }
    return true;
}

bool store_line_spreads(struct store *store, struct line line, const struct trend_subject *subject,
                        struct spread **spreads, struct error *err)
{
    static const char *const sql[] = {
        [TREND_FRAME] = "SELECT id, frame[$3], frame_low[$3], frame_high[$3]" OF_SUBMISSIONS,
        [TREND_BLOCK_TOTAL] = "SELECT submission_id, total_ms, total_low_ms, total_high_ms"
                              " FROM block_summaries" OF_SERIES,
        [TREND_BLOCK_SELF] = "SELECT submission_id, self_ms, self_low_ms, self_high_ms"
                             " FROM block_summaries" OF_SERIES,
        [TREND_COUNTER] = "SELECT submission_id, mean, low, high FROM counter_summaries" OF_SERIES,
    };
    struct db_arg project = db_i64(store->project.id);
    struct db_args args = subject->kind == TREND_FRAME
                              ? DB_ARGS(project, db_line_ids(store->arena, line),
                                        db_i64((int64_t)subject->figure + 1))
                              : DB_ARGS(project, db_i64(subject->track), db_i64(subject->series));
    struct rows rows;
    if (!db_query(store->db, sql[subject->kind], args, &rows, err))
        return false;

    const size_t *matches = match_rows(store->arena, line, rows);
    *spreads = arena_array(store->arena, struct spread, line.count);
    for (size_t i = 0; i < line.count; i++) {
        size_t row = matches[i];
        (*spreads)[i] = (struct spread){ NAN, NAN, NAN };
        if (row != NO_ROW)
            (*spreads)[i] = (struct spread){ row_figure(rows, row, 1), row_figure(rows, row, 2),
                                             row_figure(rows, row, 3) };
    }
    return true;
}
