/* Blocks of scripts and fibers. */
#ifndef PROBE_SOURCE_CONTEXTS_H
#define PROBE_SOURCE_CONTEXTS_H

#include "marks.h"

static const fg_name *fg_own_intern(const char *text, const char *file, int line)
{
    struct thread *thread = enter();
    if (!thread)
        return NULL;
    const struct symbol *label = label_at(text, file, line);
    leave(thread);
    return (const fg_name *)(const void *)label;
}

static size_t fg_own_push(const fg_name *name)
{
    struct thread *thread = name ? enter() : NULL;
    if (!thread)
        return SIZE_MAX;
    call_begin(thread, (const struct symbol *)(const void *)name, NULL, true, STACK_POSITION());
    size_t depth = thread->depth - calls_base(thread) + thread->dropped_calls - 1;
    leave(thread);
    return depth;
}

COLD void calls_unwind_to(struct thread *thread, size_t depth)
{
    size_t base = calls_base(thread), open = thread->depth - base;
    if (depth >= open && depth - open < thread->dropped_calls) {
        thread->dropped_calls = depth - open;
    } else if (depth < open && thread->calls[base + depth].owner == NULL) {
        thread->dropped_calls = 0;
        while (thread->depth > base + depth)
            call_pop(thread);
    }
}

static void fg_own_unwind(size_t depth)
{
    struct thread *thread = enter();
    if (!thread)
        return;
    size_t level = calls_base(thread) + depth;
    if (depth < MAX_OPEN_CALLS && level + 1 == thread->depth && !thread->dropped_calls &&
        !thread->calls[level].owner)
        call_pop(thread);
    else
        calls_unwind_to(thread, depth);
    leave_after_end(thread);
}

static fg_context *fg_own_context_new(void)
{
    struct thread *thread = enter();
    if (!thread)
        return NULL;
    fg_context *context = (fg_context *)memory_new(sizeof *context);
    leave(thread);
    return context;
}

/* Its calls begin again, but count as the same calls. */
static void fg_own_resume(fg_context *context)
{
    struct thread *thread = context && !context->running ? enter() : NULL;
    if (!thread)
        return;
    context->running = true;
    context->outer = thread->context;
    context->base = thread->depth;
    thread->context = context;
    for (size_t i = 0; i < context->saved_count; i++) {
        const struct saved_call *call = &context->saved[i];
        call_begin(thread, call->label, call->owner, call->scoped, call->position);
        thread->current->calls -= !thread->dropped_calls;
    }
    leave(thread);
}

static void context_suspend(struct thread *thread)
{
    fg_context *context = thread->context;
    size_t base = calls_base(thread), count = thread->depth - base;
    if (count > context->capacity) {
        memory_free(context->saved);
        context->saved = (struct saved_call *)memory_new(2 * count * sizeof *context->saved);
        context->capacity = context->saved ? 2 * count : 0;
    }
    if (count > context->capacity)
        report(PROBLEM_DROPPED, thread->current->label);

    context->saved_count = count > context->capacity ? 0 : count;
    for (size_t i = 0; i < context->saved_count; i++) {
        const struct call *call = &thread->calls[base + i];
        const struct saved_call saved = { call->node->label, call->owner, call->position,
                                          call->scoped };
        context->saved[i] = saved;
    }
    while (thread->depth > base)
        call_pop(thread);
    thread->dropped_calls = 0;
    thread->marker_ended = false;
    thread->context = context->outer;
    context->running = false;
}

static void fg_own_suspend(fg_context *context)
{
    struct thread *thread = context && context->running ? enter() : NULL;
    if (!thread)
        return;
    const fg_context *here = thread->context;
    while (here && here != context)
        here = here->outer;
    while (here && context->running)
        context_suspend(thread);
    leave(thread);
}

static void fg_own_switch(const char *name)
{
    struct thread *thread = enter();
    if (!thread)
        return;
    const struct symbol *fiber =
        name ? intern(SYMBOL_FIBER, NULL, NULL, (int)(uintptr_t)name, name) : NULL;
    fg_context *from = thread->fiber, *to = fiber ? fiber->context : NULL;
    if (name && !to)
        report(PROBLEM_DROPPED, probe.overflow_path->label);
    thread->fiber = to;
    leave(thread);
    fg_own_suspend(from);
    fg_own_resume(to);
}

/* One that another thread is running cannot be taken from it, and is left. */
static void fg_own_context_free(fg_context *context)
{
    fg_own_suspend(context);
    if (!context || (context->running && LOAD(probe.state) == STATE_RECORDING))
        return;
    memory_free(context->saved);
    memory_free(context);
}

#endif
