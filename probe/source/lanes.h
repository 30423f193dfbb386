/* What the probe does for the hook. A queue of the GPU is summed like a thread, whose clock runs
 * only while the queue works. */
#ifndef PROBE_SOURCE_LANES_H
#define PROBE_SOURCE_LANES_H

#include "gpu.h"
#include "observer.h"

struct gpu_lane {
    struct thread thread;
    int64_t start;        /* of its frame's work */
    size_t hidden_labels; /* that are open */
    bool has_work, had_work, untimed;
};

static struct moment recorder_now(void)
{
    struct moment moment = { UINT64_MAX, 0 };
    struct thread *thread = enter();
    if (!thread)
        return moment;
    moment.frame = thread->frame;
    moment.ticks = thread->now;
    leave(thread);
    return moment;
}

static bool recorder_program_times_gpu(void)
{
    return LOAD(program_times_gpu) && !LOAD(program_has_submitted);
}

static void recorder_name_gpu(const char *name, const char *driver)
{
    struct thread *thread = enter();
    if (!thread)
        return;
    queue_texts(RAW_GPU, name, driver);
    leave(thread);
}

static void recorder_note_gpu_memory(uint64_t peak_bytes)
{
    struct thread *thread = enter();
    if (!thread)
        return;
    queue_commit(put_record(queue_reserve(SMALL_RECORD_BYTES), RAW_GPU_MEMORY, &peak_bytes, 1));
    leave(thread);
}

static void recorder_note_poll(struct poll *last, bool was_idle)
{
    struct thread *thread = enter();
    if (!thread)
        return;
    struct node *wait = thread->current, *outer = wait->parent;
    if (outer) {
        int64_t between = outer->self - last->outer_ticks;
        if (was_idle && last->block == wait && last->frame == thread->frame && between > 0) {
            outer->self -= between;
            wait->self += between;
            wait->total += between;
        }
        last->block = wait;
        last->frame = thread->frame;
        last->outer_ticks = outer->self;
    }
    leave(thread);
}

static struct gpu_lane *lane_new(const char *role)
{
    struct thread *caller = enter();
    if (!caller)
        return NULL;
    const struct symbol *named = role_of(role);
    struct thread *thread = named ? thread_new(sizeof(struct gpu_lane), named) : NULL;
    leave(caller);
    return (struct gpu_lane *)thread;
}

static void lane_free(struct gpu_lane *lane)
{
    thread_free(&lane->thread);
}

static void lane_forget_sums(struct thread *thread)
{
    for (struct node *node = thread->touched; node; node = node->next_touched) {
        node->calls = 0;
        node->self = node->total = 0;
        node->entered = thread->now;
    }
    thread->batch_size = 0;
}

/* A frame without work has a time of zero. But beside work that could not be timed, such frames
 * would be all that the queue's mean is made of, so there they are not timed either. */
static void lane_end_frames(struct gpu_lane *lane, uint64_t end)
{
    for (struct thread *thread = &lane->thread; thread->frame < end; thread->frame++) {
        const uint64_t whole[] = { (uint64_t)lane->start, (uint64_t)(thread->now - lane->start),
                                   !lane->untimed };
        if (lane->untimed)
            lane_forget_sums(thread);
        batch_add(thread, RAW_GPU_FRAME, whole, 3);
        thread_hand_over(thread, thread->now);
        lane->start = thread->now;
        lane->has_work = false;
    }
}

static void lane_advance(struct gpu_lane *lane, uint64_t frame)
{
    struct thread *caller = enter();
    if (!caller)
        return;
    lane_end_frames(lane, frame);
    leave(caller);
}

/* The clocks are not related, so a frame's work starts where it was issued, if the queue is free.
 */
static void lane_begin_frame(struct gpu_lane *lane, struct moment issued)
{
    struct thread *thread = &lane->thread;
    lane->start = thread->now = issued.ticks > thread->now ? issued.ticks : thread->now;
    lane->has_work = lane->had_work = true;
    lane->untimed = false;
    for (size_t level = 0; level < thread->depth; level++)
        thread->calls[level].start = thread->calls[level].node->entered = thread->now;
}

/* On a queue that the program times itself, its blocks take the place of the labels. */
static void lane_play(struct gpu_lane *lane, const struct gpu_mark *marks, size_t count)
{
    struct thread *thread = &lane->thread;
    const double ticks_per_ns = (double)probe.ticks_per_second / 1e9;
    bool runs = false;
    int64_t latest_ns = 0;
    for (const struct gpu_mark *mark = marks; mark < marks + count; mark++) {
        if (runs && mark->ns > latest_ns) {
            thread_charge(thread,
                          thread->now + (int64_t)(gpu_ns(latest_ns, mark->ns) * ticks_per_ns));
            latest_ns = mark->ns;
        }
        if (mark->kind == GPU_LABEL_BEGINS && LOAD(thread->role->is_timed_by_program)) {
            lane->hidden_labels++;
        } else if (mark->kind == GPU_LABEL_ENDS && lane->hidden_labels > 0) {
            lane->hidden_labels--;
        } else if (mark->kind == GPU_LABEL_BEGINS) {
            const struct symbol *label = (const struct symbol *)LOAD(mark->name->known);
            if (!label) {
                label = label_at(mark->name->text, NULL, 0);
                STORE(mark->name->known, (const void *)label);
            }
            call_begin(thread, label, NULL, true, 0);
        } else if (mark->kind == GPU_LABEL_ENDS) {
            call_end(thread, NULL);
        } else {
            runs = mark->kind == GPU_STARTS;
            latest_ns = mark->ns;
        }
    }
}

static void lane_add(struct gpu_lane *lane, struct moment issued, const struct gpu_mark *marks,
                     size_t count, bool timed)
{
    struct thread *caller = enter();
    if (!caller)
        return;
    lane->untimed |= !lane->had_work && !timed;
    lane_end_frames(lane, issued.frame);
    if (!lane->has_work)
        lane_begin_frame(lane, issued);
    lane->untimed |= !timed;
    lane_play(lane, marks, count);
    leave(caller);
}

static const struct recorder recorder_for_hook = {
    recorder_now,       recorder_program_times_gpu,
    recorder_name_gpu,  recorder_note_gpu_memory,
    recorder_note_poll, lane_new,
    lane_free,          lane_add,
    lane_advance,
};

#endif
