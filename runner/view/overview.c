#include "runner/view/overview.h"

#include "core/base/json.h"
#include "core/base/table.h"
#include "core/base/text.h"
#include "core/run/identity.h"
#include "core/stats/sample.h"

#include <math.h>
#include <string.h>

static size_t typical_frame_count(struct arena *arena, const struct run_set *set)
{
    double *counts = arena_array(arena, double, set->count);
    for (size_t i = 0; i < set->count; i++)
        counts[i] = (double)set->runs[i].frame_count;
    return (size_t)sample_median(counts, set->count);
}

static struct block_overview block_overview(const struct overview *overview,
                                            const struct block_summary *block)
{
    const struct run_set *set = overview->set;
    double calls[SUBMISSION_MAX_RUNS];
    for (size_t i = 0; i < set->count; i++)
        calls[i] = block->values[BLOCK_CALLS][i] * (double)overview->measured_frames[i];

    return (struct block_overview){
        .thread = block->thread,
        .path = block->path,
        .wait = block->wait,
        .total_ms = sample_median(block->values[BLOCK_TOTAL_MS], set->count),
        .self_ms = sample_median(block->values[BLOCK_SELF_MS], set->count),
        .calls_per_frame = sample_median(block->values[BLOCK_CALLS], set->count),
        .calls = sample_median(calls, set->count),
    };
}

static void add_notes(struct arena *arena, struct overview *overview, struct table *seen,
                      const struct note *notes, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (table_intern(arena, seen, notes[i].message, strlen(notes[i].message)) ==
            overview->note_count)
            *arena_push(arena, overview->notes, overview->note_count) = notes[i];
}

static void gather_notes(struct arena *arena, struct overview *overview)
{
    static const struct note unsteady_output = {
        "checksum_varies",
        "The output checksum differs from run to run, so the runs did not all do the same work.",
    };
    const struct run_set *set = overview->set;
    struct table seen = { 0 };
    add_notes(arena, overview, &seen, set->notes, set->note_count);
    for (const struct run *run = set->runs; run < set->runs + set->count; run++) {
        add_notes(arena, overview, &seen, run->notes, run->note_count);
        if (!text_equal(run->checksum, set->runs->checksum))
            add_notes(arena, overview, &seen, &unsteady_output, 1);
    }
}

bool overview_make(struct arena *arena, const struct run_set *set, size_t warmup,
                   struct overview *overview, struct error *err)
{
    *overview = (struct overview){ .set = set, .frames = typical_frame_count(arena, set) };
    const struct summary *summary = &overview->summary;
    struct frame_range range = frame_range_choose(arena, set->runs, set->count, warmup, 0);
    if (!summary_of_range(arena, set->runs, set->count, range, &overview->summary, err))
        return false;
    overview->measured_frames = arena_array(arena, size_t, set->count);
    for (size_t i = 0; i < set->count; i++)
        overview->measured_frames[i] = run_measured_frames(&set->runs[i], range);

    overview->blocks = arena_array(arena, struct block_overview, summary->block_count);
    for (size_t i = 0; i < summary->block_count; i++)
        overview->blocks[i] = block_overview(overview, &summary->blocks[i]);
    overview->counter_means = arena_array(arena, double, summary->counter_count);
    for (size_t i = 0; i < summary->counter_count; i++)
        overview->counter_means[i] =
            sample_median(summary->counters[i].values[COUNTER_MEAN], set->count);
    gather_notes(arena, overview);
    return true;
}

static json_t *blocks_to_json(const struct overview *overview)
{
    json_t *blocks = json_array();
    for (size_t i = 0; i < overview->summary.block_count; i++) {
        const struct block_overview *block = &overview->blocks[i];
        json_t *object = json_object();
        json_object_set_new(object, "path", json_text(block->path));
        json_object_set_new(object, "thread", json_text(block->thread));
        json_object_set_new(object, "calls", json_integer(llround(block->calls)));
        json_object_set_new(object, "mean_ms", json_figure(block->total_ms));
        json_object_set_new(object, "self_ms", json_figure(block->self_ms));
        json_object_set_new(object, "wait", json_boolean(block->wait));
        json_array_append_new(blocks, object);
    }
    return blocks;
}

static json_t *counters_to_json(const struct overview *overview)
{
    json_t *counters = json_array();
    for (size_t i = 0; i < overview->summary.counter_count; i++)
        json_array_append_new(counters, json_pack("{s:o, s:o}", "name",
                                                  json_text(overview->summary.counters[i].name),
                                                  "mean", json_figure(overview->counter_means[i])));
    return counters;
}

static json_t *runs_to_json(const struct overview *overview)
{
    json_t *runs = json_array();
    for (size_t i = 0; i < overview->set->count; i++) {
        const struct run *run = &overview->set->runs[i];
        json_t *object = json_object();
        json_object_set_new(object, "file", json_text(overview->set->paths[i]));
        json_object_set_new(object, "started_at", json_text(run->started_at));
        json_object_set_new(object, "frames", json_integer((json_int_t)run->frame_count));
        json_object_set_new(object, "frame", frame_figures_to_json(&overview->summary.runs[i]));
        json_object_set_new(object, "checksum", json_text(run->checksum));
        json_array_append_new(runs, object);
    }
    return runs;
}

static void add_sections(json_t *object, const struct summary *summary)
{
    json_t *sections = json_array(), *loadings = json_array();
    for (size_t i = 0; i < summary->section_count; i++) {
        const struct section_summary *one = &summary->sections[i];
        json_array_append_new(sections,
                              json_pack("{s:o, s:o, s:o, s:o}", "name", json_text(one->name),
                                        "measured_frames", json_count(one->frames), "warmup_frames",
                                        json_count(one->warmup_frames), "frame",
                                        frame_figures_to_json(&one->frame)));
    }
    for (size_t i = 0; i < summary->loading_count; i++) {
        const struct loading_summary *one = &summary->loadings[i];
        json_array_append_new(loadings,
                              json_pack("{s:o, s:o}", "name", json_text(one->name), "ms",
                                        json_figure(sample_median(one->ms, summary->run_count))));
    }
    json_object_set_new(object, "sections", sections);
    json_object_set_new(object, "loadings", loadings);
}

json_t *overview_to_json(const struct overview *overview)
{
    const struct summary *summary = &overview->summary;
    const struct run *first = &overview->set->runs[0];
    json_t *object = json_object();
    json_object_set_new(object, "frames", json_integer((json_int_t)overview->frames));
    json_object_set_new(object, "warmup_frames", json_integer((json_int_t)summary->warmup_frames));
    json_object_set_new(object, "frame", frame_figures_to_json(&summary->frame));
    add_sections(object, summary);
    json_object_set_new(object, "blocks", blocks_to_json(overview));
    json_object_set_new(object, "counters", counters_to_json(overview));
    json_object_set_new(object, "notes", notes_to_json(overview->notes, overview->note_count));
    json_object_set_new(object, "source", source_to_json(&first->source));
    json_object_set_new(object, "command", json_text(first->command));
    json_object_set_new(object, "checksum", json_text(first->checksum));
    json_object_set_new(object, "build", build_to_json(&first->build));
    json_object_set_new(object, "machine", machine_to_json(&first->machine));
    json_object_set_new(object, "runs", runs_to_json(overview));
    return object;
}
