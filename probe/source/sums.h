/* How a thread hands over what it summed in a frame. */
#ifndef PROBE_SOURCE_SUMS_H
#define PROBE_SOURCE_SUMS_H

#include "calls.h"

static uint64_t bits_of(double value)
{
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

static void node_hand_over(struct thread *thread, struct node *node)
{
    if (!node->path_id) {
        const uint64_t reading[] = { node->symbol->id, bits_of(node->value) };
        batch_add(thread, RAW_READING, reading, 2);
        node->value = 0;
    } else {
        if (node->open)
            node->total += thread->now - node->entered;
        const uint64_t cell[] = { node->path_id, node->calls, (uint64_t)node->self,
                                  (uint64_t)node->total };
        if (node->calls || node->total)
            batch_add(thread, RAW_CELL, cell, 4);
        node->calls = 0;
        node->self = node->total = 0;
    }
    node->touched = false;
}

/* Hands over the sums up to the thread's latest call, which lies in its frame, and the blocks it
 * has held open from then until `now`, which may be many frames on. */
static void thread_hand_over(struct thread *thread, int64_t now)
{
    for (struct node *node = thread->touched; node; node = node->next_touched)
        node_hand_over(thread, node);
    thread->touched = NULL;

    now = now > thread->now ? now : thread->now;
    for (size_t level = 0; level < thread->depth; level++) {
        struct node *node = thread->calls[level].node;
        if (node->touched)
            continue;
        const uint64_t hold[] = { node->path_id, (uint64_t)thread->now,
                                  (uint64_t)(now - thread->now), node == thread->current };
        batch_add(thread, RAW_HOLD, hold, 4);
        node->entered = now;
        node_touch(thread, node);
    }
    thread->now = now;
    memset(thread->span_counts, 0, sizeof thread->span_counts);
    batch_submit(thread);
}

/* The clamp is for a thread that moved to a core whose counter is a little behind. */
HOT void thread_charge(struct thread *thread, int64_t now)
{
    if (now > thread->now) {
        thread->current->self += now - thread->now;
        thread->now = now;
    }
}

/* False once recording has stopped. The time is read again under the lock, so that it belongs to
 * the frame read with it. */
COLD bool thread_catch_up(struct thread *thread)
{
    os_lock(LOCK_QUEUE);
    bool recording = probe.state == STATE_RECORDING;
    uint64_t epoch = probe.parked ? 0 : probe.epoch; /* no epoch is 0, so it will ask again */
    uint64_t frame = probe.frame;
    int64_t origin = probe.origin, frame_start = probe.frame_start, now = clock_now();
    os_unlock(LOCK_QUEUE);
    if (!recording)
        return false;

    if (frame == thread->frame)
        thread_charge(thread, now);
    else
        thread_hand_over(thread, now);
    thread->epoch = epoch;
    thread->frame = frame;
    thread->frame_start = frame_start;
    thread->origin = origin;
    return true;
}

#endif
