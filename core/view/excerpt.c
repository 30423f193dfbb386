/* A file cannot hold every frame of every run. It gets the run that shows the verdict best, and the
 * frames of it that a reader would open first. */
#include "core/view/view.h"

#include "core/base/text.h"
#include "core/stats/frames.h"
#include "core/view/parts.h"

#include <math.h>

#define SLOWEST_FRAMES 6
#define MAX_NAMED_FRAMES 10
#define MAX_FRAMES (MAX_NAMED_FRAMES + SLOWEST_FRAMES + 1)

static const struct view_limits limits = {
    .points = 2000,
    .blocks = 300,
    .spans = 300,
    .counters = 50,
};

struct frame_set {
    size_t frames[MAX_FRAMES], count;
};

static void add_frame(struct frame_set *set, size_t frame)
{
    for (size_t i = 0; i < set->count; i++)
        if (set->frames[i] == frame)
            return;
    set->frames[set->count++] = frame;
}

static struct frame_set frames_named_by(const struct comparison *comparison)
{
    struct frame_set set = { 0 };
    for (size_t i = 0; i < MIN(comparison->stalls.example_count, MAX_NAMED_FRAMES); i++)
        add_frame(&set, comparison->stalls.examples[i].frame);
    return set;
}

static size_t hitches_among(const struct run *run, const struct frame_set *set)
{
    struct arena scratch = { 0 };
    const double *times = run_frames_ms(&scratch, run);
    size_t count = 0;
    for (size_t i = 0; i < set->count; i++)
        count += set->frames[i] < run->frame_count &&
                 frames_excess(times, run->frame_count, set->frames[i]) > HITCH_FACTOR;
    arena_free(&scratch);
    return count;
}

/* The one that hitches in most of the named frames; of equals, the one nearest the median run. */
static size_t choose_run(const struct run *runs, const struct summary *summary,
                         const struct frame_set *named)
{
    size_t best = 0, most_hitches = 0;
    double least_distance = INFINITY;
    for (size_t i = 0; i < summary->run_count; i++) {
        size_t hitches = hitches_among(&runs[i], named);
        double distance = fabs(summary->runs[i].mean_ms - summary->frame.mean_ms);
        if (hitches > most_hitches || (hitches == most_hitches && distance < least_distance)) {
            best = i;
            most_hitches = hitches;
            least_distance = distance;
        }
    }
    return best;
}

static void add_heaviest(struct arena *scratch, struct frame_set *set, const double *weights,
                         size_t count, size_t wanted)
{
    size_t omitted;
    const bool *chosen = view_choose(scratch, weights, count, wanted, &omitted);
    for (size_t frame = 0; frame < count; frame++)
        if (chosen[frame])
            add_frame(set, frame);
}

/* The named ones that the run has, its slowest, and its median. */
static struct frame_set choose_frames(struct arena *scratch, const struct run *run,
                                      struct frame_range range, double median_ms,
                                      const struct frame_set *named)
{
    struct frame_set set = { 0 };
    for (size_t i = 0; i < named->count; i++)
        if (named->frames[i] < run->frame_count)
            add_frame(&set, named->frames[i]);

    double *weights = run_frames_ms(scratch, run);
    const uint8_t *uses = run_frame_uses(scratch, run, range);
    for (size_t frame = 0; frame < run->frame_count; frame++)
        weights[frame] = uses[frame] == FRAME_MEASURED ? weights[frame] : NAN;
    add_heaviest(scratch, &set, weights, run->frame_count, SLOWEST_FRAMES);

    for (size_t frame = 0; frame < run->frame_count; frame++)
        weights[frame] = -fabs(weights[frame] - median_ms);
    add_heaviest(scratch, &set, weights, run->frame_count, 1);
    return set;
}

static struct frame_range range_of(struct arena *arena, const struct run *runs, size_t count,
                                   const struct comparison *comparison)
{
    struct frame_range range = frame_range_choose(arena, runs, count, comparison->warmup_frames, 0);
    for (struct section_range *one = range.sections; one < range.sections + range.section_count;
         one++) {
        one->warmup = 0;
        for (size_t i = 0; i < comparison->section_count; i++)
            if (text_equal(comparison->sections[i].section, one->name))
                one->warmup = comparison->sections[i].warmup_frames;
    }
    return range;
}

json_t *view_excerpt(const struct run *runs, size_t run_count, const struct comparison *comparison)
{
    struct arena scratch = { 0 };
    struct summary summary;
    struct error unfit;
    size_t warmup = comparison->warmup_frames;
    struct frame_range range = range_of(&scratch, runs, run_count, comparison);
    if (run_count == 0 || !summary_of_range(&scratch, runs, run_count, range, &summary, &unfit)) {
        arena_free(&scratch);
        return json_null();
    }

    struct frame_set named = frames_named_by(comparison);
    size_t index = choose_run(runs, &summary, &named);
    const struct run *run = &runs[index];
    struct frame_set set =
        choose_frames(&scratch, run, range, summary.runs[index].median_ms, &named);

    json_t *excerpt = json_object();
    json_object_set_new(excerpt, "curve",
                        view_summary_curve(runs, run_count, 1, &summary, limits.points));
    json_object_set_new(excerpt, "run", json_count(index + 1));
    json_object_set_new(excerpt, "overview",
                        view_overview(run, &summary, index + 1, false, &limits));
    json_object_set_new(excerpt, "activity", view_activity(run, &limits));
    json_object_set_new(excerpt, "frames",
                        view_frames(run, warmup, set.frames, set.count, &limits));
    arena_free(&scratch);
    return excerpt;
}
