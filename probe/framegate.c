/* Made from probe/source by `make format`; edit the files there. */
/* The probe. framegate.h is its manual, and docs/raw-stream.md describes what it writes.
 *
 * Each thread sums its own call tree, with no lock and no shared write. A frame mark only advances
 * an epoch. A thread that finds the epoch moved hands over what it summed for the frame it was in,
 * and which blocks it has held open since; the reader divides that stretch among the frames it
 * covers. So a thread can sleep through any number of frames, and nothing here grows meanwhile.
 *
 * A process may hold several copies of this file, one in each library that links it. The first to
 * record does so for all: copies.h sends every call there.
 *
 * It is C11 and also C++11, and one translation unit: each part holds static functions, and
 * includes the parts that it uses. Only compiler.h and the os parts differ between systems.
 */
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#if defined(_MSC_VER) && !defined(_CRT_SECURE_NO_WARNINGS)
#define _CRT_SECURE_NO_WARNINGS
#endif

#include "framegate.h"

#ifndef FRAMEGATE_DISABLE

/* The public functions. Each goes to the copy of the probe that records. */
#ifndef PROBE_SOURCE_COPIES_H
#define PROBE_SOURCE_COPIES_H

/* What the macros call: blocks, counters, messages and the rest. */
#ifndef PROBE_SOURCE_BLOCKS_H
#define PROBE_SOURCE_BLOCKS_H

/* Frame marks. */
#ifndef PROBE_SOURCE_MARKS_H
#define PROBE_SOURCE_MARKS_H

/* Counters that are set, and not added to. The last value in a frame counts, whichever thread set
 * it, so they are kept for the process and the frame mark hands them over. */
#ifndef PROBE_SOURCE_GAUGES_H
#define PROBE_SOURCE_GAUGES_H

/* How a thread hands over what it summed in a frame. */
#ifndef PROBE_SOURCE_SUMS_H
#define PROBE_SOURCE_SUMS_H

/* A thread's open calls, and the mistakes that leave them open. */
#ifndef PROBE_SOURCE_CALLS_H
#define PROBE_SOURCE_CALLS_H

/* A thread's tree of blocks. */
#ifndef PROBE_SOURCE_TREE_H
#define PROBE_SOURCE_TREE_H

/* Names, paths and whatever else all threads must agree on. */
#ifndef PROBE_SOURCE_SYMBOLS_H
#define PROBE_SOURCE_SYMBOLS_H

/* Hashes of names and of the program's output. */
#ifndef PROBE_SOURCE_HASH_H
#define PROBE_SOURCE_HASH_H

/* The probe's limits, and what its operating-system layer needs from the rest. */
#ifndef PROBE_SOURCE_BASE_H
#define PROBE_SOURCE_BASE_H

/* What differs between compilers. */
#ifndef PROBE_SOURCE_COMPILER_H
#define PROBE_SOURCE_COMPILER_H

#include <stdint.h>

#if defined(__GNUC__) || defined(__clang__)

#define THREAD_LOCAL __thread
#define HOT static inline __attribute__((always_inline))
#define COLD static __attribute__((noinline))
#define STACK_POSITION() ((uintptr_t)__builtin_frame_address(0)) /* callees' are lower */

#define SHARED
#define LOAD(variable) __atomic_load_n(&(variable), __ATOMIC_ACQUIRE)
#define STORE(variable, value) __atomic_store_n(&(variable), (value), __ATOMIC_RELEASE)
#define ADD(variable, value) __atomic_fetch_add(&(variable), (value), __ATOMIC_RELAXED)
#define SWAP(variable, value) __atomic_exchange_n(&(variable), (value), __ATOMIC_SEQ_CST)
#define COMPILER_FENCE() __atomic_signal_fence(__ATOMIC_SEQ_CST)

#else /* MSVC, where a volatile load acquires and a volatile store releases */

#ifdef _ISO_VOLATILE
#error "compile framegate.c with /volatile:ms"
#endif
#include <intrin.h>

#define THREAD_LOCAL __declspec(thread)
#define HOT static __forceinline
#define COLD static __declspec(noinline)
#define STACK_POSITION() ((uintptr_t)_AddressOfReturnAddress())

#define SHARED volatile
#define LOAD(variable) (variable)
#define STORE(variable, value) ((void)((variable) = (value)))
#define ADD(variable, value)                                                                       \
    ((uint64_t)_InterlockedExchangeAdd64((volatile long long *)&(variable), (long long)(value)))
#define SWAP(variable, value)                                                                      \
    ((uint64_t)_InterlockedExchange64((volatile long long *)&(variable), (long long)(value)))
#define COMPILER_FENCE() _ReadWriteBarrier()

#endif

/* Keeps a function on the stack while its last call runs. The runner tells the probe's samples from
 * the program's by a caller whose name starts with fg_. */
#define NO_TAIL_CALL() COMPILER_FENCE()

/* Whatever goes through LOAD and STORE is SHARED, and for ADD and SWAP it is a uint64_t too. */

#endif

/* What the probe and the runner say to each other. docs/raw-stream.md describes it. The two may
 * come from different releases, so nothing here changes; new things go at the end. */
#ifndef PROBE_SOURCE_WIRE_H
#define PROBE_SOURCE_WIRE_H

#include <stddef.h>
#include <stdint.h>

#define RAW_MAGIC "\211FGRAW\r\n"

enum {
    RAW_MAGIC_BYTES = 8,
    RAW_VERSION = 1,
};

/* The counters that say which calls an inferred frame is made of have names that start so. */
#define INFERRED_COUNTERS "inferred frame: "

/* The event of a process in which the hook found frames, when another had the recording. */
#define ALSO_DRAWS_EVENT "also draws"

/* The block that takes the time of those that are past a limit. */
#define OVERFLOW_NAME "(overflow)"

enum raw_type {
    RAW_NONE,
    RAW_HEADER,
    RAW_ROLE,
    RAW_PATH,
    RAW_COUNTER,
    RAW_FRAME,
    RAW_THREAD,
    RAW_CELL,
    RAW_SPAN,
    RAW_HOLD,
    RAW_READING,
    RAW_CHECKSUM,
    RAW_PROBLEM,
    RAW_END,
    RAW_PROGRAM,
    RAW_LOG,
    RAW_MACHINE,
    RAW_HOST,
    RAW_MODULE,
    RAW_GPU,
    RAW_GPU_FRAME,
    RAW_GPU_MEMORY,
    RAW_SECTION,
    RAW_GPU_BLOCKS,
    RAW_TYPE_COUNT,
};

enum problem {
    PROBLEM_STRAY_END = 1,
    PROBLEM_LEFT_OPEN,
    PROBLEM_TOO_MANY_BLOCKS,
    PROBLEM_TOO_DEEP,
    PROBLEM_DROPPED,
    PROBLEM_LONG_NAME,
    PROBLEM_NOT_FINITE,
    PROBLEM_TOO_MANY_ROLES,
    PROBLEM_TOO_MANY_MODULES,
    PROBLEM_TOO_MANY_PROBLEMS,
    PROBLEM_COUNT,
};

/* The two messages of lockstep. They are the same size for ever, and spare fields are zero. */
struct turn_report {
    uint64_t version, parked_ns, parked_cpu_ns, process, thread, cpu, spare[2];
};

struct turn_order {
    uint64_t frames; /* until the next report; 0 to finish alone */
    uint64_t freeze, sent_ns, spare[5];
};

/* Where the runner's sampler finds a thread's role and block. The first three are addresses of
 * pointers, to what holds an id at those offsets. They are NULL for a thread that is not recorded.
 */
struct thread_locator {
    const void *role;
    const void *current, *program; /* the second stands in if the first is in no block */
    size_t role_id_offset, path_id_offset;
};

#endif

#include <errno.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    MAX_NAME_BYTES = 4096,
    MAX_PATH_DEPTH = 256,
    MAX_OPEN_CALLS = 16384, /* on one thread; recursion counts here but not in a path's depth */
    MAX_EDGES = 1 << 18,    /* on one thread */
    SPAN_LEVELS = 3,        /* of a thread's outer blocks keep exact spans: */
    OUTERMOST_SPANS = 64,   /* this many a frame, and half as many at each level below */
    LEAK_PILE = 16,         /* more open calls than inlined recursion puts in one stack frame */
    MAX_MODULES = 1024,
    MAX_LOGS = 10000,
    MAX_LOG_BYTES = 512,
    MAX_FACT_BYTES = 200,
    MAX_PATH_BYTES = 4096, /* of a file */
};

/* In the order they may be taken. */
enum lock {
    LOCK_WATCHERS,
    LOCK_THREADS,
    LOCK_SYMBOLS,
    LOCK_FILE,
    LOCK_QUEUE,
    LOCK_COUNT,
};

struct host {
    char name[MAX_FACT_BYTES], system[MAX_FACT_BYTES];
};

typedef void module_visitor(const char *path, void *context);

static void fg_own_thread_exited(void *exited);
static void process_exiting(void);

/* Copies of the probe find each other by this name. Its number is that of struct functions. */
#define RECORDER_NAME "framegate-recorder-1"

/* NULL until the calling thread has joined the recording. os.h defines them. */
HOT struct thread *this_thread(void);
static void this_thread_set(struct thread *thread);

#endif

#define HASH_MULTIPLIER UINT64_C(0x9e3779b97f4a7c15)

/* One to one in each argument, so changing a single word always changes the result. */
static uint64_t hash_step(uint64_t hash, uint64_t word)
{
    hash = (hash ^ word) * HASH_MULTIPLIER;
    hash = (hash ^ hash >> 32) * HASH_MULTIPLIER;
    return hash ^ hash >> 29;
}

HOT uint64_t little_endian_word(const uint8_t *bytes)
{
    return (uint64_t)bytes[0] | (uint64_t)bytes[1] << 8 | (uint64_t)bytes[2] << 16 |
           (uint64_t)bytes[3] << 24 | (uint64_t)bytes[4] << 32 | (uint64_t)bytes[5] << 40 |
           (uint64_t)bytes[6] << 48 | (uint64_t)bytes[7] << 56;
}

/* Stored checksums depend on this, so it must never change. Four chains keep the multiplier busy.
 */
static uint64_t hash_bytes(const void *data, size_t size)
{
    const uint8_t *bytes = (const uint8_t *)data;
    uint64_t hash = hash_step(1, size);
    if (size >= 32) {
        uint64_t second = 2, third = 3, fourth = 4;
        for (; size >= 32; bytes += 32, size -= 32) {
            hash = hash_step(hash, little_endian_word(bytes));
            second = hash_step(second, little_endian_word(bytes + 8));
            third = hash_step(third, little_endian_word(bytes + 16));
            fourth = hash_step(fourth, little_endian_word(bytes + 24));
        }
        hash = hash_step(hash_step(hash_step(hash_step(hash, 0), second), third), fourth);
    }
    for (; size >= 8; bytes += 8, size -= 8)
        hash = hash_step(hash, little_endian_word(bytes));
    uint64_t tail = 0;
    for (size_t i = 0; i < size; i++)
        tail |= (uint64_t)bytes[i] << 8 * i;
    return hash_step(hash, tail);
}

#endif

/* The way of records to the file, and of events to the runner. */
#ifndef PROBE_SOURCE_OUTPUT_H
#define PROBE_SOURCE_OUTPUT_H

/* The run's clock, which can be parked. */
#ifndef PROBE_SOURCE_CLOCK_H
#define PROBE_SOURCE_CLOCK_H

/* What the probe keeps, for the process and for each thread, and the memory that holds it. */
#ifndef PROBE_SOURCE_STATE_H
#define PROBE_SOURCE_STATE_H

/* How the probe works with the runner's hook, which observes the GPU from outside the program's
 * code. The two may come from different releases, so any change here needs a new OBSERVER name. */
#ifndef PROBE_SOURCE_OBSERVER_H
#define PROBE_SOURCE_OBSERVER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* The hook exports one struct observer under this name. */
#define OBSERVER framegate_observer_1
#define OBSERVER_NAME "framegate_observer_1"
#define OBSERVER_LIBRARY "libframegate-hook.dll" /* on Windows, where a name needs its library */

/* The name that the hook gives the frames that it finds. */
#define HOOK_MARKER "(hook)"

/* compat/framegate_calls.h gives these numbers too. */
enum gpu_api {
    GPU_API_NONE,
    GPU_API_GL,
    GPU_API_VULKAN,
    GPU_API_CUDA,
    GPU_API_DIRECT3D,
};

/* A label's text, which lasts for ever. */
struct gpu_name {
    const char *text;
    const void *volatile known; /* what the probe made of it the first time */
};

/* Only the time from GPU_STARTS to GPU_STOPS counts. A label may stay open over any number of
 * stops, and of frames. */
enum gpu_mark_kind {
    GPU_STARTS,
    GPU_STOPS,
    GPU_LABEL_BEGINS,
    GPU_LABEL_ENDS,
};

struct gpu_mark {
    enum gpu_mark_kind kind;
    uint32_t stamp; /* the hook's own: which timestamp gives `ns` */
    struct gpu_name *name;
    int64_t ns; /* on the GPU's clock; one that goes back counts as the one before */
};

/* A point in the recording. */
struct moment {
    uint64_t frame;
    int64_t ticks;
};

/* What the probe keeps for one of the GPU's queues. One thread at a time may use it. */
struct gpu_lane;

/* Where a thread last asked whether the GPU had finished. Zeroed, it has not. */
struct poll {
    const void *block;
    uint64_t frame;
    int64_t outer_ticks;
};

/* The probe that records. */
struct recorder {
    struct moment (*now)(void);
    bool (*program_times_gpu)(void); /* by itself, and has yet to say on which queues */
    void (*name_gpu)(const char *name, const char *driver);
    void (*note_gpu_memory)(uint64_t peak_bytes);

    /* Inside a wait block. If the thread `was_idle` since `last`, the block gets the time that the
     * one around it has had since. */
    void (*note_poll)(struct poll *last, bool was_idle);

    struct gpu_lane *(*lane_new)(const char *role); /* NULL if that failed */
    void (*lane_free)(struct gpu_lane *lane);

    /* Adds finished work to the frame in which it was issued. Work that could not be timed leaves
     * that frame without any time. */
    void (*lane_add)(struct gpu_lane *lane, struct moment issued, const struct gpu_mark *marks,
                     size_t count, bool timed);

    /* The frames before this one will get no more work. */
    void (*lane_advance)(struct gpu_lane *lane, uint64_t frame);
};

