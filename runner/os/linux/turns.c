#include "runner/os/turns.h"

#include "probe/source/wire.h"
#include "runner/os/files.h"
#include "runner/os/linux/supervisor.h"
#include "runner/os/linux/threads.h"
#include "runner/os/system.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define FREEZE_POLL_S 50e-6

/* Both pipes are held open both ways, so a write never raises SIGPIPE and a read never sees the
 * end of the file. */
struct turns {
    int reports, orders;
    bool freeze;
    struct turn_report latest;
    struct arena arena;    /* of the latest turn */
    struct threads frozen; /* empty unless the probe freezes */
};

static int make_pipe(const char *folder, const char *name)
{
    struct arena scratch = { 0 };
    const char *path = file_join(&scratch, folder, name);
    int descriptor = mkfifo(path, 0600) == 0 ? open(path, O_RDWR | O_NONBLOCK | O_CLOEXEC) : -1;
    arena_free(&scratch);
    return descriptor;
}

static bool send_order(const struct turns *turns, size_t frames)
{
    const struct turn_order order = {
        .frames = frames,
        .freeze = turns->freeze,
        .sent_ns = (uint64_t)(clock_seconds() * 1e9),
    };
    return write(turns->orders, &order, sizeof order) == sizeof order;
}

struct turns *turns_open(const char *folder, size_t frames, bool freeze, struct error *err)
{
    struct turns *turns = memory_resize(NULL, sizeof *turns);
    *turns = (struct turns){ .reports = make_pipe(folder, "turn-reports"), .freeze = freeze };
    turns->orders = turns->reports < 0 ? -1 : make_pipe(folder, "turn-orders");
    if (turns->orders >= 0 && send_order(turns, frames))
        return turns;
    fail(err, ERR_SYSTEM, "cannot make a pipe in %s: %s; set TMPDIR to a local folder", folder,
         strerror(errno));
    turns_close(turns);
    return NULL;
}

/* The probe's process as we number it, or 0 if it has gone. The kernel says who holds the lock, so
 * this is right inside a container and never names a stranger. */
static pid_t probe_process(const struct turns *turns)
{
    struct flock lock = { .l_type = F_WRLCK };
    bool held = fcntl(turns->reports, F_GETLK, &lock) == 0 && lock.l_type != F_UNLCK;
    return held ? MAX(lock.l_pid, 0) : 0;
}

/* The first process of a namespace, as in a container, ignores SIGSTOP unless it comes from outside
 * the namespace. False if it belongs to another user, or is out of our sight. */
static bool stop_from_outside(const struct turns *turns)
{
    pid_t process = probe_process(turns);
    return process > 0 && kill(process, SIGSTOP) == 0;
}

/* The probe reports and then stops itself, and an order sent between the two would thaw nothing.
 * Once one thread has stopped, no other runs the program's code again. */
static enum turn_result await_freeze(struct turns *turns, double deadline)
{
    if (turns->latest.process == 1 && !stop_from_outside(turns))
        return TURN_NOT_FROZEN;
    for (;;) {
        arena_free(&turns->arena);
        pid_t process = probe_process(turns);
        turns->frozen = threads_list(&turns->arena, process);
        for (size_t i = 0; i < turns->frozen.count; i++)
            if (turns->frozen.items[i].stopped)
                return TURN_PARKED;
        if (!process)
            return TURN_PARKED;
        if (must_give_up(deadline))
            return TURN_GAVE_UP;
        clock_sleep(FREEZE_POLL_S);
    }
}

/* The frame thread unties itself before it returns to the program. The others are paired by age,
 * which means something only if both sides have as many. */
static void follow(struct turns *turns, const struct turns *leader)
{
    /* The probe's ids mean nothing here if it numbers processes differently, as in a container. */
    struct thread frame_thread = { .id = (pid_t)turns->latest.thread };
    if (frame_thread.id <= 0 || (uint64_t)probe_process(turns) != turns->latest.process)
        return;
    thread_tie(&frame_thread, (int)leader->latest.cpu);

    if (turns->frozen.count != leader->frozen.count)
        return;
    for (size_t i = 0; i < turns->frozen.count; i++)
        if (turns->frozen.items[i].id != frame_thread.id)
            thread_tie(&turns->frozen.items[i], leader->frozen.items[i].cpu);
}

void turns_grant(struct turns *turns, size_t frames, const struct turns *leader)
{
    follow(turns, leader);
    /* The pipe holds at most this one order, so the write cannot fail. It wakes the threads. */
    send_order(turns, frames);
    if (turns->frozen.count > 1)
        threads_untie(&turns->frozen);
}

enum turn_result turns_await(struct turns *turns, struct process *process, double deadline,
                             struct turn_end *end)
{
    struct pollfd events[] = {
        { .fd = turns->reports, .events = POLLIN },
        { .fd = process_descriptor(process), .events = POLLIN },
    };
    struct turn_report *report = &turns->latest;
    while (read(turns->reports, report, sizeof *report) != sizeof *report) {
        if (events[1].revents)
            return TURN_PROCESS_ENDED;
        if (must_give_up(deadline))
            return TURN_GAVE_UP;
        poll(events, COUNT(events), wait_ms(deadline));
    }
    if (interrupt_pending())
        return TURN_GAVE_UP;

    *end = (struct turn_end){
        .parked_s = (double)report->parked_ns / 1e9,
        .parked_cpu_s = (double)report->parked_cpu_ns / 1e9,
    };
    return turns->freeze ? await_freeze(turns, deadline) : TURN_PARKED;
}

void turns_close(struct turns *turns)
{
    if (!turns)
        return;
    if (turns->reports >= 0)
        close(turns->reports);
    if (turns->orders >= 0)
        close(turns->orders);
    arena_free(&turns->arena);
    free(turns);
}
