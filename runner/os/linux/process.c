#include "runner/os/process.h"

#include "runner/os/files.h"
#include "runner/os/linux/supervisor.h"
#include "runner/os/system.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

/* A child touches a few more pages between counting what it inherited and starting its program. */
#define INHERITED_SLACK_BYTES ((size_t)1 << 20)

struct process {
    pid_t supervisor; /* 0 once it has been collected */
    int connection;
    struct supervisor_report *report;
    size_t shared_bytes;
};

const char *const process_sampler_library = "libframegate-sampler.so";

/* /proc shows the environment as the kernel placed it, so tokens are moved from there. Other users
 * than root could also read our memory, unless we cannot be dumped. */
void process_hide_tokens(void)
{
    struct arena arena = { 0 };
    for (size_t i = 0; environ[i]; i++) {
        char *placed = environ[i], *value = strchr(placed, '=');
        if (!value || !variable_is_secret(&arena, placed))
            continue;
        setenv(arena_copy(&arena, placed, (size_t)(value - placed)), value + 1, 1);
        if (environ[i] != placed)
            explicit_bzero(placed, strlen(placed));
        prctl(PR_SET_DUMPABLE, 0);
    }
    arena_free(&arena);
}

const char *const *process_environment(struct arena *arena)
{
    return child_environment(arena, environ, NULL);
}

