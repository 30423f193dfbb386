#include "runner/os/system.h"

#include "core/base/text.h"
#include "runner/os/files.h"
#include "runner/os/memory.h"
#include "runner/os/windows/win32.h"

#include <fcntl.h>
#include <io.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <time.h>

#define FIRST_BUILD_OF_WINDOWS_11 22000

static atomic_bool interrupted;

bool win32_fail(struct error *err, const char *action, const char *subject)
{
    DWORD code = GetLastError();
    char text[300] = "";
    DWORD size = FormatMessageA(FORMAT_MESSAGE_FROM_SYSTEM | FORMAT_MESSAGE_IGNORE_INSERTS, NULL,
                                code, 0, text, sizeof text, NULL);
    while (size > 0 && strchr(". \r\n", text[size - 1]))
        text[--size] = '\0';
    bool missing = code == ERROR_FILE_NOT_FOUND || code == ERROR_PATH_NOT_FOUND;
    return fail(err, missing ? ERR_NOT_FOUND : ERR_SYSTEM, "cannot %s %s: %s (error %lu)", action,
                subject, text, code);
}

void *win32_undeclared(const char *name)
{
    return (void *)GetProcAddress(GetModuleHandleA("ntdll.dll"), name);
}

const char *system_own_program(struct arena *arena, struct error *err)
{
    char runner[4 * MAX_PATH];
    if (GetModuleFileNameA(NULL, runner, sizeof runner))
        return file_absolute(arena, runner, err);
    win32_fail(err, "find", "the runner");
    return NULL;
}

/* Children inherit the error mode, so one that crashes shows no dialog that nobody would close. */
void system_start(void)
{
    SetErrorMode(SEM_FAILCRITICALERRORS | SEM_NOGPFAULTERRORBOX | SEM_NOOPENFILEERRORBOX);
    SetConsoleOutputCP(CP_UTF8);
    _setmode(_fileno(stdout), _O_BINARY);
    _setmode(_fileno(stderr), _O_BINARY);
}

static const char *beside_runner(struct arena *arena, const char *name)
{
    char runner[4 * MAX_PATH];
    struct error ignored;
    if (!GetModuleFileNameA(NULL, runner, sizeof runner))
        return NULL;
    return file_absolute(arena, arena_printf(arena, "%s/../%s", runner, name), &ignored);
}

const char *system_probe_folder(struct arena *arena)
{
    return beside_runner(arena, "probe");
}

const char *system_find_library(struct arena *arena, const char *name, struct error *err)
{
    const char *path = beside_runner(arena, name);
    if (path && file_kind(path) == FILE_REGULAR)
        return path;
    fail(err, ERR_SYSTEM,
         "%s is missing beside framegate.exe; copy the whole folder that `make windows` builds",
         name);
    return NULL;
}

/* It counts steps of 100 ns from the year 1601. */
double win32_unix_seconds(FILETIME time)
{
    int64_t steps = (int64_t)time.dwHighDateTime << 32 | time.dwLowDateTime;
    return (double)(steps - INT64_C(116444736000000000)) / 1e7;
}

double clock_unix_seconds(void)
{
    FILETIME now;
    GetSystemTimeAsFileTime(&now);
    return win32_unix_seconds(now);
}

double clock_seconds(void)
{
    LARGE_INTEGER ticks, per_second;
    QueryPerformanceCounter(&ticks);
    QueryPerformanceFrequency(&per_second);
    return (double)ticks.QuadPart / (double)per_second.QuadPart;
}

void clock_sleep(double seconds)
{
    for (double deadline = clock_seconds() + seconds; !must_give_up(deadline);)
        Sleep((DWORD)wait_ms(deadline));
}

const char *clock_timestamp(struct arena *arena)
{
    SYSTEMTIME now;
    GetSystemTime(&now);
    return arena_printf(arena, "%04d-%02d-%02dT%02d:%02d:%02dZ", now.wYear, now.wMonth, now.wDay,
                        now.wHour, now.wMinute, now.wSecond);
}

