#include "core/view/view.h"

#include "core/run/identity.h"
#include "core/view/parts.h"

#include <math.h>

static void add_blocks(json_t *document, const struct summary *summary, size_t run, size_t limit)
{
    struct arena scratch = { 0 };
    double *totals = arena_array(&scratch, double, summary->block_count);
    for (size_t i = 0; i < summary->block_count; i++)
        totals[i] = summary->blocks[i].values[BLOCK_TOTAL_MS][run];
    size_t omitted;
    const bool *chosen = view_choose(&scratch, totals, summary->block_count, limit, &omitted);

    json_t *list = json_array();
    for (size_t i = 0; i < summary->block_count; i++) {
        if (!chosen[i])
            continue;
        const struct block_summary *block = &summary->blocks[i];
        json_t *shown = view_block(block->thread, block->path, block->wait);
        for (enum block_measure measure = 0; measure < BLOCK_WARMUP_SELF_MS; measure++)
            json_object_set_new(shown, block_measure_names[measure],
                                json_figure(block->values[measure][run]));
        json_array_append_new(list, shown);
    }
    double outside_ms = view_outside_ms(&scratch, summary)[run];
    if (outside_ms > 0)
        json_array_append_new(list, view_outside_block(outside_ms));
    json_object_set_new(document, "blocks", list);
    json_object_set_new(document, "blocks_omitted", json_count(omitted));
    arena_free(&scratch);
}

static json_t *counter_means(const struct summary *summary, size_t run, size_t limit)
{
    json_t *list = json_array();
    for (size_t i = 0; i < summary->counter_count && json_array_size(list) < limit; i++) {
        const struct counter_summary *counter = &summary->counters[i];
        if (!isnan(counter->values[COUNTER_MEAN][run]))
            json_array_append_new(list,
                                  json_pack("{s:o, s:o}", "name", json_text(counter->name), "mean",
                                            json_figure(counter->values[COUNTER_MEAN][run])));
    }
    return list;
}

json_t *view_overview(const struct run *run, const struct summary *summary, size_t number,
                      bool expired, const struct view_limits *limits)
{
    json_t *document = json_object();
    json_object_set_new(document, "expired", json_boolean(expired));
    json_object_set_new(document, "schedule", json_text(schedule_names[run->schedule]));
    json_object_set_new(document, "command", json_text(run->command));
    json_object_set_new(document, "checksum", json_text(run->checksum));
    json_object_set_new(document, "source", source_to_json(&run->source));
    json_object_set_new(document, "build", build_to_json(&run->build));
    json_object_set_new(document, "machine", machine_to_json(&run->machine));
    json_object_set_new(document, "notes", notes_to_json(run->notes, run->note_count));
    json_object_set_new(document, "frame", frame_figures_to_json(&summary->runs[number - 1]));
    json_object_set_new(document, "curve",
                        view_summary_curve(run, 1, number, summary, limits->points));
    add_blocks(document, summary, number - 1, limits->blocks);
    json_object_set_new(document, "counters", counter_means(summary, number - 1, limits->counters));
    return document;
}
