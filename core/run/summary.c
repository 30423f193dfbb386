#include "core/run/summary.h"

#include "core/base/table.h"
#include "core/base/text.h"
#include "core/run/gpu.h"
#include "core/run/path.h"
#include "core/run/regroup.h"
#include "core/run/sections.h"
#include "core/run/series.h"
#include "core/stats/frames.h"
#include "core/stats/sample.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

_Static_assert(sizeof(struct frame_figures) == FIGURE_COUNT * sizeof(double), "count every figure");

#define NAME(name, ...) #name,
#define RECORDED_NAME(member, name, ...) #name,
const char *const figure_names[FIGURE_COUNT] = {
    "mean_ms",   "median_ms", "p95_ms",
    "p99_ms",    "max_ms",    "slowest_1pct_ms",
    "hitch_pct", "warmup_ms", RUN_FIGURES(NAME, RECORDED_NAME)
};

#define TERMS(name, label, meaning) [FIGURE(name)] = { label, meaning, false },
#define RECORDED_TERMS(member, name, label, meaning) [FIGURE(name)] = { label, meaning, true },
const struct figure_terms figure_terms[FIGURE_COUNT] = { RUN_FIGURES(TERMS, RECORDED_TERMS) };

bool figure_is_memory(size_t figure)
{
    return text_ends_with(figure_names[figure], "_mib");
}

const char *const block_measure_names[BLOCK_MEASURE_COUNT] = {
    [BLOCK_TOTAL_MS] = "total_ms",
    [BLOCK_SELF_MS] = "self_ms",
    [BLOCK_CALLS] = "calls",
    [BLOCK_WARMUP_SELF_MS] = "warmup_self_ms",
};

const char *const counter_measure_names[COUNTER_MEASURE_COUNT] = { "mean", "per_frame", "min",
                                                                   "max" };

double run_counted_mean_ms(const struct run *run, const int64_t *times_ns, const double *counted_ms)
{
    double sum_ns = 0, count = 0;
    for (size_t frame = 0; times_ns && frame < run->frame_count; frame++) {
        sum_ns += isnan(counted_ms[frame]) ? 0 : (double)times_ns[frame];
        count += !isnan(counted_ms[frame]);
    }
    return times_ns ? sum_ns / NS_PER_MS / count : NAN;
}

/* The frames of one run that count. */
struct counted {
    const struct run *run;
    const double *ms;
    const uint8_t *uses;
    size_t count; /* of those, the ones in which a role was timed */
};

static struct counted counted_of(struct arena *arena, const struct run *run,
                                 struct frame_range range)
{
    return (struct counted){ run, run_counted_ms(arena, run, range),
                             run_frame_uses(arena, run, range), 0 };
}

static double recorded(int64_t value, size_t figure)
{
    return value ? (double)value / (figure_is_memory(figure) ? BYTES_PER_MIB : NS_PER_MS) : NAN;
}

/* Of the frames from `first` up to `end`, of which one at least counts. */
static struct frame_figures figures_of(struct counted counted, size_t first, size_t end)
{
    struct arena scratch = { 0 };
    const struct run part = run_frames_between(counted.run, first, end);
    const struct run *run = end - first == counted.run->frame_count ? counted.run : &part;
    double *measured = arena_array(&scratch, double, end - first), warmup_ns = 0;
    size_t count = 0;
    for (size_t frame = first; frame < end; frame++) {
        warmup_ns += counted.uses[frame] == FRAME_WARMUP ? (double)counted.run->frame_ns[frame] : 0;
        if (!isnan(counted.ms[frame]))
            measured[count++] = counted.ms[frame];
    }

    size_t hitches = 0;
    for (size_t frame = 0; frame < count; frame++)
        hitches += frames_excess(measured, count, frame) > HITCH_FACTOR;

    const double *sorted = sample_sorted(&scratch, measured, &count);
    size_t slowest = (count + 99) / 100;
    struct frame_figures figures = {
        .mean_ms = sample_mean(sorted, count),
        .median_ms = sorted_quantile(sorted, count, 0.5),
        .p95_ms = sorted_quantile(sorted, count, 0.95),
        .p99_ms = sorted_quantile(sorted, count, 0.99),
        .max_ms = sorted[count - 1],
        .slowest_1pct_ms = sample_mean(sorted + count - slowest, slowest),
        .hitch_pct = 100.0 * (double)hitches / (double)count,
        .warmup_ms = warmup_ns / NS_PER_MS,
        .cpu_ms = run_counted_mean_ms(run, run->cpu_ns, counted.ms + first),
    };
#define TAKE(member, name, ...) figures.name = recorded(run->member, FIGURE(name));
    RUN_FIGURES(NO_FIGURE, TAKE)
#undef TAKE
    arena_free(&scratch);
    return figures;
}

