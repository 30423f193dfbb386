/* Starts and stops the recording. */
#ifndef PROBE_SOURCE_RECORDING_H
#define PROBE_SOURCE_RECORDING_H

#include "checksum.h"
#include "lanes.h"
#include "sections.h"
#include "turns.h"

/* Lets the runner identify the build behind a launcher. */
static void report_program(void)
{
    char path[MAX_NAME_BYTES] = { 0 };
    const uint64_t size = os_program(path, sizeof path);
    if (size)
        queue_commit(
            put_text_record(queue_reserve(LARGE_RECORD_BYTES), RAW_PROGRAM, &size, 1, path, NULL));
}

static void report_module(const char *path, void *unused)
{
    (void)unused;
    if (!intern(SYMBOL_MODULE, NULL, NULL, 0, path))
        report_overflow(PROBLEM_TOO_MANY_MODULES, path);
}

/* Lets the runner check whose code ran, and the hook look for a library that uses the GPU. */
static void report_modules(bool always)
{
    static SHARED uint64_t listed;
    uint64_t count = queue.for_runner ? os_module_count() : 0;
    if (count == 0 || (count == LOAD(listed) && !always))
        return;
    STORE(listed, count);
    struct os_guard guard = os_guard_begin();
    os_each_module(report_module, NULL);
    if (!always && probe.observer && probe.observer->libraries_changed)
        probe.observer->libraries_changed();
    os_guard_end(guard);
}

/* Lets the runner tell a device's recording from one made on its own machine. */
static void report_host(const char *machine)
{
    struct host host;
    memset(&host, 0, sizeof host);
    os_describe(&host);
    queue_texts(RAW_HOST, host.name, host.system);
    if (machine && *machine) {
        char kept[MAX_FACT_BYTES + 1] = { 0 };
        memcpy(kept, machine, kept_size(machine, MAX_FACT_BYTES));
        queue_texts(RAW_MACHINE, kept, NULL);
    }
}

static bool stream_begin(const char *clock)
{
    const uint64_t header[] = { RAW_VERSION, (uint64_t)probe.ticks_per_second };
    uint8_t *out = queue_reserve(LARGE_RECORD_BYTES);
    memcpy(out, RAW_MAGIC, RAW_MAGIC_BYTES); /* NOLINT(bugprone-not-null-terminated-result) */
    queue_commit(put_text_record(out + RAW_MAGIC_BYTES, RAW_HEADER, header, 2, clock, NULL));
    report_program();

    probe.nowhere = intern(SYMBOL_PLACE, NULL, NULL, 0, "");
    const struct symbol *label = intern(SYMBOL_LABEL, probe.nowhere, NULL, 0, OVERFLOW_NAME);
    probe.overflow_path = probe.nowhere && label ? intern(SYMBOL_PATH, NULL, label, 0, "") : NULL;
    probe.main_role = intern(SYMBOL_ROLE, NULL, NULL, 0, "main");
    probe.other_role = intern(SYMBOL_ROLE, NULL, NULL, 0, "other");
    return probe.overflow_path && probe.main_role && probe.other_role;
}

/* Needs LOCK_THREADS. Without a path, the stream goes to the write function. */
static void start(const char *path, bool for_runner, const fg_options *options)
{
    struct os_guard guard = os_guard_begin();
    probe.started_ns = os_now_ns();
    snprintf(queue.path, sizeof queue.path, "%s", path ? path : "the write function");
    queue.open = true;
    queue.for_runner = for_runner;
    queue.claimed = !for_runner;
    probe.options = *options;
    probe.options.write = path ? NULL : options->write;
    if (!options->allocate != !options->release ||
        !options->clock != (options->ticks_per_second <= 0)) {
        file_give_up("give allocate with release, and clock with ticks_per_second");
    } else if (path && !os_output_open(path)) {
        file_give_up(os_error());
    } else if (path && !for_runner && !os_output_claim(true)) {
        file_give_up("another process is writing it");
    } else if (!stream_begin(clock_choose()) || !os_watch_process()) {
        file_give_up("out of memory");
        set_state(STATE_STOPPED);
    } else {
        if (!for_runner)
            report_host(options->machine);
        probe.cpu_origin_ns = os_process_cpu_ns();
        probe.origin = clock_ticks();
        STORE(probe.started, true);
        set_state(STATE_RECORDING);
    }
    os_guard_end(guard);
}

