/* The library that the runner preloads to learn where a program's CPU time goes.
 *
 * Each thread gets a signal whenever it has used so much CPU time, and copies its registers and the
 * top of its stack into a mapped file. The runner unwinds them later. A thread that waits uses no
 * CPU time, so its system calls are not interrupted. No descriptor stays open, since the program
 * may close it and reuse its number.
 */
#include "probe/sampler/format.h"

#ifdef __x86_64__

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <linux/perf_event.h>
#include <pthread.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#define EXPORTED __attribute__((visibility("default")))

/* Programs seldom use it, and it is ignored by one that we exec into. */
#define SAMPLE_SIGNAL SIGURG

#define PAGE_BYTES 4096
#define RED_ZONE_BYTES 128
#define SIGNAL_STACK_BYTES (64 << 10)
#define MAX_MAPS_BYTES (8 << 20)
#define SAMPLES_BETWEEN_MAPS 256

static struct samples_header *file; /* NULL unless this process is sampled */
static char stream[4096];
static long period_ns;
static pthread_key_t exit_key;

static __thread __attribute__((tls_model("initial-exec"))) struct {
    bool is_first;
    uint64_t resumed_ns; /* the CPU time at which the handler last returned */
    uintptr_t stack_low, stack_high;
    void *event, *signal_stack;
    timer_t timer;
    bool has_timer;
    struct thread_locator locator;
    volatile bool is_located;
} self;

/* ---- In the signal handler --------------------------------------------------------------------
 */

/* NULL when the file is full. */
static struct sample_head *reserve(size_t bytes)
{
    bytes = (bytes + 7) & ~(size_t)7;
    uint64_t start = __atomic_fetch_add(&file->used_bytes, bytes, __ATOMIC_RELAXED);
    if (start + bytes > SAMPLES_FILE_BYTES)
        return NULL;
    struct sample_head *head = (struct sample_head *)((char *)file + start);
    head->bytes = (uint32_t)bytes;
    return head;
}

static void write_maps(void)
{
    static char text[MAX_MAPS_BYTES];
    static bool busy;
    if (__atomic_test_and_set(&busy, __ATOMIC_ACQUIRE))
        return;
    int maps = open("/proc/self/maps", O_RDONLY | O_CLOEXEC);
    size_t size = 0;
    for (ssize_t part; (part = read(maps, text + size, sizeof text - size)) > 0;)
        size += (size_t)part;
    close(maps);

    struct sample_head *head = reserve(sizeof *head + size + 1);
    if (head) {
        memcpy(head + 1, text, size);
        head->kind = SAMPLE_MAPS;
    }
    __atomic_clear(&busy, __ATOMIC_RELEASE);
}

/* A sanitizer's memcpy would object to what lies between a stack's variables. */
static void copy_stack(void *to, uintptr_t from, size_t bytes)
{
    __asm__ volatile("rep movsb" : "+D"(to), "+S"(from), "+c"(bytes) : : "memory");
}

static uint32_t id_behind(const void *pointer, size_t offset)
{
    const char *holder = *(const char *const *)pointer;
    return holder ? *(const uint32_t *)(holder + offset) : 0;
}

static void locate(const struct thread_locator *locator, struct sample *sample)
{
    sample->role = id_behind(locator->role, locator->role_id_offset);
    sample->path = id_behind(locator->current, locator->path_id_offset);
    if (!sample->path)
        sample->path = id_behind(locator->program, locator->path_id_offset);
}

static void write_sample(const greg_t *registers, uint64_t cpu_ns)
{
    static const int order[SAMPLE_REGISTERS] = {
        REG_RAX, REG_RDX, REG_RCX, REG_RBX, REG_RSI, REG_RDI, REG_RBP, REG_RSP, REG_R8,
        REG_R9,  REG_R10, REG_R11, REG_R12, REG_R13, REG_R14, REG_R15, REG_RIP,
    };

    /* Of a fiber's stack, only the current page is known to exist. */
    uintptr_t pointer = (uintptr_t)registers[REG_RSP] & ~(uintptr_t)7;
    bool is_own = pointer >= self.stack_low + RED_ZONE_BYTES && pointer < self.stack_high;
    uintptr_t page = pointer & ~(uintptr_t)(PAGE_BYTES - 1);
    uintptr_t start = is_own || pointer - page >= RED_ZONE_BYTES ? pointer - RED_ZONE_BYTES : page;
    uintptr_t end = is_own ? self.stack_high : page + (pointer > page ? PAGE_BYTES : 0);
    size_t bytes = end - start < SAMPLE_MAX_STACK_BYTES ? end - start : SAMPLE_MAX_STACK_BYTES;

    struct sample *sample = (struct sample *)reserve(sizeof *sample + bytes);
    if (!sample)
        return;
    struct stat status;
    sample->cpu_ns = cpu_ns;
    sample->stream_bytes = stat(stream, &status) == 0 ? (uint64_t)status.st_size : 0;
    sample->is_first_thread = self.is_first;
    sample->stack_start = start;
    if (self.is_located)
        locate(&self.locator, sample);
    for (size_t i = 0; i < SAMPLE_REGISTERS; i++)
        sample->registers[i] = (uint64_t)registers[order[i]];
    copy_stack(sample + 1, start, bytes);
    sample->head.kind = SAMPLE_STACK;
}

