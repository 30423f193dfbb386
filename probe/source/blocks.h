/* What the macros call: blocks, counters, messages and the rest. */
#ifndef PROBE_SOURCE_BLOCKS_H
#define PROBE_SOURCE_BLOCKS_H

#include "marks.h"

static void fg_own_begin(struct fg_site *site, const char *name, const char *function)
{
    struct thread *thread = enter();
    if (!thread)
        return;
    call_begin(thread, label_of(site, name), function, false, STACK_POSITION());
    leave(thread);
}

static void fg_own_end(struct fg_site *site, const char *function)
{
    struct thread *thread = enter();
    if (!thread)
        return;
    if (!call_end(thread, function))
        call_end_foreign(thread, site, function);
    leave_after_end(thread);
}

static char fg_own_begin_scope(struct fg_site *site, const char *name, void *variable)
{
    struct thread *thread = enter();
    if (!thread)
        return 0;
    call_begin(thread, label_of(site, name), variable, true, STACK_POSITION());
    leave(thread);
    return 0;
}

static void fg_own_end_scope(void *variable)
{
    struct thread *thread = enter();
    if (!thread)
        return;
    call_end(thread, variable);
    leave_after_end(thread);
}

COLD struct node *counter_add(struct thread *thread, const struct symbol *label)
{
    if (label == probe.overflow_path->label)
        return NULL;
    return node_add(thread, NULL, label, intern(SYMBOL_COUNTER, NULL, NULL, 0, label->text));
}

/* By its bits, because games are built with -ffast-math. */
static bool is_finite(double value)
{
    return (bits_of(value) >> 52 & 0x7ff) != 0x7ff;
}

static void fg_own_counter(struct fg_site *site, const char *name, double value)
{
    struct thread *thread = enter();
    if (!thread)
        return;
    if (site->flags & (FG_SECTION_ | FG_LOADING_)) {
        section_mark(name_or_placeholder(name), (site->flags & FG_LOADING_) != 0);
        leave(thread);
        return;
    }
    const struct symbol *label = label_of(site, name);
    struct node *node = edge_slot(thread, NULL, label)->to;
    if (!node)
        node = counter_add(thread, label);
    bool replaces = (site->flags & FG_REPLACES_) != 0;
    if (node && !replaces)
        value += node->value;

    if (!node || !node->symbol->gauge) {
        report(PROBLEM_DROPPED, label);
    } else if (!is_finite(value)) {
        report(PROBLEM_NOT_FINITE, label);
    } else if (replaces) {
        node->value = 0;
        gauge_set(node->symbol, value);
    } else {
        node->value = value;
        node_touch(thread, node);
    }
    leave(thread);
}

/* It waits in the batch, so that it goes out under the role the thread has when the frame ends. */
static void log_add(struct thread *thread, const char *text)
{
    char kept[MAX_LOG_BYTES + 1];
    const char *mark = strlen(text) > MAX_LOG_BYTES ? "..." : "";
    int whole = (int)kept_size(text, MAX_LOG_BYTES - strlen(mark));
    size_t size = (size_t)snprintf(kept, sizeof kept, "%.*s%s", whole, text, mark);

    if (thread->batch_size + SMALL_RECORD_BYTES + size > BATCH_BYTES)
        batch_submit(thread);
    const uint64_t time = (uint64_t)thread->now;
    uint8_t *out = thread->batch + thread->batch_size;
    thread->batch_size += (size_t)(put_text_record(out, RAW_LOG, &time, 1, kept, NULL) - out);
}

static void fg_own_log(const char *text)
{
    static SHARED uint64_t count;
    struct thread *thread = enter();
    if (!thread)
        return;
    if (text && *text)
        section_mark_message(text);
    uint64_t earlier = LOAD(count) < MAX_LOGS ? ADD(count, 1) : (uint64_t)MAX_LOGS;
    if (earlier < MAX_LOGS - 1)
        log_add(thread, text && *text ? text : "(empty)");
    else if (earlier == MAX_LOGS - 1)
        log_add(thread, "(the limit of 10,000 messages is reached, so later ones are left out)");
    leave(thread);
}

static void fg_own_thread(const char *role)
{
    struct thread *thread = enter();
    if (!thread)
        return;
    const struct symbol *named = role_of(name_or_placeholder(role));
    if (thread->role != probe.main_role)
        thread->role = named ? named : probe.other_role;
    leave(thread);
}

static void fg_own_checksum(const void *data, size_t size)
{
    struct thread *thread = enter();
    if (!thread)
        return;
    if (!LOAD(sections.loading)) /* whose frames differ from run to run */
        ADD(checksum.sum, hash_bytes(data, size));
    STORE(checksum.used, true);
    leave(thread);
}

double fg_peak_memory(void)
{
    struct os_guard guard = os_guard_begin();
    double bytes = os_peak_memory();
    os_guard_end(guard);
    return bytes;
}

#endif
