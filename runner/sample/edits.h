/* How the source files of two sampled builds differ. */
#ifndef RUNNER_SAMPLE_EDITS_H
#define RUNNER_SAMPLE_EDITS_H

#include "core/base/table.h"
#include "core/comparison/cause.h"
#include "core/explain/explanation.h"

/* Zero is empty. */
struct source_edits {
    struct table seen;
    struct file_edits *files;
    size_t count;
};

/* The top of the repository, or else the project's folder, in the tree where `folder` stands in for
 * `checkout`. If they are NULL, that is the user's own. */
const char *edits_top(struct arena *arena, const char *folder, const char *checkout);

/* Sets the hunks and lines, from two texts without comments. False if git cannot be run. */
MUST_USE bool edits_compare(struct arena *arena, const char *base, const char *head,
                            struct file_edits *edits);

/* The files that differ between two revisions of the checkout. Any of the three may be NULL. */
struct edited_files edits_list(struct arena *arena, const char *checkout, const char *base,
                               const char *head);

/* Adds the files of head's profile that are new to `edits`. One that both sides were built from, at
 * different times, cannot be compared and is left out. */
void edits_find(struct arena *arena, const struct profile *base, const struct profile *head,
                const char *base_top, struct source_edits *edits);

#endif
