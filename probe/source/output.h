/* The way of records to the file, and of events to the runner. */
#ifndef PROBE_SOURCE_OUTPUT_H
#define PROBE_SOURCE_OUTPUT_H

#include "clock.h"
#include "records.h"

/* Records collect in one buffer while the other is written, so no thread waits for the disk except
 * the one that marks frames. */
static struct {
    uint8_t buffers[2][QUEUE_BYTES];
    size_t filling, size; /* under LOCK_QUEUE */
    bool open, claimed;   /* under LOCK_FILE */
    bool for_runner;
    char path[MAX_PATH_BYTES];
} queue;

static void set_state(enum state state)
{
    os_lock(LOCK_QUEUE);
    STORE(probe.state, state);
    epoch_advance();
    os_unlock(LOCK_QUEUE);
}

static void file_close(void)
{
    os_output_close();
    queue.open = false;
}

/* Beside the stream, the runner keeps a file for what the stream cannot say. */
static void tell_runner(const char *stream, const char *kind, const char *text)
{
    char path[MAX_PATH_BYTES + 16], line[MAX_PATH_BYTES + 16];
    snprintf(path, sizeof path, "%s.events", stream);
    snprintf(line, sizeof line, "%s %s\n", kind, text);
    os_append(path, line);
}

static void tell_runner_of_time(const char *kind, int64_t ns)
{
    char text[24];
    snprintf(text, sizeof text, "%lld", (long long)ns);
    tell_runner(queue.path, kind, text);
}

static void tell_runner_of_program(const char *stream, const char *kind)
{
    char program[MAX_PATH_BYTES] = { 0 };
    os_program(program, sizeof program);
    tell_runner(stream, kind, program);
}

static void file_abandon(const char *reason)
{
    fprintf(stderr, "framegate: cannot record to %s: %s\n", queue.path, reason);
    file_close();
}

static void file_give_up(const char *reason)
{
    if (queue.for_runner)
        tell_runner(queue.path, "failed", reason);
    file_abandon(reason);
}

/* Launchers, crash reporters and tools inherit the variable too. A process claims the file only
 * when it has something to write, which is normally its first frame, and only the first claim wins.
 * If the hook finds frames in a second process, the runner discards the run. That process is then
 * ended, since it may be a game that would never exit.
 */
static void file_write(const uint8_t *data, size_t size)
{
    if (probe.options.write) {
        if (size > 0 && !probe.options.write(data, size, probe.options.user))
            file_give_up("it failed");
        return;
    }
    if (!queue.claimed && !os_output_claim(false)) {
        bool is_hooked = strcmp(probe.marker, HOOK_MARKER) == 0;
        tell_runner_of_program(queue.path, is_hooked ? ALSO_DRAWS_EVENT : "second");
        if (is_hooked)
            os_exit();
        file_abandon("it holds another process's recording");
        return;
    }
    if (!queue.claimed)
        tell_runner_of_time("started " OS_CLOCK_NAME, probe.started_ns);
    queue.claimed = true;
    if (!os_output_write(data, size))
        file_give_up(os_error());
}

static void queue_drain(void)
{
    struct os_guard guard = os_guard_begin();
    os_lock(LOCK_FILE);
    os_lock(LOCK_QUEUE);
    const uint8_t *full = queue.buffers[queue.filling];
    size_t size = queue.size;
    queue.filling ^= 1;
    queue.size = 0;
    os_unlock(LOCK_QUEUE);

    if (queue.open)
        file_write(full, size);
    if (!queue.open)
        set_state(STATE_STOPPED);
    os_unlock(LOCK_FILE);
    os_guard_end(guard);
}

/* Takes LOCK_QUEUE, and returns where up to `size` bytes may go. */
static uint8_t *queue_reserve(size_t size)
{
    os_lock(LOCK_QUEUE);
    while (queue.size + size > QUEUE_BYTES) {
        os_unlock(LOCK_QUEUE);
        queue_drain();
        os_lock(LOCK_QUEUE);
    }
    return queue.buffers[queue.filling] + queue.size;
}

static void queue_commit(const uint8_t *end)
{
    queue.size = (size_t)(end - queue.buffers[queue.filling]);
    os_unlock(LOCK_QUEUE);
}

/* `second_text` may be NULL. */
static void queue_texts(enum raw_type type, const char *text, const char *second_text)
{
    queue_commit(
        put_text_record(queue_reserve(LARGE_RECORD_BYTES), type, NULL, 0, text, second_text));
}

/* A thread's records gather in its batch, and are queued together under its role and frame. */
static void batch_submit(struct thread *thread)
{
    if (thread->batch_size == 0)
        return;
    const uint64_t heading[] = { thread->role->id, thread->lane, thread->frame };
    uint8_t *out = queue_reserve(SMALL_RECORD_BYTES + thread->batch_size);
    out = put_record(out, RAW_THREAD, heading, 3);
    memcpy(out, thread->batch, thread->batch_size);
    queue_commit(out + thread->batch_size);
    thread->batch_size = 0;
}

HOT void batch_add(struct thread *thread, enum raw_type type, const uint64_t *numbers, size_t count)
{
    if (thread->batch_size + SMALL_RECORD_BYTES > BATCH_BYTES)
        batch_submit(thread);
    uint8_t *end = put_record(thread->batch + thread->batch_size, type, numbers, count);
    thread->batch_size = (size_t)(end - thread->batch);
}

#endif