static uint64_t thread_cpu_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

/* This handler's own time is part of the period, and is not the program's. The program may end at
 * any moment, so its libraries are listed early and often. */
static void on_signal(int number, siginfo_t *info, void *context)
{
    static uint64_t taken;
    (void)number;
    if (!file || info->si_code == SI_TKILL || info->si_code == SI_USER)
        return;
    int error = errno;
    uint64_t periods = 1 + (info->si_code == SI_TIMER ? (uint64_t)info->si_overrun : 0);
    uint64_t most_ns = periods * (uint64_t)period_ns, ran_ns = thread_cpu_ns() - self.resumed_ns;
    write_sample(((ucontext_t *)context)->uc_mcontext.gregs, ran_ns < most_ns ? ran_ns : most_ns);
    uint64_t count = __atomic_add_fetch(&taken, 1, __ATOMIC_RELAXED);
    if (count % SAMPLES_BETWEEN_MAPS == 0 || (count & (count - 1)) == 0)
        write_maps();
    self.resumed_ns = thread_cpu_ns();
    errno = error;
}

/* ---- Threads ----------------------------------------------------------------------------------
 */

/* The mapping keeps the event alive once its descriptor is closed. */
static bool start_event(void)
{
    struct perf_event_attr wanted = {
        .type = PERF_TYPE_SOFTWARE,
        .size = sizeof wanted,
        .config = PERF_COUNT_SW_TASK_CLOCK,
        .sample_period = (uint64_t)period_ns,
        .exclude_kernel = true,
        .exclude_hv = true,
    };
    int event = (int)syscall(SYS_perf_event_open, &wanted, 0, -1, -1, PERF_FLAG_FD_CLOEXEC);
    if (event < 0)
        return false;
    struct f_owner_ex owner = { F_OWNER_TID, (pid_t)syscall(SYS_gettid) };
    void *page = MAP_FAILED;
    if (fcntl(event, F_SETOWN_EX, &owner) == 0 && fcntl(event, F_SETSIG, SAMPLE_SIGNAL) == 0 &&
        fcntl(event, F_SETFL, O_ASYNC) == 0)
        page = mmap(NULL, PAGE_BYTES, PROT_READ, MAP_SHARED, event, 0);
    close(event);
    self.event = page == MAP_FAILED ? NULL : page;
    return self.event;
}

/* The kernel looks at such timers only at its ticks, a few hundred times a second. */
static void start_timer(void)
{
    struct sigevent how = { .sigev_notify = SIGEV_THREAD_ID, .sigev_signo = SAMPLE_SIGNAL };
    how._sigev_un._tid = (pid_t)syscall(SYS_gettid);
    const struct timespec period = { period_ns / 1000000000, period_ns % 1000000000 };
    self.has_timer = timer_create(CLOCK_THREAD_CPUTIME_ID, &how, &self.timer) == 0;
    if (self.has_timer)
        timer_settime(self.timer, 0, &(struct itimerspec){ period, period }, NULL);
    file->clock = SAMPLE_CLOCK_TIMER;
}

static void find_stack(void)
{
    pthread_attr_t attributes;
    void *low;
    size_t size;
    if (pthread_getattr_np(pthread_self(), &attributes) != 0)
        return;
    if (pthread_attr_getstack(&attributes, &low, &size) == 0) {
        self.stack_low = (uintptr_t)low;
        self.stack_high = (uintptr_t)low + size;
    }
    pthread_attr_destroy(&attributes);
}