double *figures_column(struct arena *arena, const struct frame_figures *figures, size_t count,
                       size_t figure)
{
    double *column = arena_array(arena, double, count);
    for (size_t i = 0; i < count; i++)
        column[i] = figures[i].values[figure];
    return column;
}

static struct frame_figures figures_over_runs(const struct frame_figures *runs, size_t count)
{
    struct arena scratch = { 0 };
    struct frame_figures figures;
    for (size_t i = 0; i < FIGURE_COUNT; i++)
        figures.values[i] = sample_quantile(figures_column(&scratch, runs, count, i), count,
                                            i == FIGURE(max_ms) ? 1 : 0.5);
    arena_free(&scratch);
    return figures;
}

static double *absent_in_every_run(struct arena *arena, const struct summary *summary)
{
    double *values = arena_array(arena, double, summary->run_count);
    for (size_t i = 0; i < summary->run_count; i++)
        values[i] = NAN;
    return values;
}

static bool summarise_block(struct block_summary *summary, size_t run_number,
                            const struct block *block, struct counted counted, struct error *err)
{
    struct arena scratch = { 0 };
    struct row *rows = NULL;
    size_t count = 0;
    bool ok = series_decode(&scratch, &series_cells, block->cells, counted.run->frame_count, &rows,
                            &count, err);

    double sums[BLOCK_MEASURE_COUNT] = { 0 };
    for (size_t i = 0; ok && i < count; i++) {
        struct cell cell = row_to_cell(rows[i]);
        if (counted.uses[cell.frame] == FRAME_WARMUP) {
            sums[BLOCK_WARMUP_SELF_MS] += cell_measure(cell, BLOCK_WARMUP_SELF_MS);
        } else if (!isnan(counted.ms[cell.frame])) {
#pragma GCC unroll 8 /* which keeps the sums in registers */
            for (enum block_measure measure = 0; measure < BLOCK_WARMUP_SELF_MS; measure++)
                sums[measure] += cell_measure(cell, measure);
        }
    }
    arena_free(&scratch);

    summary->wait |= block->wait;
    for (enum block_measure measure = 0; measure < BLOCK_MEASURE_COUNT; measure++)
        summary->values[measure][run_number] =
            sums[measure] / cell_units(measure) /
            (measure < BLOCK_WARMUP_SELF_MS ? (double)MAX(counted.count, 1) : 1);
    return ok || fail_within(err, "run %zu: block %.200s", run_number + 1, block->path);
}

int block_summary_compare(const void *a, const void *b)
{
    const struct block_summary *first = a;
    const struct block_summary *second = b;
    return block_order(first->thread, first->path, second->thread, second->path);
}

const struct block_summary *summary_find_block(const struct summary *summary, const char *thread,
                                               const char *path)
{
    const struct block_summary wanted = { .thread = thread, .path = path };
    if (summary->block_count == 0)
        return NULL;
    return bsearch(&wanted, summary->blocks, summary->block_count, sizeof wanted,
                   block_summary_compare);
}

const struct block_summary **summary_outermost(struct arena *arena, const struct summary *summary,
                                               size_t *count)
{
    const struct block_summary **found = NULL;
    *count = 0;
    for (size_t i = 0; i < summary->block_count; i++) {
        const struct block_summary *block = &summary->blocks[i];
        if (text_equal(block->thread, MAIN_THREAD) &&
            !(*count && path_is_within(block->path, found[*count - 1]->path)))
            *arena_push(arena, found, *count) = block;
    }
    return found;
}

/* As table_intern, but a full table gives `limit` for what it lacks. */
static size_t number_within(struct arena *arena, struct table *numbers, struct bytes key,
                            size_t limit)
{
    size_t number;
    if (numbers->count < limit)
        return table_intern(arena, numbers, key.data, key.size);
    return table_find(numbers, key.data, key.size, &number) ? number : limit;
}

/* NULL for a new block when the summary is full. */
static struct block_summary *block_entry(struct arena *arena, struct table *numbers,
                                         struct summary *summary, const struct block *block)
{
    struct arena scratch = { 0 };
    struct bytes identity = block_identity(&scratch, block->thread, block->path);
    size_t number = number_within(arena, numbers, identity, RUN_MAX_BLOCKS);
    arena_free(&scratch);
    if (number == RUN_MAX_BLOCKS)
        return NULL;

