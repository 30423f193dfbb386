#include "core/comparison/caveats.h"

#include "core/base/text.h"

#include <strings.h>

static const struct {
    const char *code;
    enum caveat_effect effect;
    const char *advice;
} table[] = {
#define ROW(code, effect, advice) { #code, EFFECT_##effect, advice },
    CAVEATS(ROW)
#undef ROW
};

void caveats_add(struct arena *arena, struct caveats *caveats, enum caveat caveat,
                 const char *format, ...)
{
    va_list args;
    va_start(args, format);
    struct note note = { text_lowercase(arena, table[caveat].code),
                         arena_vprintf(arena, format, args) };
    va_end(args);
    if (*table[caveat].advice)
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
    while (caveat < CAVEAT_COUNT &&
           (!note->code || strcasecmp(table[caveat].code, note->code) != 0))
        caveat++;
    return caveat;
}

struct caveat_terms caveat_terms(enum caveat caveat)
{
    static const struct {
        enum caveat caveat;
        enum allowance allowance;
    } allowed[] = {
        { CAVEAT_SLOWER_WARMUP, ALLOW_WARMUP },
        { CAVEAT_FRAME_COUNTS_DIFFER, ALLOW_FRAME_COUNT },
        { CAVEAT_SECTIONS_DIFFER, ALLOW_FRAME_COUNT },
        { CAVEAT_FRAMES_MADE_DIFFERENTLY, ALLOW_FRAME_COUNT },
        { CAVEAT_SLOWER_SHUTDOWN, ALLOW_SHUTDOWN },
        { CAVEAT_CAP_HIDES_CHANGE, ALLOW_CAP },
    };
    struct caveat_terms terms = { EFFECT_NOTE, "", ALLOWANCE_COUNT };
    if (caveat < CAVEAT_COUNT)
        terms =
            (struct caveat_terms){ table[caveat].effect, table[caveat].advice, ALLOWANCE_COUNT };
    for (size_t i = 0; i < COUNT(allowed); i++)
        terms.allowance = allowed[i].caveat == caveat ? allowed[i].allowance : terms.allowance;
    return terms;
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