/* The handler has a stack of its own, since a fiber's may be small. */
static void start_thread(void)
{
    find_stack();
    self.signal_stack = malloc(SIGNAL_STACK_BYTES);
    if (self.signal_stack)
        sigaltstack(&(stack_t){ .ss_sp = self.signal_stack, .ss_size = SIGNAL_STACK_BYTES }, NULL);
    pthread_setspecific(exit_key, &self);

    sigset_t ours;
    sigemptyset(&ours);
    sigaddset(&ours, SAMPLE_SIGNAL);
    pthread_sigmask(SIG_UNBLOCK, &ours, NULL);
    if (!start_event())
        start_timer();
}

static void stop_thread(void *unused)
{
    (void)unused;
    if (!file)
        return;
    if (self.event)
        munmap(self.event, PAGE_BYTES);
    if (self.has_timer)
        timer_delete(self.timer);
    sigaltstack(&(stack_t){ .ss_flags = SS_DISABLE }, NULL);
    free(self.signal_stack);
}

struct thread_start {
    void *(*run)(void *);
    void *argument;
};

static void *run_sampled(void *allocated)
{
    struct thread_start start = *(struct thread_start *)allocated;
    free(allocated);
    start_thread();
    return start.run(start.argument);
}

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): libc's are reserved */
EXPORTED int pthread_create(pthread_t *thread, const pthread_attr_t *attributes,
                            void *(*run)(void *), void *argument)
{
    __typeof__(pthread_create) *real = dlsym(RTLD_NEXT, "pthread_create");
    struct thread_start *start = file ? malloc(sizeof *start) : NULL;
    if (!start)
        return real(thread, attributes, run, argument);
    *start = (struct thread_start){ run, argument };
    int error = real(thread, attributes, run_sampled, start);
    if (error)
        free(start);
    return error;
}

/* Workers often block every signal. */
EXPORTED int pthread_sigmask(int how, const sigset_t *wanted, sigset_t *before)
{
    static __typeof__(pthread_sigmask) *_Atomic real;
    if (!real)
        real = dlsym(RTLD_NEXT, "pthread_sigmask");
    if (!file || !wanted || how == SIG_UNBLOCK)
        return real(how, wanted, before);
    sigset_t others = *wanted;
    sigdelset(&others, SAMPLE_SIGNAL);
    return real(how, &others, before);
}

EXPORTED int sigprocmask(int how, const sigset_t *wanted, sigset_t *before)
{
    int error = pthread_sigmask(how, wanted, before);
    if (error)
        errno = error;
    return error ? -1 : 0;
}
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */

/* The probe calls this on each of its threads, and again when it lets one go. */
EXPORTED void framegate_sampler_follow(const struct thread_locator *locator);
void framegate_sampler_follow(const struct thread_locator *locator)
{
    self.is_located = false;
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
    self.locator = *locator;
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
    self.is_located = locator->current != NULL;
}

/* ---- The process ------------------------------------------------------------------------------
 */

static void forked(void)
{
    file = NULL;
}

static struct samples_header *make_file(const char *folder)
{
    char path[4096];
    snprintf(path, sizeof path, "%s/" SAMPLES_FILE_PREFIX "%d", folder, (int)getpid());
    int made = open(path, O_RDWR | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
    if (made < 0)
        return NULL;
    struct samples_header *header =
        ftruncate(made, SAMPLES_FILE_BYTES) == 0
            ? mmap(NULL, SAMPLES_FILE_BYTES, PROT_READ | PROT_WRITE, MAP_SHARED, made, 0)
            : MAP_FAILED;
    close(made);
    if (header == MAP_FAILED)
        return NULL;
    madvise(header, SAMPLES_FILE_BYTES, MADV_RANDOM); /* reading ahead would only clear pages */
    header->used_bytes = sizeof *header;
    return readlink("/proc/self/exe", header->program, sizeof header->program - 1) > 0 ? header
                                                                                       : NULL;
}

__attribute__((constructor)) static void start(void)
{
    const char *folder = getenv(SAMPLES_FOLDER_VARIABLE), *period = getenv(SAMPLES_PERIOD_VARIABLE);
    const char *recording = getenv("FRAMEGATE_STREAM");
    if (!folder || !period || !recording || pthread_key_create(&exit_key, stop_thread) != 0)
        return;
    snprintf(stream, sizeof stream, "%s", recording);
    period_ns = strtol(period, NULL, 10);
    file = make_file(folder);
    if (!file)
        return;

    struct sigaction action = { .sa_sigaction = on_signal,
                                .sa_flags = SA_SIGINFO | SA_RESTART | SA_ONSTACK };
    sigaction(SAMPLE_SIGNAL, &action, NULL);
    pthread_atfork(NULL, NULL, forked);
    self.is_first = true;
    start_thread();
}

#endif
