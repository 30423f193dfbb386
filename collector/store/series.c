#include "collector/store/series.h"

#include "core/base/json.h"
#include "core/base/text.h"
#include "core/run/path.h"

#include <endian.h>
#include <inttypes.h>
#include <math.h>
#include <string.h>

/* A longer line, or a single series, is read by series. A short line may be spread over all of
 * history, and is read by submission. */
#define SHORT_LINE_POINTS 64

int64_t series_id(struct series series)
{
    /* No block has a thread without a name. */
    return (int64_t)block_key(series.thread ? series.thread : "", series.name);
}

json_t *series_to_json(struct series series)
{
    json_t *id = json_sprintf("%" PRId64, series_id(series)), *name = json_text(series.name);
    if (!series.thread)
        return json_pack("{s:o, s:o}", "id", id, "name", name);
    return json_pack("{s:o, s:o, s:o}", "id", id, "thread", json_text(series.thread), "path", name);
}

int series_compare(const void *left, const void *right)
{
    const struct series *a = left, *b = right;
    if (a->thread && b->thread)
        return block_order(a->thread, a->name, b->thread, b->name);
    if (a->thread || b->thread)
        return a->thread ? -1 : 1;
    return strcmp(a->name, b->name);
}

/* The two are matched here, since a join gets a quadratic plan whenever statistics are stale. */
bool store_series_list(struct store *store, int64_t track, int64_t latest,
                       struct listed_series **listed, size_t *count, struct error *err)
{
    static const char held[] =
        "SELECT series_id, wait, total_ms FROM block_summaries"
        "  WHERE project_id = $1 AND submission_id = $2"
        " UNION ALL SELECT series_id, false, 'Infinity' FROM counter_summaries"
        "  WHERE project_id = $1 AND submission_id = $2 ORDER BY total_ms DESC LIMIT $3";
#define NAMES                                                                                      \
    "SELECT id, thread, name FROM series WHERE project_id = $1 AND track_id = $2 AND history"
    static const char named[] =
        NAMES " AND id = ANY ($3) UNION ALL (" NAMES " ORDER BY first_submission_id DESC LIMIT $4)";
#undef NAMES
    struct arena *arena = store->arena;
    struct db_arg project = db_i64(store->project.id), limit = db_i64(SERIES_MAX_LISTED);
    struct rows own, names;
    if (!db_query(store->db, held, DB_ARGS(project, db_i64(latest), limit), &own, err))
        return false;
    struct table numbers = { 0 };
    int64_t *ids = arena_array(arena, int64_t, own.count);
    for (size_t row = 0; row < own.count; row++) {
        ids[row] = row_i64(own, row, 0);
        table_intern(arena, &numbers, &ids[row], sizeof *ids);
    }
    if (!db_query(store->db, named,
                  DB_ARGS(project, db_i64(track), db_ids(arena, ids, own.count), limit), &names,
                  err))
        return false;

    *count = 0;
    *listed = arena_array(arena, struct listed_series, names.count);
    bool *is_listed = arena_array(arena, bool, own.count + names.count);
    for (size_t row = 0; row < names.count; row++) {
        size_t number =
            table_intern(arena, &numbers, &(int64_t){ row_i64(names, row, 0) }, sizeof *ids);
        if (is_listed[number] || number >= SERIES_MAX_LISTED)
            continue;
        is_listed[number] = true;
        (*listed)[(*count)++] =
            (struct listed_series){ { row_text(names, row, 1), row_text(names, row, 2) },
                                    number < own.count,
                                    number < own.count && row_bool(own, number, 1) };
    }
    return true;
}

bool store_series_lost(struct store *store, int64_t earlier, int64_t later, bool *lost,
                       struct error *err)
{
#define SERIES_OF(submission)                                                                      \
    "(SELECT series_id FROM block_summaries WHERE project_id = $1 AND submission_id = " submission \
    " UNION ALL SELECT series_id FROM counter_summaries"                                           \
    " WHERE project_id = $1 AND submission_id = " submission ")"
    static const char sql[] = SERIES_OF("$2") " EXCEPT " SERIES_OF("$3") " LIMIT 1";
#undef SERIES_OF
    struct rows rows;
    if (!db_query(store->db, sql,
                  DB_ARGS(db_i64(store->project.id), db_i64(earlier), db_i64(later)), &rows, err))
        return false;
    *lost = rows.count > 0;
    return true;
}

