/* A child and its descendants share a job object, which ends them all when its one handle closes:
 * also when the runner dies. A thread for each pipe drains the output. */
#include "runner/os/process.h"

#include "core/base/buffer.h"
#include "core/base/text.h"
#include "probe/hook/windows/load.h"
#include "runner/os/files.h"
#include "runner/os/system.h"
#include "runner/os/windows/sampler.h"

#include <stdlib.h>

#define ENDING_WAIT_MS 10000

struct drain {
    struct ring ring;
    HANDLE from_child, childs_end, thread;
};

struct process {
    HANDLE job, child;
    struct drain tail, captured;
    bool ended, killed;
    struct sampler *sampler;
    HANDLE file_watch;
    const char *limited_file;
    uint64_t max_file_bytes;
    volatile bool file_is_full;
    DWORD code;
    double launched_at;
    size_t stragglers, peak_memory_bytes;
    char library_refusal[300];
};

const char *const process_sampler_library = NULL;

static DWORD WINAPI drain_run(void *context)
{
    struct drain *drain = context;
    struct ring *ring = &drain->ring;
    for (DWORD size;; ring->written += size) {
        size_t at = ring->written % ring->capacity;
        DWORD room = (DWORD)MIN(ring->capacity - at, TAIL_BYTES);
        if (!ReadFile(drain->from_child, ring->data + at, room, &size, NULL))
            return 0;
    }
}

static bool drain_start(struct drain *drain, size_t capacity)
{
    drain->ring = (struct ring){ .data = memory_resize(NULL, capacity), .capacity = capacity };
    if (capacity == 0)
        return true;
    if (!CreatePipe(&drain->from_child, &drain->childs_end, NULL, (DWORD)TAIL_BYTES) ||
        !SetHandleInformation(drain->childs_end, HANDLE_FLAG_INHERIT, HANDLE_FLAG_INHERIT))
        return false;
    drain->thread = CreateThread(NULL, 0, drain_run, drain, 0, NULL);
    return drain->thread != NULL;
}

void win32_close(HANDLE *handle)
{
    if (*handle)
        CloseHandle(*handle);
    *handle = NULL;
}

/* A service that the child started, outside the job, may hold the pipe for ever. */
static void drain_stop(struct drain *drain)
{
    win32_close(&drain->childs_end);
    while (drain->thread && WaitForSingleObject(drain->thread, 1000) == WAIT_TIMEOUT)
        CancelSynchronousIo(drain->thread);
    win32_close(&drain->thread);
    win32_close(&drain->from_child);
}

/* As the C library splits it again: backslashes are doubled only before a quote. */
static void put_argument(struct buffer *line, const char *word)
{
    bool quoted = !*word || strpbrk(word, " \t\"");
    buffer_puts(line, quoted ? "\"" : "");
    for (size_t backslashes = 0;; word++) {
        for (; quoted && (*word == '"' || !*word) && backslashes > 0; backslashes--)
            buffer_putc(line, '\\');
        if (!*word)
            break;
        buffer_puts(line, *word == '"' ? "\\" : "");
        buffer_putc(line, *word);
        backslashes = *word == '\\' ? backslashes + 1 : 0;
    }
    buffer_puts(line, quoted ? "\"" : "");
}

static char *with_backslashes(char *path)
{
    for (char *slash = path; (slash = strchr(slash, '/'));)
        *slash = '\\';
    return path;
}

/* NULL if there is no such program. */
static char *command_line(struct arena *arena, const struct launch *launch, struct error *err)
{
    const char *shell = environment_get("ComSpec");
    if (launch->shell)
        return arena_printf(arena, "\"%s\" /d /s /c \"%s\"", shell ? shell : "cmd.exe",
                            launch->shell);

    const char *program = file_find_program(arena, launch->argv[0], launch->folder);
    program = program ? file_absolute(arena, program, err) : NULL;
    if (!program) {
        fail(err, ERR_MEASUREMENT, "cannot start %s: command not found", launch->argv[0]);
        return NULL;
    }
    struct buffer line = { 0 };
    put_argument(&line, with_backslashes(arena_text(arena, program)));
    for (const char *const *word = launch->argv + 1; *word; word++) {
        buffer_putc(&line, ' ');
        put_argument(&line, *word);
    }
    return buffer_finish(&line, arena);
}

