/* The paths of a raw stream, and how they are spelt.
 *
 * A block may be named after its function. Where several functions of one name have blocks inside
 * the same one, each takes its class or its file into its name: `Audio::Update`, `step (ai.c)`. A
 * name that is alone stays as it is. Until the stream ends, the first of them is spelt as if alone,
 * so that a path's spelling never changes while its cells are being collected. */
#ifndef RUNNER_IMPORT_RAW_PATHS_H
#define RUNNER_IMPORT_RAW_PATHS_H

#include "core/base/table.h"
#include "core/run/run.h"

struct raw_path {
    const char *name, *source;
    const char *signature; /* of the function that it is named after, or NULL */
    size_t parent;         /* an id; 0 for an outermost block */
    size_t depth;
    bool wait;
    size_t spelling; /* set when it is added */
};

/* Zeroed but for the arena, it is empty. */
struct raw_paths {
    struct arena *arena;
    struct raw_path *items; /* indexed by id less one */
    size_t count;

    struct table numbers; /* of spellings, by their parent's number and their last name */
    struct raw_spelling *spellings;
    bool has_namesakes;
};

/* Its parent must have been added. */
void raw_paths_add(struct raw_paths *paths, struct raw_path path);

/* The spelling while the stream is read. */
const char *raw_paths_text(struct arena *arena, const struct raw_paths *paths, size_t id);

/* What such a text becomes, given all the paths so far. Different texts stay different. */
const char *raw_paths_final_text(struct arena *arena, const struct raw_paths *paths,
                                 const char *text);

/* Gives the run's blocks their final paths, and keeps them in order. */
void raw_paths_finish(struct arena *arena, const struct raw_paths *paths, struct run *run);

#endif
