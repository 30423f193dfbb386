#include "core/view/view.h"

#include "core/base/text.h"
#include "core/run/sections.h"
#include "core/stats/frames.h"
#include "core/stats/sample.h"
#include "core/view/parts.h"

#include <math.h>

#define MAX_HITCHES 500

/* Every histogram has the same bins, each 0.5% wide, so that any two can be laid over each other.
 * Fifty doublings lead from a nanosecond past RUN_MAX_TIME_NS. */
#define BINS_PER_DOUBLING 128
#define BIN_COUNT ((size_t)50 * BINS_PER_DOUBLING)

struct curve {
    const struct run *runs;
    size_t run_count, first;
    size_t frame_count; /* of the longest run */
    struct frame_range range;
};

/* The frames at the ends of a lockstep turn have other times than the program's. */
static bool is_own(const struct curve *curve, const struct run *run, size_t frame)
{
    return frame < run->frame_count && turns_spare_frame(run, curve->range.refill, frame);
}

/* One frame across the runs that have it. The median is a time that some run really took. */
struct point {
    size_t frame, run;
    double median_ns, low_ns, high_ns;
};

static struct point point_at(const struct curve *curve, size_t frame)
{
    double times[SUBMISSION_MAX_RUNS] = { 0 };
    size_t count = 0;
    for (size_t i = 0; i < curve->run_count; i++)
        if (is_own(curve, &curve->runs[i], frame))
            times[count++] = (double)curve->runs[i].frame_ns[frame];
    for (size_t i = 0, own = count; own == 0 && i < curve->run_count; i++)
        if (frame < curve->runs[i].frame_count)
            times[count++] = (double)curve->runs[i].frame_ns[frame];
    sample_sort(times, count);

    size_t quarter = count / 4;
    struct point point = {
        .frame = frame,
        .median_ns = times[count / 2],
        .low_ns = times[quarter],
        .high_ns = times[MAX(count, 1) - 1 - quarter],
    };
    while (frame >= curve->runs[point.run].frame_count ||
           (double)curve->runs[point.run].frame_ns[frame] != point.median_ns)
        point.run++;
    return point;
}

/* The slowest stands for the rest, because a mean would hide a hitch. */
static struct point slowest_point(const struct curve *curve, size_t from, size_t step)
{
    struct point slowest = point_at(curve, from);
    for (size_t frame = from + 1; frame < MIN(from + step, curve->frame_count); frame++) {
        struct point point = point_at(curve, frame);
        if (point.median_ns > slowest.median_ns)
            slowest = point;
    }
    return slowest;
}

/* A column that would say nothing is null. */
static json_t *add_column(json_t *document, const char *name, bool needed)
{
    json_t *column = needed ? json_array() : NULL;
    json_object_set_new(document, name, column ? column : json_null());
    return column;
}

static void add_points(json_t *document, const struct curve *curve, size_t step)
{
    bool several = curve->run_count > 1;
    json_t *medians = add_column(document, "ms", true);
    json_t *frames = add_column(document, "frame", step > 1);
    json_t *runs = add_column(document, "run", several);
    json_t *lows = add_column(document, "low_ms", several);
    json_t *highs = add_column(document, "high_ms", several);

    for (size_t from = 0; from < curve->frame_count; from += step) {
        struct point point = slowest_point(curve, from, step);
        json_array_append_new(medians, view_ms((int64_t)point.median_ns));
        if (frames)
            json_array_append_new(frames, json_count(point.frame));
        if (several) {
            json_array_append_new(runs, json_count(curve->first + point.run));
            json_array_append_new(lows, view_ms((int64_t)point.low_ns));
            json_array_append_new(highs, view_ms((int64_t)point.high_ns));
        }
    }
}

static json_t *histogram(struct arena *scratch, const struct curve *curve)
{
    size_t *counts = arena_array(scratch, size_t, BIN_COUNT);
    for (const struct run *run = curve->runs; run < curve->runs + curve->run_count; run++) {
        const uint8_t *uses = run_frame_uses(scratch, run, curve->range);
        for (size_t frame = 0; frame < run->frame_count; frame++)
            counts[(size_t)(log2((double)MAX(run->frame_ns[frame], 1)) * BINS_PER_DOUBLING)] +=
                uses[frame] == FRAME_MEASURED && is_own(curve, run, frame);
    }

    json_t *middles = json_array(), *frames = json_array();
    for (size_t bin = 0; bin < BIN_COUNT; bin++) {
        if (counts[bin] == 0)
            continue;
        double middle_ns = exp2(((double)bin + 0.5) / BINS_PER_DOUBLING);
        json_array_append_new(middles, json_real(middle_ns / NS_PER_MS));
        json_array_append_new(frames, json_count(counts[bin]));
    }
    return json_pack("{s:o, s:o}", "ms", middles, "frames", frames);
}

/* The runs that hitch in one frame, and the slowest of them. */
struct slow_frame {
    uint32_t runs, run;
    int64_t ns;
};

