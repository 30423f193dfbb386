#include "collector/store/summaries.h"

#include "core/base/json.h"
#include "core/base/text.h"
#include "core/run/path.h"
#include "core/run/sections.h"
#include "core/stats/sample.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#define BATCH_BYTES ((size_t)1 << 20)

/* Looks up each summary's name. The LIMIT keeps it a look-up however stale the statistics are. */
#define WITH_NAMES                                                                                 \
    " s, LATERAL (SELECT thread, name FROM series WHERE project_id = $1 AND track_id = s.track_id" \
    "  AND history = s.history AND id = s.series_id LIMIT 1) AS named"                             \
    " WHERE s.project_id = $1 AND s.submission_id = $2"

static void add_name(json_t *names, struct series series)
{
    json_array_append_new(names, json_pack("[I, o, o]", (json_int_t)series_id(series),
                                           json_text(series.thread), json_text(series.name)));
}

static bool insert_names(struct store *store, const struct submission *submission,
                         const struct summary *summary, struct error *err)
{
    /* Sorted, or two uploads that bring the same new names could deadlock. */
    static const char sql[] =
        "INSERT INTO series (project_id, track_id, history, id, thread, name, first_submission_id)"
        " SELECT $1, $2, $3, (entry ->> 0)::bigint, entry ->> 1, entry ->> 2, $5"
        " FROM json_array_elements($4) AS entry ORDER BY 4 ON CONFLICT DO NOTHING";
    json_t *names = json_array();
    for (size_t i = 0; i < summary->block_count; i++)
        add_name(names, (struct series){ summary->blocks[i].thread, summary->blocks[i].path });
    for (size_t i = 0; i < summary->counter_count; i++)
        add_name(names, (struct series){ NULL, summary->counters[i].name });
    struct db_args args = DB_ARGS(db_i64(store->project.id), db_i64(submission->track.id),
                                  db_bool(submission->kind == SUBMISSION_HISTORY),
                                  db_json(store->arena, names), db_i64(submission->id));
    json_decref(names);
    return db_query(store->db, sql, args, NULL, err);
}

/* Three columns: the median, the lowest and the highest. */
static void write_spread(struct buffer *row, const double *values, size_t count)
{
    static const double shares[] = { 0.5, 0, 1 };
    for (size_t i = 0; i < COUNT(shares); i++) {
        buffer_putc(row, '\t');
        db_write_figure(row, sample_quantile(values, count, shares[i]));
    }
}

static void write_runs(struct buffer *row, const double *values, size_t count)
{
    buffer_putc(row, '\t');
    db_write_figures(row, values, count);
}

static void write_block(struct buffer *row, const struct summary *summary, size_t index)
{
    const struct block_summary *block = &summary->blocks[index];
    buffer_printf(row, "%" PRId64 "\t%d", series_id((struct series){ block->thread, block->path }),
                  block->wait);
    write_spread(row, block->values[BLOCK_TOTAL_MS], summary->run_count);
    write_spread(row, block->values[BLOCK_SELF_MS], summary->run_count);
    for (enum block_measure measure = 0; measure < BLOCK_MEASURE_COUNT; measure++)
        write_runs(row, block->values[measure], summary->run_count);
}

static void write_counter(struct buffer *row, const struct summary *summary, size_t index)
{
    const struct counter_summary *counter = &summary->counters[index];
    buffer_printf(row, "%" PRId64, series_id((struct series){ NULL, counter->name }));
    write_spread(row, counter->values[COUNTER_MEAN], summary->run_count);
    for (enum counter_measure measure = 0; measure < COUNTER_MEASURE_COUNT; measure++)
        write_runs(row, counter->values[measure], summary->run_count);
}

/* Each row is `key`, and then what `write` adds. */
static bool copy_rows(struct db *db, const char *sql, const char *key,
                      void (*write)(struct buffer *, const struct summary *, size_t),
                      const struct summary *summary, size_t count, struct error *err)
{
    bool ok = true;
    struct buffer batch = { 0 };
    for (size_t i = 0; ok && i < count; i++) {
        buffer_puts(&batch, key);
        write(&batch, summary, i);
        buffer_putc(&batch, '\n');
        if (batch.size >= BATCH_BYTES || i + 1 == count) {
            ok = db_copy(db, sql, buffer_bytes(&batch), err);
            buffer_truncate(&batch, 0);
        }
    }
    buffer_free(&batch);
    return ok;
}

/* "run_total_ms, run_self_ms, ...": for each measure, the column with its value in each run. */
static const char *run_columns(struct arena *arena, const char *const *names, size_t count)
{
    return arena_printf(arena, "run_%s",
                        text_join(arena, (struct words){ (const char **)names, count }, ", run_"));
}

/* It has no calls, so that measure keeps a section's warmup in frames. */
static void add_as_block(struct arena *arena, struct summary *summary, const char *role,
                         const char *name, double *ms, size_t warmup_frames)
{
    double *frames = arena_array(arena, double, summary->run_count);
    for (size_t run = 0; run < summary->run_count; run++)
        frames[run] = (double)warmup_frames;
    if (!isnan(sample_median(ms, summary->run_count)))
        summary->blocks[summary->block_count++] = (struct block_summary){
            role,
            path_join(arena, NULL, name),
            false,
            { [BLOCK_TOTAL_MS] = ms,
              [BLOCK_SELF_MS] = ms,
              [BLOCK_CALLS] = frames,
              [BLOCK_WARMUP_SELF_MS] = arena_array(arena, double, summary->run_count) },
        };
}

/* As rows of blocks, sections and loadings get trends, adjusted times and a history of noise. A
 * thread of the program's that has their role's name is left out. */
