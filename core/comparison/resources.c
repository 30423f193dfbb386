#include "core/comparison/resources.h"

#include "core/base/table.h"
#include "core/base/text.h"
#include "core/run/gpu.h"
#include "core/stats/sample.h"

#include <math.h>

/* Of the frame. Below it, CPU time that no block accounts for is not taken for a resource. */
#define LEAST_UNNAMED_SHARE 0.05

enum kind {
    KIND_WORK,
    KIND_WAIT,
    KIND_OUTSIDE,
};

/* Base says which blocks are waits. A new wait block counts as one in place of one that is gone,
 * and otherwise marks time that base has outside any block. */
static enum kind kind_of(const struct resources *resources, const struct block_pair *pair)
{
    if (pair->base || !pair->head->wait)
        return pair->base && pair->base->wait ? KIND_WAIT : KIND_WORK;
    return resources->renames_wait ? KIND_WAIT : KIND_OUTSIDE;
}

static double head_median(const struct selection *selection, const double *values)
{
    return sample_median(values + selection->base.count, selection->head.count);
}

static void add_frame_thread(struct resources *resources)
{
    const struct selection *selection = resources->selection;
    const struct block_pair *pairs = resources->pairs, *pair = pairs;
    bool has_new_wait = false;
    for (; pair < pairs + resources->pair_count &&
           text_equal(block_pair_named(*pair)->thread, MAIN_THREAD);
         pair++) {
        resources->lacks_wait |= !pair->head && pair->base->wait;
        has_new_wait |= !pair->base && pair->head->wait;
    }
    resources->main_count = (size_t)(pair - pairs);
    resources->renames_wait = resources->lacks_wait && has_new_wait;
    resources->lacks_wait &= !has_new_wait;

    resources->self_ms = arena_array(selection->arena, const double *, resources->main_count);
    resources->marked = resources->in_blocks = values_new(selection);
    for (pair = pairs; pair < pairs + resources->main_count; pair++) {
        const double *self = block_values(selection, *pair, BLOCK_SELF_MS);
        enum kind kind = kind_of(resources, pair);
        resources->self_ms[pair - pairs] = self;
        if (kind == KIND_WORK)
            resources->in_blocks = values_add(selection, resources->in_blocks, 1, self);
        if (kind == KIND_WAIT)
            resources->marked = values_add(selection, resources->marked, 1, self);
        resources->new_ms += kind == KIND_WORK && !pair->base ? head_median(selection, self) : 0;
        resources->largest_ms =
            fmax(resources->largest_ms, kind == KIND_WORK ? values_base(selection, self) : 0);
        resources->gone_ms += kind == KIND_WORK && !pair->head ? values_base(selection, self) : 0;
    }
}

static bool knows_main_cpu(const struct selection *selection)
{
    for (size_t i = 0; i < selection->base.count + selection->head.count; i++)
        if (!values_run(selection, i)->main_cpu_ns || !values_run(selection, i)->cpu_ns)
            return false;
    return selection->schedule != SCHEDULE_STORED;
}

/* Sets `main_cpu`, and gives the most CPU time that the other threads can have had. */
static const double *add_cpu(struct resources *resources)
{
    const struct selection *selection = resources->selection;
    const double *all = values_of_figure(selection, FIGURE(cpu_ms));
    double *own = values_new(selection);
    bool is_exact = knows_main_cpu(selection);
    for (size_t i = 0; i < values_count(selection); i++) {
        size_t run = i;
        const struct selected_side *side = values_side(selection, &run);
        own[i] = all ? all[i] : NAN;
        if (is_exact && run < side->count)
            own[i] = run_counted_mean_ms(&side->runs[run], side->runs[run].main_cpu_ns,
                                         side->counted_ms[run]);
    }
    resources->main_cpu = own;
    return is_exact ? values_add(selection, all, -1, own) : own;
}

