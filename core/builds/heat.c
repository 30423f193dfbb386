/* One benchmark's part of the table: a row for each variant, and one for each block. */
#include "core/builds/parts.h"

#include "core/base/json.h"
#include "core/base/table.h"
#include "core/base/text.h"
#include "core/stats/sample.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

struct block_line {
    struct block_summary key; /* only the thread, the path and `wait` */
    double self_ms;           /* of the reference, alone */
    json_t *variants;
};

const char *pair_variant(const struct variant_pair *pair)
{
    return json_get_text(pair->result, "variant");
}

static bool is_steady(const json_t *side)
{
    return json_is_true(json_object_get(side, "checksum_steady"));
}

/* Nothing can be held against a reference that disagrees with itself. */
enum known pair_output_matches(const struct variant_pair *pair)
{
    const json_t *base = json_object_get(pair->result, "base");
    const json_t *head = json_object_get(pair->result, "head");
    const char *checksum = json_get_text(head, "checksum");
    if (!is_steady(base) || !checksum || verdict_of(pair->result) == VERDICT_INCOMPARABLE)
        return KNOWN_NOT;
    bool matches = is_steady(head) && text_equal(checksum, json_get_text(base, "checksum"));
    return matches ? KNOWN_TRUE : KNOWN_FALSE;
}

static const char *status_of(const struct variant_pair *pair)
{
    const json_t *frame = json_object_get(pair->result, "frame");
    if (pair_output_matches(pair) == KNOWN_FALSE)
        return "incorrect";
    if (!json_is_object(frame))
        return "incomparable";
    if (isnan(json_get_figure(frame, "low_pct")))
        return "unknown";
    if (json_get_figure(frame, "low_pct") <= 0 && json_get_figure(frame, "high_pct") >= 0)
        return "noise";

    double change_pct = json_get_figure(frame, "change_pct");
    if (fabs(change_pct) < json_get_figure(pair->result, "threshold_pct"))
        return "slight";
    return change_pct < 0 ? "faster" : "slower";
}

static json_t *was_trained_on(const json_t *side, const char *benchmark)
{
    const json_t *names = json_object_get(json_object_get(side, "build"), "profile_benchmarks");
    for (size_t i = 0; i < json_array_size(names); i++)
        if (text_equal(json_string_value(json_array_get(names, i)), benchmark))
            return json_true();
    return json_array_size(names) ? json_false() : json_null();
}

static bool hitches_more(const json_t *result)
{
    const json_t *hitches = json_named(json_object_get(result, "metrics"), "hitches");
    return verdict_of(hitches) == VERDICT_REGRESSION;
}

/* `pair` is NULL for the reference's own row. */
static json_t *row_to_json(const struct heat *heat, const char *name,
                           const struct variant_pair *pair)
{
    const json_t *result = pair ? pair->result : heat->pairs[0]->result;
    const json_t *side = json_object_get(result, pair ? "head" : "base");
    const json_t *frame = pair ? json_object_get(result, "frame") : NULL;
    const struct summary *alone = pair ? pair->variant_alone : heat->pairs[0]->reference_alone;

    json_t *row = json_object();
    json_object_set_new(row, "name", json_text(name));
    json_object_set_new(row, "status", json_text(pair ? status_of(pair) : "reference"));
    json_object_set_new(row, "trained", was_trained_on(side, heat->benchmark));
    json_object_set_new(row, "change_pct", json_figure(json_get_figure(frame, "change_pct")));
    json_object_set_new(row, "low_pct", json_figure(json_get_figure(frame, "low_pct")));
    json_object_set_new(row, "high_pct", json_figure(json_get_figure(frame, "high_pct")));
    json_object_set_new(row, "more_hitches", json_boolean(pair && hitches_more(result)));
    json_object_set_new(row, "schedule",
                        json_text(pair ? json_get_text(result, "schedule") : NULL));
    json_object_set(row, "runs", pair ? json_object_get(side, "runs") : json_null());
    json_object_set(row, "checksum", json_object_get(side, "checksum"));
    json_object_set_new(row, "alone_runs", json_count(alone->run_count));
    json_object_set_new(row, "alone", frame_figures_to_json(&alone->frame));
    return row;
}

static double self_ms_alone(const struct summary *alone, const struct block_summary *key)
{
    const struct block_summary *block =
        alone->block_count
            ? bsearch(key, alone->blocks, alone->block_count, sizeof *key, block_summary_compare)
            : NULL;
    return block ? sample_median(block->self_ms, alone->run_count) : NAN;
}