/* Empties the name if it is the file's. Windows ignores case. */
static void clear_if_named(const char *path, void *name)
{
    size_t size = strlen((const char *)name), whole = strlen(path);
    bool same = whole > size && strchr("/\\", path[whole - size - 1]);
    for (size_t i = 0; same && i < size; i++)
        same = (path[whole - size + i] | ' ') == (((const char *)name)[i] | ' ');
    if (same)
        *(char *)name = '\0';
}

/* Helpers that are built from the game's engine have the probe too, so the runner may name it. */
static bool is_wanted_program(const char *stream)
{
    char name[MAX_PATH_BYTES];
    if (!os_variable("FRAMEGATE_PROGRAM", name, sizeof name))
        return true;
    char program[MAX_PATH_BYTES] = { 0 };
    if (!os_program(program, sizeof program))
        return true;
    os_each_module(clear_if_named, name);
    if (name[0])
        tell_runner(stream, "unwanted", program);
    return !name[0];
}

/* On Windows the hook arrives after the DLLs that the program imports, and one of those may have
 * started the recording. So the first frame mark looks for it again. */
static void meet_observer(void)
{
    if (!probe.observer && queue.for_runner)
        probe.observer = (struct observer *)os_find_export(OBSERVER_NAME);
    if (probe.observer)
        STORE(probe.observer->recorder, &recorder_for_hook);
}

/* `options` may be NULL. */
static void start_from_environment(const fg_options *options)
{
    static fg_options defaults;
    char path[MAX_PATH_BYTES], frames[24];
    struct os_guard guard = os_guard_begin();
    if (os_variable("FRAMEGATE_STREAM", path, sizeof path) && is_wanted_program(path)) {
        turns.wanted = os_variable("FRAMEGATE_LOCKSTEP", turns.folder, sizeof turns.folder);
        turns.ending = turns.wanted;
        usage.with_delays = turns.wanted || os_variable("FRAMEGATE_DELAYS", frames, sizeof frames);
        if (os_variable("FRAMEGATE_FRAMES", frames, sizeof frames))
            probe.last_frame = strtoull(frames, NULL, 10);
        os_variable("FRAMEGATE_FRAME_MARKER", probe.marker, sizeof probe.marker);
        os_variable("FRAMEGATE_SECTION_MARKER", sections.section_marker,
                    sizeof sections.section_marker);
        os_variable("FRAMEGATE_LOADING_MARKER", sections.loading_marker,
                    sizeof sections.loading_marker);
        probe.exits_fully = os_variable("FRAMEGATE_TRAINING", frames, sizeof frames);
        probe.observer = (struct observer *)os_find_export(OBSERVER_NAME);
        if (probe.observer && probe.observer->finds_frames && !probe.marker[0])
            snprintf(probe.marker, sizeof probe.marker, HOOK_MARKER);
        start(path, true, options ? options : &defaults);
        meet_observer();
    }
    os_guard_end(guard);
    if (LOAD(probe.state) == STATE_UNASKED)
        set_state(STATE_IDLE);
}

static bool fg_own_start(const fg_options *options)
{
    if (LOAD(probe.state) == STATE_STOPPED)
        return false;
    os_lock(LOCK_THREADS);
    if (LOAD(probe.state) == STATE_UNASKED)
        start_from_environment(options);
    if (LOAD(probe.state) == STATE_IDLE && options && (options->output || options->write))
        start(options->write ? NULL : options->output, false, options);
    os_unlock(LOCK_THREADS);
    return LOAD(probe.state) == STATE_RECORDING;
}