/* A role's threads are the lanes that its exact spans ran on, in base. */
static size_t count_lanes(const struct selection *selection, const struct block_pair *pair,
                          const struct block_pair *end)
{
    struct arena scratch = { 0 };
    struct table lanes = { 0 };
    for (; pair < end; pair++) {
        struct arena of_block = { 0 };
        const struct block_summary *block = pair->base;
        const struct block *raw =
            block ? run_find_block(selection->base.runs, block->thread, block->path) : NULL;
        size_t count = 0;
        const struct span *spans = raw ? block_spans(&of_block, raw, &count) : NULL;
        for (size_t i = 0; i < count; i++)
            table_intern(&scratch, &lanes, &spans[i].lane, sizeof spans[i].lane);
        arena_free(&of_block);
    }
    arena_free(&scratch);
    return lanes.count;
}

/* `work` is that of all the role's threads, and `busy` has their waits too. Base says how many
 * there are. No thread works for longer than the frame, but a GPU can fall behind. */
static void add_resource(struct resources *resources, const char *thread, double *work,
                         const double *busy, size_t lanes, const double *cpu)
{
    const struct selection *selection = resources->selection;
    struct other_resources *others = &resources->others;
    bool is_gpu = role_is_gpu(thread);
    double needed = values_base(selection, busy) / values_base(selection, resources->frame);
    double threads = is_gpu ? 1 : fmax(fmax(ceil(needed - LEAST_UNNAMED_SHARE), (double)lanes), 1);
    for (size_t i = 0; i < values_count(selection); i++) {
        work[i] /= threads;
        if (!is_gpu && work[i] > resources->frame[i])
            work[i] = resources->frame[i];
        others->running[i] =
            fmax(others->running[i], is_gpu ? work[i] : fmin(work[i], cpu[i] / threads));
        others->sum[i] += work[i];
        others->on_cpu[i] += is_gpu ? 0 : work[i];
    }
    others->busiest = values_larger(selection, others->busiest, work);
    others->gpu_ms = fmax(others->gpu_ms, is_gpu ? values_base(selection, work) : 0);
    others->running_ms = values_base(selection, others->running);
    *arena_push(selection->arena, others->items, others->count) = (struct resource){ thread, work };
}

void resources_spread(const struct selection *selection, size_t index, const double *frames_ms,
                      double ms, struct scenes *busiest)
{
    const struct selected_side *side = values_side(selection, &index);
    const double *counted = side->counted_ms[index];
    size_t count = side->runs[index].frame_count;
    double work[SCENES] = { 0 }, frame[SCENES] = { 0 }, sum = 0, frames = 0;
    for (size_t f = 0; f < count; f++) {
        if (isnan(counted[f]))
            continue;
        work[f * SCENES / count] += frames_ms[f];
        frame[f * SCENES / count] += counted[f];
        sum += frames_ms[f];
        frames++;
    }
    for (size_t i = 0; sum > 0 && i < SCENES; i++)
        busiest->ms[i] = fmax(busiest->ms[i], fmin(ms * work[i] / sum, frame[i] / frames));
}

static bool is_work(const struct block_pair *pair)
{
    return !pair->ignored && !(pair->base ? pair->base : pair->head)->wait;
}

static void add_scenes(struct resources *resources, const double *work,
                       const struct block_pair *first, const struct block_pair *end)
{
    const struct selection *selection = resources->selection;
    for (size_t i = 0; i < selection->base.count + selection->head.count; i++) {
        struct arena scratch = { 0 };
        double *frames_ms = arena_array(&scratch, double, values_run(selection, i)->frame_count);
        for (const struct block_pair *pair = first; pair < end; pair++)
            if (is_work(pair))
                resources_add_block_frames(resources, pair, i, frames_ms);
        resources_spread(selection, i, frames_ms, work[i], &resources->others.scenes[i]);
        arena_free(&scratch);
    }
}

/* `cpu` is the most CPU time that the role can have had. Gives what its blocks account for. Base
 * cannot say which blocks of a new role are waits, so its time off the CPU is taken for one. */
