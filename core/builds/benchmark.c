/* One benchmark's part of the table: a row for each variant, and one for each block. */
#include "core/builds/parts.h"

#include "core/base/table.h"
#include "core/base/text.h"
#include "core/run/path.h"
#include "core/run/sections.h"
#include "core/stats/sample.h"

#include <math.h>
#include <stdlib.h>

/* If the reference's checksum varies between runs, we cannot tell whether a variant's is right. */
enum output_match output_of(const struct builds *builds, const struct comparison *comparison)
{
    const struct side_figures *base = &comparison->base, *head = &comparison->head;
    if (words_have(builds->output_may_differ, comparison->variant) ||
        words_have(builds->output_may_differ, builds->reference))
        return OUTPUT_MAY_DIFFER;
    if (!base->checksum_steady || !head->checksum || !comparison->compared)
        return OUTPUT_UNCHECKED;
    return head->checksum_steady && text_equal(head->checksum, base->checksum) ? OUTPUT_SAME
                                                                               : OUTPUT_OTHER;
}

/* A build whose output is wrong on one benchmark is not to be trusted on the others. */
static bool is_incorrect(const struct builds *builds, const char *variant)
{
    for (size_t i = 0; i < builds->pair_count; i++)
        if (text_equal(builds->pairs[i].comparison->variant, variant) &&
            output_of(builds, builds->pairs[i].comparison) == OUTPUT_OTHER)
            return true;
    return false;
}

const char *why_incomparable(const struct comparison *comparison)
{
    for (size_t i = 0; i < comparison->caveats.count; i++) {
        enum caveat caveat = caveat_of(&comparison->caveats.items[i]);
        if (caveat == CAVEAT_FRAME_COUNTS_DIFFER)
            return "It played another number of frames than the reference.";
        if (caveat == CAVEAT_SECTIONS_DIFFER)
            return "It has other sections than the reference.";
    }
    return comparison->compared ? NULL : comparison->decision.reason;
}

static enum build_status status_of_change(struct interval percent, double threshold_pct)
{
    if (isnan(percent.low))
        return BUILD_UNKNOWN;
    if (percent.low <= 0 && percent.high >= 0)
        return BUILD_NOISE;
    if (fabs(percent.change) < threshold_pct)
        return BUILD_SLIGHT;
    return percent.change < 0 ? BUILD_FASTER : BUILD_SLOWER;
}

static enum build_status status_of(const struct comparison *comparison)
{
    return why_incomparable(comparison)
               ? BUILD_INCOMPARABLE
               : status_of_change(comparison->frame.percent, comparison->threshold_pct);
}

static void scale_times(struct variant_row *row, double mean_ms)
{
    row->mean_ms = mean_ms;
    row->p95_ms = row->alone.p95_ms * mean_ms / row->alone.mean_ms;
    row->p99_ms = row->alone.p99_ms * mean_ms / row->alone.mean_ms;
}

static struct variant_row *add_row(struct arena *arena, struct table_benchmark *benchmark,
                                   const struct side_figures *side, const struct summary *alone)
{
    struct words trained_on = side->build.training.benchmarks;
    struct variant_row *row = arena_push(arena, benchmark->rows, benchmark->row_count);
    *row = (struct variant_row){ .checksum = side->checksum,
                                 .output = OUTPUT_SAME,
                                 .alone_runs = alone->run_count,
                                 .alone = alone->frame };
    scale_times(row, alone->frame.mean_ms);
    if (trained_on.count)
        row->trained = words_have(trained_on, benchmark->name) ? KNOWN_TRUE : KNOWN_FALSE;
    return row;
}

