#include "collector/store/adjustments.h"

#include "collector/store/series.h"

#include <inttypes.h>
#include <math.h>

/* Single precision refuses what is nearer to zero than it can hold. */
#define LEAST_SHARE 1e-30

static bool copy_blocks(struct store *store, int64_t track, int64_t submission,
                        const struct ratios *ratios, struct error *err)
{
    struct buffer rows = { 0 };
    for (size_t i = 0; i < ratios->block_count; i++) {
        const struct block_ratio *block = &ratios->blocks[i];
        const double shares[] = { block->base_total, block->head_total, block->base_self,
                                  block->head_self };
        if (isnan(block->head_self))
            continue;
        buffer_printf(&rows, "%" PRId64 "\t%" PRId64 "\t%" PRId64 "\t%" PRId64, store->project.id,
                      submission, track,
                      series_id((struct series){ block->name.thread, block->name.path }));
        for (size_t share = 0; share < COUNT(shares); share++) {
            buffer_putc(&rows, '\t');
            db_write_figure(&rows, shares[share] < LEAST_SHARE ? 0 : shares[share]);
        }
        buffer_putc(&rows, '\n');
    }
    bool ok =
        !rows.size || db_copy(store->db, "COPY block_ratios FROM STDIN", buffer_bytes(&rows), err);
    buffer_free(&rows);
    return ok;
}

bool store_adjustment_insert(struct store *store, int64_t track, int64_t submission,
                             const struct adjustment *adjustment, struct error *err)
{
    static const char sql[] =
        "UPDATE submissions SET adjusted = true, reference = $3, change_pct = $4,"
        " reference_output = $5, is_reference = $6, step = $7, overlay = $8"
        " WHERE project_id = $1 AND id = $2";
    const struct ratios *reference = &adjustment->reference;
    const double percent[] = { reference->percent.change, reference->percent.low,
                               reference->percent.high };
    struct db_arg step = db_text(NULL);
    if (adjustment->step.base || adjustment->no_step) {
        struct codec codec = codec_writer();
        struct ratios none = { adjustment->no_step, .percent = { NAN, NAN, NAN } };
        ratios_fields(codec, adjustment->step.base ? (struct ratios *)&adjustment->step : &none);
        step = db_document(store->arena, codec.json);
    }
    return db_query(store->db, sql,
                    DB_ARGS(db_i64(store->project.id), db_i64(submission), db_text(reference->base),
                            db_figures(store->arena, percent, COUNT(percent)),
                            db_text(adjustment->reference_output),
                            db_bool(adjustment->is_reference || !reference->base), step,
                            db_text(adjustment->overlay)),
                    NULL, err) &&
           copy_blocks(store, track, submission, reference, err);
}

bool store_line_adjustments(struct store *store, struct line line,
                            struct stored_adjustment **adjustments, struct error *err)
{
    static const char columns[] = "adjusted, is_reference, reference, reference_output,"
                                  " change_pct[1], change_pct[2], change_pct[3], frame[1],"
                                  " step ->> 'base', step ->> 'change_pct' IS NOT NULL, overlay";
    struct rows rows;
    size_t *matches = NULL;
    if (!store_line_rows(store, columns, line, &rows, &matches, err))
        return false;
    *adjustments = arena_array(store->arena, struct stored_adjustment, line.count);
    for (size_t i = 0; i < line.count; i++) {
        size_t row = matches[i];
        (*adjustments)[i] = (struct stored_adjustment){
            .adjusted = row_bool(rows, row, 1),
            .is_reference = row_bool(rows, row, 2),
            .reference = row_text(rows, row, 3),
            .reference_output = row_text(rows, row, 4),
            .percent = { row_figure(rows, row, 5), row_figure(rows, row, 6),
                         row_figure(rows, row, 7) },
            .solo_ms = row_figure(rows, row, 8),
            .compared_with = row_text(rows, row, 9),
            .is_step = row_bool(rows, row, 10),
            .overlay = row_text(rows, row, 11),
        };
    }
    return true;
}

#define SELECT_FOUND                                                                               \
    " SELECT coalesce(id, 0), revision, (SELECT place FROM points WHERE project_id = $1"           \
    "  AND revision = found.revision AND track_id + 0 = $2 AND branch = '')"

static bool query_found(struct store *store, const char *sql, struct db_args args,
                        struct line *found, struct error *err)
{
    struct rows rows;
    if (!db_query(store->db, sql, args, &rows, err))
        return false;
    *found = (struct line){ 0 };
    for (size_t row = 0; row < rows.count; row++) {
        const struct measurement point = { .submission = row_i64(rows, row, 0),
                                           .revision = row_text(rows, row, 1),
                                           .place = (size_t)row_i64(rows, row, 2) };
        *arena_push(store->arena, found->points, found->count) =
            arena_copy(store->arena, &point, sizeof point);
    }
    return true;
}

bool store_references_find(struct store *store, int64_t track, struct words revisions, size_t hops,
                           struct line *found, struct error *err)
{
    /* OFFSET keeps each step a look-up by revision, whatever the statistics say. */
    static const char sql[] =
        "WITH RECURSIVE chain (id, revision, reference, hops) AS ("
        "  SELECT 0::bigint, '' COLLATE \"C\", json_array_elements_text($3) COLLATE \"C\", 0"
        "  UNION ALL SELECT best.*, hops + 1 FROM chain, LATERAL (SELECT id, revision, reference"
        "   FROM (SELECT * FROM submissions"
        "    WHERE project_id = $1 AND revision = chain.reference OFFSET 0) AS named"
        "   WHERE track_id = $2 AND kind = 'history' ORDER BY " BEST_FIRST " LIMIT 1)"
        "  AS best WHERE hops < $4::bigint)" SELECT_FOUND
        " FROM (SELECT DISTINCT id, revision FROM chain WHERE hops > 0) AS found";
    return query_found(store, sql,
                       DB_ARGS(db_i64(store->project.id), db_i64(track),
                               db_words(store->arena, revisions), db_i64((int64_t)hops)),
                       found, err);
}

bool store_references_first_use(struct store *store, int64_t track, struct line references,
                                struct line *found, struct error *err)
{
    static const char sql[] = SELECT_FOUND
        " FROM json_array_elements_text($3) WITH ORDINALITY AS named (name, number)"
        " LEFT JOIN LATERAL (SELECT id, revision FROM submissions WHERE project_id = $1"
        "  AND track_id = $2 AND reference = name COLLATE \"C\" ORDER BY id LIMIT 1)"
        " AS found ON true ORDER BY number";
    return query_found(store, sql,
                       DB_ARGS(db_i64(store->project.id), db_i64(track),
                               db_line_revisions(store->arena, references)),
                       found, err);
}
