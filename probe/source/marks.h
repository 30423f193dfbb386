/* Frame marks. */
#ifndef PROBE_SOURCE_MARKS_H
#define PROBE_SOURCE_MARKS_H

#include "gauges.h"
#include "recording.h"

/* All under one lock, so that the record precedes every record of the next frame. */
static void frame_mark(const struct thread *thread)
{
    uint64_t cpu_ns = (uint64_t)(os_process_cpu_ns() - probe.cpu_origin_ns);
    latest_times.wanted |= usage.with_delays && thread->frame == 0;
    times_read();
    uint64_t frame[] = { 0, without_own_cpu(cpu_ns), without_own_cpu(latest_times.running_ns),
                         latest_times.delayed_ns };
    size_t fields = latest_times.known ? 4 : 2;
    uint8_t *out = queue_reserve(2 * (size_t)SMALL_RECORD_BYTES);
    if (probe.state == STATE_RECORDING) {
        epoch_advance();
        int64_t now = clock_now();
        probe.frame_start = now > probe.frame_start ? now : probe.frame_start;
        frame[0] = (uint64_t)probe.frame_start;
        out = put_checksum(put_record(out, RAW_FRAME, frame, fields));
        probe.frame++;
    }
    queue_commit(out);
}

/* A hook sees only the calls to its API. What is in no block is the block "program". */
static void program_charge(struct thread *thread)
{
    struct node *node = thread->program;
    if (node) {
        node_touch(thread, node);
        node->calls++;
        node->self = node->total = thread->root.self;
    } else {
        const struct symbol *label = label_at("program", NULL, 0);
        thread->program =
            node_add(thread, &thread->root, label, intern(SYMBOL_PATH, NULL, label, 0, ""));
    }
    thread->root.self = 0;
}

/* A mark takes some microseconds, which would hide a change in frames that are not much longer, so
 * the clock is parked for it. But a program that paces itself by a deadline waits that much less,
 * and would then seem to run above its rate. Nothing tells us whether it does, except that such
 * frames are long. So a mark counts in full after a frame of LONG_FRAME_NS, where it matters
 * little, and in proportion after a shorter one, which keeps the ratio of two short frames true. */
#define LONG_FRAME_NS 1e6

struct mark {
    double share; /* of its time that counts; below 1, the clock is parked */
    int64_t start, start_cpu_ns;
    bool is_quick;
};

/* To read a thread's CPU time twice takes longer than most marks do. One that is this quick has
 * kept its core, so the wall clock gives the same. */
#define QUICK_MARK_NS 20000

static int64_t mark_cpu_ns(struct mark mark)
{
    return mark.is_quick ? os_now_ns() : os_thread_cpu_ns();
}

/* The first mark also sets the recording up, and none of it counts. */
static struct mark mark_begin(const struct thread *thread)
{
    struct mark mark = { 0, 0, 0, thread->marks_quickly };
    int64_t frame_ns = ns_of(thread->now - thread->frame_start - thread->mark_counted);
    if (thread->frame > 0 && frame_ns > 0)
        mark.share = (double)frame_ns / LONG_FRAME_NS;
    if (mark.share < 1) {
        clock_park();
        mark.start = clock_ticks();
        mark.start_cpu_ns = mark_cpu_ns(mark);
    }
    return mark;
}

/* Of this mark and the one before, the shorter is the less likely to have lost its core. */
static void mark_end(struct thread *thread, struct mark mark)
{
    thread->mark_counted = 0;
    if (mark.share >= 1)
        return;
    int64_t cpu_ns = mark_cpu_ns(mark) - mark.start_cpu_ns, ticks = clock_ticks() - mark.start;
    thread->marks_quickly = cpu_ns < QUICK_MARK_NS;
    if (mark.is_quick && !thread->marks_quickly)
        cpu_ns = QUICK_MARK_NS;
    ticks = ticks > 0 ? ticks : 0;
    int64_t usual = ticks < thread->mark_ticks ? ticks : thread->mark_ticks;
    thread->mark_ticks = ticks;
    thread->mark_counted = (int64_t)(mark.share * (double)usual);
    own_cpu_add(cpu_ns - ns_of(thread->mark_counted));
    clock_resume(thread->mark_counted);
}

/* Adapters and the hook may wait for the GPU, which belongs to the frame that ends. They call the
 * probe themselves, so the thread leaves meanwhile. False if recording has stopped by then. */
static bool frame_await_gpu(struct thread *thread)
{
    void (*frame_ending)(bool) = probe.observer ? LOAD(probe.observer->frame_ending) : NULL;
    thread->marker_ended = false;
    if (!frame_ending && !LOAD(gpu_watchers.count))
        return true;
    leave(thread);
    struct os_guard guard = os_guard_begin();
    gpu_call_watchers();
    if (frame_ending)
        frame_ending(fg_own_in_lockstep());
    os_guard_end(guard);
    return enter() != NULL;
}

static void process_end_at_last_frame(void)
{
    gpu_finish_work();
    finish(false);
    if (probe.exits_fully)
        exit(0);
    os_exit(); /* the program's own clean-up expects its threads to have finished */
}

/* No frame ends. The stream is written all the same, so that it shows a loading that never does. */
static void loading_frame_end_and_leave(struct thread *thread)
{
    thread->role = probe.main_role;
    leaks_close(thread);
    thread->marker_ended = false;
    queue_drain();
    leave(thread);
}

COLD void frame_end_and_leave(struct thread *thread)
{
    if (!frame_await_gpu(thread))
        return;
    if (LOAD(sections.loading)) {
        loading_frame_end_and_leave(thread);
        return;
    }
    struct mark mark = mark_begin(thread);
    struct os_guard guard = os_guard_begin();
    thread->role = probe.main_role;
    leaks_close(thread);
    thread->marker_ended = false;
    if (strcmp(probe.marker, HOOK_MARKER) == 0)
        program_charge(thread);
    if (thread->frame == 0)
        meet_observer();
    report_modules(false);
    gauges_hand_over(thread);
    frame_mark(thread);
    thread_catch_up(thread);
    queue_drain();
    bool is_last = probe.last_frame && thread->frame >= probe.last_frame;
    os_guard_end(guard);
    mark_end(thread, mark);
    shut_down_count_from_now(0);
    leave(thread);
    if (is_last)
        process_end_at_last_frame();
    turns_count_frame();
}

static void fg_own_frame_named(const char *name)
{
    struct thread *thread = enter();
    if (thread && strcmp(name ? name : "", probe.marker) == 0)
        frame_end_and_leave(thread);
    else if (thread)
        leave(thread);
    NO_TAIL_CALL();
}

HOT void leave_after_end(struct thread *thread)
{
    if (thread->marker_ended)
        frame_end_and_leave(thread);
    else
        leave(thread);
    NO_TAIL_CALL();
}

#endif