    if (number == summary->block_count) {
        struct block_summary *added = arena_push(arena, summary->blocks, summary->block_count);
        *added = (struct block_summary){ .thread = block->thread, .path = block->path };
        for (enum block_measure measure = 0; measure < BLOCK_MEASURE_COUNT; measure++)
            added->values[measure] = absent_in_every_run(arena, summary);
    }
    return &summary->blocks[number];
}

static bool summarise_blocks(struct arena *arena, const struct run *runs, struct frame_range range,
                             struct summary *summary, struct error *err)
{
    struct table numbers = { 0 };
    bool ok = true;
    for (size_t i = 0; ok && i < summary->run_count; i++) {
        struct arena scratch = { 0 };
        struct counted counted = counted_of(&scratch, &runs[i], range);
        for (size_t b = 0; ok && b < runs[i].block_count; b++) {
            const struct block *block = &runs[i].blocks[b];
            if (b == 0 || !text_equal(block->thread, block[-1].thread))
                counted.count = frames_counted_and_timed(
                    &runs[i], counted.ms, run_timed_frames(&scratch, &runs[i], block->thread));
            struct block_summary *entry = block_entry(arena, &numbers, summary, block);
            summary->is_partial |= !entry;
            ok = !entry || summarise_block(entry, i, block, counted, err);
        }
        arena_free(&scratch);
    }
    if (summary->blocks)
        qsort(summary->blocks, summary->block_count, sizeof *summary->blocks,
              block_summary_compare);
    return ok;
}

static void summarise_counter(struct counter_summary *summary, size_t run_number,
                              const struct counter *counter, const uint8_t *uses, size_t frames)
{
    struct arena scratch = { 0 };
    size_t count;
    const struct reading *readings = counter_readings(&scratch, counter, &count);

    double sum = 0, min = NAN, max = NAN;
    size_t measured = 0;
    for (size_t i = 0; i < count; i++) {
        if (uses[readings[i].frame] == FRAME_MEASURED) {
            sum += readings[i].value;
            min = fmin(min, readings[i].value);
            max = fmax(max, readings[i].value);
            measured++;
        }
    }
    arena_free(&scratch);

    summary->values[COUNTER_MIN][run_number] = min;
    summary->values[COUNTER_MAX][run_number] = max;
    if (measured && isfinite(sum)) {
        summary->values[COUNTER_MEAN][run_number] = sum / (double)measured;
        summary->values[COUNTER_PER_FRAME][run_number] = sum / (double)frames;
    }
}

static int counter_summary_compare(const void *a, const void *b)
{
    return strcmp(((const struct counter_summary *)a)->name,
                  ((const struct counter_summary *)b)->name);
}

static void summarise_counters(struct arena *arena, const struct run *runs,
                               struct frame_range range, struct summary *summary)
{
    struct table numbers = { 0 };
    for (size_t i = 0; i < summary->run_count; i++) {
        struct arena scratch = { 0 };
        const uint8_t *uses = run_frame_uses(&scratch, &runs[i], range);
        size_t frames = run_measured_frames(&runs[i], range);
        for (size_t c = 0; c < runs[i].counter_count; c++) {
            const struct counter *counter = &runs[i].counters[c];
            size_t number =
                number_within(arena, &numbers, text_bytes(counter->name), RUN_MAX_COUNTERS);
            summary->is_partial |= number == RUN_MAX_COUNTERS;
            if (number == RUN_MAX_COUNTERS)
                continue;
            if (number == summary->counter_count) {
                struct counter_summary *added =
                    arena_push(arena, summary->counters, summary->counter_count);
                added->name = counter->name;
                for (enum counter_measure measure = 0; measure < COUNTER_MEASURE_COUNT; measure++)
                    added->values[measure] = absent_in_every_run(arena, summary);
            }
            summarise_counter(&summary->counters[number], i, counter, uses, frames);
        }
        arena_free(&scratch);
    }
    if (summary->counter_count)
        qsort(summary->counters, summary->counter_count, sizeof *summary->counters,
              counter_summary_compare);
}

static void summarise_loadings(struct arena *arena, const struct run *runs, struct summary *summary)
{
    for (size_t i = 0; summary->run_count && i < runs->section_count; i++) {
        if (!runs->sections[i].is_loading)
            continue;
        struct loading_summary loading = { runs->sections[i].name,
                                           absent_in_every_run(arena, summary) };
        for (size_t run = 0; run < summary->run_count; run++) {
            const struct run_section *own = run_find_section(&runs[run], loading.name, true);
            loading.ms[run] = own && own->ns ? (double)own->ns / NS_PER_MS : NAN;
        }
        *arena_push(arena, summary->loadings, summary->loading_count) = loading;
    }
}

