#include "runner/export/export.h"

#include "core/base/json.h"
#include "core/base/table.h"
#include "core/base/text.h"
#include "core/run/profile.h"

static double whole_us(const struct profile *profile, const struct profile_stack *stack)
{
    return 1000 * stack->ms * (double)profile->frames;
}

/* The format has no way to escape its separator. */
static void put_folded_name(FILE *out, const char *name)
{
    struct arena scratch = { 0 };
    for (const char *at = text_printable(&scratch, name); *at; at++)
        putc(*at == ';' ? ',' : *at, out);
    arena_free(&scratch);
}

void export_folded(FILE *out, const struct run *run)
{
    const struct profile *profile = run->profile;
    for (size_t i = 0; i < profile->stack_count; i++) {
        const struct profile_stack *stack = &profile->stacks[i];
        put_folded_name(out, stack->thread);
        for (size_t depth = 0; depth < stack->depth; depth++) {
            putc(';', out);
            put_folded_name(out, profile->places[stack->places[depth]].function);
        }
        fprintf(out, " %.0f\n", whole_us(profile, stack));
    }
}

/* speedscope would draw each line as a function of its own, so frames are whole functions. */
static json_t *frame_number(struct arena *arena, struct table *numbers, json_t *frames,
                            const char *name, const char *file)
{
    struct bytes key = text_bytes(arena_printf(arena, "%s\n%s", name, file ? file : ""));
    size_t number = table_intern(arena, numbers, key.data, key.size);
    if (number == json_array_size(frames))
        json_array_append_new(frames, json_pack("{s:s, s:s*}", "name", name, "file", file));
    return json_count(number);
}

void export_speedscope(FILE *out, const struct run *run)
{
    const struct profile *profile = run->profile;
    struct arena arena = { 0 };
    struct table numbers = { 0 };
    json_t *frames = json_array(), *samples = json_array(), *weights = json_array();
    double all_us = 0;
    for (size_t i = 0; i < profile->stack_count; i++) {
        const struct profile_stack *stack = &profile->stacks[i];
        json_t *sample =
            json_pack("[o]", frame_number(&arena, &numbers, frames, stack->thread, NULL));
        for (size_t depth = 0; depth < stack->depth; depth++) {
            const struct code_place *place = &profile->places[stack->places[depth]];
            json_array_append_new(
                sample, frame_number(&arena, &numbers, frames, place->function, place->file));
        }
        json_array_append_new(samples, sample);
        json_array_append_new(weights, json_figure(whole_us(profile, stack)));
        all_us += whole_us(profile, stack);
    }

    json_t *document =
        json_pack("{s:s, s:{s:o}, s:[{s:s, s:s, s:s, s:i, s:o, s:o, s:o}]}", "$schema",
                  "https://www.speedscope.app/file-format-schema.json", "shared", "frames", frames,
                  "profiles", "type", "sampled", "name", run->command ? run->command : "run",
                  "unit", "microseconds", "startValue", 0, "endValue", json_figure(all_us),
                  "samples", samples, "weights", weights);
    struct buffer text = { 0 };
    json_write(&text, document, false);
    fprintf(out, "%s\n", buffer_text(&text));
    buffer_free(&text);
    json_decref(document);
    arena_free(&arena);
}