/* Wide, because a narrow block would be read in the console's code page. */
static wchar_t *environment_block(struct arena *arena, const char *const *changes)
{
    /* MSVC's compilers share one server for PDB files, which would end with the job that happened
     * to start it. Under a name of its own, each job has its own server. */
    static unsigned jobs;
    struct buffer block = { 0 };
    if (!environment_get("_MSPDBSRV_ENDPOINT_")) {
        buffer_printf(&block, "_MSPDBSRV_ENDPOINT_=framegate-%lu-%u", GetCurrentProcessId(),
                      ++jobs);
        buffer_putc(&block, '\0');
    }
    for (const char *const *variable = child_environment(arena, _environ, changes); *variable;
         variable++)
        buffer_append(&block, *variable, strlen(*variable) + 1);
    wchar_t *wide = arena_array(arena, wchar_t, block.size + 2);
    MultiByteToWideChar(CP_UTF8, 0, block.data, (int)block.size, wide, (int)block.size);
    buffer_free(&block);
    return wide;
}

static HANDLE job_object_new(void)
{
    JOBOBJECT_EXTENDED_LIMIT_INFORMATION limits = {
        .BasicLimitInformation.LimitFlags =
            JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE | JOB_OBJECT_LIMIT_DIE_ON_UNHANDLED_EXCEPTION,
    };
    HANDLE job = CreateJobObjectA(NULL, NULL);
    if (job)
        SetInformationJobObject(job, JobObjectExtendedLimitInformation, &limits, sizeof limits);
    return job;
}

size_t job_members(HANDLE job, DWORD *ids)
{
    struct {
        JOBOBJECT_BASIC_PROCESS_ID_LIST list;
        ULONG_PTR more[MAX_JOB_MEMBERS - 1];
    } answer = { 0 };
    QueryInformationJobObject(job, JobObjectBasicProcessIdList, &answer, sizeof answer, NULL);
    const ULONG_PTR *listed = answer.list.ProcessIdList;
    size_t count = MIN(answer.list.NumberOfProcessIdsInList, MAX_JOB_MEMBERS);
    for (size_t i = 0; i < count; i++)
        ids[i] = (DWORD)listed[i];
    return count;
}

/* Wine starts its desktop as a child of whoever first needs one. In a child's job it would be ended
 * with that child, and take the windows of the other side of a comparison with it. */
static void start_desktop_of_wine(void)
{
    if (win32_undeclared("wine_get_version"))
        GetDesktopWindow();
}

static void load_library(struct arena *arena, struct process *process,
                         const PROCESS_INFORMATION *child, const char *path)
{
    int size = (int)strlen(path) + 1;
    wchar_t *wide = arena_array(arena, wchar_t, (size_t)size);
    MultiByteToWideChar(CP_UTF8, 0, with_backslashes(arena_text(arena, path)), size, wide, size);
    load_into(child, wide, process->library_refusal, sizeof process->library_refusal);
}

/* Only these three handles are inherited. It starts suspended, so that it has no child of its own
 * before it is in the job. */
