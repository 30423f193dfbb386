#include "runner/os/process.h"

#include "core/base/buffer.h"
#include "core/base/text.h"
#include "runner/os/files.h"
#include "runner/os/keeper.h"
#include "runner/os/system.h"

#include <errno.h>
#include <fnmatch.h>
#include <math.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#define TAIL_BYTES ((size_t)64 << 10)

/* Bounds how long an interrupt that lands just before a wait goes unseen. */
#define LONGEST_WAIT_S 0.25

struct process {
    pid_t keeper; /* 0 once it has been collected */
    int connection;
    struct keeper_report *report;
    size_t shared_bytes;
};

/* Children are code under review. These would let it write history or comments. */
static const char *const secrets[] = {
    "FRAMEGATE_*TOKEN",
    "GITHUB_TOKEN",
    "GH_TOKEN",
    "GITLAB_TOKEN",
    "CI_JOB_TOKEN",
    "INPUT_*TOKEN",
    /* These hold CI_JOB_TOKEN too. */
    "CI_REPOSITORY_URL",
    "CI_REGISTRY_PASSWORD",
    "CI_DEPENDENCY_PROXY_PASSWORD",
};

static bool is_withheld(struct arena *arena, const char *variable, const char *const *changes)
{
    size_t length = strcspn(variable, "=");
    const char *name = arena_copy(arena, variable, length);
    for (size_t i = 0; i < COUNT(secrets); i++)
        if (fnmatch(secrets[i], name, 0) == 0)
            return true;
    for (; changes && *changes; changes++)
        if (strcspn(*changes, "=") == length && text_starts_with(*changes, name))
            return true;
    return false;
}

static const char *const *child_environment(struct arena *arena, const char *const *changes)
{
    const char **variables = NULL;
    size_t count = 0;
    for (char **variable = environ; *variable; variable++)
        if (!is_withheld(arena, *variable, changes))
            *arena_push(arena, variables, count) = *variable;
    for (; changes && *changes; changes++)
        if (strchr(*changes, '=') && !is_withheld(arena, *changes, changes + 1))
            *arena_push(arena, variables, count) = *changes;
    *arena_push(arena, variables, count) = NULL;
    return variables;
}

/* Pages that are never written cost nothing, so a generous capture_bytes is free. */
static bool share_report(struct process *process, size_t capture_bytes)
{
    process->shared_bytes = sizeof *process->report + TAIL_BYTES + capture_bytes;
    struct keeper_report *report = mmap(NULL, process->shared_bytes, PROT_READ | PROT_WRITE,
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
static bool start_keeper(struct process *process, struct launch launch)
{
    int ends[2];
    if (!share_report(process, launch.capture_bytes) ||
        socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        return false;
    process->connection = ends[0];

    /* If our own parent left this ignored, exit codes would be thrown away. */
    signal(SIGCHLD, SIG_DFL);
    pid_t keeper = fork();
    if (keeper == 0) {
        struct arena arena = { 0 };
        launch.environment = child_environment(&arena, launch.environment);
        keeper_main(&launch, ends[1], process->report);
    }
    close(ends[1]);
    if (keeper < 0)
        return false;
    process->keeper = keeper;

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
    if (!start_keeper(process, direct)) {
        explain_start(&direct, errno, err);
        process_free(process);
        return NULL;
    }
    return process;
}

static void collect_keeper(struct process *process)
{
    while (waitpid(process->keeper, NULL, 0) < 0 && errno == EINTR)
        continue;
    process->keeper = 0;
}

bool process_wait(struct process *process, double deadline)
{
    while (process->keeper) {
        double left_s = interrupt_pending() ? 0 : fmax(0, deadline - clock_seconds());
        struct pollfd ended = { .fd = process->connection, .events = POLLIN };
        if (poll(&ended, 1, (int)ceil(fmin(left_s, LONGEST_WAIT_S) * 1000)) > 0)
            collect_keeper(process);
        else if (left_s == 0)
            return false;
    }
    return true;
}

void process_kill(struct process *process)
{
    if (!process->keeper)
        return;
    send(process->connection, "", 1, MSG_NOSIGNAL);
    collect_keeper(process);
}

void process_freeze(struct process *process, bool frozen)
{
    if (!process_wait(process, 0) && process->report->child > 0)
        kill(-process->report->child, frozen ? SIGSTOP : SIGCONT);
}

int process_id(const struct process *process)
{
    return process->report->child;
}

int process_descriptor(const struct process *process)
{
    return process->connection;
}

static struct bytes ring_contents(struct arena *arena, const struct ring *ring)
{
    size_t size = MIN(ring->written, ring->capacity);
    size_t oldest = size ? ring->written % size : 0;
    uint8_t *data = arena_array(arena, uint8_t, size + 1);
    memcpy(data, ring->data + oldest, size - oldest);
    memcpy(data + size - oldest, ring->data, oldest);
    return (struct bytes){ data, size };
}

/* The last lines, each behind a bar so that a CI system takes none for a command of its own. They
 * have to fit in an error's message. */
static const char *quote_tail(struct arena *arena, struct bytes output)
{
    enum {
        MAX_LINES = 20,
        MAX_LINE_LENGTH = 200,
        MAX_BYTES = 2500
    };
    struct arena scratch = { 0 };
    const char *text = (const char *)output.data;
    const char *quoted = "";

    for (size_t end = output.size, lines = 0; end > 0 && lines < MAX_LINES;) {
        size_t start = end;
        while (start > 0 && text[start - 1] != '\n' && text[start - 1] != '\r')
            start--;
        if (start < end) {
            char *line = text_clean(&scratch, text + start, end - start);
            for (char *tab = line; (tab = strchr(tab, '\t'));)
                *tab = ' ';
            const char *shown =
                text_tail(&scratch, text_printable(&scratch, line), MAX_LINE_LENGTH);
            if (strlen(shown) + strlen(quoted) > MAX_BYTES)
                break;
            quoted = arena_printf(&scratch, "  | %s%s%s", shown, lines++ ? "\n" : "", quoted);
        }
        end = start ? start - 1 : 0;
    }
    quoted = arena_text(arena, quoted);
    arena_free(&scratch);
    return quoted;
}

struct outcome process_outcome(struct arena *arena, struct process *process)
{
    process_kill(process);
    const struct keeper_report *report = process->report;
    struct outcome outcome = {
        .ending = ENDED_BY_SIGNAL,
        .code = SIGKILL, /* what the child gets if somebody kills its keeper */
        .stragglers = report->stragglers,
        .peak_memory_bytes = report->peak_memory_bytes,
        .tail = quote_tail(arena, ring_contents(arena, &report->tail)),
        .output = ring_contents(arena, &report->captured),
        .output_cut = report->captured.written > report->captured.capacity,
    };
    if (report->killed) {
        outcome.ending = ENDED_BY_US;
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

bool process_run(struct arena *arena, const struct launch *launch, double timeout_s,
                 struct outcome *outcome, struct error *err)
{
    struct process *process = process_start(launch, err);
    if (!process)
        return false;
    process_wait(process, clock_seconds() + timeout_s);
    *outcome = process_outcome(arena, process);
    process_free(process);
    return !interrupt_pending() || fail(err, ERR_MEASUREMENT, "interrupted");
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
