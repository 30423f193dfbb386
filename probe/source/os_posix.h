/* The operating system, wherever it is POSIX. */
#ifndef PROBE_SOURCE_OS_POSIX_H
#define PROBE_SOURCE_OS_POSIX_H

#include "base.h"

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
