/* History submissions, and what they say along a line. */
#ifndef COLLECTOR_STORE_HISTORY_H
#define COLLECTOR_STORE_HISTORY_H

#include "collector/model/ancestry.h"
#include "collector/store/projects.h"
#include "core/run/summary.h"

/* The history submissions of some tracks. Each has a branch: the main one if it named none. */
MUST_USE bool store_measurements(struct store *store, const int64_t *tracks, size_t track_count,
                                 struct measurements *measurements, struct error *err);

/* Which of a commit's submissions is its point: the newest, but never at the cost of a ratio. */
#define BEST_FIRST "reference IS NULL, NOT adjusted, id DESC"

/* For other queries of history. MEASUREMENT_COLUMNS takes the main branch as $3. */
#define MEASUREMENT_COLUMNS                                                                        \
    "id, revision, coalesce(branch, $3), benchmark_version, extract(epoch FROM "                   \
    "committed_at)::bigint"
struct measurements rows_measurements(struct arena *arena, struct rows rows);
struct db_arg db_line_ids(struct arena *arena, struct line line);
struct db_arg db_line_revisions(struct arena *arena, struct line line);
struct db_arg db_words(struct arena *arena, struct words words); /* as a JSON array */

/* Number the line's submissions, or its revisions, by their points. */
struct table line_numbers(struct arena *arena, struct line line);
struct table line_revisions(struct arena *arena, struct line line);

/* Selects `columns`, which come after the id, from each point's submission. `*matches` has the row
 * of each point. */
MUST_USE bool store_line_rows(struct store *store, const char *columns, struct line line,
                              struct rows *rows, size_t **matches, struct error *err);

/* The functions below give an entry for each point of the line. */

MUST_USE bool store_line_frames(struct store *store, struct line line,
                                struct frame_figures **figures, struct error *err);

/* The median run, the lowest and the highest. NaN where there is no value. */
struct spread {
    double value, low, high;
};

/* `figure` is an index into figure_names. */
MUST_USE bool store_line_figure(struct store *store, struct line line, size_t figure,
                                struct spread **spreads, struct error *err);

/* The names of the marks that readers are shown; NULL for the others. */
extern const char *const mark_names[MARK_BIT_COUNT];
json_t *marks_to_json(unsigned marks);

/* What decides a point's marks, and the rest of what a stored line keeps of it. */
struct traits {
    const char *values[MARK_SAME_BINARY + 1];
    const char *host;
    size_t run_count;
    bool adjusted;
    const char *renames_json; /* NULL for none */
};

MUST_USE bool store_line_traits(struct store *store, struct line line, struct traits **traits,
                                struct error *err);

/* Adds the columns "subject", "author" and "date" to an object. */
MUST_USE bool store_line_details(struct store *store, struct line line, json_t *columns,
                                 struct error *err);

#endif
