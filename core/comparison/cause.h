/* Says where a regression comes from when that is not a line of code. */
#ifndef CORE_COMPARISON_CAUSE_H
#define CORE_COMPARISON_CAUSE_H

#include "core/comparison/comparison.h"

/* The files in which the revisions differ. It is empty if they are not known. */
struct edited_files {
    struct words names;
    bool has_source; /* a compiler reads one of them */
};

/* "a.c, b.h and 3 more files" */
const char *edited_files_text(struct arena *arena, const struct edited_files *edited);

/* Whether the sides are known to differ in compiler, linker or flags. */
bool comparison_is_built_differently(const struct comparison *comparison);

/* For a regression in time, after any comparison_explain. Unless an edit leads to the suspect,
 * other flags, another compiler or other content may be all there is to it. The reason then says
 * so, and there is no suspect. */
void decide_cause(struct arena *arena, struct comparison *comparison,
                  const struct edited_files *edited);

#endif