bool terminal_is_interactive(FILE *stream)
{
    HANDLE console =
        (HANDLE)_get_osfhandle(_fileno(stream)); /* NOLINT(performance-no-int-to-ptr) */
    DWORD mode;
    return GetConsoleMode(console, &mode) &&
           SetConsoleMode(console, mode | ENABLE_VIRTUAL_TERMINAL_PROCESSING);
}

const char *environment_get(const char *name)
{
    const char *value = getenv(name);
    return value && *value ? value : NULL;
}

void environment_set(const char *name, const char *value)
{
    _putenv_s(name, value ? value : "");
}

/* Leaving the second one unhandled ends the program. */
static BOOL WINAPI remember_interrupt(DWORD event)
{
    (void)event;
    return !atomic_exchange(&interrupted, true);
}

void interrupt_catch(void)
{
    static bool caught;
    if (!caught)
        caught = SetConsoleCtrlHandler(remember_interrupt, TRUE);
}

bool interrupt_pending(void)
{
    return interrupted;
}

void interrupt_deliver(void)
{
    if (interrupted)
        exit((int)STATUS_CONTROL_C_EXIT);
}

size_t memory_available(const char *root)
{
    (void)root;
    MEMORYSTATUSEX memory = { .dwLength = sizeof memory };
    return GlobalMemoryStatusEx(&memory) ? memory.ullAvailPhys : SIZE_MAX;
}

static const char *cpu_model(struct arena *arena)
{
    char name[256] = "x86_64";
    DWORD size = sizeof name;
    RegGetValueA(HKEY_LOCAL_MACHINE, "HARDWARE\\DESCRIPTION\\System\\CentralProcessor\\0",
                 "ProcessorNameString", RRF_RT_REG_SZ, NULL, name, &size);
    size_t length = strlen(name);
    while (length > 0 && name[length - 1] == ' ')
        length--;
    return text_clean(arena, name, length);
}

static const char *gpu_model(struct arena *arena)
{
    DISPLAY_DEVICEA device = { .cb = sizeof device };
    for (DWORD i = 0; EnumDisplayDevicesA(NULL, i, &device, 0); i++)
        if (device.StateFlags & DISPLAY_DEVICE_PRIMARY_DEVICE)
            return text_clean(arena, device.DeviceString, strlen(device.DeviceString));
    return NULL;
}

/* A cap on our job, as a container has, in hundredths of a percent of all the cores. */
static double cpu_quota(size_t cores)
{
    JOBOBJECT_CPU_RATE_CONTROL_INFORMATION rate = { 0 };
    const DWORD capped = JOB_OBJECT_CPU_RATE_CONTROL_ENABLE | JOB_OBJECT_CPU_RATE_CONTROL_HARD_CAP;
    QueryInformationJobObject(NULL, JobObjectCpuRateControlInformation, &rate, sizeof rate, NULL);
    double share = (rate.ControlFlags & capped) == capped ? rate.CpuRate / 1e4 : 1;
    return share < 1 ? share * (double)cores : 0;
}

/* Wine makes up a GPU, and its times say nothing about Windows. */
struct system_facts system_describe(struct arena *arena)
{
    const char *(*wine_version)(void) = win32_undeclared("wine_get_version");
    LONG(WINAPI * get_version)(OSVERSIONINFOW *) = win32_undeclared("RtlGetVersion");
    OSVERSIONINFOW version = { .dwOSVersionInfoSize = sizeof version };
    get_version(&version);
    char host[256] = "";
    DWORD size = sizeof host;
    GetComputerNameA(host, &size);

    struct system_facts facts = {
        .cpu = cpu_model(arena),
        .cores = GetActiveProcessorCount(ALL_PROCESSOR_GROUPS),
        .host = *host ? text_clean(arena, host, strlen(host)) : NULL,
    };
    facts.cpu_quota = cpu_quota(facts.cores);
    if (wine_version) {
        facts.os = "Wine";
        facts.driver = arena_printf(arena, "Wine %s", wine_version());
    } else {
        facts.os = version.dwBuildNumber >= FIRST_BUILD_OF_WINDOWS_11 ? "Windows 11" : "Windows 10";
        facts.driver = arena_printf(arena, "Windows build %lu", version.dwBuildNumber);
        facts.gpu = gpu_model(arena);
    }
    return facts;
}