/* Pages that are never written cost nothing, so a generous capture_bytes is free. */
static bool share_report(struct process *process, size_t capture_bytes)
{
    process->shared_bytes = sizeof *process->report + TAIL_BYTES + capture_bytes;
    struct supervisor_report *report = mmap(NULL, process->shared_bytes, PROT_READ | PROT_WRITE,
                                            MAP_SHARED | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (report == MAP_FAILED)
        return false;
    char *room = (char *)(report + 1);
    report->tail = (struct ring){ .data = room, .capacity = TAIL_BYTES };
    report->captured = (struct ring){ .data = room + TAIL_BYTES, .capacity = capture_bytes };
    process->report = report;
    return true;
}

/* Sets errno if the program did not start. */
static bool start_supervisor(struct process *process, struct launch launch)
{
    int ends[2];
    if (!share_report(process, launch.capture_bytes) ||
        socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        return false;
    process->connection = ends[0];

    /* If our own parent left this ignored, exit codes would be thrown away. */
    signal(SIGCHLD, SIG_DFL);
    pid_t supervisor = fork();
    if (supervisor == 0) {
        struct arena arena = { 0 };
        launch.environment = child_environment(&arena, environ, launch.environment);
        supervisor_main(&launch, ends[1], process->report);
    }
    close(ends[1]);
    if (supervisor < 0)
        return false;
    process->supervisor = supervisor;

    char started;
    while (read(process->connection, &started, 1) < 0 && errno == EINTR)
        continue;
    errno = process->report->start_errno;
    return errno == 0;
}

static void explain_start(const struct launch *launch, int cause, struct error *err)
{
    const char *program = launch->argv[0];
    bool searched = !strchr(program, '/');
    bool exists = !launch->folder && file_kind(program) == FILE_REGULAR;

    if (launch->folder && file_kind(launch->folder) != FILE_FOLDER)
        fail(err, ERR_MEASUREMENT, "there is no folder %s to start in", launch->folder);
    else if (cause == ENOENT && searched && exists)
        fail(err, ERR_MEASUREMENT, "command not found; for the file here, write ./%s", program);
    else if (cause == ENOENT && searched)
        fail(err, ERR_MEASUREMENT, "command not found");
    else if (cause == ENOENT && exists)
        fail(err, ERR_MEASUREMENT,
             "its interpreter is missing; check its first line and line ends");
    else
        fail(err, ERR_MEASUREMENT, "%s", strerror(cause));
    error_prefix(err, "cannot start %s", program);
}

struct process *process_start(const struct launch *launch, struct error *err)
{
    const char *const through_shell[] = { "/bin/sh", "-c", launch->shell, NULL };
    struct launch direct = *launch;
    if (launch->shell)
        direct.argv = through_shell;

    struct process *process = memory_resize(NULL, sizeof *process);
    *process = (struct process){ .connection = -1 };
    if (!start_supervisor(process, direct)) {
        explain_start(&direct, errno, err);
        process_free(process);
        return NULL;
    }
    return process;
}

static void collect_supervisor(struct process *process)
{
    while (waitpid(process->supervisor, NULL, 0) < 0 && errno == EINTR)
        continue;
    process->supervisor = 0;
}

bool process_wait(struct process *process, double deadline)
{
    while (process->supervisor) {
        bool last_look = must_give_up(deadline);
        struct pollfd ended = { .fd = process->connection, .events = POLLIN };
        if (poll(&ended, 1, wait_ms(deadline)) > 0)
            collect_supervisor(process);
        else if (last_look)
            return false;
    }
    return true;
}

void process_kill(struct process *process)
{
    if (!process->supervisor)
        return;
    send(process->connection, "", 1, MSG_NOSIGNAL);
    collect_supervisor(process);
}

int process_descriptor(const struct process *process)
{
    return process->connection;
}

struct outcome process_outcome(struct arena *arena, struct process *process)
{
    process_kill(process);
    const struct supervisor_report *report = process->report;
    struct outcome outcome = {
        .ending = ENDED_BY_SIGNAL,
        .code = SIGKILL, /* what the child gets if somebody kills its supervisor */
        .launched_at = report->launched_at,
        .stragglers = report->stragglers,
        .peak_memory_bytes = report->peak_memory_bytes,
        .peak_is_exact =
            report->peak_memory_bytes > report->inherited_bytes + INHERITED_SLACK_BYTES,
    };
    outcome_add_output(arena, &outcome, &report->tail, &report->captured);
    if (report->killed) {
        outcome.ending = report->file_is_full ? ENDED_BY_FILE_SIZE : ENDED_BY_US;
    } else if (report->finished && WIFEXITED(report->status)) {
        outcome.ending = ENDED_BY_EXIT;
        outcome.code = WEXITSTATUS(report->status);
    } else if (report->finished) {
        outcome.code = WTERMSIG(report->status);
    }
    return outcome;
}

void process_free(struct process *process)
{
    if (!process)
        return;
    process_kill(process);
    if (process->connection >= 0)
        close(process->connection);
    if (process->report)
        munmap(process->report, process->shared_bytes);
    free(process);
}

static const char *signal_text(struct arena *arena, int number)
{
    static const char *const names[] = {
        [SIGABRT] = "SIGABRT (aborted)",
        [SIGBUS] = "SIGBUS (bus error)",
        [SIGFPE] = "SIGFPE (arithmetic error)",
        [SIGILL] = "SIGILL (illegal instruction)",
        [SIGKILL] = "SIGKILL (perhaps out of memory)",
        [SIGSEGV] = "SIGSEGV (segmentation fault)",
        [SIGTERM] = "SIGTERM (terminated)",
        [SIGTRAP] = "SIGTRAP (breakpoint)",
    };
    if ((size_t)number < COUNT(names) && names[number])
        return names[number];
    return arena_printf(arena, "signal %d (%s)", number, strsignal(number));
}

const char *outcome_text(struct arena *arena, const struct outcome *outcome)
{
    enum {
        SHELL_SIGNAL_BASE = 128,
        LAST_COMMON_SIGNAL = 15
    };
    if (outcome->ending == ENDED_BY_US)
        return "was stopped";
    if (outcome->ending == ENDED_BY_SIGNAL)
        return arena_printf(arena, "was killed by %s", signal_text(arena, outcome->code));

    int relayed = outcome->code - SHELL_SIGNAL_BASE;
    if (relayed > 0 && relayed <= LAST_COMMON_SIGNAL)
        return arena_printf(arena, "exited with code %d, which is how a shell reports %s",
                            outcome->code, signal_text(arena, relayed));
    return arena_printf(arena, "exited with code %d", outcome->code);
}
