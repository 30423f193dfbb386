/* A run's sections and loadings.
 *
 * A loading shows any number of frames, and the run has them all as part of one: the first frame of
 * the section that follows. So frame N is the same work in every run, however long each one took to
 * load. */
#ifndef CORE_RUN_SECTIONS_H
#define CORE_RUN_SECTIONS_H

#include "core/base/error.h"
#include "core/run/run.h"

/* The section of the frames before the first mark. */
#define OPENING_SECTION "(start)"

/* History keeps a section's mean frame time, and a loading's time, as it does a block's: under
 * these in place of a thread, and with the name as the path. */
#define SECTION_ROLE "(section)"
#define LOADING_ROLE "(loading)"
bool role_is_of_sections(const char *role);

/* The note of a run whose first section begins at no particular place in the scene. */
#define NOTE_LOADED_BY_CLOCK "loading_ended_by_clock"

/* A mark as a reader found it. Its time counts as those of spans do. */
struct section_mark {
    const char *name;
    bool is_loading;
    size_t frame;
    int64_t time_ns;
};

struct section_marks {
    struct section_mark *items;
    size_t count;
};

/* Copies the name. A mark that repeats the one before is ignored. Fails past RUN_MAX_SECTIONS. */
MUST_USE bool section_marks_add(struct arena *arena, struct section_marks *marks,
                                struct section_mark mark, struct error *err);

/* Gives a complete run its sections, and joins each loading's frames. A name that comes again gets
 * a number. Fails if a loading takes every frame. */
MUST_USE bool run_set_sections(struct arena *arena, struct run *run, struct section_marks marks,
                               struct error *err);

/* For a run without frames: fails if a loading is the cause. */
MUST_USE bool run_check_loading_ends(struct arena *arena, struct section_marks marks,
                                     struct error *err);

/* A last loading may be the way out. Fails if it is so long that it must have swallowed frames. */
MUST_USE bool run_check_last_loading(struct arena *arena, const struct run *run, struct error *err);

/* For sections from outside: whether they are such as run_set_sections gives. */
MUST_USE bool run_check_sections(const struct run *run, struct error *err);

/* A pattern that matches a name also matches it with the number of a repeat. */
bool section_name_matches(const char *pattern, const char *name);

/* NULL if the run has none of that name and kind. */
const struct run_section *run_find_section(const struct run *run, const char *name,
                                           bool is_loading);

/* The frame after a section's last. */
size_t run_section_end(const struct run *run, const struct run_section *section);

bool run_frame_loads(const struct run *run, size_t frame);

/* The time of the frames before `end`, but for the first, which holds a start-up or a loading. */
double run_played_ns(const struct run *run, size_t end);

/* The first run's sections that every run has, with a frame that is no part of a start-up or a
 * loading. */
struct words runs_shared_sections(struct arena *arena, const struct run *runs, size_t count);

/* `[section][run]`: each of those sections of each run, as a run of its own. It has `first_frame`
 * and the section's loadings, and nothing that is measured once a run. */
struct run **runs_split(struct arena *arena, const struct run *runs, size_t count,
                        struct words sections);

#endif