/* The last three are NULL until the program has loaded a library for the GPU. `frame_ending` is
 * set last. */
struct observer {
    const struct recorder *volatile recorder; /* set by the probe when it starts */
    bool finds_frames; /* set by the hook before it starts a probe of its own */

    void (*libraries_changed)(void);            /* NULL unless the hook was preloaded */
    void (*volatile frame_ending)(bool drains); /* before each mark, on its thread */
    void (*finish_work)(void); /* off the clock, before a turn or the process ends */
    void (*label)(int api, const void *where, const char *name); /* NULL ends one */
};

#endif

/* Chooses the operating-system layer. */
#ifndef PROBE_SOURCE_OS_H
#define PROBE_SOURCE_OS_H

#ifdef _WIN32
/* The operating system, on Windows. */
#ifndef PROBE_SOURCE_OS_WINDOWS_H
#define PROBE_SOURCE_OS_WINDOWS_H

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

#else
/* The operating system, wherever it is POSIX. */
#ifndef PROBE_SOURCE_OS_POSIX_H
#define PROBE_SOURCE_OS_POSIX_H

#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <sys/file.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/utsname.h>
#include <time.h>
#include <unistd.h>

#define OS_CLOCK_NAME "monotonic"

static void process_forked(void);
static void process_ending(void);

#if defined(__x86_64__) && defined(__linux__)
#define READ_TSC() ((int64_t)__builtin_ia32_rdtsc())
#else
#define READ_TSC() 0
#endif

static pthread_mutex_t os_locks[LOCK_COUNT] = {
    PTHREAD_MUTEX_INITIALIZER, PTHREAD_MUTEX_INITIALIZER, PTHREAD_MUTEX_INITIALIZER,
    PTHREAD_MUTEX_INITIALIZER, PTHREAD_MUTEX_INITIALIZER,
};
static pthread_key_t os_exit_key;

/* A program may close descriptors that it did not open, and get their numbers for its own files. So
 * ours is checked before each use, and opened again if it has gone. */
struct os_file {
    bool open;
    int descriptor, flags;
    struct stat identity;
    char path[MAX_PATH_BYTES + 16];
};

static struct os_file os_output;
static uint64_t os_output_room, os_output_size;

static void os_lock(enum lock lock)
{
    pthread_mutex_lock(&os_locks[lock]);
}

static void os_unlock(enum lock lock)
{
    pthread_mutex_unlock(&os_locks[lock]);
}

/* Between these two, system calls neither change the program's errno nor cancel its thread. */
struct os_guard {
    int error, cancel_state;
};

static struct os_guard os_guard_begin(void)
{
    struct os_guard guard = { errno, 0 };
#ifndef __ANDROID__
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &guard.cancel_state);
#endif
    return guard;
}

static void os_guard_end(struct os_guard guard)
{
#ifndef __ANDROID__
    pthread_setcancelstate(guard.cancel_state, &guard.cancel_state);
#endif
    errno = guard.error;
}

static const char *os_error(void)
{
    return strerror(errno);
}

/* False if it is unset or empty. */
static bool os_variable(const char *name, char *value, size_t room)
{
    const char *found = getenv(name);
    return found && snprintf(value, room, "%s", found) > 0;
}

static void os_describe(struct host *host)
{
    struct utsname system;
    if (uname(&system) != 0)
        return;
    snprintf(host->name, sizeof host->name, "%s", system.nodename);
    snprintf(host->system, sizeof host->system, "%s %s", system.sysname, system.machine);
}

