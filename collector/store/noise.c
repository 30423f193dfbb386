#include "collector/store/noise.h"

bool store_noise_find(struct store *store, struct noise_subject subject, json_t **document,
                      struct error *err)
{
    static const char sql[] = "SELECT document FROM noise WHERE project_id = $1"
                              " AND benchmark = $2 AND variant = $3 AND machine = $4";
    struct rows rows;
    if (!db_query(store->db, sql,
                  DB_ARGS(db_i64(store->project.id), db_text(subject.benchmark),
                          db_text(subject.variant), db_text(subject.machine)),
                  &rows, err))
        return false;
    *document = rows.count ? row_json(rows, 0, 0) : NULL;
    return true;
}

bool store_noise_put(struct store *store, struct noise_subject subject, const struct noise *noise,
                     struct error *err)
{
    static const char sql[] =
        "INSERT INTO noise (project_id, benchmark, variant, machine, document)"
        " VALUES ($1, $2, $3, $4, $5::json) ON CONFLICT (project_id, benchmark, variant, machine)"
        " DO UPDATE SET document = excluded.document";
    struct rows rows;
    return db_query(store->db, sql,
                    DB_ARGS(db_i64(store->project.id), db_text(subject.benchmark),
                            db_text(subject.variant), db_text(subject.machine),
                            db_document(store->arena, noise_to_json(noise))),
                    &rows, err);
}
