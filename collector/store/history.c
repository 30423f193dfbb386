#include "collector/store/history.h"

#include "collector/store/figures.h"

/* A row for each of the ids in $2, in their order. */
#define ALONG_LINE(table, condition)                                                               \
    " FROM unnest($2::bigint[]) WITH ORDINALITY AS line (id, place)"                               \
    " LEFT JOIN " table " s ON s.project_id = $1 AND " condition " ORDER BY line.place"
#define SUBMISSIONS_ALONG_LINE ALONG_LINE("submissions", "s.id = line.id")
#define SERIES_ALONG_LINE(table)                                                                   \
    ALONG_LINE(table, "s.history AND s.track_id = $3 AND s.series_id = $4"                         \
                      " AND s.submission_id = line.id")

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

bool store_ancestry_load(struct store *store, struct ancestry *ancestry, struct error *err)
{
    static const char sql[] = "SELECT revision, parent FROM commit_parents"
                              " WHERE project_id = $1 ORDER BY position, parent";
    struct rows rows;
    if (!db_query(store->db, sql, DB_ARGS(db_i64(store->project.id)), &rows, err))
        return false;
    *ancestry = (struct ancestry){ .arena = store->arena };
    for (size_t row = 0; row < rows.count; row++)
        ancestry_link(ancestry, row_text(rows, row, 0), row_text(rows, row, 1));
    return true;
}

bool store_measurements(struct store *store, const int64_t *tracks, size_t track_count,
                        struct measurements *measurements, struct error *err)
{
    static const char sql[] =
        "SELECT id, revision, coalesce(branch, $3), benchmark_version FROM submissions"
        " WHERE project_id = $1 AND track_id = ANY ($2) AND kind = 'history'"
        " ORDER BY id DESC";
    struct rows rows;
    if (!db_query(store->db, sql,
                  DB_ARGS(db_i64(store->project.id), db_ids(store->arena, tracks, track_count),
                          db_text(store->project.main_branch)),
                  &rows, err))
        return false;

    struct measurement *items = arena_array(store->arena, struct measurement, rows.count);
    for (size_t row = 0; row < rows.count; row++)
        items[row] = (struct measurement){ row_i64(rows, row, 0), row_text(rows, row, 1),
                                           row_text(rows, row, 2), row_text(rows, row, 3) };
    *measurements = (struct measurements){ items, rows.count };
    return true;
}

static struct db_arg line_ids(struct arena *arena, struct line line)
{
    int64_t *ids = arena_array(arena, int64_t, line.count);
    for (size_t i = 0; i < line.count; i++)
        ids[i] = line.points[i]->submission;
    return db_ids(arena, ids, line.count);
}

bool store_line_frames(struct store *store, struct line line, struct frame_figures **figures,
                       struct error *err)
{
    static const char sql[] = "SELECT frame" SUBMISSIONS_ALONG_LINE;
    struct rows rows;
    if (!db_query(store->db, sql, DB_ARGS(db_i64(store->project.id), line_ids(store->arena, line)),
                  &rows, err))
        return false;
    *figures = arena_array(store->arena, struct frame_figures, line.count);
    for (size_t row = 0; row < rows.count; row++)
        (*figures)[row] = row_frame_figures(store->arena, rows, row, 0);
    return true;
}

bool store_line_traits(struct store *store, struct line line, struct traits **traits,
                       struct error *err)
{
    static const char sql[] =
        "SELECT run_count, benchmark_version, md5(command), build ->> 'compiler',"
        " md5(build ->> 'flags'), build ->> 'profile_sha256', driver" SUBMISSIONS_ALONG_LINE;
    struct rows rows;
    if (!db_query(store->db, sql, DB_ARGS(db_i64(store->project.id), line_ids(store->arena, line)),
                  &rows, err))
        return false;
    *traits = arena_array(store->arena, struct traits, line.count);
    for (size_t row = 0; row < rows.count; row++) {
        (*traits)[row].run_count = (size_t)row_i64(rows, row, 0);
        for (int trait = 0; trait < TRAIT_COUNT; trait++)
            (*traits)[row].values[trait] = row_text(rows, row, trait + 1);
    }
    return true;
}

bool store_line_spreads(struct store *store, struct line line, const struct trend_subject *subject,
                        struct spread **spreads, struct error *err)
{
    static const char *const sql[] = {
        [TREND_FRAME] = "SELECT frame[$3], frame_low[$3], frame_high[$3]" SUBMISSIONS_ALONG_LINE,
        [TREND_BLOCK_TOTAL] =
            "SELECT total_ms, total_low_ms, total_high_ms" SERIES_ALONG_LINE("block_summaries"),
        [TREND_BLOCK_SELF] =
            "SELECT self_ms, self_low_ms, self_high_ms" SERIES_ALONG_LINE("block_summaries"),
        [TREND_COUNTER] = "SELECT mean, low, high" SERIES_ALONG_LINE("counter_summaries"),
    };
    struct db_arg project = db_i64(store->project.id), ids = line_ids(store->arena, line);
    struct db_args args =
        subject->kind == TREND_FRAME
            ? DB_ARGS(project, ids, db_i64((int64_t)subject->figure + 1))
            : DB_ARGS(project, ids, db_i64(subject->track), db_i64(subject->series));
    struct rows rows;
    if (!db_query(store->db, sql[subject->kind], args, &rows, err))
        return false;
    *spreads = arena_array(store->arena, struct spread, line.count);
    for (size_t row = 0; row < rows.count; row++)
        (*spreads)[row] = (struct spread){ row_figure(rows, row, 0), row_figure(rows, row, 1),
                                           row_figure(rows, row, 2) };
    return true;
}