static void note_hitches(struct slow_frame *hitches, const struct curve *curve, size_t index)
{
    struct arena scratch = { 0 };
    const struct run *run = &curve->runs[index];
    const double *times = run_frames_ms(&scratch, run);
    size_t count;
    for (const struct stretch *one = run_stretches(&scratch, run, curve->range, &count); count--;
         one++) {
        for (size_t frame = one->measured; frame < one->end; frame++) {
            if (!is_own(curve, run, frame) ||
                frames_excess(times + one->measured, one->end - one->measured,
                              frame - one->measured) <= HITCH_FACTOR)
                continue;
            struct slow_frame *hitch = &hitches[frame];
            hitch->runs++;
            if (run->frame_ns[frame] > hitch->ns) {
                hitch->ns = run->frame_ns[frame];
                hitch->run = (uint32_t)index;
            }
        }
    }
    arena_free(&scratch);
}

static json_t *hitch_to_json(const struct curve *curve, size_t frame, struct slow_frame hitch)
{
    return json_pack("{s:o, s:o, s:o, s:o}", "frame", json_count(frame), "runs",
                     json_count(hitch.runs), "run", json_count(curve->first + hitch.run), "ms",
                     view_ms(hitch.ns));
}

static void add_hitches(struct arena *scratch, json_t *document, const struct curve *curve)
{
    struct slow_frame *hitches = arena_array(scratch, struct slow_frame, curve->frame_count);
    for (size_t i = 0; i < curve->run_count; i++)
        note_hitches(hitches, curve, i);

    /* The most regular are kept, and of those the slowest. */
    double *weights = arena_array(scratch, double, curve->frame_count);
    for (size_t frame = 0; frame < curve->frame_count; frame++) {
        struct slow_frame hitch = hitches[frame];
        weights[frame] = hitch.runs ? hitch.runs + log2((double)hitch.ns) / 64 : NAN;
    }
    size_t omitted;
    const bool *chosen = view_choose(scratch, weights, curve->frame_count, MAX_HITCHES, &omitted);

    json_t *list = json_array();
    for (size_t frame = 0; frame < curve->frame_count; frame++)
        if (chosen[frame])
            json_array_append_new(list, hitch_to_json(curve, frame, hitches[frame]));
    json_object_set_new(document, "hitches", list);
    json_object_set_new(document, "hitches_omitted", json_count(omitted));
}

/* As the first run has them. */
static void add_sections(json_t *document, const struct curve *curve)
{
    json_t *sections = json_array(), *loadings = json_array();
    for (size_t i = 0; curve->run_count && i < curve->runs->section_count; i++) {
        const struct run_section *one = &curve->runs->sections[i];
        size_t warmup = 0;
        for (size_t other = 0; other < curve->range.section_count; other++)
            if (text_equal(curve->range.sections[other].name, one->name))
                warmup = curve->range.sections[other].warmup;
        json_t *entry = json_pack("{s:o, s:o}", "name", json_text(one->name), "first_frame",
                                  json_count(one->first_frame));
        json_object_set_new(entry, one->is_loading ? "ms" : "warmup_frames",
                            one->is_loading ? view_ms(one->ns) : json_count(warmup));
        json_array_append_new(one->is_loading ? loadings : sections, entry);
    }
    json_object_set_new(document, "sections", sections);
    json_object_set_new(document, "loadings", loadings);
}

json_t *view_curve(const struct run *runs, size_t run_count, size_t first, size_t warmup,
                   size_t max_points)
{
    return view_summary_curve(runs, run_count, first, &(struct summary){ .warmup_frames = warmup },
                              max_points);
}

json_t *view_summary_curve(const struct run *runs, size_t run_count, size_t first,
                           const struct summary *summary, size_t max_points)
{
    size_t warmup = summary->warmup_frames;
    struct curve curve = { .runs = runs, .first = first };
    size_t total_frames = 0;
    for (; curve.run_count < MIN(run_count, SUBMISSION_MAX_RUNS); curve.run_count++) {
        total_frames += runs[curve.run_count].frame_count;
        if (total_frames > VIEW_MAX_CURVE_FRAMES)
            break;
        curve.frame_count = MAX(curve.frame_count, runs[curve.run_count].frame_count);
    }

    struct arena scratch = { 0 };
    curve.range = frame_range_choose(&scratch, runs, curve.run_count, warmup, 0);
    for (size_t i = 0; i < curve.range.section_count; i++) {
        const struct section_summary *own =
            summary_find_section(summary, curve.range.sections[i].name);
        curve.range.sections[i].warmup = own ? own->warmup_frames : warmup;
    }
    size_t step = view_step(curve.frame_count, max_points);
    json_t *document = json_object();
    json_object_set_new(document, "runs", json_count(curve.run_count));
    json_object_set_new(document, "frames", json_count(curve.frame_count));
    json_object_set_new(document, "warmup_frames", json_count(warmup));
    json_object_set_new(document, "step", json_count(step));
    add_sections(document, &curve);
    add_points(document, &curve, step);
    add_hitches(&scratch, document, &curve);
    json_object_set_new(document, "histogram", histogram(&scratch, &curve));
    arena_free(&scratch);
    return document;
}
