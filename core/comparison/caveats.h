/* What a reader should know before believing a result. */
#ifndef CORE_COMPARISON_CAVEATS_H
#define CORE_COMPARISON_CAVEATS_H

#include "core/policy/policy.h"

#define UNFIT_BUILD "Such times say little about the build that ships."

/* All but the first withhold a pass. */
enum caveat_effect {
    EFFECT_NOTE,
    EFFECT_NOISE,      /* the machine hid too much */
    EFFECT_OTHER_WORK, /* head changed what is measured */
    EFFECT_HIDES,      /* the benchmark cannot show a slowdown */
};

/* Every caveat: its code, which documents give in lower case; its effect; and the advice that ends
 * its message, unless that depends on the figures. */
#define CAVEATS(ROW)                                                                               \
    /* The evidence */                                                                             \
    ROW(FEW_RUNS, NOTE, "")                                                                        \
    ROW(UNKNOWN_DRIFT, NOTE, "`framegate ab` measures them together.")                             \
    ROW(SHORT_HISTORY, NOTE, "")                                                                   \
    ROW(DISTANT_BASELINE, NOTE, "")                                                                \
    ROW(CONTENDED, NOTE, "")                                                                       \
    ROW(DELAYS_HIDE_WAITS, NOISE, "Measure it on a quieter machine.")                              \
    ROW(FIXED_DURATION, NOTE, "")                                                                  \
    ROW(FRAME_COUNTS_DIFFER, OTHER_WORK, "Make both sides play the same frames to the end.")       \
    ROW(SECTIONS_DIFFER, OTHER_WORK, "Give both sides the same marks.")                            \
    ROW(FRAMES_MADE_DIFFERENTLY, OTHER_WORK, "Mark the frames with the probe.")                    \
    ROW(SLOWER_WARMUP, OTHER_WORK, "Find what slowed those frames.")                               \
    ROW(SLOWER_SHUTDOWN, OTHER_WORK, "Wait for a frame's work within a few frames of it.")         \
    ROW(CAP_HIDES_CHANGE, HIDES,                                                                   \
        "Turn vsync or the limiter off, or have both sides put each wait in a wait block.")        \
    ROW(FRAME_RATE_CAPPED, NOTE, "")                                                               \
    ROW(CODE_LAYOUT, NOTE, "")                                                                     \
    ROW(SHORT_SECTION, NOTE, "")                                                                   \
    ROW(RULE_UNMATCHED, NOTE, "")                                                                  \
    ROW(TOO_MANY_NAMES, NOTE, "Keep numbers that change out of names.")                            \
    ROW(PAIRS_BROKEN, NOTE, "")                                                                    \
    /* How the sides differ */                                                                     \
    ROW(ARGUMENTS_CHANGED, NOTE, "")                                                               \
    ROW(HOST_CHANGED, NOTE, "")                                                                    \
    ROW(DRIVER_CHANGED, NOTE, "")                                                                  \
    ROW(INPUT_CHANGED, NOTE, "")                                                                   \
    ROW(CHECKSUM_DIFFERS, NOTE, "")                                                                \
    ROW(CHECKSUM_UNSTABLE, NOTE, "")                                                               \
    ROW(IDENTICAL_BINARIES, NOTE, "If the change is in that binary's code, it was not rebuilt.")   \
    ROW(PINNED_RELEASE, NOTE, "")                                                                  \
    /* Builds */                                                                                   \
    ROW(TOOLCHAIN_CHANGED, NOTE, "")                                                               \
    ROW(PROFILE_CHANGED, NOTE, "That alone can change the speed.")                                 \
    ROW(STALE_PROFILE, NOTE, "")                                                                   \
    ROW(NOT_RETRAINED, NOTE, "")                                                                   \
    ROW(RETRAINED, NOTE, "")                                                                       \
    ROW(UNOPTIMISED_BUILD, NOTE, UNFIT_BUILD)                                                      \
    ROW(INSTRUMENTED_BUILD, NOTE, UNFIT_BUILD)                                                     \
    ROW(SANITIZED_BUILD, NOTE, UNFIT_BUILD)                                                        \
    /* Scheduling */                                                                               \
    ROW(LOCKSTEP_FALLBACK, NOTE, "")                                                               \
    ROW(LOCKSTEP_DISTORTS, HIDES, "Let framegate choose the schedule.")                            \
    ROW(BUSY_WHILE_PARKED, NOTE, "")                                                               \
    ROW(LAYOUTS_ALIKE, NOTE, "")                                                                   \
    ROW(LAYOUTS_UNEVEN, NOTE, "")                                                                  \
    ROW(SHORT_OF_TIME, NOTE, "")                                                                   \
    /* Tables of builds */                                                                         \
    ROW(INCOMPARABLE, NOTE, "")                                                                    \
    ROW(OUTPUT_UNCHECKED, NOTE, "That takes an FG_CHECKSUM which is the same in every run.")       \
    ROW(TRAINED_ON_ALL, NOTE, "")                                                                  \
    ROW(GATE_EXPIRED, NOTE, "")                                                                    \
    /* Jobs */                                                                                     \
    ROW(UNCOMMITTED_CHANGES, NOTE, "")                                                             \
    ROW(SAME_COMMIT, NOTE, "")                                                                     \
    ROW(CONFIG_CHANGED, NOTE, "")                                                                  \
    ROW(FIRST_PULL_REQUEST, NOTE, "")                                                              \
    ROW(ACCEPTANCE, NOTE, "")                                                                      \
    ROW(SHORT_ANCESTRY, NOTE, "")                                                                  \
    ROW(NO_STORED_BASELINE, NOTE, "")                                                              \
    ROW(NOT_SAVED, NOTE, "")                                                                       \
    ROW(NOT_UPLOADED, NOTE, "")                                                                    \
    ROW(NOT_ADJUSTED, NOTE, "")                                                                    \
    ROW(NEW_REFERENCE, NOTE, "")                                                                   \
    ROW(RELAYED, NOTE, "")                                                                         \
    /* Bisecting */                                                                                \
    ROW(PARTIAL, NOTE, "Search before and after it for the rest.")                                 \
    ROW(MERGE, NOTE, "")                                                                           \
    ROW(START_MOVED, NOTE, "")

enum caveat {
#define ROW(code, effect, advice) CAVEAT_##code,
    CAVEATS(ROW)
#undef ROW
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

struct caveat_terms {
    enum caveat_effect effect;
    const char *advice;
    enum allowance allowance; /* that lets it through; ALLOWANCE_COUNT for none */
};
struct caveat_terms caveat_terms(enum caveat caveat);

/* The member "caveats". */
void caveats_field(struct codec codec, struct caveats *caveats);

#endif
