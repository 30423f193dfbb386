#include "runner/os/linux/supervisor.h"

#include "runner/os/files.h"
#include "runner/os/system.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    READ_END,
    WRITE_END
};

struct supervisor {
    const struct launch *launch;
    struct supervisor_report *report;
    int runner, deaths;
    int tail[2], captured[2];
};

/* The next entry of a /proc folder that is a number, or -1. */
static int next_number(DIR *folder)
{
    for (const struct dirent *entry; (entry = readdir(folder));)
        if (entry->d_name[0] >= '0' && entry->d_name[0] <= '9')
            return (int)strtol(entry->d_name, NULL, 10);
    return -1;
}

/* A copy held here would keep others from seeing the end of a pipe: another supervisor, or whoever
 * reads the runner's output. */
static void drop_descriptors(const struct supervisor *supervisor)
{
    int nothing = open("/dev/null", O_RDWR);
    for (int standard = STDIN_FILENO; nothing >= 0 && standard <= STDERR_FILENO; standard++)
        dup2(nothing, standard);

    DIR *folder = opendir("/proc/self/fd");
    if (!folder)
        return;
    for (int descriptor; (descriptor = next_number(folder)) >= 0;)
        if (descriptor > STDERR_FILENO && descriptor != dirfd(folder) &&
            descriptor != supervisor->runner)
            close(descriptor);
    closedir(folder);
}

static size_t peak_memory(int who)
{
    struct rusage usage;
    return getrusage(who, &usage) == 0 ? (size_t)usage.ru_maxrss * 1024 : 0;
}

static _Noreturn void become_child(const struct supervisor *supervisor)
{
    const struct launch *launch = supervisor->launch;

    /* A group of its own under a living parent is not orphaned, so it can stay stopped. */
    setpgid(0, 0);
    prctl(PR_SET_PDEATHSIG, SIGKILL);

    sigset_t none;
    sigemptyset(&none);
    for (int number = 1; number < NSIG; number++)
        signal(number, SIG_DFL);
    sigprocmask(SIG_SETMASK, &none, NULL);

    dup2((launch->capture_bytes ? supervisor->captured : supervisor->tail)[WRITE_END],
         STDOUT_FILENO);
    dup2(supervisor->tail[WRITE_END], STDERR_FILENO);

    environ = (char **)launch->environment;
    supervisor->report->inherited_bytes = peak_memory(RUSAGE_SELF);
    supervisor->report->launched_at = clock_seconds();
    if (!launch->folder || chdir(launch->folder) == 0)
        execvp(launch->argv[0], (char *const *)launch->argv);
    supervisor->report->start_errno = errno;
    _exit(127);
}

/* Returns once the child has replaced itself with the program, or failed to. */
static bool start_child(struct supervisor *supervisor)
{
    sigset_t deaths;
    sigemptyset(&deaths);
    sigaddset(&deaths, SIGCHLD);
    supervisor->deaths = signalfd(-1, &deaths, SFD_CLOEXEC);
    /* A child in lockstep may stop at every frame, and waking for that would disturb it. */
    sigaction(SIGCHLD, &(struct sigaction){ .sa_handler = SIG_DFL, .sa_flags = SA_NOCLDSTOP },
              NULL);

    int started[2];
    if (supervisor->deaths < 0 || pipe2(supervisor->tail, O_CLOEXEC) != 0 ||
        pipe2(supervisor->captured, O_CLOEXEC) != 0 || pipe2(started, O_CLOEXEC) != 0)
        return false;
    fcntl(supervisor->tail[READ_END], F_SETFL, O_NONBLOCK);
    fcntl(supervisor->captured[READ_END], F_SETFL, O_NONBLOCK);

    pid_t child = fork();
    if (child == 0)
        become_child(supervisor);
    if (child < 0)
        return false;
    supervisor->report->child = child;

    close(started[WRITE_END]);
    poll(&(struct pollfd){ .fd = started[READ_END] }, 1, -1);
    return true;
}

/* Reads once. False if nothing was there. */
static bool ring_fill(struct ring *ring, int descriptor)
{
    if (ring->capacity == 0)
        return false;
    size_t at = ring->written % ring->capacity;
    ssize_t size = read(descriptor, ring->data + at, ring->capacity - at);
    if (size > 0)
        ring->written += (size_t)size;
    return size > 0;
}

/* Bounded, since a descendant that we may not signal could still be writing. */
static void ring_drain(struct ring *ring, int descriptor)
{
    size_t end = ring->written + (size_t)MAX(fcntl(descriptor, F_GETPIPE_SZ), 0);
    while (ring->written < end && ring_fill(ring, descriptor))
        continue;
}

