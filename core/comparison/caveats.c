#include "core/comparison/caveats.h"

#include "core/base/text.h"

#include <assert.h>

#define UNFIT_BUILD "Such times say little about the build that ships."

static const struct {
    const char *code;
    const char *advice; /* NULL where there is none, or it depends on the figures */
} table[CAVEAT_COUNT] = {
    [CAVEAT_FEW_RUNS] = { "few_runs", NULL },
    [CAVEAT_UNKNOWN_DRIFT] = { "unknown_drift", "`framegate ab` measures them together." },
    [CAVEAT_SHORT_HISTORY] = { "short_history", NULL },
    [CAVEAT_DISTANT_BASELINE] = { "distant_baseline", NULL },
    [CAVEAT_CONTENDED] = { "contended", NULL },
    [CAVEAT_FRAME_COUNTS_DIFFER] = { "frame_counts_differ", NULL },
    [CAVEAT_FRAME_RATE_CAPPED] = { "frame_rate_capped",
                                   "Lift the cap, or judge a block with --gate." },
    [CAVEAT_CODE_LAYOUT] = { "code_layout", NULL },
    [CAVEAT_RULE_UNMATCHED] = { "rule_unmatched", NULL },
    [CAVEAT_PAIRS_BROKEN] = { "pairs_broken", NULL },
    [CAVEAT_ARGUMENTS_CHANGED] = { "arguments_changed", NULL },
    [CAVEAT_HOST_CHANGED] = { "host_changed", NULL },
    [CAVEAT_DRIVER_CHANGED] = { "driver_changed", NULL },
    [CAVEAT_INPUT_CHANGED] = { "input_changed", NULL },
    [CAVEAT_CHECKSUM_DIFFERS] = { "checksum_differs", NULL },
    [CAVEAT_CHECKSUM_UNSTABLE] = { "checksum_unstable", NULL },
    [CAVEAT_IDENTICAL_BINARIES] = { "identical_binaries",
                                    "If the change is in that binary's code, it was not rebuilt." },
    [CAVEAT_PINNED_RELEASE] = { "pinned_release", NULL },
    [CAVEAT_TOOLCHAIN_CHANGED] = { "toolchain_changed", NULL },
    [CAVEAT_PROFILE_CHANGED] = { "profile_changed", "That alone can change the speed." },
    [CAVEAT_STALE_PROFILE] = { "stale_profile", NULL },
    [CAVEAT_NOT_RETRAINED] = { "not_retrained", NULL },
    [CAVEAT_UNOPTIMISED_BUILD] = { "unoptimised_build", UNFIT_BUILD },
    [CAVEAT_INSTRUMENTED_BUILD] = { "instrumented_build", UNFIT_BUILD },
    [CAVEAT_SANITIZED_BUILD] = { "sanitized_build", UNFIT_BUILD },
    [CAVEAT_LOCKSTEP_FALLBACK] = { "lockstep_fallback", NULL },
    [CAVEAT_LOCKSTEP_DISTORTS] = { "lockstep_distorts", NULL },
    [CAVEAT_BUSY_WHILE_PARKED] = { "busy_while_parked", NULL },
    [CAVEAT_CPU_UNCONFIRMED] = { "cpu_unconfirmed", NULL },
    [CAVEAT_LAYOUTS_ALIKE] = { "layouts_alike", NULL },
    [CAVEAT_LAYOUTS_UNEVEN] = { "layouts_uneven", NULL },
    [CAVEAT_SHORT_OF_TIME] = { "short_of_time", NULL },
    [CAVEAT_INCOMPARABLE] = { "incomparable", NULL },
    [CAVEAT_OUTPUT_UNCHECKED] = { "output_unchecked",
                                  "That takes an FG_CHECKSUM which is the same in every run." },
    [CAVEAT_MORE_CPU] = { "more_cpu", "Check with --schedule interleaved." },
    [CAVEAT_TRAINED_ON_ALL] = { "trained_on_all", NULL },
    [CAVEAT_UNCOMMITTED_CHANGES] = { "uncommitted_changes", NULL },
    [CAVEAT_SAME_COMMIT] = { "same_commit", NULL },
    [CAVEAT_CONFIG_CHANGED] = { "config_changed", NULL },
    [CAVEAT_FIRST_PULL_REQUEST] = { "first_pull_request", NULL },
    [CAVEAT_ACCEPTANCE] = { "acceptance", NULL },
    [CAVEAT_SHORT_ANCESTRY] = { "short_ancestry", NULL },
    [CAVEAT_NO_STORED_BASELINE] = { "no_stored_baseline", NULL },
    [CAVEAT_NOT_SAVED] = { "not_saved", NULL },
    [CAVEAT_NOT_UPLOADED] = { "not_uploaded", NULL },
    [CAVEAT_RELAYED] = { "relayed", NULL },
    [CAVEAT_PARTIAL] = { "partial", "Search before and after it for the rest." },
    [CAVEAT_MERGE] = { "merge", NULL },
    [CAVEAT_START_MOVED] = { "start_moved", NULL },
};

void caveats_add(struct arena *arena, struct caveats *caveats, enum caveat caveat,
                 const char *format, ...)
{
    assert(table[caveat].code);
    va_list args;
    va_start(args, format);
    struct note note = { table[caveat].code, arena_vprintf(arena, format, args) };
    va_end(args);
    if (table[caveat].advice)
        note.message = arena_printf(arena, "%s %s", note.message, table[caveat].advice);

    for (size_t i = 0; i < caveats->count; i++)
        if (text_equal(caveats->items[i].message, note.message))
            return;
    caveats_append(arena, caveats, &note, 1);
}

void caveats_append(struct arena *arena, struct caveats *caveats, const struct note *notes,
                    size_t count)
{
    for (size_t i = 0; i < count; i++)
        *arena_push(arena, caveats->items, caveats->count) = notes[i];
}

enum caveat caveat_of(const struct note *note)
{
    enum caveat caveat = 0;
    while (caveat < CAVEAT_COUNT && !text_equal(table[caveat].code, note->code))
        caveat++;
    return caveat;
}

void caveats_field(struct codec codec, struct caveats *caveats)
{
    struct codec list = CODEC_LIST(codec, "caveats", caveats->items, caveats->count);
    for (size_t i = 0; i < caveats->count; i++) {
        struct codec item = codec_item(list, i);
        codec_text(item, "code", &caveats->items[i].code);
        codec_text(item, "message", &caveats->items[i].message);
    }
}
