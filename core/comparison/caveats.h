/* What a reader should know before believing a result. caveats.c has the one table of them. */
#ifndef CORE_COMPARISON_CAVEATS_H
#define CORE_COMPARISON_CAVEATS_H

#include "core/base/codec.h"
#include "core/run/run.h"

enum caveat {
    /* The evidence */
    CAVEAT_FEW_RUNS,
    CAVEAT_UNKNOWN_DRIFT,
    CAVEAT_SHORT_HISTORY,
    CAVEAT_DISTANT_BASELINE,
    CAVEAT_CONTENDED,
    CAVEAT_FRAME_COUNTS_DIFFER,
    CAVEAT_FRAME_RATE_CAPPED,
    CAVEAT_CODE_LAYOUT,
    CAVEAT_RULE_UNMATCHED,
    CAVEAT_PAIRS_BROKEN,

    /* How the sides differ */
    CAVEAT_ARGUMENTS_CHANGED,
    CAVEAT_HOST_CHANGED,
    CAVEAT_DRIVER_CHANGED,
    CAVEAT_INPUT_CHANGED,
    CAVEAT_CHECKSUM_DIFFERS,
    CAVEAT_CHECKSUM_UNSTABLE,
    CAVEAT_IDENTICAL_BINARIES,
    CAVEAT_PINNED_RELEASE,

    /* Builds */
    CAVEAT_TOOLCHAIN_CHANGED,
    CAVEAT_PROFILE_CHANGED,
    CAVEAT_STALE_PROFILE,
    CAVEAT_NOT_RETRAINED,
    CAVEAT_UNOPTIMISED_BUILD,
    CAVEAT_INSTRUMENTED_BUILD,
    CAVEAT_SANITIZED_BUILD,

    /* Scheduling */
    CAVEAT_LOCKSTEP_FALLBACK,
    CAVEAT_LOCKSTEP_DISTORTS,
    CAVEAT_BUSY_WHILE_PARKED,
    CAVEAT_CPU_UNCONFIRMED,
    CAVEAT_LAYOUTS_ALIKE,
    CAVEAT_LAYOUTS_UNEVEN,
    CAVEAT_SHORT_OF_TIME,

    /* Tables of builds */
    CAVEAT_INCOMPARABLE,
    CAVEAT_OUTPUT_UNCHECKED,
    CAVEAT_MORE_CPU,
    CAVEAT_TRAINED_ON_ALL,

    /* Jobs */
    CAVEAT_UNCOMMITTED_CHANGES,
    CAVEAT_SAME_COMMIT,
    CAVEAT_CONFIG_CHANGED,
    CAVEAT_FIRST_PULL_REQUEST,
    CAVEAT_ACCEPTANCE,
    CAVEAT_SHORT_ANCESTRY,
    CAVEAT_NO_STORED_BASELINE,
    CAVEAT_NOT_SAVED,
    CAVEAT_NOT_UPLOADED,
    CAVEAT_RELAYED,

    /* Bisecting */
    CAVEAT_PARTIAL,
    CAVEAT_MERGE,
    CAVEAT_START_MOVED,

    CAVEAT_COUNT,
};

/* Besides those above, it can hold the notes of runs and what another release said. */
struct caveats {
    struct note *items;
    size_t count;
};

/* Adds the sentence, followed by the table's advice, unless the list has it already. */
void caveats_add(struct arena *arena, struct caveats *caveats, enum caveat caveat,
                 const char *format, ...) PRINTF_LIKE(4, 5);

/* Adds notes as they are, and borrows their text. */
void caveats_append(struct arena *arena, struct caveats *caveats, const struct note *notes,
                    size_t count);

/* CAVEAT_COUNT for a code that the table lacks. */
enum caveat caveat_of(const struct note *note);

/* The member "caveats". */
void caveats_field(struct codec codec, struct caveats *caveats);

#endif
