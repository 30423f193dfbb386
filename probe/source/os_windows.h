/* The operating system, on Windows. */
#ifndef PROBE_SOURCE_OS_WINDOWS_H
#define PROBE_SOURCE_OS_WINDOWS_H

#include "base.h"
#include "observer.h"

#ifndef WIN32_LEAN_AND_MEAN
#define WIN32_LEAN_AND_MEAN
#endif
#include <windows.h>

#include <psapi.h>

#define READ_TSC() 0
#define OS_CLOCK_NAME "qpc"

static SRWLOCK os_locks[LOCK_COUNT];
static DWORD os_thread_slot = TLS_OUT_OF_INDEXES, os_exit_slot;
static HANDLE os_output = INVALID_HANDLE_VALUE, os_pipe = INVALID_HANDLE_VALUE;
static DWORD_PTR os_cpus;

static void os_lock(enum lock lock)
{
    AcquireSRWLockExclusive(&os_locks[lock]);
}

static void os_unlock(enum lock lock)
{
    ReleaseSRWLockExclusive(&os_locks[lock]);
}

/* Between these two, system calls do not change the program's last error. */
struct os_guard {
    int error;
    DWORD last_error;
};

static struct os_guard os_guard_begin(void)
{
    struct os_guard guard;
    guard.last_error = GetLastError();
    guard.error = errno;
    return guard;
}

static void os_guard_end(struct os_guard guard)
{
    errno = guard.error;
    SetLastError(guard.last_error);
}

static const char *os_error(void)
{
    static char text[40];
    snprintf(text, sizeof text, "Windows error %lu", GetLastError());
    return text;
}

static int64_t os_now_ns(void)
{
    LARGE_INTEGER ticks, per_second;
    QueryPerformanceCounter(&ticks);
    QueryPerformanceFrequency(&per_second);
    return ticks.QuadPart / per_second.QuadPart * 1000000000 +
           ticks.QuadPart % per_second.QuadPart * 1000000000 / per_second.QuadPart;
}

/* Our text is UTF-8, whatever the program's code page. */
static bool os_narrow(const wchar_t *wide, char *text, size_t room)
{
    return WideCharToMultiByte(CP_UTF8, 0, wide, -1, text, (int)room, NULL, NULL) > 1;
}

static HANDLE os_open(const char *path, DWORD disposition)
{
    wchar_t wide[MAX_PATH_BYTES];
    if (!MultiByteToWideChar(CP_UTF8, 0, path, -1, wide, MAX_PATH_BYTES))
        return INVALID_HANDLE_VALUE;
    return CreateFileW(wide, GENERIC_READ | GENERIC_WRITE,
                       FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE, NULL, disposition,
                       FILE_ATTRIBUTE_NORMAL, NULL);
}

static void os_close(HANDLE *handle)
{
    if (*handle != INVALID_HANDLE_VALUE)
        CloseHandle(*handle);
    *handle = INVALID_HANDLE_VALUE;
}

static bool os_variable(const char *name, char *value, size_t room)
{
    wchar_t wide_name[40], wide[MAX_PATH_BYTES];
    MultiByteToWideChar(CP_UTF8, 0, name, -1, wide_name, 40);
    DWORD length = GetEnvironmentVariableW(wide_name, wide, MAX_PATH_BYTES);
    return length > 0 && length < MAX_PATH_BYTES && os_narrow(wide, value, room);
}

static uint64_t os_program(char *path, size_t room)
{
    wchar_t wide[MAX_PATH_BYTES];
    WIN32_FILE_ATTRIBUTE_DATA file;
    bool found = GetModuleFileNameW(NULL, wide, MAX_PATH_BYTES) && os_narrow(wide, path, room) &&
                 GetFileAttributesExW(wide, GetFileExInfoStandard, &file);
    return found ? (uint64_t)file.nFileSizeHigh << 32 | file.nFileSizeLow : 0;
}

