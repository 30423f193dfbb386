/* Only a token's SHA-256 is stored. */
#ifndef COLLECTOR_STORE_TOKENS_H
#define COLLECTOR_STORE_TOKENS_H

#include "collector/store/projects.h"

/* Each includes those before it. */
enum scope {
    SCOPE_NONE,
    SCOPE_READ,
    SCOPE_PULL_REQUEST,
    SCOPE_WRITE,
    SCOPE_ADMIN,
    SCOPE_COUNT,
};
extern const char *const scope_names[SCOPE_COUNT];

struct caller {
    enum scope scope;
    int64_t project;  /* 0 for the collector's admin, and for a caller without a token */
    const char *name; /* the token's */
};

bool caller_is_collector_admin(const struct caller *caller);

char *token_generate(struct arena *arena);

/* An unknown or revoked token gives SCOPE_NONE. */
MUST_USE bool store_token_find(struct arena *arena, struct db *db, const char *token,
                               struct caller *caller, struct error *err);

/* These give tokens as the API shows them. */
MUST_USE bool store_token_insert(struct store *store, const char *token, const char *name,
                                 enum scope scope, json_t **shown, struct error *err);
MUST_USE bool store_token_revoke(struct store *store, int64_t id, json_t **shown,
                                 struct error *err);
MUST_USE bool store_tokens_list(struct store *store, json_t **shown, struct error *err);

/* The collector has one admin token; a new one replaces it. */
MUST_USE bool store_admin_token_exists(struct db *db, bool *exists, struct error *err);
MUST_USE bool store_admin_token_put(struct db *db, const char *token, struct error *err);

#endif