const struct section_summary *summary_find_section(const struct summary *summary, const char *name)
{
    for (size_t i = 0; i < summary->section_count; i++)
        if (text_equal(summary->sections[i].name, name))
            return &summary->sections[i];
    return NULL;
}

const struct loading_summary *summary_find_loading(const struct summary *summary, const char *name)
{
    for (size_t i = 0; i < summary->loading_count; i++)
        if (text_equal(summary->loadings[i].name, name))
            return &summary->loadings[i];
    return NULL;
}

static bool fail_for_length(struct arena *arena, const struct run *run, size_t number,
                            struct frame_range range, size_t index, struct error *err)
{
    const struct section_range *of = range.section_count ? &range.sections[index] : NULL;
    const struct run_section *section = of ? run_find_section(run, of->name, false) : NULL;
    size_t frames =
        section ? run_section_end(run, section) - section->first_frame : run->frame_count;
    return fail(
        err, ERR_INPUT,
        "run %zu has %zu frame%s%s, so a warmup of %zu%s leaves none; record for longer or "
        "lower --warmup%s%s",
        number + 1, frames, text_plural(frames),
        of ? arena_printf(arena, " in the section \"%s\"", text_printable(arena, of->name)) : "",
        MAX(of ? of->warmup : range.warmup, (size_t)run_frame_loads(run, 0)),
        range.cooldown ? arena_printf(arena, " with a cooldown of %zu", range.cooldown) : "",
        range.cooldown ? " or --cooldown" : "", of ? ", or mark those frames as a loading" : "");
}

static bool summarise_frames(const struct run *run, size_t number, struct frame_range range,
                             struct summary *summary, struct error *err)
{
    struct arena scratch = { 0 };
    struct counted counted = counted_of(&scratch, run, range);
    size_t count;
    const struct stretch *stretches = run_stretches(&scratch, run, range, &count);
    bool ok = run_check_last_loading(&scratch, run, err);
    for (size_t i = 0; ok && i < count; i++) {
        ok = stretches[i].measured < stretches[i].end ||
             fail_for_length(&scratch, run, number, range, i, err);
        if (ok && range.section_count)
            summary->sections[i].runs[number] =
                figures_of(counted, stretches[i].first, stretches[i].end);
        if (ok && range.section_count && number == 0)
            summary->sections[i].frames = stretches[i].end - stretches[i].measured;
    }
    if (ok)
        summary->runs[number] = figures_of(counted, 0, run->frame_count);
    arena_free(&scratch);
    return ok;
}

bool summary_make(struct arena *arena, const struct run *runs, size_t run_count, size_t warmup,
                  struct summary *summary, struct error *err)
{
    return summary_of_range(arena, runs, run_count,
                            frame_range_choose(arena, runs, run_count, warmup, 0), summary, err);
}

bool summary_of_range(struct arena *arena, const struct run *runs, size_t run_count,
                      struct frame_range range, struct summary *summary, struct error *err)
{
    *summary = (struct summary){
        .run_count = run_count,
        .warmup_frames = range.warmup,
        .runs = arena_array(arena, struct frame_figures, run_count),
    };
    for (size_t i = 0; i < range.section_count; i++)
        *arena_push(arena, summary->sections, summary->section_count) = (struct section_summary){
            .name = range.sections[i].name,
            .warmup_frames = range.sections[i].warmup,
            .runs = arena_array(arena, struct frame_figures, run_count),
        };

    for (size_t i = 0; i < run_count; i++)
        if (!summarise_frames(&runs[i], i, range, summary, err))
            return false;
    summary->frame = figures_over_runs(summary->runs, run_count);
    for (size_t i = 0; i < summary->section_count; i++)
        summary->sections[i].frame = figures_over_runs(summary->sections[i].runs, run_count);
    summarise_loadings(arena, runs, summary);
    summarise_counters(arena, runs, range, summary);
    return summarise_blocks(arena, runs, range, summary, err);
}

/* Documents give the slowest frames as a rate, as players' tools do. */
void frame_figures_fields(struct codec codec, struct frame_figures *figures)
{
    double low_fps = 1000 / figures->slowest_1pct_ms;
    for (size_t i = 0; i < FIGURE_COUNT; i++) {
        if (i == FIGURE(slowest_1pct_ms))
            codec_figure(codec, "low_1pct_fps", &low_fps);
        else
            codec_figure(codec, figure_names[i], &figures->values[i]);
    }
    if (codec.arena)
        figures->slowest_1pct_ms = 1000 / low_fps;
}

json_t *frame_figures_to_json(const struct frame_figures *figures)
{
    struct codec writer = codec_writer();
    frame_figures_fields(writer, (struct frame_figures *)figures);
    return writer.json;
}
