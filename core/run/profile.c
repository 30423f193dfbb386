#include "core/run/profile.h"

#include "core/base/buffer.h"
#include "core/base/text.h"

#include <math.h>

static void place_fields(struct codec codec, struct code_place *place)
{
    codec_text(codec, "function", &place->function);
    codec_text(codec, "file", &place->file);
    codec_count(codec, "line", &place->line);
    codec_flag(codec, "own", &place->is_own);
    if (!place->function)
        place->function = "(unknown)";
}

/* As one text of numbers, since a reader limits the values in a document. */
static void places_field(struct codec codec, struct profile_stack *stack, size_t place_count)
{
    struct buffer written = { 0 };
    for (size_t i = 0; i < stack->depth; i++)
        buffer_printf(&written, "%s%zu", i ? " " : "", stack->places[i]);
    const char *text = buffer_text(&written);
    codec_text(codec, "places", &text);
    buffer_free(&written);
    if (!codec.arena || !text)
        return;

    struct words numbers = text_split(codec.arena, text, " ");
    size_t *places = arena_array(codec.arena, size_t, numbers.count);
    for (size_t i = 0; i < numbers.count; i++) {
        int64_t number;
        if (text_to_integer(numbers.items[i], &number) && (uint64_t)number < place_count)
            places[stack->depth++] = (size_t)number;
    }
    stack->places = places;
}

void profile_fields(struct codec codec, struct profile *profile)
{
    codec_text(codec, "clock", &profile->clock);
    codec_count(codec, "frames", &profile->frames);
    struct codec places = CODEC_LIST(codec, "places", profile->places, profile->place_count);
    for (size_t i = 0; i < profile->place_count; i++)
        place_fields(codec_item(places, i), &profile->places[i]);

    struct codec stacks = CODEC_LIST(codec, "stacks", profile->stacks, profile->stack_count);
    size_t kept = 0;
    for (size_t i = 0; i < profile->stack_count; i++) {
        struct profile_stack stack = profile->stacks[i];
        struct codec item = codec_item(stacks, i);
        codec_text(item, "thread", &stack.thread);
        codec_text(item, "block", &stack.block);
        codec_figure(item, "ms", &stack.ms);
        codec_count(item, "samples", &stack.samples);
        places_field(item, &stack, profile->place_count);
        if (stack.thread && stack.depth > 0 && isfinite(stack.ms) && stack.ms >= 0)
            profile->stacks[kept++] = stack;
    }
    profile->stack_count = kept;
}

size_t profile_charged_depth(const struct profile *profile, const struct profile_stack *stack)
{
    for (size_t depth = stack->depth; depth-- > 0;)
        if (profile->places[stack->places[depth]].is_own)
            return depth;
    return stack->depth - 1;
}
