/* What compiler command lines say about a build, in the dialects of GCC, Clang and MSVC.
 * `struct flags flags = { 0 };` is ready to use. */
#ifndef CORE_BINARY_FLAGS_H
#define CORE_BINARY_FLAGS_H

#include "core/base/table.h"
#include "core/run/run.h"

#define FLAGS_MAX_BYTES 4096 /* of the text; later flags still count as evidence */

struct flags {
    /* Each flag once, in the order met. Paths, warnings and the like are left out, so that one
     * build reads the same in two checkouts. */
    struct words kept;
    struct table seen;
    size_t kept_bytes;

    size_t unit_count, optimised_count, unoptimised_count;
    bool incomplete;  /* flags are missing, so the absence of one proves nothing */
    bool links_apart; /* MSVC: whether a profile is made or used is up to the linker */
    struct build found;
};

/* The whole command that compiled one unit. The words before the first flag are skipped. */
void flags_add_command(struct arena *arena, struct flags *flags, struct words command);
/* The same as a line, in which quotes group words. */
void flags_add_line(struct arena *arena, struct flags *flags, const char *line);
/* Some of the flags. */
void flags_add_fragment(struct arena *arena, struct flags *flags, const char *line);

/* Sets what the flags prove, and leaves the rest of `build` as it was. */
void flags_conclude(struct arena *arena, const struct flags *flags, struct build *build);

/* Keeps the build's sanitizers sorted and distinct. */
void flags_add_sanitizer(struct arena *arena, struct build *build, const char *name);

#endif
