/* Ancestry, and what history submissions say along it. */
#ifndef COLLECTOR_STORE_HISTORY_H
#define COLLECTOR_STORE_HISTORY_H

#include "collector/model/ancestry.h"
#include "collector/store/projects.h"
#include "core/run/summary.h"

/* Adds a checked array of { "commit": ..., "parents": [...] } to what is known. */
MUST_USE bool store_ancestry_add(struct store *store, const json_t *commits, struct error *err);

MUST_USE bool store_ancestry_load(struct store *store, struct ancestry *ancestry,
                                  struct error *err);

/* The history submissions of some tracks. Each has a branch: the main one if it named none. */
MUST_USE bool store_measurements(struct store *store, const int64_t *tracks, size_t track_count,
                                 struct measurements *measurements, struct error *err);

/* Those two for one track, but only for the `reach` commits nearest to `starts`, an array of
 * revisions, and the revision numbers just below them. `whole` says that this left nothing out. */
MUST_USE bool store_history_near(struct store *store, int64_t track, const json_t *starts,
                                 size_t reach, struct ancestry *ancestry,
                                 struct measurements *measurements, bool *whole, struct error *err);

/* For other queries of history. MEASUREMENT_COLUMNS takes the main branch as $3, and LINE_REVISIONS
 * takes db_line_ids there. Rows of ancestry are a revision and a parent, first parents first. */
#define MEASUREMENT_COLUMNS "id, revision, coalesce(branch, $3), benchmark_version"
#define LINE_REVISIONS                                                                             \
    "ARRAY(SELECT revision FROM submissions WHERE project_id = $1 AND id = ANY ($3))"
struct db_arg db_line_ids(struct arena *arena, struct line line);
struct measurements rows_measurements(struct arena *arena, struct rows rows);
void rows_link(struct ancestry *ancestry, struct rows rows);

/* The functions below give an entry for each point of the line. */

MUST_USE bool store_line_frames(struct store *store, struct line line,
                                struct frame_figures **figures, struct error *err);

/* What a trend marks when it changes. */
#define TRAIT_COUNT 6
extern const char *const trait_names[TRAIT_COUNT];

struct traits {
    size_t run_count;
    const char *values[TRAIT_COUNT];
    const char *hardware, *host;
};

MUST_USE bool store_line_traits(struct store *store, struct line line, struct traits **traits,
                                struct error *err);

struct trend_subject {
    enum {
        TREND_FRAME,
        TREND_BLOCK_TOTAL,
        TREND_BLOCK_SELF,
        TREND_COUNTER,
    } kind;
    size_t figure; /* of the frame: an index into figure_names */
    int64_t track, series;
};

/* NaN where the submission lacks the subject. */
struct spread {
    double value, low, high;
};

MUST_USE bool store_line_spreads(struct store *store, struct line line,
                                 const struct trend_subject *subject, struct spread **spreads,
                                 struct error *err);

#endif