static struct variant_row *add_variant_row(struct arena *arena, struct table_benchmark *benchmark,
                                           const struct variant_pair *pair)
{
    const struct comparison *comparison = pair->comparison;
    struct variant_row *row = add_row(arena, benchmark, &comparison->head, pair->variant_solo);
    row->change = (struct variant_change){ comparison->variant, status_of(comparison),
                                           comparison->frame.percent };
    row->more_hitches = comparison->metrics[METRIC_STALLS].movement == MOVEMENT_ROSE;
    row->functions = comparison->explanation.functions;
    row->function_count = comparison->explanation.function_count;
    row->schedule = comparison->schedule;
    row->runs = comparison->head.runs;

    /* With a gate, the change is one block's, so the frame's has to be found apart. */
    double ratio = comparison->gate
                       ? comparison->head.frame.mean_ms / comparison->base.frame.mean_ms
                       : 1 + comparison->frame.percent.change / 100;
    if (comparison->compared && isfinite(ratio))
        scale_times(row, benchmark->rows->mean_ms * ratio);
    return row;
}

/* In lockstep, a comparison's milliseconds are good only as shares of the base's. */
static struct variant_change block_change_of(const struct comparison *comparison,
                                             const struct block_change *block)
{
    static const enum build_status statuses[STATUS_COUNT] = {
        [STATUS_UNCLEAR] = BUILD_NOISE,   [STATUS_SLOWER] = BUILD_SLOWER,
        [STATUS_FASTER] = BUILD_FASTER,   [STATUS_ADDED] = BUILD_ADDED,
        [STATUS_REMOVED] = BUILD_REMOVED, [STATUS_MOVED] = BUILD_MOVED,
    };
    double pct_per_ms = isfinite(block->change_pct) ? 100 / block->base_ms : NAN;
    struct variant_change change = { comparison->variant,
                                     statuses[block->status],
                                     { block->change_pct, block->ms.low * pct_per_ms,
                                       block->ms.high * pct_per_ms } };
    if (change.percent.low < -100)
        change.percent.low = -100;
    if (block->status == STATUS_UNCLEAR && isnan(block->ms.low))
        change.status = BUILD_UNKNOWN;
    else if (block->status == STATUS_UNCLEAR && (block->ms.low > 0 || block->ms.high < 0))
        change.status = BUILD_SLIGHT;
    return change;
}

static double self_ms_alone(const struct summary *alone, struct block_name name)
{
    if (text_equal(name.path, OUTSIDE_ANY_BLOCK)) {
        struct arena scratch = { 0 };
        size_t count;
        const struct block_summary **outermost = summary_outermost(&scratch, alone, &count);
        double ms = alone->frame.mean_ms;
        for (size_t i = 0; i < count; i++)
            ms -= sample_median(outermost[i]->values[BLOCK_TOTAL_MS], alone->run_count);
        arena_free(&scratch);
        return fmax(ms, 0);
    }
    const struct block_summary *block = summary_find_block(alone, name.thread, name.path);
    return block ? sample_median(block->values[BLOCK_SELF_MS], alone->run_count) : NAN;
}

/* `numbers` gives each block's place among the benchmark's. */
static void add_blocks(struct arena *arena, struct table_benchmark *benchmark,
                       struct table *numbers, const struct comparison *comparison,
                       const struct summary *reference_solo, bool incorrect)
{
    for (size_t i = 0; i < comparison->blocks.count; i++) {
        const struct block_change *change = &comparison->blocks.items[i];
        struct bytes identity = block_identity(arena, change->name.thread, change->name.path);
        size_t number = table_intern(arena, numbers, identity.data, identity.size);
        if (number >= benchmark->block_count) {
            number = benchmark->block_count;
            *arena_push(arena, benchmark->blocks, benchmark->block_count) =
                (struct table_block){ change->name, change->wait,
                                      .self_ms = self_ms_alone(reference_solo, change->name) };
        }
        struct table_block *block = &benchmark->blocks[number];
        *arena_push(arena, block->changes, block->change_count) =
            block_change_of(comparison, change);
        if (incorrect)
            block->changes[block->change_count - 1].status = BUILD_INCORRECT;
    }
}

