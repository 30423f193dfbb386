#include "collector/store/builds.h"

#include "core/base/text.h"
#include "core/run/identity.h"

#include <inttypes.h>

#define LISTED                                                                                     \
    "SELECT jsonb_build_object('id', id::text, 'created_at', rfc3339(created_at),"                 \
    " 'commit', revision, 'machine', machine) || outline::jsonb"
#define DIGEST "sha256(convert_to($2::text, 'UTF8'))"

static void add_profile_check(struct codec check, struct builds_table table)
{
    json_object_set_new(check.json, "build", build_to_json(&table.variants->build));
    struct codec list = CODEC_LIST(check, "benchmarks", table.benchmarks, table.benchmark_count);
    for (size_t i = 0; i < table.benchmark_count; i++) {
        struct codec item = codec_item(list, i);
        struct variant_change *change = &table.benchmarks[i].rows[1].change;
        codec_text(item, "name", &table.benchmarks[i].name);
        CODEC_ENUM(item, "status", &change->status, build_status_names, BUILD_UNKNOWN);
        interval_fields(item, &change->percent);
    }
}

/* What a list shows of a table. */
static json_t *outline_of(struct arena *arena, struct builds_table table)
{
    struct words variants = { 0 }, benchmarks = { 0 };
    for (size_t i = 0; i < table.variant_count; i++)
        words_add(arena, &variants, table.variants[i].name);
    for (size_t i = 0; i < table.benchmark_count; i++)
        words_add(arena, &benchmarks, table.benchmarks[i].name);

    struct codec outline = codec_writer();
    codec_text(outline, "reference", &table.reference);
    codec_text(outline, "summary", &table.summary);
    codec_words(outline, "fastest", &table.fastest);
    codec_words(outline, "incorrect", &table.incorrect);
    codec_words(outline, "variants", &variants);
    codec_words(outline, "benchmarks", &benchmarks);
    if (table.checks_profile)
        add_profile_check(codec_object(outline, "profile_check"), table);
    return outline.json;
}

bool store_builds_insert(struct store *store, const char *machine, const struct builds_table *table,
                         int64_t *id, bool *created, struct error *err)
{
    static const char insert[] =
        "INSERT INTO build_tables (project_id, digest, document, revision, machine, outline)"
        " VALUES ($1, " DIGEST ", $2::text::json, $3, $4, $5)"
        " ON CONFLICT (project_id, digest) DO NOTHING RETURNING id";
    static const char find[] =
        "SELECT id FROM build_tables WHERE project_id = $1 AND digest = " DIGEST;
    json_t *outline = outline_of(store->arena, *table), *whole = builds_table_to_json(table);
    struct db_arg project = db_i64(store->project.id);
    struct db_arg document = db_json(store->arena, whole);
    struct db_args args = DB_ARGS(project, document, db_text(table->commit), db_text(machine),
                                  db_json(store->arena, outline));
    json_decref(outline);
    json_decref(whole);

    struct rows rows;
    if (!db_query(store->db, insert, args, &rows, err))
        return false;
    *created = rows.count > 0;
    if (!*created && !db_query(store->db, find, DB_ARGS(project, document), &rows, err))
        return false;
    *id = row_i64(rows, 0, 0);
    return true;
}

bool store_builds_get(struct store *store, int64_t id, json_t **shown, struct error *err)
{
    static const char sql[] =
        LISTED ", document FROM build_tables WHERE project_id = $1 AND id = $2";
    struct rows rows;
    if (!db_query(store->db, sql, DB_ARGS(db_i64(store->project.id), db_i64(id)), &rows, err))
        return false;
    if (rows.count == 0)
        return fail(err, ERR_NOT_FOUND, "the project has no table of builds %" PRId64, id);
    *shown = row_json(rows, 0, 0);
    json_object_set_new(*shown, "table", row_json(rows, 0, 1));
    return true;
}

bool store_builds_list(struct store *store, const char *revision, bool only_profile_checks,
                       struct page page, json_t **shown, struct error *err)
{
    static const char sql[] = LISTED " FROM build_tables WHERE project_id = $1"
                                     " AND ($2::text IS NULL OR revision = $2)"
                                     " AND ($3::bigint IS NULL OR id < $3)"
                                     " AND (NOT $5 OR outline -> 'profile_check' IS NOT NULL)"
                                     " ORDER BY id DESC LIMIT $4";
    struct rows rows;
    if (!db_query(store->db, sql,
                  DB_ARGS(db_i64(store->project.id), db_text(revision), db_id(page.before),
                          db_i64((int64_t)page.rows), db_bool(only_profile_checks)),
                  &rows, err))
        return false;
    *shown = rows_json(rows);
    return true;
}
