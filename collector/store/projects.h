#ifndef COLLECTOR_STORE_PROJECTS_H
#define COLLECTOR_STORE_PROJECTS_H

#include "collector/db/db.h"

struct project {
    int64_t id; /* 0 if it does not exist */
    const char *slug, *main_branch;
    size_t main_branch_doubt; /* 0 if an admin named it */
    const char *commit_url;   /* may be NULL */
    bool public, public_badges;
    int64_t keep_raw_days, keep_pull_request_days; /* 0 is for ever */
};

/* One project's share of the database, and the arena that results are put in. */
struct store {
    struct db *db;
    struct arena *arena;
    struct project project;
    bool missed_object; /* a read failed because the object store did not give a piece */
};

/* A part of a list, which runs from the highest id down. Zero is no bound. */
struct page {
    int64_t before;
    size_t rows;
};

struct ids {
    int64_t *items;
    size_t count;
};

/* The first column of a query that takes the project and one number. */
MUST_USE bool store_query_ids(struct store *store, const char *sql, int64_t key, struct ids *ids,
                              struct error *err);

/* These two fill store->project from its slug. */
MUST_USE bool store_project_find(struct store *store, struct error *err);
MUST_USE bool store_project_ensure(struct store *store, struct error *err);

/* NULL leaves a setting as it is. */
struct project_change {
    const bool *public, *public_badges;
    const char *main_branch;
    const char *commit_url; /* "" removes it */
    const size_t *keep_raw_days, *keep_pull_request_days;
};

MUST_USE bool store_project_change(struct store *store, const struct project_change *change,
                                   struct error *err);

/* Until the transaction ends, nobody else changes the project's ancestry, lines or names. It fills
 * store->project anew. */
MUST_USE bool store_project_lock(struct store *store, struct error *err);

/* Takes a guess for the main branch's name. An admin's choice stays. */
MUST_USE bool store_project_guess_branch(struct store *store, const char *branch, size_t doubt,
                                         struct error *err);

/* As the API shows it. */
MUST_USE bool store_project_size(struct store *store, json_t **shown, struct error *err);

/* By slug: all projects, or else the public ones and `own`. */
MUST_USE bool store_projects_list(struct store *store, bool all, int64_t own,
                                  struct project **projects, size_t *count, struct error *err);

#endif