/* In lockstep the engine's milliseconds are good only as shares of the base's. */
static json_t *block_change_to_json(const struct variant_pair *pair, const json_t *block)
{
    const char *status = json_get_text(block, "status");
    double change_pct = json_get_figure(block, "change_pct");
    double pct_per_ms = isfinite(change_pct) ? 100 / json_get_figure(block, "base_ms") : NAN;
    if (pair_output_matches(pair) == KNOWN_FALSE)
        status = "incorrect";
    else if (text_equal(status, "unclear"))
        status = isnan(json_get_figure(block, "low_ms")) ? "unknown" : "noise";

    /* Nothing takes less than no time, however wide the interval. */
    double low_pct = json_get_figure(block, "low_ms") * pct_per_ms;
    if (low_pct < -100)
        low_pct = -100;

    json_t *change = json_object();
    json_object_set_new(change, "name", json_text(pair_variant(pair)));
    json_object_set_new(change, "status", json_text(status));
    json_object_set_new(change, "change_pct", json_figure(change_pct));
    json_object_set_new(change, "low_pct", json_figure(low_pct));
    json_object_set_new(change, "high_pct",
                        json_figure(json_get_figure(block, "high_ms") * pct_per_ms));
    return change;
}

static struct block_line *gather_blocks(struct arena *arena, const struct heat *heat, size_t *count)
{
    struct block_line *lines = NULL;
    struct table numbers = { 0 };
    *count = 0;
    for (size_t i = 0; i < heat->count; i++) {
        const struct variant_pair *pair = heat->pairs[i];
        const json_t *blocks = json_object_get(pair->result, "blocks");
        for (size_t rank = 0; rank < json_array_size(blocks); rank++) {
            const json_t *block = json_array_get(blocks, rank);
            struct block_summary key = { .thread = json_get_text(block, "thread"),
                                         .path = json_get_text(block, "path"),
                                         .wait = json_is_true(json_object_get(block, "wait")) };
            const char *name =
                arena_printf(arena, "%zu:%s%s", strlen(key.thread), key.thread, key.path);
            size_t number = table_intern(arena, &numbers, name, strlen(name));
            if (number >= *count) {
                double self_ms = self_ms_alone(heat->pairs[0]->reference_alone, &key);
                *arena_push(arena, lines, *count) =
                    (struct block_line){ key, self_ms, json_array() };
                number = *count - 1;
            }
            json_array_append_new(lines[number].variants, block_change_to_json(pair, block));
        }
    }
    return lines;
}

static int costliest_first(const void *a, const void *b)
{
    const struct block_line *first = a;
    const struct block_line *second = b;
    double first_ms = fmax(first->self_ms, 0);
    double second_ms = fmax(second->self_ms, 0);
    if (first->key.wait != second->key.wait)
        return first->key.wait ? 1 : -1;
    if (first_ms != second_ms)
        return first_ms > second_ms ? -1 : 1;
    return block_summary_compare(&first->key, &second->key);
}

static json_t *blocks_to_json(struct arena *arena, const struct heat *heat)
{
    size_t count;
    struct block_line *lines = gather_blocks(arena, heat, &count);
    if (count)
        qsort(lines, count, sizeof *lines, costliest_first);

    json_t *blocks = json_array();
    for (size_t i = 0; i < count; i++) {
        json_t *block = json_object();
        json_object_set_new(block, "path", json_text(lines[i].key.path));
        json_object_set_new(block, "thread", json_text(lines[i].key.thread));
        json_object_set_new(block, "wait", json_boolean(lines[i].key.wait));
        json_object_set_new(block, "self_ms", json_figure(lines[i].self_ms));
        json_object_set_new(block, "variants", lines[i].variants);
        json_array_append_new(blocks, block);
    }
    return blocks;
}

json_t *heat_to_json(struct arena *arena, const struct heat *heat, const char *reference)
{
    json_t *rows = json_pack("[o]", row_to_json(heat, reference, NULL));
    for (size_t i = 0; i < heat->count; i++)
        json_array_append_new(rows,
                              row_to_json(heat, pair_variant(heat->pairs[i]), heat->pairs[i]));

    const json_t *result = heat->pairs[0]->result;
    json_t *benchmark = json_pack("{s:o, s:n}", "name", json_text(heat->benchmark), "fastest");
    json_object_set(benchmark, "threshold_pct", json_object_get(result, "threshold_pct"));
    json_object_set(benchmark, "gate", json_object_get(result, "gate"));
    json_object_set_new(benchmark, "variants", rows);
    json_object_set_new(benchmark, "blocks", blocks_to_json(arena, heat));
    return benchmark;
}
