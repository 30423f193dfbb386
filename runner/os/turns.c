#include "runner/os/turns.h"

#include "runner/os/files.h"
#include "runner/os/system.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <poll.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* Bounds how long an interrupt that lands just before a wait goes unseen. */
#define LONGEST_WAIT_S 0.25
#define FREEZE_POLL_S 50e-6

/* These two mirror the probe's. */
struct report {
    uint64_t version, parked_ns, parked_cpu_ns, process, thread, cpu, spare[2];
};

struct order {
    uint64_t frames, freeze, sent_ns, spare[5];
};

/* Both pipes are held open both ways, so a write never raises SIGPIPE and a read never sees the
 * end of the file. */
struct turns {
    int reports, orders;
    bool freeze;
    struct report latest;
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
    const struct order order = {
        .frames = frames,
        .freeze = turns->freeze,
        .sent_ns = (uint64_t)(clock_seconds() * 1e9),
    };
    return write(turns->orders, &order, sizeof order) == sizeof order;
}

struct turns *turns_open(const char *folder, bool freeze, struct error *err)
{
    struct turns *turns = memory_resize(NULL, sizeof *turns);
    *turns = (struct turns){ .reports = make_pipe(folder, "reports"), .freeze = freeze };
    turns->orders = turns->reports < 0 ? -1 : make_pipe(folder, "orders");
    if (turns->orders >= 0 && send_order(turns, 1))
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

/* The start of a small file, as text; empty if it cannot be read. */
static void read_text(int folder, const char *path, char *text, size_t capacity)
{
    int file = openat(folder, path, O_RDONLY | O_CLOEXEC);
    ssize_t size = file < 0 ? 0 : read(file, text, capacity - 1);
    text[MAX(size, 0)] = '\0';
    if (file >= 0)
        close(file);
}

static size_t peak_memory_bytes(pid_t process)
{
    char path[64], status[4096];
    snprintf(path, sizeof path, "/proc/%d/status", process);
    read_text(AT_FDCWD, path, status, sizeof status);
    const char *line = strstr(status, "\nVmHWM:");
    return line ? strtoull(line + strlen("\nVmHWM:"), NULL, 10) * 1024 : 0;
}

/* Once one thread has stopped, no other runs the program's code again. */
static bool is_frozen(pid_t process)
{
    char path[300], stat[256];
    snprintf(path, sizeof path, "/proc/%d/task", process);
    DIR *threads = opendir(path);
    bool frozen = false;
    for (const struct dirent *entry; threads && !frozen && (entry = readdir(threads));) {
        if (entry->d_name[0] == '.')
            continue;
        snprintf(path, sizeof path, "%s/stat", entry->d_name);
        read_text(dirfd(threads), path, stat, sizeof stat);
        const char *name_end = strrchr(stat, ')');
        frozen = name_end && name_end[1] && (name_end[2] == 'T' || name_end[2] == 't');
    }
    if (threads)
        closedir(threads);
    return frozen;
}

static bool must_give_up(double deadline)
{
    return clock_seconds() >= deadline || interrupt_pending();
}

/* The probe reports and then stops itself. An order sent between the two would thaw nothing. */
static bool await_freeze(const struct turns *turns, double deadline)
{
    for (pid_t process; (process = probe_process(turns)) && !is_frozen(process);) {
        if (must_give_up(deadline))
            return false;
        clock_sleep(FREEZE_POLL_S);
    }
    return true;
}

static void tie_to_cpu(const struct turns *turns, int cpu)
{
    /* A thread's id means nothing here if the probe numbers processes differently. */
    pid_t process = probe_process(turns);
    pid_t thread = (pid_t)turns->latest.thread;
    cpu_set_t cpus;
    if (!process || (uint64_t)process != turns->latest.process || thread <= 0 ||
        sched_getaffinity(thread, sizeof cpus, &cpus) != 0 || !CPU_ISSET(cpu, &cpus))
        return;
    CPU_ZERO(&cpus);
    CPU_SET(cpu, &cpus);
    sched_setaffinity(thread, sizeof cpus, &cpus);
}

void turns_grant(struct turns *turns, size_t frames, int cpu)
{
    if (cpu >= 0)
        tie_to_cpu(turns, cpu);
    /* The pipe holds at most this one order, so the write cannot fail. */
    send_order(turns, frames);
}

enum turn_result turns_await(struct turns *turns, struct process *process, double deadline,
                             struct turn_end *end)
{
    struct pollfd events[] = {
        { .fd = turns->reports, .events = POLLIN },
        { .fd = process_descriptor(process), .events = POLLIN },
    };
    struct report *report = &turns->latest;
    while (read(turns->reports, report, sizeof *report) != sizeof *report) {
        if (events[1].revents)
            return TURN_PROCESS_ENDED;
        if (must_give_up(deadline))
            return TURN_GAVE_UP;
        double wait_s = fmin(fmax(deadline - clock_seconds(), 0), LONGEST_WAIT_S);
        poll(events, COUNT(events), (int)ceil(wait_s * 1000));
    }
    if (interrupt_pending() || (turns->freeze && !await_freeze(turns, deadline)))
        return TURN_GAVE_UP;

    *end = (struct turn_end){
        .parked_s = (double)report->parked_ns / 1e9,
        .parked_cpu_s = (double)report->parked_cpu_ns / 1e9,
        .peak_memory_bytes = peak_memory_bytes(probe_process(turns)),
        .cpu = report->cpu < CPU_SETSIZE ? (int)report->cpu : -1,
    };
    return TURN_PARKED;
}

void turns_close(struct turns *turns)
{
    if (!turns)
        return;
    if (turns->reports >= 0)
        close(turns->reports);
    if (turns->orders >= 0)
        close(turns->orders);
    free(turns);
}
