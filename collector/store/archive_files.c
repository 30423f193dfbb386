#include "collector/store/archive_files.h"

#include "collector/base/spool.h"
#include "collector/store/objects.h"
#include "core/base/text.h"

#include <zstd.h>

#define COMPRESSION_LEVEL 1

static bool insert_pieces(struct store *store, const char *sha256, struct bytes contents,
                          struct error *err)
{
    static const char sql[] =
        "INSERT INTO archive_pieces (project_id, sha256, piece, data) VALUES ($1, $2, $3, $4)";
    size_t room = ZSTD_compressBound(ARCHIVE_PIECE_BYTES);
    uint8_t *packed = arena_array(store->arena, uint8_t, room);

    for (size_t start = 0; start < contents.size; start += ARCHIVE_PIECE_BYTES) {
        struct bytes piece = { contents.data + start,
                               MIN(ARCHIVE_PIECE_BYTES, contents.size - start) };
        size_t size = ZSTD_compress(packed, room, piece.data, piece.size, COMPRESSION_LEVEL);
        spool_let_go(piece);
        if (ZSTD_isError(size))
            return fail(err, ERR_SYSTEM, "cannot compress: %s", ZSTD_getErrorName(size));
        if (!db_query(store->db, sql,
                      DB_ARGS(db_i64(store->project.id), db_text(sha256),
                              db_i64((int64_t)(start / ARCHIVE_PIECE_BYTES)),
                              db_bytes((struct bytes){ packed, size })),
                      NULL, err))
            return false;
    }
    return true;
}

bool store_file_insert(struct store *store, const struct stored_file *file, struct bytes contents,
                       bool *created, struct error *err)
{
    static const char sql[] =
        "INSERT INTO archive_files (project_id, sha256, bytes, format, build_id, image_id,"
        " pdb_name, has_code, has_debug_info, has_symbol_table)"
        " VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10) ON CONFLICT DO NOTHING RETURNING 1";
    const struct binary *binary = &file->binary;
    struct rows rows;
    if (!db_query(
            store->db, sql,
            DB_ARGS(db_i64(store->project.id), db_text(file->sha256), db_i64((int64_t)file->bytes),
                    db_text(binary_format_names[binary->format]), db_text(binary->build.build_id),
                    db_text(binary->image_id), db_text(binary->pdb_name), db_bool(binary->has_code),
                    db_bool(binary->has_debug_info), db_bool(binary->has_symbol_table)),
            &rows, err))
        return false;
    *created = rows.count > 0;
    return !*created || insert_pieces(store, file->sha256, contents, err);
}

static enum binary_format format_named(const char *name)
{
    for (enum binary_format format = 0; format < BINARY_FORMAT_COUNT; format++)
        if (text_equal(binary_format_names[format], name))
            return format;
    return BINARY_OTHER;
}

/* The statement gives the hash and the size first. */
static bool find(struct store *store, const char *sql, const char *wanted, struct rows *rows,
                 struct stored_file *file, struct error *err)
{
    if (!db_query(store->db, sql, DB_ARGS(db_i64(store->project.id), db_text(wanted)), rows, err))
        return false;
    if (rows->count == 0)
        return fail(err, ERR_NOT_FOUND, "the archive has no file %.300s", wanted);
    *file = (struct stored_file){
        .sha256 = arena_text(store->arena, row_text(*rows, 0, 0)),
        .bytes = (size_t)row_i64(*rows, 0, 1),
    };
    return true;
}

bool store_file_find(struct store *store, const char *sha256, struct stored_file *file,
                     struct error *err)
{
    static const char sql[] =
        "SELECT sha256, bytes, format, build_id, image_id, pdb_name, has_code, has_debug_info,"
        " has_symbol_table FROM archive_files WHERE project_id = $1 AND sha256 = $2";
    struct rows rows;
    if (!find(store, sql, sha256, &rows, file, err))
        return false;
    file->binary = (struct binary){
        .format = format_named(row_text(rows, 0, 2)),
        .build.build_id = arena_text(store->arena, row_text(rows, 0, 3)),
        .image_id = arena_text(store->arena, row_text(rows, 0, 4)),
        .pdb_name = arena_text(store->arena, row_text(rows, 0, 5)),
        .has_code = row_bool(rows, 0, 6),
        .has_debug_info = row_bool(rows, 0, 7),
        .has_symbol_table = row_bool(rows, 0, 8),
    };
    return true;
}

bool store_file_find_archived(struct store *store, const char *sha256, struct stored_file *file,
                              struct error *err)
{
    static const char sql[] = "SELECT sha256, bytes FROM archive_files"
                              " WHERE project_id = $1 AND sha256 = $2 AND unclaimed_since IS NULL";
    struct rows rows;
    return find(store, sql, sha256, &rows, file, err);
}

/* Stripping keeps a build id, so several files may answer to one key. */
bool store_file_find_by_key(struct store *store, const char *key, struct stored_file *file,
                            struct error *err)
{
    static const char sql[] =
        "SELECT sha256, bytes FROM symbol_keys JOIN archive_files USING (project_id, sha256)"
        " WHERE project_id = $1 AND key = $2 ORDER BY has_debug_info DESC, archive_id DESC LIMIT 1";
    struct rows rows;
    return find(store, sql, key, &rows, file, err);
}

bool store_files_missing(struct store *store, const json_t *hashes, json_t **missing,
                         struct error *err)
{
    static const char sql[] =
        "SELECT DISTINCT to_json(hash)::text FROM json_array_elements_text($2) AS hash"
        " WHERE NOT EXISTS (SELECT FROM archive_files WHERE project_id = $1 AND sha256 = hash)";
    struct rows rows;
    if (!db_query(store->db, sql, DB_ARGS(db_i64(store->project.id), db_json(store->arena, hashes)),
                  &rows, err))
        return false;
    *missing = rows_json(rows);
    return true;
}

bool store_file_piece(struct store *store, const char *sha256, size_t index, uint8_t *piece,
                      size_t size, struct error *err)
{
    static const char sql[] = "SELECT data, object FROM archive_pieces"
                              " WHERE project_id = $1 AND sha256 = $2 AND piece = $3";
    struct buffer packed = { 0 };
    bool ok =
        store_piece_read(
            store, sql, DB_ARGS(db_i64(store->project.id), db_text(sha256), db_i64((int64_t)index)),
            &packed, err) &&
        (ZSTD_decompress(piece, size, packed.data, packed.size) == size ||
         fail(err, ERR_SYSTEM, "piece %zu of file %s is gone or damaged", index, sha256));
    buffer_free(&packed);
    return ok;
}