/* `first` is the row to add if there is none of its name. */
static void add_part(struct arena *arena, struct table_benchmark *benchmark,
                     struct table_block first, struct variant_change change)
{
    size_t number = 0;
    while (number < benchmark->section_count &&
           !(text_equal(benchmark->sections[number].name.path, first.name.path) &&
             text_equal(benchmark->sections[number].name.thread, first.name.thread)))
        number++;
    if (number == benchmark->section_count)
        *arena_push(arena, benchmark->sections, benchmark->section_count) = first;
    struct table_block *row = &benchmark->sections[number];
    *arena_push(arena, row->changes, row->change_count) = change;
}

static void add_sections(struct arena *arena, struct table_benchmark *benchmark,
                         const struct comparison *comparison, const struct summary *reference_solo,
                         bool incorrect)
{
    for (size_t i = 0; i < comparison->section_count; i++) {
        const struct comparison *one = &comparison->sections[i];
        const struct section_summary *alone = summary_find_section(reference_solo, one->section);
        add_part(arena, benchmark,
                 (struct table_block){ { MAIN_THREAD, one->section },
                                       .self_ms = alone ? alone->frame.mean_ms : NAN },
                 (struct variant_change){ comparison->variant,
                                          incorrect ? BUILD_INCORRECT : status_of(one),
                                          one->frame.percent });
    }
    for (size_t i = 0; i < comparison->loadings.count; i++) {
        const struct loading_change *one = &comparison->loadings.items[i];
        const struct loading_summary *alone = summary_find_loading(reference_solo, one->name);
        if (!alone || !one->metric.measured)
            continue;
        enum build_status status = status_of_change(one->metric.percent, comparison->threshold_pct);
        add_part(
            arena, benchmark,
            (struct table_block){ { LOADING_ROLE, one->name },
                                  .self_ms = sample_median(alone->ms, reference_solo->run_count) },
            (struct variant_change){ comparison->variant, incorrect ? BUILD_INCORRECT : status,
                                     one->metric.percent });
    }
}

static int costliest_first(const void *a, const void *b)
{
    const struct table_block *first = a, *second = b;
    double first_ms = fmax(first->self_ms, 0), second_ms = fmax(second->self_ms, 0);
    if (first->wait != second->wait)
        return first->wait ? 1 : -1;
    if (first_ms != second_ms)
        return first_ms > second_ms ? -1 : 1;
    return block_order(first->name.thread, first->name.path, second->name.thread,
                       second->name.path);
}

struct table_benchmark benchmark_of(struct arena *arena, const struct builds *builds,
                                    const struct variant_pair *first)
{
    struct table_benchmark benchmark = {
        .name = first->comparison->benchmark,
        .gate = first->comparison->gate,
        .threshold_pct = first->comparison->threshold_pct,
    };
    add_row(arena, &benchmark, &first->comparison->base, first->reference_solo)->change =
        (struct variant_change){ builds->reference, BUILD_REFERENCE, { NAN, NAN, NAN } };

    struct table numbers = { 0 };
    for (const struct variant_pair *pair = first; pair < builds->pairs + builds->pair_count;
         pair++) {
        if (!text_equal(pair->comparison->benchmark, benchmark.name))
            continue;
        bool incorrect = is_incorrect(builds, pair->comparison->variant);
        struct variant_row *row = add_variant_row(arena, &benchmark, pair);
        row->output = output_of(builds, pair->comparison);
        if (incorrect)
            row->change.status = BUILD_INCORRECT;
        add_blocks(arena, &benchmark, &numbers, pair->comparison, first->reference_solo, incorrect);
        add_sections(arena, &benchmark, pair->comparison, first->reference_solo, incorrect);
    }
    if (benchmark.block_count)
        qsort(benchmark.blocks, benchmark.block_count, sizeof *benchmark.blocks, costliest_first);
    return benchmark;
}

const struct variant_row *benchmark_row(const struct table_benchmark *benchmark,
                                        const char *variant)
{
    for (size_t i = 0; i < benchmark->row_count; i++)
        if (text_equal(benchmark->rows[i].change.name, variant))
            return &benchmark->rows[i];
    return NULL;
}