/* Not from getrusage, whose figure includes what the process held before its exec. */
static double os_peak_memory(void)
{
    char status[4096] = { 0 };
    int file = open("/proc/self/status", O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return 0;
    const char *line = read(file, status, sizeof status - 1) > 0 ? strstr(status, "VmHWM:") : NULL;
    close(file);
    return line ? 1024.0 * (double)strtoull(line + strlen("VmHWM:"), NULL, 10) : 0;
}

static void os_exit(void)
{
    _exit(0);
}

static int64_t os_clock_ns(clockid_t clock)
{
    struct timespec time = { 0, 0 };
    clock_gettime(clock, &time);
    return (int64_t)time.tv_sec * 1000000000 + time.tv_nsec;
}

static int64_t os_now_ns(void)
{
    return os_clock_ns(CLOCK_MONOTONIC);
}

/* The size of this program's file, or 0 if the system does not tell. `path` starts zeroed. */
static uint64_t os_program(char *path, size_t room)
{
    struct stat status;
    bool found = readlink("/proc/self/exe", path, room - 1) > 0 && stat(path, &status) == 0;
    return found ? (uint64_t)status.st_size : 0;
}

static int64_t os_process_cpu_ns(void)
{
    return os_clock_ns(CLOCK_PROCESS_CPUTIME_ID);
}

static int64_t os_thread_cpu_ns(void)
{
    return os_clock_ns(CLOCK_THREAD_CPUTIME_ID);
}

/* A virtual machine's host takes cores away too, which is in no figure that the kernel gives for a
 * thread. But a thread that has not slept since it last asked was either running or delayed. */
static uint64_t os_whole_delay_ns(uint64_t idle_ns, uint64_t queued_ns)
{
    static THREAD_LOCAL struct {
        uint64_t idle_ns, queued_ns, delayed_ns;
        long sleeps;
    } last;
    struct rusage usage;
    bool known = getrusage(1 /* RUSAGE_THREAD */, &usage) == 0;
    bool stayed_awake = known && last.idle_ns > 0 && usage.ru_nvcsw == last.sleeps;
    if (!stayed_awake)
        last.delayed_ns += queued_ns - last.queued_ns;
    else if (idle_ns > last.idle_ns)
        last.delayed_ns += idle_ns - last.idle_ns;
    last.idle_ns = idle_ns;
    last.queued_ns = queued_ns;
    last.sleeps = known ? usage.ru_nvcsw : 0;
    return last.delayed_ns;
}

/* How long this thread has run, and has been ready to run with no core, which includes the time for
 * which a CPU quota held it back. */
static bool os_thread_times(uint64_t *running_ns, uint64_t *delayed_ns)
{
    char text[96] = { 0 }, *rest = text;
    int file = open("/proc/thread-self/schedstat", O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return false;
    *running_ns = (uint64_t)os_thread_cpu_ns(); /* the file's own figure is up to a tick old */
    uint64_t idle_ns = (uint64_t)os_now_ns() - *running_ns;
    bool known = read(file, text, sizeof text - 1) > 0 && strtoull(text, &rest, 10) > 0;
    if (known)
        *delayed_ns = os_whole_delay_ns(idle_ns, strtoull(rest, NULL, 10));
    close(file);
    return known;
}

static void os_sleep_ms(long ms)
{
    struct timespec left = { 0, ms * 1000000 };
    while (nanosleep(&left, &left) != 0 && errno == EINTR)
        continue;
}

/* The kernel watches the counter for drift between cores, so trust it only if the kernel does. */
static bool os_trusts_tsc(void)
{
    const char *path = "/sys/devices/system/clocksource/clocksource0/current_clocksource";
    int file = READ_TSC() ? open(path, O_RDONLY | O_CLOEXEC) : -1;
    if (file < 0)
        return false;
    char name[8];
    bool trusted = read(file, name, sizeof name) == 4 && memcmp(name, "tsc\n", 4) == 0;
    close(file);
    return trusted;
}

static bool os_file_is_ours(const struct os_file *file)
{
    struct stat now;
    return fstat(file->descriptor, &now) == 0 && now.st_dev == file->identity.st_dev &&
           now.st_ino == file->identity.st_ino;
}

/* O_NONBLOCK applies only to the opening. */
static int os_open(const char *path, int flags)
{
    int descriptor = open(path, flags | O_CLOEXEC, 0666);
    if (descriptor >= 0)
        fcntl(descriptor, F_SETFL, flags & O_APPEND);
    return descriptor;
}

static bool os_file_open(struct os_file *file, const char *path, int flags)
{
    file->flags = flags & ~O_CREAT;
    file->descriptor = os_open(path, flags);
    file->open = file->descriptor >= 0 && fstat(file->descriptor, &file->identity) == 0;
    if (file->open && !realpath(path, file->path))
        file->path[0] = '\0';
    return file->open;
}

/* -1 if the file cannot be had. */
static int os_descriptor(struct os_file *file)
{
    if (file->open && !os_file_is_ours(file))
        file->descriptor = os_open(file->path, file->flags);
    return file->open ? file->descriptor : -1;
}

static void os_file_close(struct os_file *file)
{
    if (file->open && os_file_is_ours(file))
        close(file->descriptor);
    file->open = false;
}

/* Does nothing unless the file exists. */
static void os_append(const char *path, const char *text)
{
    int file = os_open(path, O_WRONLY | O_APPEND);
    if (file < 0)
        return;
    while (write(file, text, strlen(text)) < 0 && errno == EINTR)
        continue;
    close(file);
}

static bool os_watch_process(void)
{
    return pthread_key_create(&os_exit_key, fg_own_thread_exited) == 0 &&
           pthread_atfork(NULL, NULL, process_forked) == 0 && atexit(process_exiting) == 0;
}

static bool os_stays_loaded; /* the library that holds this copy */

/* Exit handlers that are older than ours run after it, then the program's destructors, and then its
 * libraries'. glibc runs a handler that is registered meanwhile after all of those. */
__attribute__((destructor(101))) static void os_process_ending(void)
{
#ifdef __GLIBC__
    if (os_stays_loaded && atexit(process_ending) == 0)
        return;
#endif
    process_ending();
}

static void os_watch_thread(void *thread)
{
    pthread_setspecific(os_exit_key, thread);
}

static void os_unwatch_threads(void)
{
    pthread_key_delete(os_exit_key);
}

static bool os_output_open(const char *path)
{
    struct rlimit limit;
    bool limited = getrlimit(RLIMIT_FSIZE, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY;
    os_output_room = limited ? (uint64_t)limit.rlim_cur : UINT64_MAX;
    return os_file_open(&os_output, path, O_WRONLY | O_CREAT | O_APPEND);
}

/* Fails if another process is writing the file or, unless `replace`, has written it. */
static bool os_output_claim(bool replace)
{
    struct stat status;
    int file = os_descriptor(&os_output);
    if (flock(file, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK)
        return false;
    if (fstat(file, &status) != 0)
        return false;
    return status.st_size == 0 || (replace && ftruncate(file, 0) == 0);
}

/* To ask for a file's status has the next write change its times on the disk, which costs as much
 * as the write. A descriptor that stands just where we stopped writing is ours. */
static int os_output_descriptor(void)
{
    bool is_ours = os_output.open && os_output_size > 0 &&
                   lseek(os_output.descriptor, 0, SEEK_CUR) == (off_t)os_output_size;
    return is_ours ? os_output.descriptor : os_descriptor(&os_output);
}

static bool os_output_write(const uint8_t *data, size_t size)
{
    if (size > os_output_room) {
        errno = EFBIG; /* the system would answer with a fatal signal */
        return false;
    }
    os_output_room -= size;
    while (size > 0) {
        ssize_t written = write(os_output_descriptor(), data, size);
        if (written < 0 && errno == EINTR)
            continue;
        if (written <= 0)
            return false;
        os_output_size += (uint64_t)written;
        data += written;
        size -= (size_t)written;
    }
    return true;
}

static void os_output_close(void)
{
    os_file_close(&os_output);
}

#endif

#ifdef __linux__
/* What only Linux adds: the modules of a process, other copies of the probe, and turns. */
#ifndef PROBE_SOURCE_OS_LINUX_H
#define PROBE_SOURCE_OS_LINUX_H

#include <dlfcn.h>
#include <link.h>
#include <sys/mman.h>
#include <sys/syscall.h>

/* Before glibc 2.34 these are in libdl, which a program has if it can unload anything. */
#pragma weak dladdr
#pragma weak dlopen
#pragma weak dlsym

/* Something that a library which the runner preloaded exports; NULL if there is none. */
static void *os_find_export(const char *name)
{
    return dlsym ? dlsym(RTLD_DEFAULT, name) : NULL;
}

/* Lets the runner's sampler, if it is loaded, ask which block this thread is in. */
static void os_tell_sampler(const struct thread_locator *locator)
{
    void (*follow)(const struct thread_locator *) = NULL;
    void *found = getenv("FRAMEGATE_SAMPLES") ? os_find_export("framegate_sampler_follow") : NULL;
    memcpy((void *)&follow, (const void *)&found, sizeof found);
    if (follow)
        follow(locator);
}

/* Gives each line of /proc/self/maps, which is "START-END rwxp OFFSET DEVICE INODE PATH". */
static void os_each_mapping(int maps, module_visitor *visit, void *context)
{
    char text[2 * MAX_PATH_BYTES], *line, *end;
    size_t kept = 0;
    for (ssize_t size; (size = read(maps, text + kept, sizeof text - 1 - kept)) > 0;) {
        text[kept + (size_t)size] = '\0';
        for (line = text; (end = strchr(line, '\n')); line = end + 1) {
            *end = '\0';
            visit(line, context);
        }
        kept = strlen(line);
        memmove(text, line, kept);
    }
}

struct os_module_search {
    module_visitor *visit;
    void *context;
};

static void os_visit_if_code(const char *line, void *search)
{
    const char *access = strchr(line, ' '), *path = strchr(line, '/');
    const struct os_module_search *wanted = (const struct os_module_search *)search;
    if (path && access[3] == 'x' && access[4] == 'p')
        wanted->visit(path, wanted->context);
}

static void os_each_module(module_visitor *visit, void *context)
{
    struct os_module_search search = { visit, context };
    int maps = os_open("/proc/self/maps", O_RDONLY);
    if (maps < 0)
        return;
    os_each_mapping(maps, os_visit_if_code, &search);
    close(maps);
}

static int os_note_loads(struct dl_phdr_info *module, size_t size, void *count)
{
    *(uint64_t *)count = size > offsetof(struct dl_phdr_info, dlpi_adds) ? module->dlpi_adds : 0;
    return 1;
}

/* Changes when a library is loaded. */
static uint64_t os_module_count(void)
{
    uint64_t count = 0;
    dl_iterate_phdr(os_note_loads, &count);
    return count + 1;
}

static void os_note_offer(const char *line, void *first)
{
    if (strstr(line, "/memfd:" RECORDER_NAME " ")) /* NOLINTNEXTLINE(performance-no-int-to-ptr) */
        *(const void **)first = *(const void **)(uintptr_t)strtoull(line, NULL, 16);
}

/* A mapping with a name is a place that every copy can find, and that ends with the program. */
static bool os_publish(const void *offer)
{
    int file = (int)syscall(SYS_memfd_create, RECORDER_NAME, 1 /* MFD_CLOEXEC */);
    if (file < 0)
        return false;
    bool published = write(file, (const void *)&offer, sizeof offer) == (ssize_t)sizeof offer &&
                     mmap(NULL, sizeof offer, PROT_READ, MAP_PRIVATE, file, 0) != MAP_FAILED;
    close(file);
    return published;
}

/* The address that a copy of the probe has offered to the whole process, or else `offer`, which may
 * be NULL. A library that is taken up on its offer stays loaded. */
static const void *os_first_offer(const void *offer)
{
    const void *first = NULL;
    int maps = os_open("/proc/self/maps", O_RDONLY);
    if (maps < 0)
        return offer;
    flock(maps, LOCK_EX); /* against other copies, which share none of our locks */
    os_each_mapping(maps, os_note_offer, (void *)&first);
    bool published = !first && offer && os_publish(offer);
    flock(maps, LOCK_UN);
    close(maps);

    Dl_info module;
    if (published)
        os_stays_loaded = true;
    if (published && dladdr && dlopen && dladdr(offer, &module))
        dlopen(module.dli_fname, RTLD_LAZY | RTLD_NOLOAD | RTLD_NODELETE);
    return first ? first : offer;
}

static struct os_file os_reports, os_orders;
static cpu_set_t os_cpus;
static bool os_cpus_known;

static void os_turns_close(void)
{
    os_file_close(&os_reports);
    os_file_close(&os_orders);
}

static bool os_open_pipe(struct os_file *pipe, const char *folder, const char *name, int access)
{
    char path[MAX_PATH_BYTES + 16];
    snprintf(path, sizeof path, "%s/%s", folder, name);
    return os_file_open(pipe, path, access | O_NONBLOCK);
}

/* Reports are opened for reading too, so that a dead runner cannot cause SIGPIPE. The lock tells
 * the runner who we are, even from inside a container. */
static bool os_turns_open(const char *folder)
{
    struct flock lock;
    memset(&lock, 0, sizeof lock);
    lock.l_type = F_WRLCK;
    return os_open_pipe(&os_reports, folder, "turn-reports", O_RDWR) &&
           os_open_pipe(&os_orders, folder, "turn-orders", O_RDONLY) &&
           fcntl(os_reports.descriptor, F_SETLK, &lock) == 0;
}

/* False when the runner has gone. */
static bool os_turns_receive(struct turn_order *order)
{
    ssize_t size;
    do
        size = read(os_descriptor(&os_orders), order, sizeof *order);
    while (size < 0 && errno == EINTR);
    return size == (ssize_t)sizeof *order;
}

/* Has the kernel thaw us when an order arrives or the runner dies. False if it is dead already. */
static bool os_arrange_thaw(void)
{
    int orders = os_descriptor(&os_orders);
    struct pollfd hangup = { orders, 0, 0 };
    return fcntl(orders, F_SETOWN, getpid()) == 0 && fcntl(orders, F_SETSIG, SIGCONT) == 0 &&
           fcntl(orders, F_SETFL, O_ASYNC) == 0 && poll(&hangup, 1, 0) == 0;
}

/* Does nothing in the first process of a namespace, which the runner stops instead. */
static void os_freeze(void)
{
    raise(SIGSTOP);
}

/* Until os_turns_wake, the runner may tie this thread to one core, so that it wakes there. */
static bool os_turns_send(struct turn_report *report)
{
    os_cpus_known = sched_getaffinity(0, sizeof os_cpus, &os_cpus) == 0;
    report->process = (uint64_t)getpid();
    report->thread = os_cpus_known ? (uint64_t)syscall(SYS_gettid) : 0;
    report->cpu = (uint64_t)sched_getcpu();
    return write(os_descriptor(&os_reports), report, sizeof *report) == (ssize_t)sizeof *report;
}

static void os_turns_wake(void)
{
    if (os_cpus_known)
        sched_setaffinity(0, sizeof os_cpus, &os_cpus);
}

#endif

#else /* Other systems record, but take no turns and know of no other module. */

#define os_each_module(visit, context) ((void)(visit), (void)(context))
#define os_module_count() 1
#define os_find_export(name) NULL
#define os_tell_sampler(locator) ((void)(locator))
#define os_first_offer(offer) (offer)
#define os_turns_open(folder) false
#define os_turns_send(report) false
#define os_turns_receive(order) false
#define os_arrange_thaw() false
#define os_freeze() ((void)0)
#define os_turns_wake() ((void)0)
#define os_turns_close() ((void)0)

#endif
#endif

/* mingw frees a DLL's thread-local variables before it runs that DLL's exit handlers. */
#ifdef __MINGW32__

HOT struct thread *this_thread(void)
{
    DWORD error = GetLastError();
    struct thread *thread = (struct thread *)TlsGetValue(os_thread_slot);
    SetLastError(error);
    return thread;
}

static void this_thread_set(struct thread *thread)
{
    TlsSetValue(os_thread_slot, thread);
}

#else

static THREAD_LOCAL struct thread *own_thread;

HOT struct thread *this_thread(void)
{
    return own_thread;
}

static void this_thread_set(struct thread *thread)
{
    own_thread = thread;
}

#endif

#endif

enum state {
    STATE_UNASKED, /* the environment has not been read yet */
    STATE_RECORDING,
    STATE_IDLE,
    STATE_STOPPED,
};

enum symbol_kind {  /* parent   label    number    text  */
    SYMBOL_PLACE,   /*                   line      file  */
    SYMBOL_LABEL,   /* place    function is wait   name  */
    SYMBOL_PATH,    /* path     label                    */
    SYMBOL_COUNTER, /*                             name  */
    SYMBOL_ROLE,    /*                             name  */
    SYMBOL_PROBLEM, /*          label    problem         */
    SYMBOL_MODULE,  /*                             path  */
    SYMBOL_FIBER,   /*                   address   name  */
    SYMBOL_KIND_COUNT,
};

static const uint32_t symbol_limits[SYMBOL_KIND_COUNT] = {
    1 << 17, 1 << 17, 65536, 16384, 4096, 64, MAX_MODULES, 65536,
};

/* The value that any thread last set a counter to. */
struct gauge {
    SHARED uint64_t bits, is_set, is_listed;
    const struct symbol *next; /* of the counters that were ever set */
};

/* Anything the threads must agree on. It is identified by content, never changes and is never
 * freed, so it outlives the library whose string it was made from. */
struct symbol {
    enum symbol_kind kind;
    const struct symbol *parent, *label;
    int number;
    const char *text;

    uint32_t id; /* from 1, within its kind */
    uint64_t hash;
    const struct symbol *next;
    fg_context *context;             /* of a fiber */
    struct gauge *gauge;             /* of a counter */
    SHARED bool is_timed_by_program; /* of a GPU's role */
};

/* A path or a counter on one thread, with its sums for the frame that thread is in. */
struct node {
    const struct symbol *symbol, *label;
    struct node *parent;
    int64_t self, total;
    int64_t entered; /* since when the outermost open call is missing from `total` */
    uint32_t calls, open;
    uint32_t path_id; /* its symbol's, kept here to spare a cache miss; 0 for a counter */
    bool touched, leaks, is_marker;
    struct node *next_touched;
    double value;
    uint64_t checked_frame; /* when it was last known not to have leaked */
    struct node *next_allocated;
};

/* Where a label leads from a node: to a child or, for recursion, to the node or an ancestor. */
struct edge {
    const struct node *from;
    const struct symbol *label;
    struct node *to;
};

struct call {
    struct node *node;
    const void *owner; /* the function that began it, the scope's variable, or NULL for fg_push */
    uintptr_t position;
    int64_t start;
    bool scoped;
};

struct saved_call {
    const struct symbol *label;
    const void *owner;
    uintptr_t position;
    bool scoped;
};

struct fg_context {
    bool running;
    struct fg_context *outer; /* that resumed it */
    size_t base;              /* the depth of its thread at that moment */
    struct saved_call *saved;
    size_t saved_count, capacity;
};

enum {
    MAX_NUMBER_BYTES = 10,
    SMALL_RECORD_BYTES = 2 + 4 * MAX_NUMBER_BYTES,
    LARGE_RECORD_BYTES = 2 * SMALL_RECORD_BYTES + 3 * MAX_NAME_BYTES,
    BATCH_BYTES = 8192,
    QUEUE_BYTES = 1 << 17,
};

struct thread {
    SHARED bool
        busy;       /* inside the probe; the one field that another thread reads before stopping */
    uint64_t epoch; /* while it equals the probe's, `origin` and `frame` are current */
    int64_t origin;
    uint64_t frame;
    int64_t frame_start;
    int64_t now; /* of the latest probe call; all time before it has been charged to a node */
    int64_t mark_ticks, mark_counted; /* of its last frame mark, and how many are in this frame */

    struct node *current;
    struct call *calls;
    size_t depth, call_capacity;
    size_t dropped_calls;       /* open above `calls`, which had no room for them */
    struct fg_context *context; /* the innermost that is running */
    struct fg_context *fiber;   /* the one that fg_switch last chose */
    bool marker_ended, marks_quickly;
    struct edge *edges;
    size_t edge_count, edge_mask;
    struct node *touched, *allocated;
    struct node root, overflow;
    struct node *program; /* under a hook, the block that gets the root's own time */
    unsigned span_counts[SPAN_LEVELS];

    /* The end that took a block from another function, in case that function's own end follows. */
    const struct symbol *suspect;
    const void *robbed;

    const struct symbol *role;
    uint32_t lane;
    struct thread *next;

    size_t batch_size;
    uint8_t batch[BATCH_BYTES];
};

static struct {
    /* Changed under LOCK_QUEUE. Times are ticks since `origin`. */
    SHARED enum state state;
    SHARED uint64_t epoch; /* advances whenever threads must look at this group again */
    uint64_t frame;
    int64_t frame_start;
    int64_t origin;  /* moves on by the time for which the clock is parked */
    unsigned parked; /* how many threads hold the clock still */
    int64_t parked_at;

    /* Constant while recording. */
    fg_options options;  /* its functions only */
    uint64_t last_frame; /* after which the process ends; 0 for none */
    bool exits_fully;    /* then, so that a build for PGO writes its profile */
    bool uses_tsc;
    char marker[MAX_NAME_BYTES + 1]; /* the block or named frame that ends frames, or empty */
    int64_t ticks_per_second;
    int64_t started_ns; /* on the system's clock */
    int64_t cpu_origin_ns;
    struct observer *observer; /* NULL without the hook */
    const struct symbol *main_role, *other_role, *overflow_path, *nowhere;

    /* Changed under LOCK_THREADS. */
    SHARED bool started;    /* fg_stop() has work to do */
    struct thread *threads; /* ordered by lane */
} probe;

/* Zeroed, or NULL. */
static void *memory_new(size_t size)
{
    if (!probe.options.allocate)
        return calloc(1, size);
    void *memory = probe.options.allocate(size, probe.options.user);
    return memory ? memset(memory, 0, size) : NULL;
}

static void memory_free(void *memory)
{
    if (!probe.options.allocate)
        free(memory);
    else if (memory)
        probe.options.release(memory, probe.options.user);
}

#endif

HOT int64_t clock_ticks(void)
{
    return probe.uses_tsc ? READ_TSC() : probe.options.clock();
}

/* Reads both clocks at one moment: the best of a few tries, since any one may be preempted. */
static void clock_sample(int64_t *ticks, int64_t *ns)
{
    int64_t narrowest = INT64_MAX;
    for (int i = 0; i < 8; i++) {
        int64_t before = READ_TSC();
        int64_t now_ns = os_now_ns();
        int64_t width = READ_TSC() - before;
        if (width < narrowest) {
            narrowest = width;
            *ticks = before + width / 2;
            *ns = now_ns;
        }
    }
}

/* Returns its name. */
static const char *clock_choose(void)
{
    probe.ticks_per_second = probe.options.ticks_per_second;
    if (probe.options.clock)
        return "own";
    char wanted[16];
    bool refused =
        os_variable("FRAMEGATE_CLOCK", wanted, sizeof wanted) && strcmp(wanted, "monotonic") == 0;
    probe.uses_tsc = !refused && os_trusts_tsc();
    probe.options.clock = os_now_ns;
    probe.ticks_per_second = 1000000000;
    if (!probe.uses_tsc)
        return OS_CLOCK_NAME;

    int64_t first_ticks = 0, first_ns = 0, last_ticks = 0, last_ns = 0;
    clock_sample(&first_ticks, &first_ns);
    os_sleep_ms(2);
    clock_sample(&last_ticks, &last_ns);
    double ticks_per_ns = (double)(last_ticks - first_ticks) / (double)(last_ns - first_ns);
    probe.ticks_per_second = (int64_t)(ticks_per_ns * 1e9);
    return "tsc";
}

static int64_t ticks_of(double ns)
{
    return (int64_t)(ns * (double)probe.ticks_per_second / 1e9);
}

static int64_t ns_of(int64_t ticks)
{
    return (int64_t)((double)ticks * 1e9 / (double)probe.ticks_per_second);
}

/* The run's time, which stands still for every thread while it is parked. Needs LOCK_QUEUE. */
static int64_t clock_now(void)
{
    if (probe.parked)
        return probe.parked_at;
    int64_t now = clock_ticks() - probe.origin;
    return now > 0 ? now : 0;
}

/* Needs LOCK_QUEUE. Sends every thread to that lock at its next call. A time read after this is
 * therefore later than any that a thread has used without it. */
static void epoch_advance(void)
{
    (void)SWAP(probe.epoch, probe.epoch + 1);
}

static void clock_park(void)
{
    os_lock(LOCK_QUEUE);
    epoch_advance();
    probe.parked_at = clock_now();
    probe.parked++;
    os_unlock(LOCK_QUEUE);
}

/* `counted` is how many ticks of the pause are to be in the run's time after all. */
static void clock_resume(int64_t counted)
{
    os_lock(LOCK_QUEUE);
    probe.parked_at += counted;
    probe.parked--;
    probe.origin = clock_ticks() - probe.parked_at;
    os_unlock(LOCK_QUEUE);
}

#endif

/* Writes the stream's records into memory. */
#ifndef PROBE_SOURCE_RECORDS_H
#define PROBE_SOURCE_RECORDS_H

HOT uint8_t *put_number(uint8_t *out, uint64_t number)
{
    for (; number >= 0x80; number >>= 7)
        *out++ = (uint8_t)(number | 0x80);
    *out++ = (uint8_t)number;
    return out;
}

/* A record of up to four numbers, whose size therefore fits one byte. */
HOT uint8_t *put_record(uint8_t *out, enum raw_type type, const uint64_t *numbers, size_t count)
{
    uint8_t *end = out + 2;
    for (size_t i = 0; i < count; i++)
        end = put_number(end, numbers[i]);
    out[0] = (uint8_t)type;
    out[1] = (uint8_t)(end - out - 2);
    return end;
}

static uint8_t *put_text(uint8_t *out, const char *text)
{
    size_t size = strlen(text);
    out = put_number(out, size);
    memcpy(out, text, size); /* NOLINT(bugprone-not-null-terminated-result): the size precedes it */
    return out + size;
}

/* A record of numbers followed by texts, up to the first that is NULL. */
static uint8_t *put_texts_record(uint8_t *out, enum raw_type type, const uint64_t *numbers,
                                 size_t count, const char *const *texts)
{
    uint8_t *body = out + 1 + MAX_NUMBER_BYTES;
    uint8_t *end = body;
    for (size_t i = 0; i < count; i++)
        end = put_number(end, numbers[i]);
    for (; *texts; texts++)
        end = put_text(end, *texts);

    size_t size = (size_t)(end - body);
    out = put_number(put_number(out, type), size);
    memmove(out, body, size);
    return out + size;
}

static uint8_t *put_text_record(uint8_t *out, enum raw_type type, const uint64_t *numbers,
                                size_t count, const char *text, const char *second_text)
{
    const char *const texts[] = { text, second_text, NULL };
    return put_texts_record(out, type, numbers, count, texts);
}

#endif

/* Records collect in one buffer while the other is written, so no thread waits for the disk except
 * the one that marks frames. */
static struct {
    uint8_t buffers[2][QUEUE_BYTES];
    size_t filling, size; /* under LOCK_QUEUE */
    bool open, claimed;   /* under LOCK_FILE */
    bool for_runner;
    char path[MAX_PATH_BYTES];
} queue;

static void set_state(enum state state)
{
    os_lock(LOCK_QUEUE);
    STORE(probe.state, state);
    epoch_advance();
    os_unlock(LOCK_QUEUE);
}

static void file_close(void)
{
    os_output_close();
    queue.open = false;
}

/* Beside the stream, the runner keeps a file for what the stream cannot say. */
static void tell_runner(const char *stream, const char *kind, const char *text)
{
    char path[MAX_PATH_BYTES + 16], line[MAX_PATH_BYTES + 16];
    snprintf(path, sizeof path, "%s.events", stream);
    snprintf(line, sizeof line, "%s %s\n", kind, text);
    os_append(path, line);
}

static void tell_runner_of_time(const char *kind, int64_t ns)
{
    char text[24];
    snprintf(text, sizeof text, "%lld", (long long)ns);
    tell_runner(queue.path, kind, text);
}

static void tell_runner_of_program(const char *stream, const char *kind)
{
    char program[MAX_PATH_BYTES] = { 0 };
    os_program(program, sizeof program);
    tell_runner(stream, kind, program);
}

static void file_abandon(const char *reason)
{
    fprintf(stderr, "framegate: cannot record to %s: %s\n", queue.path, reason);
    file_close();
}

static void file_give_up(const char *reason)
{
    if (queue.for_runner)
        tell_runner(queue.path, "failed", reason);
    file_abandon(reason);
}

/* Launchers, crash reporters and tools inherit the variable too. A process claims the file only
 * when it has something to write, which is normally its first frame, and only the first claim wins.
 * If the hook finds frames in a second process, the runner discards the run. That process is then
 * ended, since it may be a game that would never exit.
 */
static void file_write(const uint8_t *data, size_t size)
{
    if (probe.options.write) {
        if (size > 0 && !probe.options.write(data, size, probe.options.user))
            file_give_up("it failed");
        return;
    }
    if (!queue.claimed && !os_output_claim(false)) {
        bool is_hooked = strcmp(probe.marker, HOOK_MARKER) == 0;
        tell_runner_of_program(queue.path, is_hooked ? ALSO_DRAWS_EVENT : "second");
        if (is_hooked)
            os_exit();
        file_abandon("it holds another process's recording");
        return;
    }
    if (!queue.claimed)
        tell_runner_of_time("started " OS_CLOCK_NAME, probe.started_ns);
    queue.claimed = true;
    if (!os_output_write(data, size))
        file_give_up(os_error());
}

static void queue_drain(void)
{
    struct os_guard guard = os_guard_begin();
    os_lock(LOCK_FILE);
    os_lock(LOCK_QUEUE);
    const uint8_t *full = queue.buffers[queue.filling];
    size_t size = queue.size;
    queue.filling ^= 1;
    queue.size = 0;
    os_unlock(LOCK_QUEUE);

    if (queue.open)
        file_write(full, size);
    if (!queue.open)
        set_state(STATE_STOPPED);
    os_unlock(LOCK_FILE);
    os_guard_end(guard);
}

/* Takes LOCK_QUEUE, and returns where up to `size` bytes may go. */
static uint8_t *queue_reserve(size_t size)
{
    os_lock(LOCK_QUEUE);
    while (queue.size + size > QUEUE_BYTES) {
        os_unlock(LOCK_QUEUE);
        queue_drain();
        os_lock(LOCK_QUEUE);
    }
    return queue.buffers[queue.filling] + queue.size;
}

static void queue_commit(const uint8_t *end)
{
    queue.size = (size_t)(end - queue.buffers[queue.filling]);
    os_unlock(LOCK_QUEUE);
}

/* `second_text` may be NULL. */
static void queue_texts(enum raw_type type, const char *text, const char *second_text)
{
    queue_commit(
        put_text_record(queue_reserve(LARGE_RECORD_BYTES), type, NULL, 0, text, second_text));
}

/* A thread's records gather in its batch, and are queued together under its role and frame. */
static void batch_submit(struct thread *thread)
{
    if (thread->batch_size == 0)
        return;
    const uint64_t heading[] = { thread->role->id, thread->lane, thread->frame };
    uint8_t *out = queue_reserve(SMALL_RECORD_BYTES + thread->batch_size);
    out = put_record(out, RAW_THREAD, heading, 3);
    memcpy(out, thread->batch, thread->batch_size);
    queue_commit(out + thread->batch_size);
    thread->batch_size = 0;
}

HOT void batch_add(struct thread *thread, enum raw_type type, const uint64_t *numbers, size_t count)
{
    if (thread->batch_size + SMALL_RECORD_BYTES > BATCH_BYTES)
        batch_submit(thread);
    uint8_t *end = put_record(thread->batch + thread->batch_size, type, numbers, count);
    thread->batch_size = (size_t)(end - thread->batch);
}

#endif

enum {
    SYMBOL_BUCKETS = 1 << 14
};

/* Read without a lock; added to under LOCK_SYMBOLS. */
static struct {
    const struct symbol *SHARED buckets[SYMBOL_BUCKETS];
    SHARED uint32_t counts[SYMBOL_KIND_COUNT];
} symbols;

/* How much of the text is kept: all, or as many whole characters as fit. */
static size_t kept_size(const char *text, size_t max_bytes)
{
    size_t size = strlen(text);
    if (size <= max_bytes)
        return size;
    size = max_bytes;
    while (size > max_bytes - 3 && (text[size] & 0xc0) == 0x80)
        size--;
    return size;
}

static const struct symbol *symbol_find(const struct symbol *key, size_t text_size)
{
    const struct symbol *symbol = LOAD(symbols.buckets[key->hash % SYMBOL_BUCKETS]);
    for (; symbol; symbol = symbol->next) {
        if (symbol->hash == key->hash && symbol->kind == key->kind &&
            symbol->parent == key->parent && symbol->label == key->label &&
            symbol->number == key->number && strncmp(symbol->text, key->text, text_size) == 0 &&
            symbol->text[text_size] == '\0')
            break;
    }
    return symbol;
}

/* Tells the reader of a new symbol, if it is of a kind that the stream holds. */
static void symbol_announce(const struct symbol *symbol)
{
    const struct symbol *label = symbol->label;
    uint8_t *out = queue_reserve(LARGE_RECORD_BYTES);
    if (symbol->kind == SYMBOL_PATH) {
        /* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): every path has a label */
        const uint64_t flags = (uint64_t)label->number;
        const uint64_t numbers[] = { symbol->id, symbol->parent ? symbol->parent->id : 0, flags };
        const struct symbol *place = label->parent;
        char source[MAX_FACT_BYTES + 16];
        size_t size = strlen(place->text);
        snprintf(source, sizeof source, "%s:%d",
                 place->text + (size > MAX_FACT_BYTES ? size - MAX_FACT_BYTES : 0), place->number);
        const char *const texts[] = { label->text, size ? source : NULL,
                                      label->label ? label->label->text : NULL, NULL };
        out = put_texts_record(out, RAW_PATH, numbers, 3, texts);
    } else if (symbol->kind == SYMBOL_PROBLEM) {
        const struct symbol *place = label->parent;
        const uint64_t numbers[] = { (uint64_t)symbol->number, (uint64_t)place->number };
        out = put_text_record(out, RAW_PROBLEM, numbers, 2, place->text, label->text);
    } else if (symbol->kind == SYMBOL_ROLE || symbol->kind == SYMBOL_COUNTER) {
        const uint64_t id = symbol->id;
        enum raw_type type = symbol->kind == SYMBOL_ROLE ? RAW_ROLE : RAW_COUNTER;
        out = put_text_record(out, type, &id, 1, symbol->text, NULL);
    } else if (symbol->kind == SYMBOL_MODULE) {
        out = put_text_record(out, RAW_MODULE, NULL, 0, symbol->text, NULL);
    }
    queue_commit(out);
}

static const struct symbol *symbol_add(const struct symbol *key, size_t text_size)
{
    uint32_t count = symbols.counts[key->kind];
    if (count == symbol_limits[key->kind])
        return NULL;
    struct symbol *symbol = (struct symbol *)memory_new(sizeof *symbol + text_size + 1);
    if (!symbol)
        return NULL;
    *symbol = *key;
    symbol->text = (const char *)memcpy(symbol + 1, key->text, text_size);
    symbol->id = count + 1;
    if (key->kind == SYMBOL_FIBER)
        symbol->context = (fg_context *)memory_new(sizeof *symbol->context);
    if (key->kind == SYMBOL_COUNTER)
        symbol->gauge = (struct gauge *)memory_new(sizeof *symbol->gauge);
    symbol->next = symbols.buckets[key->hash % SYMBOL_BUCKETS];
    symbol_announce(symbol); /* before any thread can find it and write its id */
    STORE(symbols.buckets[key->hash % SYMBOL_BUCKETS], (const struct symbol *)symbol);
    STORE(symbols.counts[key->kind], count + 1);
    return symbol;
}

/* Finds or adds. NULL when there are too many of the kind, or no memory. */
static const struct symbol *intern(enum symbol_kind kind, const struct symbol *parent,
                                   const struct symbol *label, int number, const char *text)
{
    size_t text_size = kept_size(text, MAX_NAME_BYTES);
    uint64_t hash = hash_step(hash_bytes(text, text_size), (uint64_t)number << 8 | kind);
    hash = hash_step(hash, (parent ? parent->hash : 0) + 3 * (label ? label->hash : 0));
    const struct symbol key = {
        kind, parent, label, number, text, 0, hash, NULL, NULL, NULL, false
    };

    bool full = LOAD(symbols.counts[kind]) == symbol_limits[kind];
    const struct symbol *symbol = symbol_find(&key, text_size);
    if (symbol || full)
        return symbol;
    os_lock(LOCK_SYMBOLS);
    symbol = symbol_find(&key, text_size);
    if (!symbol)
        symbol = symbol_add(&key, text_size);
    os_unlock(LOCK_SYMBOLS);
    return symbol;
}

/* Of all the names that pass one limit, only the first is reported. */
static bool is_first_overflow(enum problem problem)
{
    static SHARED uint64_t overflowed[PROBLEM_COUNT];
    return !LOAD(overflowed[problem]) && !SWAP(overflowed[problem], 1);
}

/* For what has no label. It takes no symbol, so it works whatever has run out. */
COLD void report_overflow(enum problem problem, const char *name)
{
    if (!is_first_overflow(problem))
        return;
    char kept[MAX_FACT_BYTES + 1] = { 0 };
    memcpy(kept, name, kept_size(name, MAX_FACT_BYTES));
    const uint64_t numbers[] = { (uint64_t)problem, 0 };
    queue_commit(
        put_text_record(queue_reserve(LARGE_RECORD_BYTES), RAW_PROBLEM, numbers, 2, "", kept));
}

/* A problem is written once for a label. */
COLD void report(enum problem problem, const struct symbol *label)
{
    if (problem == PROBLEM_TOO_MANY_BLOCKS && !is_first_overflow(problem))
        return;
    if (!intern(SYMBOL_PROBLEM, NULL, label, (int)problem, ""))
        report_overflow(PROBLEM_TOO_MANY_PROBLEMS, label->text);
}

static const char *name_or_placeholder(const char *name)
{
    return name && *name ? name : "(unnamed)";
}

/* `place` is NULL if there was no room for it. */
static const struct symbol *label_in(const struct symbol *place, const struct symbol *function,
                                     int wait, const char *name)
{
    const struct symbol *label = place ? intern(SYMBOL_LABEL, place, function, wait, name) : NULL;
    if (!label) {
        report(PROBLEM_TOO_MANY_BLOCKS, probe.overflow_path->label);
        return probe.overflow_path->label;
    }
    if (name[strlen(label->text)] != '\0')
        report(PROBLEM_LONG_NAME, label);
    return label;
}

COLD const struct symbol *label_intern(struct fg_site *site, const char *name)
{
    const struct symbol *first = (const struct symbol *)LOAD(site->known);
    name = name_or_placeholder(name);
    if (first && strcmp(first->text, name) == 0)
        return first;

    const struct symbol *place =
        first ? first->parent : intern(SYMBOL_PLACE, NULL, NULL, site->line, site->file);
    const struct symbol *label = label_in(place, NULL, (site->flags & FG_WAIT_) != 0, name);
    if (!first && label != probe.overflow_path->label)
        STORE(site->known, (void *)label);
    return label;
}

/* `file` is NULL for a name without a source line. For a block that is named after its function,
 * the function's signature and a line feed come before the file. */
static const struct symbol *label_at(const char *name, const char *file, int line)
{
    const char *feed = file ? strchr(file, '\n') : NULL;
    const struct symbol *function = NULL;
    if (feed) {
        char signature[MAX_NAME_BYTES + 1];
        snprintf(signature, sizeof signature, "%.*s", (int)(feed - file), file);
        function = intern(SYMBOL_PLACE, NULL, NULL, 0, signature);
        file = feed + 1;
    }
    const struct symbol *place =
        file ? intern(SYMBOL_PLACE, NULL, NULL, line, file) : probe.nowhere;
    return label_in(place, function, 0, name_or_placeholder(name));
}

/* NULL if there are too many. */
static const struct symbol *role_of(const char *name)
{
    const struct symbol *role = intern(SYMBOL_ROLE, NULL, NULL, 0, name);
    if (!role)
        report_overflow(PROBLEM_TOO_MANY_ROLES, name);
    else if (name[strlen(role->text)] != '\0')
        report_overflow(PROBLEM_LONG_NAME, name);
    return role;
}

/* A name at a macro's source line. */
HOT const struct symbol *label_of(struct fg_site *site, const char *name)
{
    const struct symbol *label = (const struct symbol *)LOAD(site->known);
    return label && (site->flags & FG_LITERAL_) ? label : label_intern(site, name);
}

#endif

/* The edge, or the empty slot where it belongs. Counters have edges from no node. */
HOT struct edge *edge_slot(const struct thread *thread, const struct node *from,
                           const struct symbol *label)
{
    size_t index = (size_t)((((uintptr_t)from + label->hash) * HASH_MULTIPLIER) >> 40);
    for (;; index++) {
        struct edge *edge = &thread->edges[index & thread->edge_mask];
        if ((edge->label == label && edge->from == from) || !edge->to)
            return edge;
    }
}

/* Keeps the table at most a quarter full, so that a lookup seldom takes a second step. */
static bool edges_make_room(struct thread *thread)
{
    struct edge *old = thread->edges;
    size_t old_capacity = old ? thread->edge_mask + 1 : 0;
    if (thread->edge_count < old_capacity / 4)
        return true;
    size_t capacity = old ? 2 * old_capacity : 64;
    struct edge *edges =
        thread->edge_count < MAX_EDGES ? (struct edge *)memory_new(capacity * sizeof *edges) : NULL;
    if (!edges)
        return false;
    thread->edges = edges;
    thread->edge_mask = capacity - 1;
    for (size_t i = 0; i < old_capacity; i++) {
        if (old[i].to)
            *edge_slot(thread, old[i].from, old[i].label) = old[i];
    }
    memory_free(old);
    return true;
}

static struct node *edge_add(struct thread *thread, const struct node *from,
                             const struct symbol *label, struct node *to)
{
    if (edges_make_room(thread)) {
        const struct edge edge = { from, label, to };
        *edge_slot(thread, from, label) = edge;
        thread->edge_count++;
    }
    return to;
}

static struct node *node_add(struct thread *thread, struct node *parent, const struct symbol *label,
                             const struct symbol *symbol)
{
    bool possible = symbol && edges_make_room(thread);
    struct node *node = possible ? (struct node *)memory_new(sizeof *node) : NULL;
    if (!node)
        return NULL;
    node->symbol = symbol;
    node->path_id = parent ? symbol->id : 0;
    node->label = label;
    node->parent = parent;
    node->is_marker = strcmp(label->text, probe.marker) == 0;
    node->next_allocated = thread->allocated;
    thread->allocated = node;
    return edge_add(thread, parent, label, node);
}

/* A label that is already on the path is recursion, and leads back to its node. */
COLD struct node *block_resolve(struct thread *thread, const struct symbol *label)
{
    struct node *parent = thread->current;
    if (parent == &thread->overflow || label == thread->overflow.label)
        return &thread->overflow;
    size_t depth = 1;
    for (struct node *node = parent; node != &thread->root; node = node->parent, depth++) {
        if (node->label == label)
            return edge_add(thread, parent, label, node);
    }

    bool too_deep = depth > MAX_PATH_DEPTH;
    const struct symbol *path = too_deep ? NULL : intern(SYMBOL_PATH, parent->symbol, label, 0, "");
    struct node *node = node_add(thread, parent, label, path);
    if (node)
        return node;
    report(too_deep ? PROBLEM_TOO_DEEP : PROBLEM_TOO_MANY_BLOCKS, label);
    return &thread->overflow;
}

HOT struct node *block_of(struct thread *thread, const struct symbol *label)
{
    struct node *node = edge_slot(thread, thread->current, label)->to;
    return node ? node : block_resolve(thread, label);
}

HOT void node_touch(struct thread *thread, struct node *node)
{
    if (node->touched)
        return;
    node->touched = true;
    node->next_touched = thread->touched;
    thread->touched = node;
}

#endif

COLD bool calls_grow(struct thread *thread)
{
    size_t capacity = thread->call_capacity ? 2 * thread->call_capacity : 32;
    void *calls = NULL;
    if (capacity <= MAX_OPEN_CALLS)
        calls = memory_new(capacity * sizeof *thread->calls);
    if (!calls)
        return false;
    if (thread->calls)
        memcpy(calls, thread->calls, thread->depth * sizeof *thread->calls);
    memory_free(thread->calls);
    thread->calls = (struct call *)calls;
    thread->call_capacity = capacity;
    return true;
}

COLD void span_add(struct thread *thread, const struct call *call)
{
    const uint64_t span[] = { call->node->path_id, (uint64_t)call->start,
                              (uint64_t)(thread->now - call->start) };
    batch_add(thread, RAW_SPAN, span, 3);
}

/* Only the outermost call of a recursion adds to the total. */
HOT void call_finish(struct thread *thread, size_t level)
{
    const struct call *call = &thread->calls[level];
    struct node *node = call->node;
    if (--node->open > 0)
        return;
    node->total += thread->now - node->entered;
    thread->marker_ended |= node->is_marker;
    if (level < SPAN_LEVELS && thread->span_counts[level] < (unsigned)OUTERMOST_SPANS >> level) {
        thread->span_counts[level]++;
        span_add(thread, call);
    }
}

HOT void calls_cut(struct thread *thread, size_t depth)
{
    thread->depth = depth;
    thread->current = depth ? thread->calls[depth - 1].node : &thread->root;
}

HOT void call_pop(struct thread *thread)
{
    call_finish(thread, thread->depth - 1);
    calls_cut(thread, thread->depth - 1);
}

/* A scope is passed over silently: it ends by itself unless a longjmp skipped it. */
static void calls_abandon(struct thread *thread, size_t depth)
{
    while (thread->depth > depth) {
        if (!thread->calls[thread->depth - 1].scoped)
            report(PROBLEM_LEFT_OPEN, thread->current->label);
        call_pop(thread);
    }
}

/* The depth below which the calls are not the running context's. */
HOT size_t calls_base(const struct thread *thread)
{
    size_t base = thread->context ? thread->context->base : 0;
    return base < thread->depth ? base : thread->depth;
}

/* Ends the owner's innermost call, if it has one. Whatever is open inside was left open. */
COLD bool calls_unwind(struct thread *thread, const void *owner)
{
    size_t depth = thread->depth, base = calls_base(thread);
    while (depth > base && thread->calls[depth - 1].owner != owner)
        depth--;
    if (depth == base)
        return false;
    calls_abandon(thread, depth);
    call_pop(thread);
    return true;
}

/* An end whose function has no block open. That is normal for a wrapper, so it takes the innermost
 * block. If it was really a stray, the end that belonged to that block will come here too, and so
 * on outwards until one finds nothing to end; the blame goes to the first of the chain. */
COLD void call_end_foreign(struct thread *thread, struct fg_site *site, const char *function)
{
    if (!function || function != thread->robbed)
        thread->suspect = label_of(site, NULL);
    if (thread->depth == calls_base(thread) || thread->calls[thread->depth - 1].scoped) {
        report(PROBLEM_STRAY_END, thread->suspect);
        thread->robbed = NULL;
        return;
    }
    thread->robbed = thread->calls[thread->depth - 1].owner;
    call_pop(thread);
}

/* Closes the calls of nodes known to leak, and leaves other calls open. */
static void leaks_close(struct thread *thread)
{
    size_t kept = 0;
    for (size_t level = 0; level < thread->depth; level++) {
        if (thread->calls[level].node->leaks)
            call_finish(thread, level);
        else
            thread->calls[kept++] = thread->calls[level];
    }
    if (kept < thread->depth)
        thread->dropped_calls = 0;
    calls_cut(thread, kept);
}

/* A block begins again while it is open from an earlier frame: recursion, or a begin that lost its
 * end where no enclosing end can notice. Callers lie further up the machine's stack, so open calls
 * that do not were left behind. */
COLD void leaks_check(struct thread *thread, struct node *node, uintptr_t position)
{
    node->checked_frame = thread->frame;
    size_t left_behind = 0;
    for (size_t level = 0; level < thread->depth; level++) {
        const struct call *call = &thread->calls[level];
        left_behind += call->node == node && !call->scoped && call->position <= position;
    }
    if (node == &thread->overflow || left_behind < (node->leaks ? 1 : (size_t)LEAK_PILE))
        return;
    report(PROBLEM_LEFT_OPEN, node->label);
    node->leaks = true;
    leaks_close(thread);
}

HOT void call_begin(struct thread *thread, const struct symbol *label, const void *owner,
                    bool scoped, uintptr_t position)
{
    struct node *node = block_of(thread, label);
    if (node->open && node->checked_frame != thread->frame) {
        leaks_check(thread, node, position);
        node = block_of(thread, label);
    }
    if (thread->depth == thread->call_capacity && (thread->dropped_calls || !calls_grow(thread))) {
        if (thread->dropped_calls++ == 0)
            report(PROBLEM_DROPPED, label);
        return;
    }

    const struct call call = { node, owner, position, thread->now, scoped };
    thread->calls[thread->depth++] = call;
    thread->current = node;
    node_touch(thread, node);
    node->calls++;
    if (node->open++ == 0) {
        node->entered = thread->now;
        node->checked_frame = thread->frame;
    }
}

/* False if the owner has no call open. */
HOT bool call_end(struct thread *thread, const void *owner)
{
    if (thread->dropped_calls)
        thread->dropped_calls--;
    else if (thread->depth > 0 && thread->calls[thread->depth - 1].owner == owner)
        call_pop(thread);
    else
        return calls_unwind(thread, owner);
    return true;
}

#endif

static uint64_t bits_of(double value)
{
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

static void node_hand_over(struct thread *thread, struct node *node)
{
    if (!node->path_id) {
        const uint64_t reading[] = { node->symbol->id, bits_of(node->value) };
        batch_add(thread, RAW_READING, reading, 2);
        node->value = 0;
    } else {
        if (node->open)
            node->total += thread->now - node->entered;
        const uint64_t cell[] = { node->path_id, node->calls, (uint64_t)node->self,
                                  (uint64_t)node->total };
        if (node->calls || node->total)
            batch_add(thread, RAW_CELL, cell, 4);
        node->calls = 0;
        node->self = node->total = 0;
    }
    node->touched = false;
}

/* Hands over the sums up to the thread's latest call, which lies in its frame, and the blocks it
 * has held open from then until `now`, which may be many frames on. */
static void thread_hand_over(struct thread *thread, int64_t now)
{
    for (struct node *node = thread->touched; node; node = node->next_touched)
        node_hand_over(thread, node);
    thread->touched = NULL;

    now = now > thread->now ? now : thread->now;
    for (size_t level = 0; level < thread->depth; level++) {
        struct node *node = thread->calls[level].node;
        if (node->touched)
            continue;
        const uint64_t hold[] = { node->path_id, (uint64_t)thread->now,
                                  (uint64_t)(now - thread->now), node == thread->current };
        batch_add(thread, RAW_HOLD, hold, 4);
        node->entered = now;
        node_touch(thread, node);
    }
    thread->now = now;
    memset(thread->span_counts, 0, sizeof thread->span_counts);
    batch_submit(thread);
}

/* The clamp is for a thread that moved to a core whose counter is a little behind. */
HOT void thread_charge(struct thread *thread, int64_t now)
{
    if (now > thread->now) {
        thread->current->self += now - thread->now;
        thread->now = now;
    }
}

/* False once recording has stopped. The time is read again under the lock, so that it belongs to
 * the frame read with it. */
COLD bool thread_catch_up(struct thread *thread)
{
    os_lock(LOCK_QUEUE);
    bool recording = probe.state == STATE_RECORDING;
    uint64_t epoch = probe.parked ? 0 : probe.epoch; /* no epoch is 0, so it will ask again */
    uint64_t frame = probe.frame;
    int64_t origin = probe.origin, frame_start = probe.frame_start, now = clock_now();
    os_unlock(LOCK_QUEUE);
    if (!recording)
        return false;

    if (frame == thread->frame)
        thread_charge(thread, now);
    else
        thread_hand_over(thread, now);
    thread->epoch = epoch;
    thread->frame = frame;
    thread->frame_start = frame_start;
    thread->origin = origin;
    return true;
}

#endif

static const struct symbol *SHARED first_gauge; /* changed under LOCK_SYMBOLS */

static void gauge_set(const struct symbol *counter, double value)
{
    struct gauge *gauge = counter->gauge;
    STORE(gauge->bits, bits_of(value));
    STORE(gauge->is_set, 1);
    if (LOAD(gauge->is_listed) || SWAP(gauge->is_listed, 1))
        return;
    os_lock(LOCK_SYMBOLS);
    gauge->next = first_gauge;
    STORE(first_gauge, counter);
    os_unlock(LOCK_SYMBOLS);
}

static void gauges_hand_over(struct thread *thread)
{
    for (const struct symbol *at = LOAD(first_gauge); at; at = at->gauge->next) {
        if (!SWAP(at->gauge->is_set, 0))
            continue;
        const uint64_t reading[] = { at->id, LOAD(at->gauge->bits) };
        batch_add(thread, RAW_READING, reading, 2);
    }
}

#endif

/* Starts and stops the recording. */
#ifndef PROBE_SOURCE_RECORDING_H
#define PROBE_SOURCE_RECORDING_H

/* The checksum of the program's output. */
#ifndef PROBE_SOURCE_CHECKSUM_H
#define PROBE_SOURCE_CHECKSUM_H

/* A sum of hashes, because a sum does not depend on which thread came first. */
static struct {
    SHARED uint64_t sum;
    SHARED bool used;
} checksum;

static uint8_t *put_checksum(uint8_t *out)
{
    if (!LOAD(checksum.used))
        return out;
    const uint64_t sum = LOAD(checksum.sum);
    return put_record(out, RAW_CHECKSUM, &sum, 1);
}

#endif

/* What the probe does for the hook. A queue of the GPU is summed like a thread, whose clock runs
 * only while the queue works. */
#ifndef PROBE_SOURCE_LANES_H
#define PROBE_SOURCE_LANES_H

/* Blocks that the program timed on the GPU. */
#ifndef PROBE_SOURCE_GPU_H
#define PROBE_SOURCE_GPU_H

/* Marks of sections and loadings. While a loading lasts, no frame ends: the run gets it as a part
 * of one frame, and in lockstep as a part of one turn. */
#ifndef PROBE_SOURCE_SECTIONS_H
#define PROBE_SOURCE_SECTIONS_H

/* Threads coming and going, and the way into every probe call. */
#ifndef PROBE_SOURCE_THREADS_H
#define PROBE_SOURCE_THREADS_H

static void start_from_environment(const fg_options *options);

static void thread_free(struct thread *thread)
{
    while (thread->allocated) {
        struct node *node = thread->allocated;
        thread->allocated = node->next_allocated;
        memory_free(node);
    }
    for (struct fg_context *context = thread->context; context; context = context->outer)
        context->running = false;
    memory_free(thread->edges);
    memory_free(thread->calls);
    memory_free(thread);
}

/* `thread` is the calling thread, or NULL when that is let go. */
static void thread_tell_sampler(const struct thread *thread)
{
    struct thread_locator locator = { NULL, NULL, NULL, offsetof(struct symbol, id),
                                      offsetof(struct node, path_id) };
    if (thread) {
        locator.role = &thread->role;
        locator.current = &thread->current;
        locator.program = &thread->program;
    }
    os_tell_sampler(&locator);
}

/* It stands at the start of `size` zeroed bytes. */
static struct thread *thread_new(size_t size, const struct symbol *role)
{
    struct thread *thread = (struct thread *)memory_new(size);
    if (!thread || !edges_make_room(thread)) {
        memory_free(thread);
        report(PROBLEM_DROPPED, probe.overflow_path->label);
        return NULL;
    }
    thread->current = &thread->root;
    thread->overflow.symbol = probe.overflow_path;
    thread->overflow.path_id = probe.overflow_path->id;
    thread->overflow.label = probe.overflow_path->label;
    thread->role = role;
    return thread;
}

/* It takes the lowest free lane, so that short-lived threads do not each widen the timeline. */
static struct thread *thread_add(void)
{
    struct thread *thread = thread_new(sizeof *thread, probe.other_role);
    if (!thread)
        return NULL;

    struct thread **link = &probe.threads;
    for (; *link && (*link)->lane == thread->lane; link = &(*link)->next)
        thread->lane++;
    thread->next = *link;
    *link = thread;
    os_watch_thread(thread);
    thread_tell_sampler(thread);
    return thread;
}

COLD struct thread *thread_join(void)
{
    os_lock(LOCK_THREADS);
    if (LOAD(probe.state) == STATE_UNASKED)
        start_from_environment(NULL);
    if (LOAD(probe.state) == STATE_RECORDING)
        this_thread_set(thread_add());
    os_unlock(LOCK_THREADS);
    return this_thread();
}

HOT void leave(struct thread *thread)
{
    STORE(thread->busy, false);
}

/* Every probe call starts here: the calling thread, up to date, or NULL when not recording. The
 * clock is read before the epoch, so an unchanged epoch proves that the time lies in its frame. */
HOT struct thread *enter(void)
{
    if (LOAD(probe.state) > STATE_RECORDING)
        return NULL;
    struct thread *thread = this_thread();
    if (!thread)
        thread = thread_join();
    if (!thread)
        return NULL;

    STORE(thread->busy, true);
    COMPILER_FENCE();
    int64_t ticks = clock_ticks();
    if (LOAD(probe.epoch) == thread->epoch) {
        thread_charge(thread, ticks - thread->origin);
    } else if (!thread_catch_up(thread)) {
        leave(thread);
        return NULL;
    }
    return thread;
}

static void fg_own_thread_exited(void *exited)
{
    struct thread *thread = (struct thread *)exited;
    if (LOAD(probe.state) != STATE_RECORDING)
        return; /* it belongs to fg_stop() now, or this is a forked child */
    os_lock(LOCK_THREADS);
    if (thread_catch_up(thread)) {
        calls_abandon(thread, 0);
        thread_hand_over(thread, thread->now);
        struct thread **link = &probe.threads;
        while (*link != thread)
            link = &(*link)->next;
        *link = thread->next;
        thread_tell_sampler(NULL);
        thread_free(thread);
        this_thread_set(NULL);
    }
    os_unlock(LOCK_THREADS);
}

#endif

static struct {
    SHARED bool loading; /* changed under LOCK_QUEUE, with the record that says so */

    /* Patterns of the messages that are marks, or empty. */
    char section_marker[MAX_NAME_BYTES + 1], loading_marker[MAX_NAME_BYTES + 1];
} sections;

COLD void section_mark(const char *name, bool is_loading)
{
    char kept[MAX_NAME_BYTES + 1];
    snprintf(kept, sizeof kept, "%.*s", (int)kept_size(name, MAX_NAME_BYTES), name);
    struct os_guard guard = os_guard_begin();
    uint8_t *out = queue_reserve(LARGE_RECORD_BYTES);
    int64_t now = clock_now();
    const uint64_t numbers[] = { is_loading, now > 0 ? (uint64_t)now : 0 };
    STORE(sections.loading, is_loading);
    queue_commit(put_text_record(out, RAW_SECTION, numbers, 2, kept, NULL));
    os_guard_end(guard);
}

/* In a pattern, `*` stands for any text. */
static bool pattern_matches(const char *pattern, const char *text)
{
    const char *after_star = NULL, *resume = NULL;
    while (*text) {
        if (*pattern == '*') {
            after_star = ++pattern;
            resume = text;
        } else if (*pattern == *text) {
            pattern++;
            text++;
        } else if (after_star) {
            pattern = after_star;
            text = ++resume;
        } else {
            return false;
        }
    }
    return !pattern[strspn(pattern, "*")];
}

static void section_mark_message(const char *text)
{
    bool is_loading = pattern_matches(sections.loading_marker, text);
    if (is_loading || pattern_matches(sections.section_marker, text))
        section_mark(text, is_loading);
}

#endif

/* Takes turns with another program, in lockstep. */
#ifndef PROBE_SOURCE_TURNS_H
#define PROBE_SOURCE_TURNS_H

/* Times the program's shut-down. */
#ifndef PROBE_SOURCE_SHUT_DOWN_H
#define PROBE_SOURCE_SHUT_DOWN_H

/* CPU times, and the machine's delays. */
#ifndef PROBE_SOURCE_USAGE_H
#define PROBE_SOURCE_USAGE_H

static struct {
    bool with_delays;           /* frames are to record the machine's delays */
    SHARED uint64_t own_cpu_ns; /* the probe's, while the clock was parked; it is in no frame */
} usage;

/* One thread's totals. Only the thread that marked the first frame has any. */
struct thread_times {
    bool wanted, known;
    uint64_t running_ns, delayed_ns;
};

#ifdef _WIN32
static struct thread_times latest_times; /* never known there */
#else
static THREAD_LOCAL struct thread_times latest_times;
#endif

static void times_read(void)
{
    struct thread_times *times = &latest_times;
    times->known = times->wanted && os_thread_times(&times->running_ns, &times->delayed_ns);
}

static void own_cpu_add(int64_t ns)
{
    ADD(usage.own_cpu_ns, ns > 0 ? (uint64_t)ns : 0);
}

static uint64_t without_own_cpu(uint64_t total_ns)
{
    uint64_t own_ns = LOAD(usage.own_cpu_ns);
    return total_ns > own_ns ? total_ns - own_ns : 0;
}

#endif

/* The time since the last frame mark, summed over the stretches in which the program had control.
 * It can go on after the stream has ended, so it goes to the runner as an event. */
static struct {
    SHARED bool timed; /* the stream is this process's, and the runner's */

    /* Under LOCK_QUEUE. */
    int64_t sum_ns;
    int64_t since;                    /* the start of this stretch */
    const struct thread_times *whose; /* of the thread that began it, if they are known */
    uint64_t delayed_ns;              /* that thread's then */
} shut_down;

static void shut_down_count_from_now(int64_t sum_ns)
{
    os_lock(LOCK_QUEUE);
    shut_down.sum_ns = sum_ns;
    shut_down.since = clock_now();
    shut_down.whose = latest_times.known ? &latest_times : NULL;
    shut_down.delayed_ns = latest_times.delayed_ns;
    os_unlock(LOCK_QUEUE);
}

static bool clock_is_the_programs(void)
{
    return probe.options.clock != os_now_ns;
}

static int64_t shut_down_so_far_ns(void)
{
    os_lock(LOCK_QUEUE);
    int64_t stretch_ns = ns_of(clock_now() - shut_down.since), sum_ns = shut_down.sum_ns;
    bool has_delay = shut_down.whose == &latest_times && !clock_is_the_programs();
    uint64_t delayed_ns = shut_down.delayed_ns;
    os_unlock(LOCK_QUEUE);

    times_read();
    if (has_delay && latest_times.known)
        stretch_ns -= (int64_t)(latest_times.delayed_ns - delayed_ns);
    return sum_ns + (stretch_ns > 0 ? stretch_ns : 0);
}

/* Each report replaces the one before, since any may be the last that the process gets to make. */
static void shut_down_report(int64_t sum_ns)
{
    tell_runner_of_time("shutdown", sum_ns);
    times_read();
    shut_down_count_from_now(sum_ns);
}

static void shut_down_update(void)
{
    if (!LOAD(shut_down.timed))
        return;
    struct os_guard guard = os_guard_begin();
    shut_down_report(shut_down_so_far_ns());
    os_guard_end(guard);
}

#endif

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

#define MAX_GPU_WATCHERS 64

static SHARED bool program_times_gpu, program_has_submitted;

/* Under LOCK_WATCHERS, but for a look at the count. */
static struct {
    const struct fg_gpu_watcher_ *items[MAX_GPU_WATCHERS];
    SHARED size_t count;
} gpu_watchers;

static fg_moment fg_own_now(void)
{
    STORE(program_times_gpu, true);
    fg_moment moment = { UINT64_MAX, 0 };
    struct thread *thread = enter();
    if (!thread)
        return moment;
    moment.frame_ = thread->frame;
    moment.time_ = thread->now;
    leave(thread);
    return moment;
}

static double gpu_ns(int64_t begin_ns, int64_t end_ns)
{
    const double longest_ns = 1e12; /* drivers do give nonsense */
    double ns = end_ns > begin_ns ? (double)((uint64_t)end_ns - (uint64_t)begin_ns) : 0;
    return ns < longest_ns ? ns : 0;
}

static uint64_t ticks_between(int64_t begin_ns, int64_t end_ns)
{
    return (uint64_t)ticks_of(gpu_ns(begin_ns, end_ns));
}

static uint64_t gpu_self_time(const fg_gpu_block *block, const fg_gpu_block *end)
{
    uint64_t self = ticks_between(block->begin_ns, block->end_ns);
    for (const fg_gpu_block *inner = block + 1; inner < end && inner->depth > block->depth;
         inner++) {
        uint64_t ticks = ticks_between(inner->begin_ns, inner->end_ns);
        if (inner->depth == block->depth + 1)
            self -= ticks < self ? ticks : self;
    }
    return self;
}

/* The clocks are not related, so the lane starts where its first block was issued. */
static void gpu_write(const struct symbol *role, fg_moment issued, const fg_gpu_block *blocks,
                      size_t count)
{
    const struct symbol *paths[MAX_PATH_DEPTH];
    size_t depth = 0;
    for (const fg_gpu_block *block = blocks; block < blocks + count; block++) {
        if (block->depth > depth)
            continue;
        depth = block->depth;
        const struct symbol *label = label_at(block->name, NULL, 0);
        if (depth == MAX_PATH_DEPTH) {
            report(PROBLEM_TOO_DEEP, label);
            continue;
        }
        paths[depth] = intern(SYMBOL_PATH, depth ? paths[depth - 1] : NULL, label, 0, "");
        if (!paths[depth]) {
            report(PROBLEM_TOO_MANY_BLOCKS, label);
            continue;
        }

        uint64_t id = paths[depth++]->id, total = ticks_between(block->begin_ns, block->end_ns);
        uint64_t start = (uint64_t)issued.time_ + ticks_between(blocks->begin_ns, block->begin_ns);
        const uint64_t heading[] = { role->id, 0, issued.frame_ };
        const uint64_t cell[] = { id, 1, gpu_self_time(block, blocks + count), total };
        const uint64_t span[] = { id, start, total };
        uint8_t *out = queue_reserve(3 * (size_t)SMALL_RECORD_BYTES);
        out = put_record(put_record(out, RAW_THREAD, heading, 3), RAW_CELL, cell, 4);
        queue_commit(depth <= SPAN_LEVELS ? put_record(out, RAW_SPAN, span, 3) : out);
    }
}

static void gpu_watch(const struct fg_gpu_watcher_ *watcher)
{
    os_lock(LOCK_WATCHERS);
    size_t kept = 0;
    for (size_t i = 0; i < gpu_watchers.count; i++)
        if (gpu_watchers.items[i] != watcher)
            gpu_watchers.items[kept++] = gpu_watchers.items[i];
    if (watcher->entry.depth == FG_GPU_WATCH_ && kept < MAX_GPU_WATCHERS)
        gpu_watchers.items[kept++] = watcher;
    STORE(gpu_watchers.count, kept);
    os_unlock(LOCK_WATCHERS);
}

static void gpu_call_watchers(void)
{
    os_lock(LOCK_WATCHERS);
    for (size_t i = 0; i < gpu_watchers.count; i++)
        gpu_watchers.items[i]->call(gpu_watchers.items[i]->adapter);
    os_unlock(LOCK_WATCHERS);
}

/* Entries that are no blocks come this way too, since the copy of the probe that records may be of
 * an earlier release. That has no function for them, and skips them. */
static void fg_own_gpu_submit(fg_moment issued, const fg_gpu_block *blocks, size_t count)
{
    const unsigned depth = count > 0 ? blocks->depth : 0;
    STORE(program_has_submitted, true);
    if (depth == FG_GPU_WATCH_ || depth == FG_GPU_UNWATCH_) {
        gpu_watch((const struct fg_gpu_watcher_ *)(const void *)blocks);
        return;
    }
    struct thread *thread = enter();
    if (!thread)
        return;
    bool names_queue = (depth == FG_GPU_QUEUE || depth == FG_GPU_AWAITED) && blocks->name;
    const struct symbol *role = role_of(names_queue ? blocks->name : "gpu");
    if (role && issued.frame_ <= thread->frame) {
        const uint64_t heading[] = { role->id, 0, issued.frame_ };
        const uint64_t is_awaited = depth == FG_GPU_AWAITED;
        STORE(((struct symbol *)role)->is_timed_by_program, true);
        gpu_write(role, issued, blocks, count);
        uint8_t *out = queue_reserve(2 * (size_t)SMALL_RECORD_BYTES);
        out = put_record(out, RAW_THREAD, heading, 3);
        queue_commit(put_record(out, RAW_GPU_BLOCKS, &is_awaited, 1));
    }
    leave(thread);
}

/* Each copy of the probe asks the hook by itself. Without one, the runner is told of the loss. */
static void gpu_label(int api, const void *where, const char *name)
{
    static struct observer *SHARED observer;
    static SHARED uint64_t asked;
    struct observer *found = LOAD(observer);
    if (!found && !LOAD(asked)) {
        char stream[MAX_PATH_BYTES];
        struct os_guard guard = os_guard_begin();
        found = (struct observer *)os_find_export(OBSERVER_NAME);
        STORE(observer, found);
        if (!SWAP(asked, 1) && !found && os_variable("FRAMEGATE_STREAM", stream, sizeof stream))
            tell_runner(stream, "zones", "dropped");
        os_guard_end(guard);
    }
    if (found && LOAD(found->frame_ending))
        found->label(api, where, name);
}

static bool fg_own_in_lockstep(void)
{
    return LOAD(probe.state) == STATE_RECORDING && LOAD(turns.ending) && !LOAD(sections.loading);
}

#endif

struct gpu_lane {
    struct thread thread;
    int64_t start;        /* of its frame's work */
    size_t hidden_labels; /* that are open */
    bool has_work, had_work, untimed;
};

static struct moment recorder_now(void)
{
    struct moment moment = { UINT64_MAX, 0 };
    struct thread *thread = enter();
    if (!thread)
        return moment;
    moment.frame = thread->frame;
    moment.ticks = thread->now;
    leave(thread);
    return moment;
}

static bool recorder_program_times_gpu(void)
{
    return LOAD(program_times_gpu) && !LOAD(program_has_submitted);
}

static void recorder_name_gpu(const char *name, const char *driver)
{
    struct thread *thread = enter();
    if (!thread)
        return;
    queue_texts(RAW_GPU, name, driver);
    leave(thread);
}

static void recorder_note_gpu_memory(uint64_t peak_bytes)
{
    struct thread *thread = enter();
    if (!thread)
        return;
    queue_commit(put_record(queue_reserve(SMALL_RECORD_BYTES), RAW_GPU_MEMORY, &peak_bytes, 1));
    leave(thread);
}

static void recorder_note_poll(struct poll *last, bool was_idle)
{
    struct thread *thread = enter();
    if (!thread)
        return;
    struct node *wait = thread->current, *outer = wait->parent;
    if (outer) {
        int64_t between = outer->self - last->outer_ticks;
        if (was_idle && last->block == wait && last->frame == thread->frame && between > 0) {
            outer->self -= between;
            wait->self += between;
            wait->total += between;
        }
        last->block = wait;
        last->frame = thread->frame;
        last->outer_ticks = outer->self;
    }
    leave(thread);
}

static struct gpu_lane *lane_new(const char *role)
{
    struct thread *caller = enter();
    if (!caller)
        return NULL;
    const struct symbol *named = role_of(role);
    struct thread *thread = named ? thread_new(sizeof(struct gpu_lane), named) : NULL;
    leave(caller);
    return (struct gpu_lane *)thread;
}

static void lane_free(struct gpu_lane *lane)
{
    thread_free(&lane->thread);
}

static void lane_forget_sums(struct thread *thread)
{
    for (struct node *node = thread->touched; node; node = node->next_touched) {
        node->calls = 0;
        node->self = node->total = 0;
        node->entered = thread->now;
    }
    thread->batch_size = 0;
}

/* A frame without work has a time of zero. But beside work that could not be timed, such frames
 * would be all that the queue's mean is made of, so there they are not timed either. */
static void lane_end_frames(struct gpu_lane *lane, uint64_t end)
{
    for (struct thread *thread = &lane->thread; thread->frame < end; thread->frame++) {
        const uint64_t whole[] = { (uint64_t)lane->start, (uint64_t)(thread->now - lane->start),
                                   !lane->untimed };
        if (lane->untimed)
            lane_forget_sums(thread);
        batch_add(thread, RAW_GPU_FRAME, whole, 3);
        thread_hand_over(thread, thread->now);
        lane->start = thread->now;
        lane->has_work = false;
    }
}

static void lane_advance(struct gpu_lane *lane, uint64_t frame)
{
    struct thread *caller = enter();
    if (!caller)
        return;
    lane_end_frames(lane, frame);
    leave(caller);
}

/* The clocks are not related, so a frame's work starts where it was issued, if the queue is free.
 */
static void lane_begin_frame(struct gpu_lane *lane, struct moment issued)
{
    struct thread *thread = &lane->thread;
    lane->start = thread->now = issued.ticks > thread->now ? issued.ticks : thread->now;
    lane->has_work = lane->had_work = true;
    lane->untimed = false;
    for (size_t level = 0; level < thread->depth; level++)
        thread->calls[level].start = thread->calls[level].node->entered = thread->now;
}

/* On a queue that the program times itself, its blocks take the place of the labels. */
static void lane_play(struct gpu_lane *lane, const struct gpu_mark *marks, size_t count)
{
    struct thread *thread = &lane->thread;
    const double ticks_per_ns = (double)probe.ticks_per_second / 1e9;
    bool runs = false;
    int64_t latest_ns = 0;
    for (const struct gpu_mark *mark = marks; mark < marks + count; mark++) {
        if (runs && mark->ns > latest_ns) {
            thread_charge(thread,
                          thread->now + (int64_t)(gpu_ns(latest_ns, mark->ns) * ticks_per_ns));
            latest_ns = mark->ns;
        }
        if (mark->kind == GPU_LABEL_BEGINS && LOAD(thread->role->is_timed_by_program)) {
            lane->hidden_labels++;
        } else if (mark->kind == GPU_LABEL_ENDS && lane->hidden_labels > 0) {
            lane->hidden_labels--;
        } else if (mark->kind == GPU_LABEL_BEGINS) {
            const struct symbol *label = (const struct symbol *)LOAD(mark->name->known);
            if (!label) {
                label = label_at(mark->name->text, NULL, 0);
                STORE(mark->name->known, (const void *)label);
            }
            call_begin(thread, label, NULL, true, 0);
        } else if (mark->kind == GPU_LABEL_ENDS) {
            call_end(thread, NULL);
        } else {
            runs = mark->kind == GPU_STARTS;
            latest_ns = mark->ns;
        }
    }
}

static void lane_add(struct gpu_lane *lane, struct moment issued, const struct gpu_mark *marks,
                     size_t count, bool timed)
{
    struct thread *caller = enter();
    if (!caller)
        return;
    lane->untimed |= !lane->had_work && !timed;
    lane_end_frames(lane, issued.frame);
    if (!lane->has_work)
        lane_begin_frame(lane, issued);
    lane->untimed |= !timed;
    lane_play(lane, marks, count);
    leave(caller);
}

static const struct recorder recorder_for_hook = {
    recorder_now,       recorder_program_times_gpu,
    recorder_name_gpu,  recorder_note_gpu_memory,
    recorder_note_poll, lane_new,
    lane_free,          lane_add,
    lane_advance,
};

#endif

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

/* All under one lock, so that the record precedes every record of the next frame. */
static void frame_mark(const struct thread *thread)
{
    uint64_t cpu_ns = (uint64_t)(os_process_cpu_ns() - probe.cpu_origin_ns);
    latest_times.wanted |= usage.with_delays && thread->frame == 0;
    times_read();
    uint64_t frame[] = { 0, without_own_cpu(cpu_ns), without_own_cpu(latest_times.running_ns),
                         latest_times.delayed_ns };
    size_t fields = latest_times.known ? 4 : 2;
    uint8_t *out = queue_reserve(2 * (size_t)SMALL_RECORD_BYTES);
    if (probe.state == STATE_RECORDING) {
        epoch_advance();
        int64_t now = clock_now();
        probe.frame_start = now > probe.frame_start ? now : probe.frame_start;
        frame[0] = (uint64_t)probe.frame_start;
        out = put_checksum(put_record(out, RAW_FRAME, frame, fields));
        probe.frame++;
    }
    queue_commit(out);
}

/* A hook sees only the calls to its API. What is in no block is the block "program". */
static void program_charge(struct thread *thread)
{
    struct node *node = thread->program;
    if (node) {
        node_touch(thread, node);
        node->calls++;
        node->self = node->total = thread->root.self;
    } else {
        const struct symbol *label = label_at("program", NULL, 0);
        thread->program =
            node_add(thread, &thread->root, label, intern(SYMBOL_PATH, NULL, label, 0, ""));
    }
    thread->root.self = 0;
}

/* A mark takes some microseconds, which would hide a change in frames that are not much longer, so
 * the clock is parked for it. But a program that paces itself by a deadline waits that much less,
 * and would then seem to run above its rate. Nothing tells us whether it does, except that such
 * frames are long. So a mark counts in full after a frame of LONG_FRAME_NS, where it matters
 * little, and in proportion after a shorter one, which keeps the ratio of two short frames true. */
#define LONG_FRAME_NS 1e6

struct mark {
    double share; /* of its time that counts; below 1, the clock is parked */
    int64_t start, start_cpu_ns;
    bool is_quick;
};

/* To read a thread's CPU time twice takes longer than most marks do. One that is this quick has
 * kept its core, so the wall clock gives the same. */
#define QUICK_MARK_NS 20000

static int64_t mark_cpu_ns(struct mark mark)
{
    return mark.is_quick ? os_now_ns() : os_thread_cpu_ns();
}

/* The first mark also sets the recording up, and none of it counts. */
static struct mark mark_begin(const struct thread *thread)
{
    struct mark mark = { 0, 0, 0, thread->marks_quickly };
    int64_t frame_ns = ns_of(thread->now - thread->frame_start - thread->mark_counted);
    if (thread->frame > 0 && frame_ns > 0)
        mark.share = (double)frame_ns / LONG_FRAME_NS;
    if (mark.share < 1) {
        clock_park();
        mark.start = clock_ticks();
        mark.start_cpu_ns = mark_cpu_ns(mark);
    }
    return mark;
}

/* Of this mark and the one before, the shorter is the less likely to have lost its core. */
static void mark_end(struct thread *thread, struct mark mark)
{
    thread->mark_counted = 0;
    if (mark.share >= 1)
        return;
    int64_t cpu_ns = mark_cpu_ns(mark) - mark.start_cpu_ns, ticks = clock_ticks() - mark.start;
    thread->marks_quickly = cpu_ns < QUICK_MARK_NS;
    if (mark.is_quick && !thread->marks_quickly)
        cpu_ns = QUICK_MARK_NS;
    ticks = ticks > 0 ? ticks : 0;
    int64_t usual = ticks < thread->mark_ticks ? ticks : thread->mark_ticks;
    thread->mark_ticks = ticks;
    thread->mark_counted = (int64_t)(mark.share * (double)usual);
    own_cpu_add(cpu_ns - ns_of(thread->mark_counted));
    clock_resume(thread->mark_counted);
}

/* Adapters and the hook may wait for the GPU, which belongs to the frame that ends. They call the
 * probe themselves, so the thread leaves meanwhile. False if recording has stopped by then. */
static bool frame_await_gpu(struct thread *thread)
{
    void (*frame_ending)(bool) = probe.observer ? LOAD(probe.observer->frame_ending) : NULL;
    thread->marker_ended = false;
    if (!frame_ending && !LOAD(gpu_watchers.count))
        return true;
    leave(thread);
    struct os_guard guard = os_guard_begin();
    gpu_call_watchers();
    if (frame_ending)
        frame_ending(fg_own_in_lockstep());
    os_guard_end(guard);
    return enter() != NULL;
}

static void process_end_at_last_frame(void)
{
    gpu_finish_work();
    finish(false);
    if (probe.exits_fully)
        exit(0);
    os_exit(); /* the program's own clean-up expects its threads to have finished */
}

/* No frame ends. The stream is written all the same, so that it shows a loading that never does. */
static void loading_frame_end_and_leave(struct thread *thread)
{
    thread->role = probe.main_role;
    leaks_close(thread);
    thread->marker_ended = false;
    queue_drain();
    leave(thread);
}

COLD void frame_end_and_leave(struct thread *thread)
{
    if (!frame_await_gpu(thread))
        return;
    if (LOAD(sections.loading)) {
        loading_frame_end_and_leave(thread);
        return;
    }
    struct mark mark = mark_begin(thread);
    struct os_guard guard = os_guard_begin();
    thread->role = probe.main_role;
    leaks_close(thread);
    thread->marker_ended = false;
    if (strcmp(probe.marker, HOOK_MARKER) == 0)
        program_charge(thread);
    if (thread->frame == 0)
        meet_observer();
    report_modules(false);
    gauges_hand_over(thread);
    frame_mark(thread);
    thread_catch_up(thread);
    queue_drain();
    bool is_last = probe.last_frame && thread->frame >= probe.last_frame;
    os_guard_end(guard);
    mark_end(thread, mark);
    shut_down_count_from_now(0);
    leave(thread);
    if (is_last)
        process_end_at_last_frame();
    turns_count_frame();
}

static void fg_own_frame_named(const char *name)
{
    struct thread *thread = enter();
    if (thread && strcmp(name ? name : "", probe.marker) == 0)
        frame_end_and_leave(thread);
    else if (thread)
        leave(thread);
    NO_TAIL_CALL();
}

HOT void leave_after_end(struct thread *thread)
{
    if (thread->marker_ended)
        frame_end_and_leave(thread);
    else
        leave(thread);
    NO_TAIL_CALL();
}

#endif

static void fg_own_begin(struct fg_site *site, const char *name, const char *function)
{
    struct thread *thread = enter();
    if (!thread)
        return;
    call_begin(thread, label_of(site, name), function, false, STACK_POSITION());
    leave(thread);
}

static void fg_own_end(struct fg_site *site, const char *function)
{
    struct thread *thread = enter();
    if (!thread)
        return;
    if (!call_end(thread, function))
        call_end_foreign(thread, site, function);
    leave_after_end(thread);
}

static char fg_own_begin_scope(struct fg_site *site, const char *name, void *variable)
{
    struct thread *thread = enter();
    if (!thread)
        return 0;
    call_begin(thread, label_of(site, name), variable, true, STACK_POSITION());
    leave(thread);
    return 0;
}

static void fg_own_end_scope(void *variable)
{
    struct thread *thread = enter();
    if (!thread)
        return;
    call_end(thread, variable);
    leave_after_end(thread);
}

COLD struct node *counter_add(struct thread *thread, const struct symbol *label)
{
    if (label == probe.overflow_path->label)
        return NULL;
    return node_add(thread, NULL, label, intern(SYMBOL_COUNTER, NULL, NULL, 0, label->text));
}

/* By its bits, because games are built with -ffast-math. */
static bool is_finite(double value)
{
    return (bits_of(value) >> 52 & 0x7ff) != 0x7ff;
}

static void fg_own_counter(struct fg_site *site, const char *name, double value)
{
    struct thread *thread = enter();
    if (!thread)
        return;
    if (site->flags & (FG_SECTION_ | FG_LOADING_)) {
        section_mark(name_or_placeholder(name), (site->flags & FG_LOADING_) != 0);
        leave(thread);
        return;
    }
    const struct symbol *label = label_of(site, name);
    struct node *node = edge_slot(thread, NULL, label)->to;
    if (!node)
        node = counter_add(thread, label);
    bool replaces = (site->flags & FG_REPLACES_) != 0;
    if (node && !replaces)
        value += node->value;

    if (!node || !node->symbol->gauge) {
        report(PROBLEM_DROPPED, label);
    } else if (!is_finite(value)) {
        report(PROBLEM_NOT_FINITE, label);
    } else if (replaces) {
        node->value = 0;
        gauge_set(node->symbol, value);
    } else {
        node->value = value;
        node_touch(thread, node);
    }
    leave(thread);
}

/* It waits in the batch, so that it goes out under the role the thread has when the frame ends. */
static void log_add(struct thread *thread, const char *text)
{
    char kept[MAX_LOG_BYTES + 1];
    const char *mark = strlen(text) > MAX_LOG_BYTES ? "..." : "";
    int whole = (int)kept_size(text, MAX_LOG_BYTES - strlen(mark));
    size_t size = (size_t)snprintf(kept, sizeof kept, "%.*s%s", whole, text, mark);

    if (thread->batch_size + SMALL_RECORD_BYTES + size > BATCH_BYTES)
        batch_submit(thread);
    const uint64_t time = (uint64_t)thread->now;
    uint8_t *out = thread->batch + thread->batch_size;
    thread->batch_size += (size_t)(put_text_record(out, RAW_LOG, &time, 1, kept, NULL) - out);
}

static void fg_own_log(const char *text)
{
    static SHARED uint64_t count;
    struct thread *thread = enter();
    if (!thread)
        return;
    if (text && *text)
        section_mark_message(text);
    uint64_t earlier = LOAD(count) < MAX_LOGS ? ADD(count, 1) : (uint64_t)MAX_LOGS;
    if (earlier < MAX_LOGS - 1)
        log_add(thread, text && *text ? text : "(empty)");
    else if (earlier == MAX_LOGS - 1)
        log_add(thread, "(the limit of 10,000 messages is reached, so later ones are left out)");
    leave(thread);
}

static void fg_own_thread(const char *role)
{
    struct thread *thread = enter();
    if (!thread)
        return;
    const struct symbol *named = role_of(name_or_placeholder(role));
    if (thread->role != probe.main_role)
        thread->role = named ? named : probe.other_role;
    leave(thread);
}

static void fg_own_checksum(const void *data, size_t size)
{
    struct thread *thread = enter();
    if (!thread)
        return;
    if (!LOAD(sections.loading)) /* whose frames differ from run to run */
        ADD(checksum.sum, hash_bytes(data, size));
    STORE(checksum.used, true);
    leave(thread);
}

double fg_peak_memory(void)
{
    struct os_guard guard = os_guard_begin();
    double bytes = os_peak_memory();
    os_guard_end(guard);
    return bytes;
}

#endif

/* Blocks of scripts and fibers. */
#ifndef PROBE_SOURCE_CONTEXTS_H
#define PROBE_SOURCE_CONTEXTS_H

static const fg_name *fg_own_intern(const char *text, const char *file, int line)
{
    struct thread *thread = enter();
    if (!thread)
        return NULL;
    const struct symbol *label = label_at(text, file, line);
    leave(thread);
    return (const fg_name *)(const void *)label;
}

static size_t fg_own_push(const fg_name *name)
{
    struct thread *thread = name ? enter() : NULL;
    if (!thread)
        return SIZE_MAX;
    call_begin(thread, (const struct symbol *)(const void *)name, NULL, true, STACK_POSITION());
    size_t depth = thread->depth - calls_base(thread) + thread->dropped_calls - 1;
    leave(thread);
    return depth;
}

COLD void calls_unwind_to(struct thread *thread, size_t depth)
{
    size_t base = calls_base(thread), open = thread->depth - base;
    if (depth >= open && depth - open < thread->dropped_calls) {
        thread->dropped_calls = depth - open;
    } else if (depth < open && thread->calls[base + depth].owner == NULL) {
        thread->dropped_calls = 0;
        while (thread->depth > base + depth)
            call_pop(thread);
    }
}

static void fg_own_unwind(size_t depth)
{
    struct thread *thread = enter();
    if (!thread)
        return;
    size_t level = calls_base(thread) + depth;
    if (depth < MAX_OPEN_CALLS && level + 1 == thread->depth && !thread->dropped_calls &&
        !thread->calls[level].owner)
        call_pop(thread);
    else
        calls_unwind_to(thread, depth);
    leave_after_end(thread);
}

static fg_context *fg_own_context_new(void)
{
    struct thread *thread = enter();
    if (!thread)
        return NULL;
    fg_context *context = (fg_context *)memory_new(sizeof *context);
    leave(thread);
    return context;
}

/* Its calls begin again, but count as the same calls. */
static void fg_own_resume(fg_context *context)
{
    struct thread *thread = context && !context->running ? enter() : NULL;
    if (!thread)
        return;
    context->running = true;
    context->outer = thread->context;
    context->base = thread->depth;
    thread->context = context;
    for (size_t i = 0; i < context->saved_count; i++) {
        const struct saved_call *call = &context->saved[i];
        call_begin(thread, call->label, call->owner, call->scoped, call->position);
        thread->current->calls -= !thread->dropped_calls;
    }
    leave(thread);
}

static void context_suspend(struct thread *thread)
{
    fg_context *context = thread->context;
    size_t base = calls_base(thread), count = thread->depth - base;
    if (count > context->capacity) {
        memory_free(context->saved);
        context->saved = (struct saved_call *)memory_new(2 * count * sizeof *context->saved);
        context->capacity = context->saved ? 2 * count : 0;
    }
    if (count > context->capacity)
        report(PROBLEM_DROPPED, thread->current->label);

    context->saved_count = count > context->capacity ? 0 : count;
    for (size_t i = 0; i < context->saved_count; i++) {
        const struct call *call = &thread->calls[base + i];
        const struct saved_call saved = { call->node->label, call->owner, call->position,
                                          call->scoped };
        context->saved[i] = saved;
    }
    while (thread->depth > base)
        call_pop(thread);
    thread->dropped_calls = 0;
    thread->marker_ended = false;
    thread->context = context->outer;
    context->running = false;
}

static void fg_own_suspend(fg_context *context)
{
    struct thread *thread = context && context->running ? enter() : NULL;
    if (!thread)
        return;
    const fg_context *here = thread->context;
    while (here && here != context)
        here = here->outer;
    while (here && context->running)
        context_suspend(thread);
    leave(thread);
}

static void fg_own_switch(const char *name)
{
    struct thread *thread = enter();
    if (!thread)
        return;
    const struct symbol *fiber =
        name ? intern(SYMBOL_FIBER, NULL, NULL, (int)(uintptr_t)name, name) : NULL;
    fg_context *from = thread->fiber, *to = fiber ? fiber->context : NULL;
    if (name && !to)
        report(PROBLEM_DROPPED, probe.overflow_path->label);
    thread->fiber = to;
    leave(thread);
    fg_own_suspend(from);
    fg_own_resume(to);
}

/* One that another thread is running cannot be taken from it, and is left. */
static void fg_own_context_free(fg_context *context)
{
    fg_own_suspend(context);
    if (!context || (context->running && LOAD(probe.state) == STATE_RECORDING))
        return;
    memory_free(context->saved);
    memory_free(context);
}

#endif

/* clang-format off */
#define FUNCTIONS(ROW) \
    ROW(void, , fg_stop, fg_own_stop, (void), ()) \
    ROW(void, , fg_begin_, fg_own_begin, \
        (struct fg_site *site, const char *name, const char *function), (site, name, function)) \
    ROW(void, , fg_end_, fg_own_end, \
        (struct fg_site *site, const char *function), (site, function)) \
    ROW(char, return, fg_begin_scope_, fg_own_begin_scope, \
        (struct fg_site *site, const char *name, void *variable), (site, name, variable)) \
    ROW(void, , fg_end_scope_, fg_own_end_scope, (void *variable), (variable)) \
    ROW(void, , fg_frame_named, fg_own_frame_named, (const char *name), (name)) \
    ROW(void, , fg_counter_, fg_own_counter, \
        (struct fg_site *site, const char *name, double value), (site, name, value)) \
    ROW(void, , fg_log, fg_own_log, (const char *text), (text)) \
    ROW(void, , fg_thread, fg_own_thread, (const char *role), (role)) \
    ROW(void, , fg_checksum, fg_own_checksum, (const void *data, size_t size), (data, size)) \
    ROW(size_t, return, fg_push, fg_own_push, (const fg_name *name), (name)) \
    ROW(void, , fg_unwind, fg_own_unwind, (size_t depth), (depth)) \
    ROW(fg_context *, return, fg_context_new, fg_own_context_new, (void), ()) \
    ROW(void, , fg_resume, fg_own_resume, (fg_context *context), (context)) \
    ROW(void, , fg_suspend, fg_own_suspend, (fg_context *context), (context)) \
    ROW(void, , fg_switch, fg_own_switch, (const char *fiber), (fiber)) \
    ROW(void, , fg_context_free, fg_own_context_free, (fg_context *context), (context)) \
    ROW(fg_moment, return, fg_now, fg_own_now, (void), ()) \
    ROW(void, , fg_gpu_submit, fg_own_gpu_submit, \
        (fg_moment issued, const fg_gpu_block *blocks, size_t count), (issued, blocks, count)) \
    ROW(bool, return, fg_in_lockstep, fg_own_in_lockstep, (void), ())
/* clang-format on */

/* NOLINTBEGIN(bugprone-macro-parentheses): these arguments are types and lists of parameters */
#define MEMBER(type, give, name, own, parameters, arguments) type(*own) parameters;
#define ADDRESS(type, give, name, own, parameters, arguments) own,
#define DEFINITION(type, give, name, own, parameters, arguments)                                   \
    type name parameters                                                                           \
    {                                                                                              \
        give recording_copy()->own arguments;                                                      \
    }
/* NOLINTEND(bugprone-macro-parentheses) */

struct functions {
    bool (*fg_own_start)(const fg_options *options);
    const fg_name *(*fg_own_intern)(const char *text, const char *file, int line);
    FUNCTIONS(MEMBER)
};

static const struct functions this_copy = { fg_own_start, fg_own_intern, FUNCTIONS(ADDRESS) };
static const struct functions *SHARED chosen_copy;

/* A copy offers itself only if it is going to record, because its library can then never be
 * unloaded. */
COLD const struct functions *choose_copy(bool starts)
{
    char path[MAX_PATH_BYTES];
    struct os_guard guard = os_guard_begin();
    bool records = starts || os_variable("FRAMEGATE_STREAM", path, sizeof path);
    const void *first = os_first_offer(records ? &this_copy : NULL);
    os_guard_end(guard);
    const struct functions *chosen = first ? (const struct functions *)first : &this_copy;
    STORE(chosen_copy, chosen);
    return chosen;
}

HOT const struct functions *recording_copy(void)
{
    const struct functions *chosen = LOAD(chosen_copy);
    return chosen ? chosen : choose_copy(false);
}

FUNCTIONS(DEFINITION)

bool fg_start(const fg_options *options)
{
    return choose_copy(options && (options->output || options->write))->fg_own_start(options);
}

const fg_name *fg_intern_at(const fg_name *volatile *known, const char *text, const char *file,
                            int line)
{
    const fg_name *name = LOAD(*known);
    if (!name && (name = recording_copy()->fg_own_intern(text, file, line)) != NULL)
        STORE(*known, name);
    return name;
}

const fg_name *fg_intern(const char *text)
{
    return recording_copy()->fg_own_intern(text, NULL, 0);
}

void fg_begin(const char *name)
{
    fg_push(fg_intern(name));
}

void fg_end(void)
{
    static struct fg_site site = { "", 0, FG_LITERAL_, NULL };
    fg_end_(&site, NULL);
}

void fg_gpu_label_begin_(int api, const void *where, const char *name)
{
    gpu_label(api, where, name_or_placeholder(name));
}

void fg_gpu_label_end_(int api, const void *where)
{
    gpu_label(api, where, NULL);
}

void fg_frame(void)
{
    fg_frame_named(NULL);
}

/* These go the way of counters, since the copy that records may be of an earlier release, with no
 * function for them. */
void fg_section(const char *name)
{
    static struct fg_site site = { "", 0, FG_SECTION_, NULL };
    fg_counter_(&site, name, 0);
}

void fg_loading(const char *name)
{
    static struct fg_site site = { "", 0, FG_LOADING_, NULL };
    fg_counter_(&site, name, 0);
}

void fg_counter(const char *name, double value)
{
    static struct fg_site site = { "", 0, 0, NULL };
    fg_counter_(&site, name, value);
}

void fg_gauge(const char *name, double value)
{
    static struct fg_site site = { "", 0, FG_REPLACES_, NULL };
    fg_counter_(&site, name, value);
}

#endif

#endif