static const struct summary *with_sections(struct arena *arena, const struct summary *summary)
{
    struct summary *all = arena_copy(arena, summary, sizeof *summary);
    all->blocks =
        arena_array(arena, struct block_summary,
                    summary->block_count + summary->section_count + summary->loading_count);
    all->block_count = 0;
    for (size_t i = 0; i < summary->block_count; i++)
        if (!role_is_of_sections(summary->blocks[i].thread))
            all->blocks[all->block_count++] = summary->blocks[i];
    for (size_t i = 0; i < summary->section_count; i++) {
        const struct section_summary *one = &summary->sections[i];
        add_as_block(arena, all, SECTION_ROLE, one->name,
                     figures_column(arena, one->runs, summary->run_count, FIGURE(mean_ms)),
                     one->warmup_frames);
    }
    for (size_t i = 0; i < summary->loading_count; i++)
        add_as_block(arena, all, LOADING_ROLE, summary->loadings[i].name, summary->loadings[i].ms,
                     0);
    return all;
}

bool store_summary_insert(struct store *store, const struct submission *submission,
                          const struct summary *summary, struct error *err)
{
    summary = with_sections(store->arena, summary);
    const char *blocks = arena_printf(
        store->arena,
        "COPY block_summaries (project_id, submission_id, track_id, history, series_id, wait,"
        " total_ms, total_low_ms, total_high_ms, self_ms, self_low_ms, self_high_ms,"
        " %s) FROM STDIN",
        run_columns(store->arena, block_measure_names, BLOCK_MEASURE_COUNT));
    const char *counters = arena_printf(
        store->arena,
        "COPY counter_summaries (project_id, submission_id, track_id, history, series_id,"
        " mean, low, high, %s) FROM STDIN",
        run_columns(store->arena, counter_measure_names, COUNTER_MEASURE_COUNT));
    const char *key =
        arena_printf(store->arena, "%" PRId64 "\t%" PRId64 "\t%" PRId64 "\t%d\t", store->project.id,
                     submission->id, submission->track.id, submission->kind == SUBMISSION_HISTORY);
    return insert_names(store, submission, summary, err) &&
           copy_rows(store->db, blocks, key, write_block, summary, summary->block_count, err) &&
           copy_rows(store->db, counters, key, write_counter, summary, summary->counter_count, err);
}

static bool load_blocks(struct store *store, int64_t submission, struct summary *summary,
                        struct error *err)
{
    const char *sql =
        arena_printf(store->arena, "SELECT thread, name, wait, %s FROM block_summaries" WITH_NAMES,
                     run_columns(store->arena, block_measure_names, BLOCK_MEASURE_COUNT));
    struct rows rows;
    if (!db_query(store->db, sql, DB_ARGS(db_i64(store->project.id), db_i64(submission)), &rows,
                  err))
        return false;

    summary->blocks = arena_array(store->arena, struct block_summary, rows.count);
    for (size_t row = 0; row < rows.count; row++) {
        struct block_summary *block = &summary->blocks[summary->block_count];
        block->thread = row_text(rows, row, 0);
        block->path = row_text(rows, row, 1);
        block->wait = row_bool(rows, row, 2);
        for (int measure = 0; measure < BLOCK_MEASURE_COUNT; measure++)
            block->values[measure] =
                row_figures(store->arena, rows, row, 3 + measure, summary->run_count);
        summary->block_count += !role_is_of_sections(block->thread);
        if (text_equal(block->thread, SECTION_ROLE))
            *arena_push(store->arena, summary->sections,
                        summary->section_count) = (struct section_summary){
                .name = path_unescape(store->arena, block->path),
                .warmup_frames = (size_t)block->values[BLOCK_CALLS][0],
                .frame.mean_ms = sample_median(block->values[BLOCK_SELF_MS], summary->run_count),
            };
    }
    qsort(summary->blocks, summary->block_count, sizeof *summary->blocks, block_summary_compare);
    return true;
}

static bool load_counters(struct store *store, int64_t submission, struct summary *summary,
                          struct error *err)
{
    const char *sql = arena_printf(
        store->arena,
        "SELECT name, %s FROM counter_summaries" WITH_NAMES " ORDER BY name COLLATE \"C\"",
        run_columns(store->arena, counter_measure_names, COUNTER_MEASURE_COUNT));
    struct rows rows;
    if (!db_query(store->db, sql, DB_ARGS(db_i64(store->project.id), db_i64(submission)), &rows,
                  err))
        return false;

    summary->counter_count = rows.count;
    summary->counters = arena_array(store->arena, struct counter_summary, rows.count);
    for (size_t row = 0; row < rows.count; row++) {
        struct counter_summary *counter = &summary->counters[row];
        counter->name = row_text(rows, row, 0);
        for (int measure = 0; measure < COUNTER_MEASURE_COUNT; measure++)
            counter->values[measure] =
                row_figures(store->arena, rows, row, 1 + measure, summary->run_count);
    }
    return true;
}

bool store_summary_load(struct store *store, const struct submission *submission,
                        const struct stored_run *runs, struct summary *summary, struct error *err)
{
    *summary = (struct summary){
        .run_count = submission->run_count,
        .warmup_frames = submission->warmup_frames,
        .frame = submission->frame,
        .runs = arena_array(store->arena, struct frame_figures, submission->run_count),
    };
    for (size_t i = 0; i < submission->run_count; i++)
        summary->runs[i] = runs[i].frame;
    return load_blocks(store, submission->id, summary, err) &&
           load_counters(store, submission->id, summary, err);
}
