#include "core/run/range.h"

#include "core/run/sections.h"
#include "core/stats/frames.h"
#include "core/stats/sample.h"

#include <math.h>
#include <string.h>

double *run_frames_ms(struct arena *arena, const struct run *run)
{
    double *times = arena_array(arena, double, run->frame_count);
    for (size_t frame = 0; frame < run->frame_count; frame++)
        times[frame] = (double)run->frame_ns[frame] / NS_PER_MS;
    return times;
}

/* Warmup repeats in every run, while noise only adds time here and there. So it is looked for in
 * each frame's lower quartile over the runs, with every run scaled to its own speed. */
size_t summary_detect_warmup(const struct run *runs, size_t run_count)
{
    struct arena scratch = { 0 };
    size_t shortest = run_count ? SIZE_MAX : 0;
    double *speeds = arena_array(&scratch, double, run_count);
    for (size_t i = 0; i < run_count; i++) {
        struct arena frames = { 0 };
        double median = sample_median(run_frames_ms(&frames, &runs[i]), runs[i].frame_count);
        arena_free(&frames);
        speeds[i] = median > 0 ? 1 / median : 1;
        shortest = MIN(shortest, runs[i].frame_count);
    }

    double *profile = arena_array(&scratch, double, shortest);
    double *across = arena_array(&scratch, double, run_count);
    for (size_t frame = 0; frame < shortest; frame++) {
        for (size_t i = 0; i < run_count; i++)
            across[i] = (double)runs[i].frame_ns[frame] * speeds[i];
        profile[frame] = sample_quantile(across, run_count, 0.25);
    }
    size_t warmup = frames_warmup(profile, shortest);
    arena_free(&scratch);
    return warmup;
}

bool section_is_within_warmup(const struct run *parts, size_t count, size_t warmup, size_t cooldown)
{
    for (size_t i = 0; warmup != WARMUP_AUTO && i < count; i++)
        if (parts[i].frame_count <= warmup + cooldown)
            return true;
    return false;
}

struct frame_range frame_range_choose(struct arena *arena, const struct run *runs, size_t count,
                                      size_t warmup, size_t cooldown)
{
    struct arena scratch = { 0 };
    struct run *outlines = arena_array(&scratch, struct run, count);
    for (size_t i = 0; i < count; i++)
        outlines[i] = run_outline(&runs[i]);
    struct words names = runs_shared_sections(&scratch, runs, count);
    struct run **parts = runs_split(&scratch, outlines, count, names);

    struct frame_range range = { warmup, SIZE_MAX, turns_refill_frames(runs, count),
                                 .cooldown = cooldown };
    for (size_t i = 0; i < names.count; i++) {
        bool is_found =
            warmup == WARMUP_AUTO || section_is_within_warmup(parts[i], count, warmup, cooldown);
        *arena_push(arena, range.sections, range.section_count) = (struct section_range){
            names.items[i], is_found ? summary_detect_warmup(parts[i], count) : warmup, SIZE_MAX
        };
    }
    if (range.sections)
        range.warmup = range.sections->warmup;
    else if (warmup == WARMUP_AUTO)
        range.warmup = summary_detect_warmup(runs, count);
    arena_free(&scratch);
    return range;
}

bool frame_range_is_cut(struct frame_range range)
{
    for (size_t i = 0; i < range.section_count; i++)
        if (range.sections[i].end != SIZE_MAX)
            return true;
    return range.end != SIZE_MAX;
}

struct frame_range frame_range_whole(struct arena *arena, struct frame_range range)
{
    range.end = SIZE_MAX;
    if (range.section_count)
        range.sections =
            arena_copy(arena, range.sections, range.section_count * sizeof *range.sections);
    for (size_t i = 0; i < range.section_count; i++)
        range.sections[i].end = SIZE_MAX;
    return range;
}

size_t run_range_end(const struct run *run, struct frame_range range)
{
    return MIN(range.end, run->frame_count - MIN(range.cooldown, run->frame_count));
}

static struct stretch stretch_of(const struct run *run, size_t first, size_t frames,
                                 struct section_range range, size_t cooldown)
{
    size_t end = MIN(range.end, frames - MIN(cooldown, frames));
    size_t loading = MIN((size_t)run_frame_loads(run, first), end);
    return (struct stretch){ first + loading, first + MIN(MAX(range.warmup, loading), end),
                             first + end };
}

struct stretch *run_stretches(struct arena *arena, const struct run *run, struct frame_range range,
                              size_t *count)
{
    *count = MAX(range.section_count, 1);
    struct stretch *stretches = arena_array(arena, struct stretch, *count);
    if (range.section_count == 0)
        *stretches =
            stretch_of(run, 0, run->frame_count,
                       (struct section_range){ NULL, range.warmup, range.end }, range.cooldown);
    for (size_t i = 0; i < range.section_count; i++) {
        const struct run_section *section = run_find_section(run, range.sections[i].name, false);
        if (section)
            stretches[i] = stretch_of(run, section->first_frame,
                                      run_section_end(run, section) - section->first_frame,
                                      range.sections[i], range.cooldown);
    }
    return stretches;
}

uint8_t *run_frame_uses(struct arena *arena, const struct run *run, struct frame_range range)
{
    size_t count;
    uint8_t *uses = arena_array(arena, uint8_t, run->frame_count);
    for (const struct stretch *one = run_stretches(arena, run, range, &count); count--; one++) {
        memset(uses + one->first, FRAME_WARMUP, one->measured - one->first);
        memset(uses + one->measured, FRAME_MEASURED, one->end - one->measured);
    }
    return uses;
}

size_t run_measured_frames(const struct run *run, struct frame_range range)
{
    struct arena scratch = { 0 };
    size_t count, frames = 0;
    for (const struct stretch *one = run_stretches(&scratch, run, range, &count); count--; one++)
        frames += one->end - one->measured;
    arena_free(&scratch);
    return frames;
}

double *run_counted_ms(struct arena *arena, const struct run *run, struct frame_range range)
{
    double *ms = arena_array(arena, double, run->frame_count);
    for (size_t frame = 0; frame < run->frame_count; frame++)
        ms[frame] = NAN;
    size_t count;
    for (const struct stretch *one = run_stretches(arena, run, range, &count); count--; one++) {
        size_t spare = one->measured;
        while (spare < one->end && !turns_spare_frame(run, range.refill, spare))
            spare++;
        for (size_t frame = one->measured; frame < one->end; frame++)
            if (spare == one->end || turns_spare_frame(run, range.refill, frame))
                ms[frame] = (double)run->frame_ns[frame] / NS_PER_MS;
    }
    return ms;
}