static void os_describe(struct host *host)
{
    wchar_t wide[MAX_FACT_BYTES];
    DWORD length = MAX_FACT_BYTES;
    if (GetComputerNameW(wide, &length))
        os_narrow(wide, host->name, sizeof host->name);
    snprintf(host->system, sizeof host->system, "Windows");
}

static double os_peak_memory(void)
{
    PROCESS_MEMORY_COUNTERS memory;
    bool known = K32GetProcessMemoryInfo(GetCurrentProcess(), &memory, sizeof memory);
    return known ? (double)memory.PeakWorkingSetSize : 0;
}

static int64_t os_cpu_ns(BOOL(WINAPI *read)(HANDLE, LPFILETIME, LPFILETIME, LPFILETIME, LPFILETIME),
                         HANDLE whose)
{
    FILETIME created, exited, kernel, user;
    if (!read(whose, &created, &exited, &kernel, &user))
        return 0;
    int64_t high = (int64_t)kernel.dwHighDateTime + user.dwHighDateTime;
    return ((high << 32) + kernel.dwLowDateTime + user.dwLowDateTime) * 100;
}

static int64_t os_process_cpu_ns(void)
{
    return os_cpu_ns(GetProcessTimes, GetCurrentProcess());
}

static int64_t os_thread_cpu_ns(void)
{
    return os_cpu_ns(GetThreadTimes, GetCurrentThread());
}

#define os_thread_times(running_ns, delayed_ns) ((void)(running_ns), (void)(delayed_ns), false)

static void os_sleep_ms(long ms)
{
    Sleep((DWORD)ms);
}

static bool os_trusts_tsc(void)
{
    return false;
}

static void os_exit(void)
{
    TerminateProcess(GetCurrentProcess(), 0);
}

/* The slot belongs to a fiber, which another thread may delete. */
static void WINAPI os_fiber_exited(void *thread)
{
    if (thread && thread == this_thread())
        fg_own_thread_exited(thread);
}

static bool os_watch_process(void)
{
    os_thread_slot = TlsAlloc();
    os_exit_slot = FlsAlloc(os_fiber_exited);
    return os_thread_slot != TLS_OUT_OF_INDEXES && os_exit_slot != FLS_OUT_OF_INDEXES &&
           atexit(process_exiting) == 0;
}

static void os_watch_thread(void *thread)
{
    FlsSetValue(os_exit_slot, thread);
}

static void os_unwatch_threads(void)
{
    FlsFree(os_exit_slot);
}

static bool os_output_open(const char *path)
{
    os_output = os_open(path, OPEN_ALWAYS);
    return os_output != INVALID_HANDLE_VALUE;
}

/* A locked byte cannot be read, so the lock is on one that the file never reaches. */
static bool os_output_claim(bool replace)
{
    LARGE_INTEGER size;
    return LockFile(os_output, 0, 1u << 30, 1, 0) && GetFileSizeEx(os_output, &size) &&
           (size.QuadPart == 0 || (replace && SetEndOfFile(os_output)));
}

static bool os_output_write(const uint8_t *data, size_t size)
{
    DWORD written;
    return WriteFile(os_output, data, (DWORD)size, &written, NULL) && written == size;
}

static void os_output_close(void)
{
    os_close(&os_output);
}

/* Does nothing unless the file exists. */
static void os_append(const char *path, const char *text)
{
    DWORD written;
    OVERLAPPED at_end;
    memset(&at_end, 0, sizeof at_end);
    at_end.Offset = at_end.OffsetHigh = MAXDWORD;
    HANDLE file = os_open(path, OPEN_EXISTING);
    if (file != INVALID_HANDLE_VALUE)
        WriteFile(file, text, (DWORD)strlen(text), &written, &at_end);
    os_close(&file);
}

