/* The files that `overlay` in framegate.yml names, which old revisions get from the working tree.
 * docs/config.md says which files of a folder are taken. */
#ifndef RUNNER_SOURCE_OVERLAY_H
#define RUNNER_SOURCE_OVERLAY_H

#include "runner/config/config.h"
#include "runner/git/git.h"

/* They are read once, so that every revision gets the same, whatever is built or edited later. */
struct overlay {
    struct words paths; /* that are removed first */
    struct overlay_file {
        const char *path;
        struct bytes contents;
        bool executable;
    } * files;
    size_t file_count;
    const char *digest;         /* of all the above */
    const char *sources_digest; /* of the files other than framegate.yml */
};

/* `folder` holds the config. `*overlay` becomes NULL if that names no paths. */
MUST_USE bool overlay_read(struct arena *arena, const char *folder, const struct config *config,
                           const struct overlay **overlay, struct error *err);

/* What turns HEAD into the working tree: its edits, also in submodules, the sources that git does
 * not track or ignore, and the config's paths. */
MUST_USE bool overlay_read_edits(struct arena *arena, const struct git *git, const char *folder,
                                 const struct config *config, const struct overlay **overlay,
                                 struct error *err);

/* NULL if there is no such file in it, or no overlay. */
const struct overlay_file *overlay_find(const struct overlay *overlay, const char *path);

/* Writes the files below `prefix` in a revision's tree, and never outside that tree. With `clears`,
 * the revision's own files in those folders are removed first. */
MUST_USE bool overlay_write(const struct overlay *overlay, const char *tree, const char *prefix,
                            bool clears, struct error *err);

#endif
