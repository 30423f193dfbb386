/* Blocks' renames along a line. One applies to the points before the last that declares it, so a
 * name can be given back, or taken by another block once its rename has left the file. */
#ifndef COLLECTOR_MODEL_RENAMES_H
#define COLLECTOR_MODEL_RENAMES_H

#include "core/policy/policy.h"

struct line_renames {
    struct rename *items; /* in the order they are applied */
    size_t *last_places;  /* ascending */
    size_t count;
};

/* Places must come in order. Beyond a limit, the renames that were declared longest ago go. */
void line_renames_declare(struct arena *arena, struct line_renames *renames, struct rename rename,
                          size_t place);

/* Those that apply to a point. */
struct rename *line_renames_after(const struct line_renames *renames, size_t place, size_t *count);

/* Today's path of the block that had this one at that place. */
const char *line_renames_apply(struct arena *arena, const struct line_renames *renames,
                               const char *path, size_t place);

/* Whether the path would change at any place. */
bool line_renames_touch(const struct line_renames *renames, const char *path);

json_t *line_renames_to_json(const struct line_renames *renames);
struct line_renames line_renames_from_json(struct arena *arena, const json_t *array);

/* Whether the summary shows that the first of the renames has happened: it lacks the old name, and
 * has the new one or what the later renames make of that. */
bool rename_is_in_effect(const struct rename *renames, size_t count, const struct summary *summary);

#endif
