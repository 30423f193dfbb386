/* Takes turns with another program, in lockstep. */
#ifndef PROBE_SOURCE_TURNS_H
#define PROBE_SOURCE_TURNS_H

#include "shut_down.h"

/* Belongs to the thread that holds `taken`, since more than one may mark frames. */
static struct {
    char folder[MAX_PATH_BYTES]; /* until the first frame */
    SHARED bool wanted;
    SHARED bool ending; /* the turn, with this frame */
    SHARED uint64_t taken;
    struct turn_order order;
    struct turn_report report;
} turns;

/* The GPU may still have a long job that no frame waits for. */
static void gpu_finish_work(void)
{
    if (!probe.observer || !LOAD(probe.observer->frame_ending))
        return;
    clock_park();
    probe.observer->finish_work();
    clock_resume(0);
}

/* Reports, and waits for the next order. False if no more turns are to be taken.
 *
 * A process that freezes has threads at work, so its clock must run exactly as long as they can: up
 * to the freeze, though the report may cost this thread its core first, and from the order's
 * sending, though this thread may be the last to get a core. */
static bool turn_wait(void)
{
    gpu_finish_work();
    bool freeze = turns.order.freeze && os_arrange_thaw();
    if (!freeze)
        clock_park();
    int64_t start_ns = os_now_ns(), own_ns = os_thread_cpu_ns(), all_ns = os_process_cpu_ns();
    bool sent = os_turns_send(&turns.report);
    if (freeze)
        clock_park();

    int64_t parked_ns = os_now_ns();
    if (freeze && sent)
        os_freeze();
    bool answered = sent && os_turns_receive(&turns.order);
    os_turns_wake();

    all_ns = os_process_cpu_ns() - all_ns;
    times_read(); /* in case the shut-down follows, whose delays count from here */
    own_ns = os_thread_cpu_ns() - own_ns;
    own_cpu_add(freeze ? 0 : own_ns);
    int64_t sent_ns = (int64_t)turns.order.sent_ns, now_ns = os_now_ns();
    turns.report.parked_ns = (uint64_t)(now_ns - start_ns);
    turns.report.parked_cpu_ns = all_ns > own_ns ? (uint64_t)(all_ns - own_ns) : 0;
    bool ran_on = freeze && sent_ns > parked_ns && sent_ns < now_ns;
    clock_resume(ran_on ? ticks_of((double)(now_ns - sent_ns)) : 0);
    shut_down_count_from_now(0);
    return answered && turns.order.frames > 0;
}

/* The first order is waiting. Its frames include the one that has just ended. */
static bool turns_connect(void)
{
    clock_park();
    bool connected = os_turns_open(turns.folder) && os_turns_receive(&turns.order);
    turns.folder[0] = '\0';
    turns.report.version = 2;
    clock_resume(0);
    return connected && turns.order.frames > 0;
}

/* Only the process that has claimed the stream gets here, so no other can take its turns. */
static void turns_count_frame(void)
{
    if (!LOAD(turns.wanted) || LOAD(probe.state) != STATE_RECORDING || SWAP(turns.taken, true))
        return;
    struct os_guard guard = os_guard_begin();
    bool connected = !turns.folder[0] || turns_connect();
    if (!connected || (--turns.order.frames == 0 && !turn_wait()))
        STORE(turns.wanted, false);
    STORE(turns.ending, LOAD(turns.wanted) && turns.order.frames == 1);
    STORE(turns.taken, !LOAD(turns.wanted));
    os_guard_end(guard);
}

#endif
