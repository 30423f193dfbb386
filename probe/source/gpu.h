/* Blocks that the program timed on the GPU. */
#ifndef PROBE_SOURCE_GPU_H
#define PROBE_SOURCE_GPU_H

#include "sections.h"
#include "turns.h"

#define MAX_GPU_WATCHERS 64

static SHARED bool program_times_gpu, program_has_submitted;

/* Under LOCK_WATCHERS, but for a look at the count. */
static struct {
    const struct fg_gpu_watcher_ *items[MAX_GPU_WATCHERS];
    SHARED size_t count;
} gpu_watchers;

static fg_moment fg_own_now(void)
{
    STORE(program_times_gpu, true);
    fg_moment moment = { UINT64_MAX, 0 };
    struct thread *thread = enter();
    if (!thread)
        return moment;
    moment.frame_ = thread->frame;
    moment.time_ = thread->now;
    leave(thread);
    return moment;
}

static double gpu_ns(int64_t begin_ns, int64_t end_ns)
{
    const double longest_ns = 1e12; /* drivers do give nonsense */
    double ns = end_ns > begin_ns ? (double)((uint64_t)end_ns - (uint64_t)begin_ns) : 0;
    return ns < longest_ns ? ns : 0;
}

static uint64_t ticks_between(int64_t begin_ns, int64_t end_ns)
{
    return (uint64_t)ticks_of(gpu_ns(begin_ns, end_ns));
}

static uint64_t gpu_self_time(const fg_gpu_block *block, const fg_gpu_block *end)
{
    uint64_t self = ticks_between(block->begin_ns, block->end_ns);
    for (const fg_gpu_block *inner = block + 1; inner < end && inner->depth > block->depth;
         inner++) {
        uint64_t ticks = ticks_between(inner->begin_ns, inner->end_ns);
        if (inner->depth == block->depth + 1)
            self -= ticks < self ? ticks : self;
    }
    return self;
}

/* The clocks are not related, so the lane starts where its first block was issued. */
static void gpu_write(const struct symbol *role, fg_moment issued, const fg_gpu_block *blocks,
                      size_t count)
{
    const struct symbol *paths[MAX_PATH_DEPTH];
    size_t depth = 0;
    for (const fg_gpu_block *block = blocks; block < blocks + count; block++) {
        if (block->depth > depth)
            continue;
        depth = block->depth;
        const struct symbol *label = label_at(block->name, NULL, 0);
        if (depth == MAX_PATH_DEPTH) {
            report(PROBLEM_TOO_DEEP, label);
            continue;
        }
        paths[depth] = intern(SYMBOL_PATH, depth ? paths[depth - 1] : NULL, label, 0, "");
        if (!paths[depth]) {
            report(PROBLEM_TOO_MANY_BLOCKS, label);
            continue;
        }

        uint64_t id = paths[depth++]->id, total = ticks_between(block->begin_ns, block->end_ns);
        uint64_t start = (uint64_t)issued.time_ + ticks_between(blocks->begin_ns, block->begin_ns);
        const uint64_t heading[] = { role->id, 0, issued.frame_ };
        const uint64_t cell[] = { id, 1, gpu_self_time(block, blocks + count), total };
        const uint64_t span[] = { id, start, total };
        uint8_t *out = queue_reserve(3 * (size_t)SMALL_RECORD_BYTES);
        out = put_record(put_record(out, RAW_THREAD, heading, 3), RAW_CELL, cell, 4);
        queue_commit(depth <= SPAN_LEVELS ? put_record(out, RAW_SPAN, span, 3) : out);
    }
}

static void gpu_watch(const struct fg_gpu_watcher_ *watcher)
{
    os_lock(LOCK_WATCHERS);
    size_t kept = 0;
    for (size_t i = 0; i < gpu_watchers.count; i++)
        if (gpu_watchers.items[i] != watcher)
            gpu_watchers.items[kept++] = gpu_watchers.items[i];
    if (watcher->entry.depth == FG_GPU_WATCH_ && kept < MAX_GPU_WATCHERS)
        gpu_watchers.items[kept++] = watcher;
    STORE(gpu_watchers.count, kept);
    os_unlock(LOCK_WATCHERS);
}

static void gpu_call_watchers(void)
{
    os_lock(LOCK_WATCHERS);
    for (size_t i = 0; i < gpu_watchers.count; i++)
        gpu_watchers.items[i]->call(gpu_watchers.items[i]->adapter);
    os_unlock(LOCK_WATCHERS);
}

/* Entries that are no blocks come this way too, since the copy of the probe that records may be of
 * an earlier release. That has no function for them, and skips them. */
static void fg_own_gpu_submit(fg_moment issued, const fg_gpu_block *blocks, size_t count)
{
    const unsigned depth = count > 0 ? blocks->depth : 0;
    STORE(program_has_submitted, true);
    if (depth == FG_GPU_WATCH_ || depth == FG_GPU_UNWATCH_) {
        gpu_watch((const struct fg_gpu_watcher_ *)(const void *)blocks);
        return;
    }
    struct thread *thread = enter();
    if (!thread)
        return;
    bool names_queue = (depth == FG_GPU_QUEUE || depth == FG_GPU_AWAITED) && blocks->name;
    const struct symbol *role = role_of(names_queue ? blocks->name : "gpu");
    if (role && issued.frame_ <= thread->frame) {
        const uint64_t heading[] = { role->id, 0, issued.frame_ };
        const uint64_t is_awaited = depth == FG_GPU_AWAITED;
        STORE(((struct symbol *)role)->is_timed_by_program, true);
        gpu_write(role, issued, blocks, count);
        uint8_t *out = queue_reserve(2 * (size_t)SMALL_RECORD_BYTES);
        out = put_record(out, RAW_THREAD, heading, 3);
        queue_commit(put_record(out, RAW_GPU_BLOCKS, &is_awaited, 1));
    }
    leave(thread);
}

/* Each copy of the probe asks the hook by itself. Without one, the runner is told of the loss. */
static void gpu_label(int api, const void *where, const char *name)
{
    static struct observer *SHARED observer;
    static SHARED uint64_t asked;
    struct observer *found = LOAD(observer);
    if (!found && !LOAD(asked)) {
        char stream[MAX_PATH_BYTES];
        struct os_guard guard = os_guard_begin();
        found = (struct observer *)os_find_export(OBSERVER_NAME);
        STORE(observer, found);
        if (!SWAP(asked, 1) && !found && os_variable("FRAMEGATE_STREAM", stream, sizeof stream))
            tell_runner(stream, "zones", "dropped");
        os_guard_end(guard);
    }
    if (found && LOAD(found->frame_ending))
        found->label(api, where, name);
}

static bool fg_own_in_lockstep(void)
{
    return LOAD(probe.state) == STATE_RECORDING && LOAD(turns.ending) && !LOAD(sections.loading);
}

#endif
