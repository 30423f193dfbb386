/* A thread's open calls, and the mistakes that leave them open. */
#ifndef PROBE_SOURCE_CALLS_H
#define PROBE_SOURCE_CALLS_H

#include "tree.h"

COLD bool calls_grow(struct thread *thread)
{
    size_t capacity = thread->call_capacity ? 2 * thread->call_capacity : 32;
    void *calls = NULL;
    if (capacity <= MAX_OPEN_CALLS)
        calls = memory_new(capacity * sizeof *thread->calls);
    if (!calls)
        return false;
    if (thread->calls)
        memcpy(calls, thread->calls, thread->depth * sizeof *thread->calls);
    memory_free(thread->calls);
    thread->calls = (struct call *)calls;
    thread->call_capacity = capacity;
    return true;
}

COLD void span_add(struct thread *thread, const struct call *call)
{
    const uint64_t span[] = { call->node->path_id, (uint64_t)call->start,
                              (uint64_t)(thread->now - call->start) };
    batch_add(thread, RAW_SPAN, span, 3);
}

/* Only the outermost call of a recursion adds to the total. */
HOT void call_finish(struct thread *thread, size_t level)
{
    const struct call *call = &thread->calls[level];
    struct node *node = call->node;
    if (--node->open > 0)
        return;
    node->total += thread->now - node->entered;
    thread->marker_ended |= node->is_marker;
    if (level < SPAN_LEVELS && thread->span_counts[level] < (unsigned)OUTERMOST_SPANS >> level) {
        thread->span_counts[level]++;
        span_add(thread, call);
    }
}

HOT void calls_cut(struct thread *thread, size_t depth)
{
    thread->depth = depth;
    thread->current = depth ? thread->calls[depth - 1].node : &thread->root;
}

HOT void call_pop(struct thread *thread)
{
    call_finish(thread, thread->depth - 1);
    calls_cut(thread, thread->depth - 1);
}

/* A scope is passed over silently: it ends by itself unless a longjmp skipped it. */
static void calls_abandon(struct thread *thread, size_t depth)
{
    while (thread->depth > depth) {
        if (!thread->calls[thread->depth - 1].scoped)
            report(PROBLEM_LEFT_OPEN, thread->current->label);
        call_pop(thread);
    }
}

/* The depth below which the calls are not the running context's. */
HOT size_t calls_base(const struct thread *thread)
{
    size_t base = thread->context ? thread->context->base : 0;
    return base < thread->depth ? base : thread->depth;
}

/* Ends the owner's innermost call, if it has one. Whatever is open inside was left open. */
COLD bool calls_unwind(struct thread *thread, const void *owner)
{
    size_t depth = thread->depth, base = calls_base(thread);
    while (depth > base && thread->calls[depth - 1].owner != owner)
        depth--;
    if (depth == base)
        return false;
    calls_abandon(thread, depth);
    call_pop(thread);
    return true;
}

/* An end whose function has no block open. That is normal for a wrapper, so it takes the innermost
 * block. If it was really a stray, the end that belonged to that block will come here too, and so
 * on outwards until one finds nothing to end; the blame goes to the first of the chain. */
COLD void call_end_foreign(struct thread *thread, struct fg_site *site, const char *function)
{
    if (!function || function != thread->robbed)
        thread->suspect = label_of(site, NULL);
    if (thread->depth == calls_base(thread) || thread->calls[thread->depth - 1].scoped) {
        report(PROBLEM_STRAY_END, thread->suspect);
        thread->robbed = NULL;
        return;
    }
    thread->robbed = thread->calls[thread->depth - 1].owner;
    call_pop(thread);
}

/* Closes the calls of nodes known to leak, and leaves other calls open. */
static void leaks_close(struct thread *thread)
{
    size_t kept = 0;
    for (size_t level = 0; level < thread->depth; level++) {
        if (thread->calls[level].node->leaks)
            call_finish(thread, level);
        else
            thread->calls[kept++] = thread->calls[level];
    }
    if (kept < thread->depth)
        thread->dropped_calls = 0;
    calls_cut(thread, kept);
}

/* A block begins again while it is open from an earlier frame: recursion, or a begin that lost its
 * end where no enclosing end can notice. Callers lie further up the machine's stack, so open calls
 * that do not were left behind. */
COLD void leaks_check(struct thread *thread, struct node *node, uintptr_t position)
{
    node->checked_frame = thread->frame;
    size_t left_behind = 0;
    for (size_t level = 0; level < thread->depth; level++) {
        const struct call *call = &thread->calls[level];
        left_behind += call->node == node && !call->scoped && call->position <= position;
    }
    if (node == &thread->overflow || left_behind < (node->leaks ? 1 : (size_t)LEAK_PILE))
        return;
    report(PROBLEM_LEFT_OPEN, node->label);
    node->leaks = true;
    leaks_close(thread);
}

HOT void call_begin(struct thread *thread, const struct symbol *label, const void *owner,
                    bool scoped, uintptr_t position)
{
    struct node *node = block_of(thread, label);
    if (node->open && node->checked_frame != thread->frame) {
        leaks_check(thread, node, position);
        node = block_of(thread, label);
    }
    if (thread->depth == thread->call_capacity && (thread->dropped_calls || !calls_grow(thread))) {
        if (thread->dropped_calls++ == 0)
            report(PROBLEM_DROPPED, label);
        return;
    }

    const struct call call = { node, owner, position, thread->now, scoped };
    thread->calls[thread->depth++] = call;
    thread->current = node;
    node_touch(thread, node);
    node->calls++;
    if (node->open++ == 0) {
        node->entered = thread->now;
        node->checked_frame = thread->frame;
    }
}

/* False if the owner has no call open. */
HOT bool call_end(struct thread *thread, const void *owner)
{
    if (thread->dropped_calls)
        thread->dropped_calls--;
    else if (thread->depth > 0 && thread->calls[thread->depth - 1].owner == owner)
        call_pop(thread);
    else
        return calls_unwind(thread, owner);
    return true;
}

#endif
