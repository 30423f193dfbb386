#include "core/run/summary.h"

#include "core/base/json.h"
#include "core/base/table.h"
#include "core/base/text.h"
#include "core/run/path.h"
#include "core/run/series.h"
#include "core/stats/frames.h"
#include "core/stats/sample.h"

#include <math.h>
#include <stdlib.h>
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

static struct frame_figures figures_of(const struct run *run, size_t warmup)
{
    struct arena scratch = { 0 };
    const double *all = run_frames_ms(&scratch, run);
    const double *measured = all + warmup;
    size_t count = run->frame_count - warmup;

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
        .warmup_ms = warmup ? sample_mean(all, warmup) * (double)warmup : 0,
    };
    arena_free(&scratch);
    return figures;
}

double *frame_figures_column(struct arena *arena, const struct frame_figures *figures, size_t count,
                             size_t offset)
{
    double *column = arena_array(arena, double, count);
    for (size_t i = 0; i < count; i++)
        memcpy(&column[i], (const char *)&figures[i] + offset, sizeof *column);
    return column;
}

static struct frame_figures figures_over_runs(const struct frame_figures *runs, size_t count)
{
    struct arena scratch = { 0 };
#define OVER_RUNS(field, share)                                                                    \
    .field = sample_quantile(FIGURES_COLUMN(&scratch, runs, count, field), count, share)
    struct frame_figures figures = {
        OVER_RUNS(mean_ms, 0.5),   OVER_RUNS(median_ms, 0.5), OVER_RUNS(p95_ms, 0.5),
        OVER_RUNS(p99_ms, 0.5),    OVER_RUNS(max_ms, 1),      OVER_RUNS(slowest_1pct_ms, 0.5),
        OVER_RUNS(hitch_pct, 0.5), OVER_RUNS(warmup_ms, 0.5),
    };
#undef OVER_RUNS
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
                            const struct block *block, size_t warmup, size_t frames,
                            struct error *err)
{
    struct arena scratch = { 0 };
    struct row *rows = NULL;
    size_t count = 0, measured = frames - warmup;
    bool ok = series_decode(&scratch, &series_cells, block->cells, frames, &rows, &count, err);

    double self_ns = 0, total_ns = 0, calls = 0, warmup_self_ns = 0;
    for (size_t i = 0; ok && i < count; i++) {
        struct cell cell = row_to_cell(rows[i]);
        if (cell.frame < warmup) {
            warmup_self_ns += (double)cell.self_ns;
        } else {
            self_ns += (double)cell.self_ns;
            total_ns += (double)cell.total_ns;
            calls += cell.calls;
        }
    }
    arena_free(&scratch);

    summary->wait |= block->wait;
    summary->self_ms[run_number] = self_ns / NS_PER_MS / (double)measured;
    summary->total_ms[run_number] = total_ns / NS_PER_MS / (double)measured;
    summary->calls[run_number] = calls / (double)measured;
    summary->warmup_self_ms[run_number] = warmup_self_ns / NS_PER_MS;
    return ok || fail_within(err, "run %zu: block %.200s", run_number + 1, block->path);
}

int block_summary_compare(const void *a, const void *b)
{
    const struct block_summary *first = a;
    const struct block_summary *second = b;
    return block_order(first->thread, first->path, second->thread, second->path);
}

static struct block_summary *block_entry(struct arena *arena, struct table *numbers,
                                         struct summary *summary, const struct block *block)
{
    struct arena scratch = { 0 };
    struct bytes identity = block_identity(&scratch, block->thread, block->path);
    size_t number = table_intern(arena, numbers, identity.data, identity.size);
    arena_free(&scratch);

    if (number == summary->block_count)
        *arena_push(arena, summary->blocks, summary->block_count) = (struct block_summary){
            .thread = block->thread,
            .path = block->path,
            .self_ms = absent_in_every_run(arena, summary),
            .total_ms = absent_in_every_run(arena, summary),
            .calls = absent_in_every_run(arena, summary),
            .warmup_self_ms = absent_in_every_run(arena, summary),
        };
    return &summary->blocks[number];
}