/* Collects the dead. True if the child was among them. */
static bool reap(struct supervisor_report *report)
{
    bool child_died = false;
    int status;
    for (pid_t dead; (dead = waitpid(-1, &status, WNOHANG)) > 0;) {
        if (dead == report->child) {
            report->status = status;
            child_died = true;
        }
    }
    return child_died;
}

/* True when the child exits, false when the runner speaks or dies, or the file is full. We hold the
 * pipes' other ends too, so they never hang up. */
static bool watch(const struct supervisor *supervisor)
{
    enum {
        DEATHS,
        RUNNER,
        TAIL,
        CAPTURED
    };
    struct pollfd events[] = {
        [DEATHS] = { .fd = supervisor->deaths, .events = POLLIN },
        [RUNNER] = { .fd = supervisor->runner, .events = POLLIN },
        [TAIL] = { .fd = supervisor->tail[READ_END], .events = POLLIN },
        [CAPTURED] = { .fd = supervisor->captured[READ_END], .events = POLLIN },
    };
    const struct launch *launch = supervisor->launch;
    for (;;) {
        if (poll(events, COUNT(events), launch->limited_file ? FILE_WATCH_MS : -1) < 0)
            continue;
        if (events[TAIL].revents)
            ring_fill(&supervisor->report->tail, events[TAIL].fd);
        if (events[CAPTURED].revents)
            ring_fill(&supervisor->report->captured, events[CAPTURED].fd);

        struct signalfd_siginfo death;
        if (events[DEATHS].revents && read(supervisor->deaths, &death, sizeof death) > 0 &&
            reap(supervisor->report))
            return true;
        supervisor->report->file_is_full =
            launch->limited_file && file_size(launch->limited_file) > launch->max_file_bytes;
        if (events[RUNNER].revents || supervisor->report->file_is_full)
            return false;
    }
}

static bool has_children(void)
{
    siginfo_t info;
    return waitid(P_ALL, 0, &info, WEXITED | WNOHANG | WNOWAIT) == 0;
}

/* An id stays taken until its parent collects it, so this can never hit a stranger. */
static bool kill_if_child(pid_t id)
{
    siginfo_t info;
    return waitid(P_PID, (id_t)id, &info, WEXITED | WNOHANG | WNOWAIT) == 0 &&
           kill(id, SIGKILL) == 0 && waitpid(id, NULL, 0) == id;
}

static size_t kill_children(void)
{
    DIR *processes = opendir("/proc");
    if (!processes)
        return 0;
    size_t killed = 0;
    for (pid_t id; (id = next_number(processes)) >= 0;)
        killed += kill_if_child(id);
    closedir(processes);
    return killed;
}

/* Each generation that dies leaves its children to us. One that became another user cannot be
 * killed, so rounds without progress are limited. */
static size_t kill_descendants(void)
{
    enum {
        MAX_IDLE_ROUNDS = 3
    };
    size_t total = 0;
    for (int idle = 0; idle < MAX_IDLE_ROUNDS && has_children();) {
        size_t killed = kill_children();
        idle = killed ? 0 : idle + 1;
        total += killed;
    }
    return total;
}

static bool runner_died(const struct supervisor *supervisor)
{
    struct pollfd hangup = { .fd = supervisor->runner };
    return poll(&hangup, 1, 0) > 0;
}

void supervisor_main(const struct launch *launch, int runner, struct supervisor_report *report)
{
    struct supervisor supervisor = { .launch = launch, .report = report, .runner = runner };

    sigset_t all;
    sigfillset(&all);
    sigprocmask(SIG_SETMASK, &all, NULL);
    setsid();
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    prctl(PR_SET_NAME, "fg-supervisor");
    drop_descriptors(&supervisor);

    if (!start_child(&supervisor)) {
        report->start_errno = errno;
        _exit(0);
    }
    send(runner, "", 1, MSG_NOSIGNAL);

    report->killed = !watch(&supervisor);
    if (report->killed) {
        kill(-report->child, SIGKILL);
        kill_if_child(report->child);
    }
    report->stragglers = kill_descendants();
    ring_drain(&report->tail, supervisor.tail[READ_END]);
    ring_drain(&report->captured, supervisor.captured[READ_END]);
    report->peak_memory_bytes = peak_memory(RUSAGE_CHILDREN);
    report->finished = true;

    if (launch->scratch && runner_died(&supervisor))
        folder_remove(launch->scratch);
    _exit(0);
}