static bool create(struct arena *arena, struct process *process, const struct launch *launch,
                   char *line, HANDLE nothing)
{
    HANDLE handles[] = { nothing, process->tail.childs_end, process->captured.childs_end };
    size_t count = launch->capture_bytes ? 3 : 2;
    SIZE_T size = 0;
    InitializeProcThreadAttributeList(NULL, 1, 0, &size);
    STARTUPINFOEXA startup = {
        .StartupInfo = { .cb = sizeof startup,
                         .dwFlags = STARTF_USESTDHANDLES,
                         .hStdInput = nothing,
                         .hStdOutput = handles[count - 1],
                         .hStdError = handles[1] },
        .lpAttributeList = arena_alloc(arena, size, 1),
    };
    DWORD flags = CREATE_SUSPENDED | CREATE_NEW_PROCESS_GROUP | CREATE_UNICODE_ENVIRONMENT |
                  EXTENDED_STARTUPINFO_PRESENT;
    PROCESS_INFORMATION child;
    if (!InitializeProcThreadAttributeList(startup.lpAttributeList, 1, 0, &size) ||
        !UpdateProcThreadAttribute(startup.lpAttributeList, 0, PROC_THREAD_ATTRIBUTE_HANDLE_LIST,
                                   handles, count * sizeof *handles, NULL, NULL) ||
        !CreateProcessA(NULL, line, NULL, NULL, TRUE, flags,
                        environment_block(arena, launch->environment), launch->folder,
                        &startup.StartupInfo, &child))
        return false;

    process->child = child.hProcess;
    bool ok = AssignProcessToJobObject(process->job, child.hProcess);
    if (ok && launch->library)
        load_library(arena, process, &child, launch->library);
    process->launched_at = clock_seconds();
    if (ok)
        ResumeThread(child.hThread);
    else
        TerminateProcess(child.hProcess, 1);
    CloseHandle(child.hThread);
    return ok;
}

static void CALLBACK watch_file(void *context, BOOLEAN fired)
{
    (void)fired;
    struct process *process = context;
    if (file_size(process->limited_file) <= process->max_file_bytes)
        return;
    process->file_is_full = true;
    TerminateJobObject(process->job, 1);
}

/* Any process of the same user can read another's memory here. */
void process_hide_tokens(void)
{
}

const char *const *process_environment(struct arena *arena)
{
    return child_environment(arena, _environ, NULL);
}

struct process *process_start(const struct launch *launch, struct error *err)
{
    struct arena arena = { 0 };
    struct process *process = memory_resize(NULL, sizeof *process);
    *process = (struct process){ .job = job_object_new(),
                                 .limited_file = launch->limited_file,
                                 .max_file_bytes = launch->max_file_bytes };
    SECURITY_ATTRIBUTES inherited = { .nLength = sizeof inherited, .bInheritHandle = TRUE };
    HANDLE nothing =
        CreateFileA("NUL", GENERIC_READ, SHARE_ALL, &inherited, OPEN_EXISTING, 0, NULL);

    start_desktop_of_wine();
    char *line = command_line(&arena, launch, err);
    bool ok = line && process->job && drain_start(&process->tail, TAIL_BYTES) &&
              drain_start(&process->captured, launch->capture_bytes) &&
              create(&arena, process, launch, line, nothing);
    if (line && !ok) {
        win32_fail(err, "start", launch->shell ? "the shell" : launch->argv[0]);
        err->kind = ERR_MEASUREMENT;
    }
    if (ok && launch->limited_file)
        CreateTimerQueueTimer(&process->file_watch, NULL, watch_file, process, FILE_WATCH_MS,
                              FILE_WATCH_MS, WT_EXECUTEDEFAULT);
    if (ok && launch->sample_period_ns)
        process->sampler = sampler_start(process->job, launch);
    CloseHandle(nothing);
    win32_close(&process->tail.childs_end);
    win32_close(&process->captured.childs_end);
    arena_free(&arena);
    if (!ok)
        process_free(process);
    return ok ? process : NULL;
}

/* The system starts one of these for a console program, if the runner has no console. */
static bool is_console_host(HANDLE member)
{
    char path[MAX_PATH];
    DWORD size = sizeof path;
    return QueryFullProcessImageNameA(member, 0, path, &size) &&
           _stricmp(file_name(path), "conhost.exe") == 0;
}

