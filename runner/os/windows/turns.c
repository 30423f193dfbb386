/* One named pipe carries both kinds of message. A process cannot stop itself here, so the runner
 * freezes it as soon as it has reported. */
#include "runner/os/turns.h"

#include "probe/source/wire.h"
#include "runner/os/files.h"
#include "runner/os/system.h"
#include "runner/os/windows/win32.h"

#include <stdlib.h>

struct turns {
    HANDLE pipe, probe;
    OVERLAPPED transfer;
    bool freeze, frozen, connected, pending;
    struct turn_report latest;
    size_t first_frames;
};

static void send_order(struct turns *turns, size_t frames)
{
    const struct turn_order order = {
        .frames = frames,
        .freeze = turns->freeze,
        .sent_ns = (uint64_t)(clock_seconds() * 1e9),
    };
    DWORD size;
    if (!WriteFile(turns->pipe, &order, sizeof order, NULL, &turns->transfer) &&
        GetLastError() == ERROR_IO_PENDING)
        GetOverlappedResult(turns->pipe, &turns->transfer, &size, TRUE);
}

struct turns *turns_open(const char *folder, size_t frames, bool freeze, struct error *err)
{
    char name[MAX_PATH];
    snprintf(name, sizeof name, "\\\\.\\pipe\\%.200s-turns", file_name(folder));
    HANDLE pipe = CreateNamedPipeA(
        name, PIPE_ACCESS_DUPLEX | FILE_FLAG_OVERLAPPED | FILE_FLAG_FIRST_PIPE_INSTANCE,
        PIPE_TYPE_MESSAGE | PIPE_READMODE_MESSAGE | PIPE_REJECT_REMOTE_CLIENTS, 1, 1024, 1024, 0,
        NULL);
    if (pipe == INVALID_HANDLE_VALUE) {
        win32_fail(err, "make the pipe", name);
        return NULL;
    }
    struct turns *turns = memory_resize(NULL, sizeof *turns);
    *turns = (struct turns){ .pipe = pipe, .freeze = freeze, .first_frames = frames };
    turns->transfer.hEvent = CreateEventA(NULL, TRUE, FALSE, NULL);
    turns->pending =
        !ConnectNamedPipe(pipe, &turns->transfer) && GetLastError() == ERROR_IO_PENDING;
    return turns;
}

static void set_frozen(struct turns *turns, bool frozen)
{
    LONG(WINAPI * change)
    (HANDLE) = win32_undeclared(frozen ? "NtSuspendProcess" : "NtResumeProcess");
    if (turns->probe && change && frozen != turns->frozen && change(turns->probe) >= 0)
        turns->frozen = frozen;
}

/* The frame thread unties itself before it returns to the program. */
static void follow(const struct turns *turns, const struct turns *leader)
{
    DWORD rights = THREAD_SET_INFORMATION | THREAD_QUERY_INFORMATION;
    HANDLE thread = turns->probe ? OpenThread(rights, FALSE, (DWORD)turns->latest.thread) : NULL;
    if (!thread)
        return;
    if (GetProcessIdOfThread(thread) == GetProcessId(turns->probe))
        SetThreadAffinityMask(thread, (DWORD_PTR)1 << leader->latest.cpu % 64);
    CloseHandle(thread);
}

void turns_grant(struct turns *turns, size_t frames, const struct turns *leader)
{
    follow(turns, leader);
    send_order(turns, frames);
    set_frozen(turns, false);
}

/* The system says who is at the other end, and only our own descendants are ever frozen. */
static void greet(struct turns *turns, const struct process *process)
{
    ULONG id = 0;
    GetNamedPipeClientProcessId(turns->pipe, &id);
    turns->probe = OpenProcess(PROCESS_SUSPEND_RESUME | PROCESS_QUERY_INFORMATION, FALSE, id);
    if (turns->probe && !process_includes(process, turns->probe)) {
        CloseHandle(turns->probe);
        turns->probe = NULL;
    }
    turns->connected = true;
    send_order(turns, turns->first_frames);
}

/* TURN_PARKED once the pending transfer has ended, well or not. */
static enum turn_result await_transfer(struct turns *turns, struct process *process,
                                       double deadline)
{
    const HANDLE events[] = { turns->transfer.hEvent, process_handle(process) };
    while (turns->pending) {
        DWORD which =
            WaitForMultipleObjects(COUNT(events), events, FALSE, (DWORD)wait_ms(deadline));
        if (which == WAIT_OBJECT_0)
            turns->pending = false;
        else if (which != WAIT_TIMEOUT)
            return TURN_PROCESS_ENDED;
        else if (must_give_up(deadline))
            return TURN_GAVE_UP;
    }
    return TURN_PARKED;
}

enum turn_result turns_await(struct turns *turns, struct process *process, double deadline,
                             struct turn_end *end)
{
    enum turn_result result =
        turns->connected ? TURN_PARKED : await_transfer(turns, process, deadline);
    if (result != TURN_PARKED)
        return result;
    if (!turns->connected)
        greet(turns, process);

    struct turn_report *report = &turns->latest;
    turns->pending = ReadFile(turns->pipe, report, sizeof *report, NULL, &turns->transfer) ||
                     GetLastError() == ERROR_IO_PENDING;
    bool reading = turns->pending;
    result = await_transfer(turns, process, deadline);
    if (result != TURN_PARKED)
        return result;
    DWORD size = 0;
    if (!reading || !GetOverlappedResult(turns->pipe, &turns->transfer, &size, FALSE) ||
        size != sizeof *report)
        return process_wait(process, deadline) ? TURN_PROCESS_ENDED : TURN_GAVE_UP;
    if (interrupt_pending())
        return TURN_GAVE_UP;

    set_frozen(turns, turns->freeze);
    *end = (struct turn_end){
        .parked_s = (double)report->parked_ns / 1e9,
        .parked_cpu_s = (double)report->parked_cpu_ns / 1e9,
    };
    return TURN_PARKED;
}

void turns_close(struct turns *turns)
{
    if (!turns)
        return;
    DWORD size;
    if (turns->pending && CancelIo(turns->pipe))
        GetOverlappedResult(turns->pipe, &turns->transfer, &size, TRUE);
    set_frozen(turns, false);
    if (turns->probe)
        CloseHandle(turns->probe);
    CloseHandle(turns->transfer.hEvent);
    CloseHandle(turns->pipe);
    free(turns);
}
