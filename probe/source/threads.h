/* Threads coming and going, and the way into every probe call. */
#ifndef PROBE_SOURCE_THREADS_H
#define PROBE_SOURCE_THREADS_H

#include "sums.h"

static void start_from_environment(const fg_options *options);

static void thread_free(struct thread *thread)
{
    while (thread->allocated) {
        struct node *node = thread->allocated;
        thread->allocated = node->next_allocated;
        memory_free(node);
    }
    for (struct fg_context *context = thread->context; context; context = context->outer)
        context->running = false;
    memory_free(thread->edges);
    memory_free(thread->calls);
    memory_free(thread);
}

/* `thread` is the calling thread, or NULL when that is let go. */
static void thread_tell_sampler(const struct thread *thread)
{
    struct thread_locator locator = { NULL, NULL, NULL, offsetof(struct symbol, id),
                                      offsetof(struct node, path_id) };
    if (thread) {
        locator.role = &thread->role;
        locator.current = &thread->current;
        locator.program = &thread->program;
    }
    os_tell_sampler(&locator);
}

/* It stands at the start of `size` zeroed bytes. */
static struct thread *thread_new(size_t size, const struct symbol *role)
{
    struct thread *thread = (struct thread *)memory_new(size);
    if (!thread || !edges_make_room(thread)) {
        memory_free(thread);
        report(PROBLEM_DROPPED, probe.overflow_path->label);
        return NULL;
    }
    thread->current = &thread->root;
    thread->overflow.symbol = probe.overflow_path;
    thread->overflow.path_id = probe.overflow_path->id;
    thread->overflow.label = probe.overflow_path->label;
    thread->role = role;
    return thread;
}

/* It takes the lowest free lane, so that short-lived threads do not each widen the timeline. */
static struct thread *thread_add(void)
{
    struct thread *thread = thread_new(sizeof *thread, probe.other_role);
    if (!thread)
        return NULL;

    struct thread **link = &probe.threads;
    for (; *link && (*link)->lane == thread->lane; link = &(*link)->next)
        thread->lane++;
    thread->next = *link;
    *link = thread;
    os_watch_thread(thread);
    thread_tell_sampler(thread);
    return thread;
}

COLD struct thread *thread_join(void)
{
    os_lock(LOCK_THREADS);
    if (LOAD(probe.state) == STATE_UNASKED)
        start_from_environment(NULL);
    if (LOAD(probe.state) == STATE_RECORDING)
        this_thread_set(thread_add());
    os_unlock(LOCK_THREADS);
    return this_thread();
}

HOT void leave(struct thread *thread)
{
    STORE(thread->busy, false);
}

/* Every probe call starts here: the calling thread, up to date, or NULL when not recording. The
 * clock is read before the epoch, so an unchanged epoch proves that the time lies in its frame. */
HOT struct thread *enter(void)
{
    if (LOAD(probe.state) > STATE_RECORDING)
        return NULL;
    struct thread *thread = this_thread();
    if (!thread)
        thread = thread_join();
    if (!thread)
        return NULL;

    STORE(thread->busy, true);
    COMPILER_FENCE();
    int64_t ticks = clock_ticks();
    if (LOAD(probe.epoch) == thread->epoch) {
        thread_charge(thread, ticks - thread->origin);
    } else if (!thread_catch_up(thread)) {
        leave(thread);
        return NULL;
    }
    return thread;
}

static void fg_own_thread_exited(void *exited)
{
    struct thread *thread = (struct thread *)exited;
    if (LOAD(probe.state) != STATE_RECORDING)
        return; /* it belongs to fg_stop() now, or this is a forked child */
    os_lock(LOCK_THREADS);
    if (thread_catch_up(thread)) {
        calls_abandon(thread, 0);
        thread_hand_over(thread, thread->now);
        struct thread **link = &probe.threads;
        while (*link != thread)
            link = &(*link)->next;
        *link = thread->next;
        thread_tell_sampler(NULL);
        thread_free(thread);
        this_thread_set(NULL);
    }
    os_unlock(LOCK_THREADS);
}

#endif