/* The seven digits that single precision holds, without the tail that widening gave them. */
static double to_single_digits(double number)
{
    double scale = 1;
    while (number > 0 && number * scale < 1e6)
        scale *= 10;
    return round(number * scale) / scale;
}

static void unpack_readings(struct bytes packed, bool is_single, struct series_reading *readings)
{
    uint64_t words[5];
    _Static_assert(sizeof words == sizeof *readings, "a reading is five words, as it is packed");
    for (size_t i = 0; i < packed.size / sizeof words; i++) {
        memcpy(words, packed.data + i * sizeof words, sizeof words);
        for (size_t word = 0; word < COUNT(words); word++)
            words[word] = be64toh(words[word]);
        memcpy(&readings[i], words, sizeof words);
        struct spread *spread = &readings[i].spread;
        if (is_single)
            *spread =
                (struct spread){ to_single_digits(spread->value), to_single_digits(spread->low),
                                 to_single_digits(spread->high) };
    }
}

bool store_series_readings(struct store *store, struct arena *arena, int64_t track,
                           struct line line, enum reading_kind kind, struct ids series,
                           struct series_reading **readings, size_t *count, struct error *err)
{
    static const struct {
        const char *table, *value, *low, *high, *condition;
    } kinds[READING_KIND_COUNT] = {
        { "block_summaries", "total_ms", "total_low_ms", "total_high_ms", "history" },
        { "block_summaries", "self_ms", "self_low_ms", "self_high_ms", "history" },
        { "counter_summaries", "mean", "low", "high", "history" },
        { "block_ratios", "head_total", "base_total", "0", "true" },
        { "block_ratios", "head_self", "base_self", "0", "true" },
    };
    int64_t lowest = INT64_MAX, highest = 0;
    for (size_t i = 0; i < line.count; i++) {
        lowest = MIN(lowest, line.points[i]->submission);
        highest = MAX(highest, line.points[i]->submission);
    }

    /* "+ 0" keeps a list a filter: as a key it would cost a search for each row. OFFSET keeps each
     * submission a look-up, whatever the statistics say. */
    const char *rows =
        line.count <= SHORT_LINE_POINTS && series.count > 1
            ? arena_printf(arena,
                           "unnest($6::bigint[]) AS point, LATERAL (SELECT * FROM %s"
                           " WHERE project_id = $1 AND submission_id = point OFFSET 0) AS held"
                           " WHERE series_id = ANY ($3)",
                           kinds[kind].table)
            : arena_printf(arena,
                           "%s WHERE project_id = $1 AND %s AND series_id = ANY ($3)"
                           " AND ($6::bigint[] IS NULL OR submission_id + 0 = ANY ($6))",
                           kinds[kind].table, kinds[kind].condition);
    const char *sql = arena_printf(
        arena,
        "SELECT string_agg(int8send(series_id) || int8send(submission_id) || float8send(%s)"
        " || float8send(%s) || float8send(%s), '')"
        " FROM %s AND track_id = $2 AND submission_id BETWEEN $4 AND $5",
        kinds[kind].value, kinds[kind].low, kinds[kind].high, rows);
    struct bytes packed = { 0 };
    if (series.count > 0 && line.count > 0 &&
        !db_query_bytes(store->db, sql,
                        DB_ARGS(db_i64(store->project.id), db_i64(track),
                                db_ids(arena, series.items, series.count), db_i64(lowest),
                                db_i64(highest),
                                series.count > 1 ? db_line_ids(arena, line) : db_text(NULL)),
                        &packed, err))
        return false;
    *count = packed.size / sizeof **readings;
    *readings = arena_array(arena, struct series_reading, *count);
    unpack_readings(packed, kind != READING_COUNTER, *readings);
    return true;
}