/* A block that the exiting thread has had open since an earlier frame probably lost its end. */
static void report_open_at_exit(const struct thread *thread)
{
    for (size_t level = 0; level < thread->depth; level++) {
        const struct call *call = &thread->calls[level];
        if (!call->scoped && call->start < probe.frame_start)
            report(PROBLEM_LEFT_OPEN, call->node->label);
    }
}

/* Collects from threads that are blocked or still running, once the state says stopped. A thread
 * raises `busy` and then reads the epoch, with no fence between, which would cost as much as the
 * rest of a call. Sleeping stands in for it: by then either its flag shows here, or it has seen
 * the new epoch and will never touch its tree again. */
static void threads_collect(int64_t now)
{
    if (probe.threads && (probe.threads != this_thread() || probe.threads->next))
        os_sleep_ms(1);
    int patience_ms = 2000;
    for (struct thread *thread = probe.threads; thread; thread = thread->next) {
        for (; LOAD(thread->busy) && patience_ms > 0; patience_ms--)
            os_sleep_ms(1);
        if (patience_ms == 0 && LOAD(thread->busy)) {
            report(PROBLEM_DROPPED, probe.overflow_path->label);
            continue;
        }
        if (thread == this_thread())
            report_open_at_exit(thread);
        thread_hand_over(thread, now);
    }
}

/* True if the runner has this process's recording. */
static bool stop(void)
{
    set_state(STATE_STOPPED);
    os_lock(LOCK_QUEUE);
    int64_t now = clock_now();
    bool has_frames = probe.frame > 0;
    os_unlock(LOCK_QUEUE);

    threads_collect(now);
    report_modules(true);
    uint64_t peak_bytes = (uint64_t)os_peak_memory();
    uint8_t *out = put_checksum(queue_reserve(2 * (size_t)SMALL_RECORD_BYTES));
    queue_commit(put_record(out, RAW_END, &peak_bytes, 1));

    os_lock(LOCK_FILE);
    bool wanted = has_frames || queue.claimed;
    os_unlock(LOCK_FILE);
    if (wanted)
        queue_drain();
    os_lock(LOCK_FILE);
    bool delivered = queue.for_runner && queue.claimed && queue.open;
    file_close();
    os_unlock(LOCK_FILE);
    return delivered;
}

/* A program that is ended at a frame of the runner's choosing has no shut-down to time. */
static void finish(bool by_itself)
{
    /* Busy means that a signal handler calls exit() in the middle of a probe call. */
    if (!LOAD(probe.started) || (this_thread() && LOAD(this_thread()->busy)))
        return;
    struct os_guard guard = os_guard_begin();
    os_lock(LOCK_THREADS);
    if (LOAD(probe.started)) {
        int64_t shut_down_ns = shut_down_so_far_ns();
        STORE(shut_down.timed, stop() && by_itself);
        os_unwatch_threads();
        STORE(probe.started, false);
        if (LOAD(shut_down.timed))
            shut_down_report(shut_down_ns);
    }
    os_unlock(LOCK_THREADS);
    os_guard_end(guard);
}

static void fg_own_stop(void)
{
    finish(true);
}

static void process_exiting(void)
{
    shut_down_update(); /* after an earlier fg_stop() */
    finish(true);
}

#ifndef _WIN32
/* By now the program may have destroyed whatever a clock of its own reads. */
static void process_ending(void)
{
    if (!clock_is_the_programs())
        shut_down_update();
}

/* Other threads may have held locks at the fork, so the child must never take one. */
static void process_forked(void)
{
    STORE(probe.state, STATE_STOPPED);
    STORE(probe.started, false);
    STORE(shut_down.timed, false);
    os_output_close();
    os_turns_close();
}
#endif

#endif