static const double *add_role(struct resources *resources, const struct block_pair *first,
                              const struct block_pair *end, const double *cpu)
{
    const struct selection *selection = resources->selection;
    const char *thread = block_pair_named(*first)->thread;
    double *work = values_new(selection), *busy = work;
    for (const struct block_pair *pair = first; pair < end; pair++) {
        const double *self = block_values(selection, *pair, BLOCK_SELF_MS);
        busy = values_add(selection, busy, 1, self);
        if (is_work(pair))
            work = values_add(selection, work, 1, self);
    }
    bool is_gpu = role_is_gpu(thread);
    bool is_new = !is_gpu && values_base(selection, busy) == 0;
    for (size_t i = 0; is_new && i < values_count(selection); i++)
        work[i] = fmin(work[i], cpu[i]);
    add_resource(resources, thread, work, busy, count_lanes(selection, first, end), cpu);
    if (selection->schedule != SCHEDULE_STORED)
        add_scenes(resources, work, first, end);
    return is_gpu ? values_new(selection) : busy;
}

struct resources resources_of(const struct selection *selection)
{
    struct resources resources = {
        .selection = selection,
        .frame = frame_values(selection),
        .frames = arena_array(selection->arena, struct thread_frames, values_count(selection)),
        .others = { .sum = values_new(selection),
                    .on_cpu = values_new(selection),
                    .running = values_new(selection),
                    .busiest = values_new(selection),
                    .scenes =
                        arena_array(selection->arena, struct scenes, values_count(selection)) },
    };
    resources.pairs = match_blocks(selection, &resources.pair_count);
    add_frame_thread(&resources);
    const double *cpu = add_cpu(&resources);

    double *unnamed = values_add(selection, cpu, 0, cpu);
    const struct block_pair *last = resources.pairs + resources.pair_count;
    for (const struct block_pair *first = resources.pairs + resources.main_count, *end = first;
         first < last; first = end) {
        while (end < last &&
               text_equal(block_pair_named(*end)->thread, block_pair_named(*first)->thread))
            end++;
        unnamed = values_add(selection, unnamed, -1, add_role(&resources, first, end, cpu));
    }
    for (size_t i = 0; i < values_count(selection); i++)
        unnamed[i] = fmax(unnamed[i], 0);
    if (knows_main_cpu(selection) &&
        fmax(values_base(selection, unnamed), head_median(selection, unnamed)) >
            LEAST_UNNAMED_SHARE * values_base(selection, resources.frame))
        add_resource(&resources, UNNAMED_THREADS, unnamed, unnamed, 0, unnamed);
    return resources;
}

const char *resources_busiest_in_head(const struct resources *resources, const double *main_ms)
{
    struct resource busiest = { MAIN_THREAD, main_ms };
    for (size_t i = 0; i < resources->others.count; i++)
        if (head_median(resources->selection, resources->others.items[i].ms) >
            head_median(resources->selection, busiest.ms))
            busiest = resources->others.items[i];
    return busiest.thread;
}

void resources_add_block_frames(const struct resources *resources, const struct block_pair *pair,
                                size_t index, double *sums_ms)
{
    struct arena scratch = { 0 };
    size_t count;
    const struct cell *cells =
        block_pair_cells(resources->selection, &scratch, *pair, index, &count);
    for (size_t i = 0; i < count; i++)
        sums_ms[cells[i].frame] += (double)cells[i].self_ns / NS_PER_MS;
    arena_free(&scratch);
}

struct thread_frames resources_frames(const struct resources *resources, size_t index)
{
    struct arena *arena = resources->selection->arena;
    const struct run *run = values_run(resources->selection, index);
    struct thread_frames *of = &resources->frames[index];
    if (of->cpu)
        return *of;
    *of = (struct thread_frames){ arena_array(arena, double, run->frame_count),
                                  arena_array(arena, double, run->frame_count),
                                  arena_array(arena, double, run->frame_count) };
    for (const struct block_pair *pair = resources->pairs;
         pair < resources->pairs + resources->main_count; pair++)
        if (kind_of(resources, pair) != KIND_OUTSIDE)
            resources_add_block_frames(resources, pair, index,
                                       kind_of(resources, pair) == KIND_WAIT ? of->marked
                                                                             : of->in_blocks);
    const int64_t *cpu_ns = knows_main_cpu(resources->selection) ? run->main_cpu_ns : run->cpu_ns;
    for (size_t frame = 0; frame < run->frame_count; frame++)
        of->cpu[frame] = cpu_ns ? (double)cpu_ns[frame] / NS_PER_MS : NAN;
    return *of;
}