static void os_each_module(module_visitor *visit, void *context)
{
    HMODULE modules[MAX_MODULES + 1]; /* so that passing the limit is noticed */
    DWORD size = 0;
    K32EnumProcessModules(GetCurrentProcess(), modules, sizeof modules, &size);
    for (size_t i = 0; i < size / sizeof(HMODULE) && i <= MAX_MODULES; i++) {
        wchar_t wide[MAX_PATH_BYTES];
        char path[MAX_PATH_BYTES];
        if (GetModuleFileNameW(modules[i], wide, MAX_PATH_BYTES) &&
            os_narrow(wide, path, sizeof path))
            visit(path, context);
    }
}

/* Changes when a library is loaded. */
static uint64_t os_module_count(void)
{
    return 1; /* there is no quick way to ask, so they are listed at the first frame and the end */
}

/* The address that a copy of the probe has offered to the whole process, or else `offer`, which may
 * be NULL. A library that is taken up on its offer stays loaded. */
static const void *os_first_offer(const void *offer)
{
    char name[64];
    snprintf(name, sizeof name, RECORDER_NAME "-%lu", GetCurrentProcessId());
    HANDLE shared =
        CreateFileMappingA(INVALID_HANDLE_VALUE, NULL, PAGE_READWRITE, 0, sizeof offer, name);
    void **slot = shared ? (void **)MapViewOfFile(shared, FILE_MAP_WRITE, 0, 0, 0) : NULL;
    void *first = slot ? InterlockedCompareExchangePointer(slot, (void *)offer, NULL) : NULL;
    HMODULE module;
    if (slot)
        UnmapViewOfFile(slot);
    if (offer && !first)
        GetModuleHandleExA(GET_MODULE_HANDLE_EX_FLAG_PIN | GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS,
                           (const char *)offer, &module);
    else if (shared)
        CloseHandle(shared);
    return first ? first : offer;
}

static void *os_find_export(const char *name)
{
    HMODULE hook = GetModuleHandleA(OBSERVER_LIBRARY);
    return hook ? (void *)GetProcAddress(hook, name) : NULL;
}

/* Here the sampler is in the runner, and looks for a file that is named after the thread. */
static void os_tell_sampler(const struct thread_locator *locator)
{
    char folder[MAX_PATH_BYTES], path[MAX_PATH_BYTES + 32];
    DWORD written;
    struct os_guard guard = os_guard_begin();
    if (os_variable("FRAMEGATE_SAMPLES", folder, sizeof folder)) {
        snprintf(path, sizeof path, "%s/thread-%lu", folder, GetCurrentThreadId());
        HANDLE file = os_open(path, CREATE_ALWAYS);
        if (file != INVALID_HANDLE_VALUE)
            WriteFile(file, locator, sizeof *locator, &written, NULL);
        os_close(&file);
    }
    os_guard_end(guard);
}

/* The pipe is named after the folder. */
static bool os_turns_open(const char *folder)
{
    char path[MAX_PATH_BYTES];
    const char *slash = strrchr(folder, '/');
    snprintf(path, sizeof path, "\\\\.\\pipe\\%.200s-turns", slash ? slash + 1 : folder);
    os_pipe = os_open(path, OPEN_EXISTING);
    return os_pipe != INVALID_HANDLE_VALUE;
}

static bool os_turns_receive(struct turn_order *order)
{
    DWORD size;
    return ReadFile(os_pipe, order, sizeof *order, &size, NULL) && size == sizeof *order;
}

/* Here it is the runner that freezes and thaws the process. */
#define os_arrange_thaw() true
#define os_freeze() ((void)0)

/* A thread's own CPUs can be learnt only by replacing them. */
static bool os_turns_send(struct turn_report *report)
{
    DWORD size;
    DWORD cpu = GetCurrentProcessorNumber();
    os_cpus = SetThreadAffinityMask(GetCurrentThread(), (DWORD_PTR)1 << cpu);
    report->process = GetCurrentProcessId();
    report->thread = os_cpus ? GetCurrentThreadId() : 0;
    report->cpu = cpu;
    return WriteFile(os_pipe, report, sizeof *report, &size, NULL);
}

static void os_turns_wake(void)
{
    if (os_cpus)
        SetThreadAffinityMask(GetCurrentThread(), os_cpus);
}

#endif
