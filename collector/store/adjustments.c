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
        " reference_output = $5, is_reference = $6, step = $7 WHERE project_id = $1 AND id = $2";
    const struct ratios *reference = &adjustment->reference;
    const double percent[] = { reference->percent.change, reference->percent.low,
                               reference->percent.high };
    struct db_arg step = db_text(NULL);
    if (adjustment->step.base) {
        struct codec codec = codec_writer();
        ratios_fields(codec, (struct ratios *)&adjustment->step);
        step = db_document(store->arena, codec.json);
    }
    return db_query(store->db, sql,
                    DB_ARGS(db_i64(store->project.id), db_i64(submission), db_text(reference->base),
                            db_figures(store->arena, percent, COUNT(percent)),
                            db_text(adjustment->reference_output),
                            db_bool(adjustment->is_reference || !reference->base), step),
                    NULL, err) &&
           copy_blocks(store, track, submission, reference, err);
}

bool store_line_adjustments(struct store *store, struct line line,
                            struct stored_adjustment **adjustments, struct error *err)
{
    static const char columns[] = "adjusted, is_reference, reference, reference_output,"
                                  " change_pct[1], change_pct[2], change_pct[3], step, frame[1]";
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
            .step_json = row_text(rows, row, 8),
            .solo_ms = row_figure(rows, row, 9),
        };
    }
    return true;
}

bool store_reference_find(struct store *store, int64_t track, const char *revision,
                          struct measurement *found, bool *withdrawn, struct error *err)
{
    static const char sql[] =
        "SELECT id, revision, withdrawn, (SELECT place FROM points WHERE project_id = $1"
        "  AND revision = s.revision AND track_id + 0 = $2 AND branch = '') FROM ("
        " (SELECT id, revision, false AS withdrawn FROM submissions WHERE project_id = $1"
        "  AND revision = $3 AND track_id + 0 = $2 AND kind = 'history'"
        "  ORDER BY adjusted DESC, id DESC LIMIT 1)"
        " UNION ALL (SELECT id, revision, true FROM submissions"
        "  WHERE project_id = $1 AND track_id = $2 AND reference = $3 ORDER BY id LIMIT 1)"
        ") AS s ORDER BY withdrawn LIMIT 1";
    struct rows rows;
    if (!db_query(store->db, sql,
                  DB_ARGS(db_i64(store->project.id), db_i64(track), db_text(revision)), &rows, err))
        return false;
    if (rows.count == 0)
        return fail(err, ERR_UNAVAILABLE, "a submission was removed while it was being read");
    *found = (struct measurement){ .submission = row_i64(rows, 0, 0),
                                   .revision = row_text(rows, 0, 1),
                                   .place = (size_t)row_i64(rows, 0, 3) };
    *withdrawn = row_bool(rows, 0, 2);
    return true;
}