/* Ending is not immediate, and until it is over the members' files stay in use. */
static void end_job(struct process *process)
{
    DWORD ids[MAX_JOB_MEMBERS];
    HANDLE members[MAX_JOB_MEMBERS];
    size_t count = 0;
    for (size_t i = 0, listed = job_members(process->job, ids); i < listed; i++) {
        HANDLE member = OpenProcess(SYNCHRONIZE | PROCESS_QUERY_LIMITED_INFORMATION, FALSE, ids[i]);
        if (!member)
            continue;
        members[count++] = member;
        process->stragglers += !process->killed && WaitForSingleObject(member, 0) == WAIT_TIMEOUT &&
                               !is_console_host(member);
    }
    TerminateJobObject(process->job, 1);
    for (size_t i = 0; i < count; i++) {
        WaitForSingleObject(members[i], ENDING_WAIT_MS);
        CloseHandle(members[i]);
    }
}

static void collect(struct process *process)
{
    JOBOBJECT_EXTENDED_LIMIT_INFORMATION usage = { 0 };
    QueryInformationJobObject(process->job, JobObjectExtendedLimitInformation, &usage, sizeof usage,
                              NULL);
    process->peak_memory_bytes = usage.PeakProcessMemoryUsed;
    if (process->file_watch)
        DeleteTimerQueueTimer(NULL, process->file_watch, INVALID_HANDLE_VALUE);
    sampler_stop(process->sampler);
    end_job(process);
    GetExitCodeProcess(process->child, &process->code);
    drain_stop(&process->tail);
    drain_stop(&process->captured);
    process->ended = true;
}

bool process_wait(struct process *process, double deadline)
{
    while (!process->ended) {
        bool last_look = must_give_up(deadline);
        if (WaitForSingleObject(process->child, (DWORD)wait_ms(deadline)) != WAIT_TIMEOUT)
            collect(process);
        else if (last_look)
            return false;
    }
    return true;
}

void process_kill(struct process *process)
{
    if (process->ended)
        return;
    process->killed = WaitForSingleObject(process->child, 0) == WAIT_TIMEOUT;
    collect(process);
}

HANDLE process_handle(const struct process *process)
{
    return process->child;
}

bool process_includes(const struct process *process, HANDLE other)
{
    BOOL inside = FALSE;
    return IsProcessInJob(other, process->job, &inside) && inside;
}

struct outcome process_outcome(struct arena *arena, struct process *process)
{
    process_kill(process);
    struct outcome outcome = {
        .ending = process->killed ? ENDED_BY_US : ENDED_BY_EXIT,
        .code = (int)process->code,
        .launched_at = process->launched_at,
        .stragglers = process->stragglers,
        .peak_memory_bytes = process->peak_memory_bytes,
    };
    if (*process->library_refusal)
        outcome.library_refusal = arena_text(arena, process->library_refusal);
    if (process->file_is_full)
        outcome.ending = ENDED_BY_FILE_SIZE;
    outcome_add_output(arena, &outcome, &process->tail.ring, &process->captured.ring);
    return outcome;
}

void process_free(struct process *process)
{
    if (!process)
        return;
    process_kill(process);
    win32_close(&process->child);
    win32_close(&process->job);
    free(process->tail.ring.data);
    free(process->captured.ring.data);
    free(process);
}

const char *outcome_text(struct arena *arena, const struct outcome *outcome)
{
    static const struct {
        DWORD code;
        const char *meaning;
    } failures[] = {
        { 0xc0000005, "access violation" },
        { 0xc000001d, "illegal instruction" },
        { 0xc0000094, "division by zero" },
        { 0xc00000fd, "stack overflow" },
        { 0xc0000135, "a DLL was not found" },
        { 0xc0000374, "heap corruption" },
        { 0xc0000409, "aborted" },
        { 0x80000003, "breakpoint" },
    };
    DWORD code = (DWORD)outcome->code;
    if (outcome->ending == ENDED_BY_US)
        return "was stopped";
    for (size_t i = 0; i < COUNT(failures); i++)
        if (failures[i].code == code)
            return arena_printf(arena, "crashed with 0x%08lX (%s)", code, failures[i].meaning);
    if (code > UINT16_MAX)
        return arena_printf(arena, "exited with code 0x%08lX", code);
    return arena_printf(arena, "exited with code %lu", code);
}