static bool summarise_blocks(struct arena *arena, const struct run *runs, struct summary *summary,
                             struct error *err)
{
    struct table numbers = { 0 };
    size_t warmup = summary->warmup_frames;
    for (size_t i = 0; i < summary->run_count; i++) {
        for (size_t b = 0; b < runs[i].block_count; b++) {
            const struct block *block = &runs[i].blocks[b];
            if (!summarise_block(block_entry(arena, &numbers, summary, block), i, block, warmup,
                                 runs[i].frame_count, err))
                return false;
            if (summary->block_count > RUN_MAX_BLOCKS)
                return fail(err, ERR_LIMIT, "the runs together have over the limit of %d blocks",
                            RUN_MAX_BLOCKS);
        }
    }
    if (summary->block_count)
        qsort(summary->blocks, summary->block_count, sizeof *summary->blocks,
              block_summary_compare);
    return true;
}

static double counter_mean(const struct counter *counter, size_t warmup)
{
    struct arena scratch = { 0 };
    size_t count;
    const struct reading *readings = counter_readings(&scratch, counter, &count);

    double sum = 0;
    size_t measured = 0;
    for (size_t i = 0; i < count; i++) {
        if (readings[i].frame >= warmup) {
            sum += readings[i].value;
            measured++;
        }
    }
    arena_free(&scratch);
    return measured && isfinite(sum) ? sum / (double)measured : NAN;
}

static int counter_summary_compare(const void *a, const void *b)
{
    return strcmp(((const struct counter_summary *)a)->name,
                  ((const struct counter_summary *)b)->name);
}

static bool summarise_counters(struct arena *arena, const struct run *runs, struct summary *summary,
                               struct error *err)
{
    struct table numbers = { 0 };
    for (size_t i = 0; i < summary->run_count; i++) {
        for (size_t c = 0; c < runs[i].counter_count; c++) {
            const struct counter *counter = &runs[i].counters[c];
            size_t number = table_intern(arena, &numbers, counter->name, strlen(counter->name));
            if (number == RUN_MAX_COUNTERS)
                return fail(err, ERR_LIMIT, "the runs together have over the limit of %d counters",
                            RUN_MAX_COUNTERS);
            if (number == summary->counter_count)
                *arena_push(arena, summary->counters, summary->counter_count) =
                    (struct counter_summary){ counter->name, absent_in_every_run(arena, summary) };
            summary->counters[number].mean[i] = counter_mean(counter, summary->warmup_frames);
        }
    }
    if (summary->counter_count)
        qsort(summary->counters, summary->counter_count, sizeof *summary->counters,
              counter_summary_compare);
    return true;
}

bool summary_make(struct arena *arena, const struct run *runs, size_t run_count, size_t warmup,
                  struct summary *summary, struct error *err)
{
    if (warmup == WARMUP_AUTO)
        warmup = summary_detect_warmup(runs, run_count);
    *summary = (struct summary){
        .run_count = run_count,
        .warmup_frames = warmup,
        .runs = arena_array(arena, struct frame_figures, run_count),
    };

    for (size_t i = 0; i < run_count; i++) {
        if (runs[i].frame_count <= warmup)
            return fail(
                err, ERR_INPUT,
                "run %zu has %zu frame%s, so a warmup of %zu leaves none; record for longer "
                "or lower --warmup",
                i + 1, runs[i].frame_count, text_plural(runs[i].frame_count), warmup);
        summary->runs[i] = figures_of(&runs[i], warmup);
    }
    summary->frame = figures_over_runs(summary->runs, run_count);
    return summarise_blocks(arena, runs, summary, err) &&
           summarise_counters(arena, runs, summary, err);
}

json_t *frame_figures_to_json(const struct frame_figures *figures)
{
    json_t *object = json_object();
    json_object_set_new(object, "mean_ms", json_figure(figures->mean_ms));
    json_object_set_new(object, "median_ms", json_figure(figures->median_ms));
    json_object_set_new(object, "p95_ms", json_figure(figures->p95_ms));
    json_object_set_new(object, "p99_ms", json_figure(figures->p99_ms));
    json_object_set_new(object, "max_ms", json_figure(figures->max_ms));
    json_object_set_new(object, "low_1pct_fps", json_figure(1000 / figures->slowest_1pct_ms));
    json_object_set_new(object, "hitch_pct", json_figure(figures->hitch_pct));
    json_object_set_new(object, "warmup_ms", json_figure(figures->warmup_ms));
    return object;
}
