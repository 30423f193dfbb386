#include "core/comparison/cause.h"

#include "core/base/text.h"

#define MAX_NAMED_FILES 4
#define MAX_NAME_LENGTH 60

const char *edited_files_text(struct arena *arena, const struct edited_files *edited)
{
    struct words named = { 0 };
    size_t count = edited->names.count,
           shown = count > MAX_NAMED_FILES ? MAX_NAMED_FILES - 1 : count;
    for (size_t i = 0; i < shown; i++)
        words_add(arena, &named, text_tail(arena, edited->names.items[i], MAX_NAME_LENGTH));
    if (shown < count)
        words_add(arena, &named, arena_printf(arena, "%zu more files", count - shown));
    return text_list(arena, named);
}

bool comparison_is_built_differently(const struct comparison *comparison)
{
    for (size_t i = 0; i < comparison->caveats.count; i++)
        if (caveat_of(&comparison->caveats.items[i]) == CAVEAT_TOOLCHAIN_CHANGED)
            return true;
    return false;
}

void decide_cause(struct arena *arena, struct comparison *comparison,
                  const struct edited_files *edited)
{
    struct decision *decision = &comparison->decision;
    const struct function_change *suspect = explanation_suspect(&comparison->explanation);
    if (decision->verdict != VERDICT_REGRESSION || (suspect && suspect->edit.line))
        return;

    /* A profile that was trained again differs after every edit, so alone it explains nothing. */
    bool keeps_source = edited->names.count > 0 && !edited->has_source;
    struct words causes = { 0 };
    if (comparison_is_built_differently(comparison))
        words_add(arena, &causes, "The build's flags or tools changed.");
    for (size_t i = 0; i < comparison->caveats.count; i++) {
        const struct note *note = &comparison->caveats.items[i];
        enum caveat caveat = caveat_of(note);
        if (caveat == CAVEAT_TOOLCHAIN_CHANGED || caveat == CAVEAT_INPUT_CHANGED ||
            (caveat == CAVEAT_PROFILE_CHANGED && keeps_source))
            words_add(arena, &causes, note->message);
    }
    if (keeps_source && (causes.count || comparison->explanation.pairs))
        words_add(arena, &causes,
                  arena_printf(arena, "No compiled source was edited, only %s.",
                               edited_files_text(arena, edited)));
    if (!causes.count)
        return;
    decision->reason =
        arena_printf(arena, "%s %s", decision->reason, text_join(arena, causes, " "));
    decision->suspect = (struct source_line){ 0 };
}
