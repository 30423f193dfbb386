#ifndef COLLECTOR_STORE_FINDINGS_H
#define COLLECTOR_STORE_FINDINGS_H

#include "collector/model/finding.h"
#include "collector/store/history.h"

#define FINDING_STATE_COUNT 4
extern const char *const finding_state_names[FINDING_STATE_COUNT];

/* SQL: the finding is yet to be announced, and nobody has dealt with it meanwhile. */
#define FINDING_IS_WAITING "announce_at IS NOT NULL AND state = 'open' AND NOT withdrawn"

struct finding_record {
    int64_t id; /* 0 for a new one */
    enum change_kind kind;
    enum direction direction;
    struct measurement base, head; /* their revisions and submissions */
    const char *evidence_json;
    bool withdrawn;
};

/* The track's findings that end on the line, withdrawn or not. */
MUST_USE bool store_findings_on(struct store *store, int64_t track, struct line line,
                                struct finding_record **records, size_t *count, struct error *err);

/* Adds or revises it. It keeps its mark, but is opened again if it outgrows that. One that is new
 * or opened again is to be announced if there is a webhook. */
MUST_USE bool store_finding_put(struct store *store, int64_t track,
                                const struct finding_record *record, struct error *err);
MUST_USE bool store_finding_withdraw(struct store *store, int64_t id, struct error *err);

/* Withdraws those whose commit has left the main line. */
MUST_USE bool store_findings_withdraw_dropped(struct store *store, int64_t track,
                                              struct error *err);

/* For a commit that has left the line: findings that began or ended there take its neighbours.
 * Either may be NULL. */
MUST_USE bool store_findings_move(struct store *store, int64_t track, const char *revision,
                                  const struct measurement *before, const struct measurement *after,
                                  struct error *err);

struct finding_mark {
    const char *state, *token_name;
    const char *note; /* NULL keeps the one before, and "" removes it */

    /* What its author saw: so many marks, and a finding of this size. NaN for whatever there is. */
    double seen_marks, seen_size_pct;
};

/* Call it in a transaction. ERR_CONFLICT if the finding is no longer what its author saw. */
MUST_USE bool store_finding_mark(struct store *store, int64_t id, const struct finding_mark *mark,
                                 struct error *err);

/* Zero and NULL match anything, except that a withdrawn finding needs a mark or its id. */
struct finding_filter {
    int64_t id, track;
    const char *state, *direction, *owner;
    bool due; /* only those to be announced now */
    struct page page;
};

/* Newest first, as the API shows them. */
MUST_USE bool store_findings_list(struct store *store, const struct finding_filter *filter,
                                  json_t **shown, struct error *err);

/* The names of all who own a finding, in order. */
MUST_USE bool store_findings_owners(struct store *store, json_t **names, struct error *err);

#endif
