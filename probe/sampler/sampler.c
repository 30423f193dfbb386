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
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <threads.h>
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
    bool awaits_first;     /* the event is the one that gives only the first sample */
    stack_t program_stack; /* the signal stack that the program believes it has */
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

/* The mapping keeps the event alive once its descriptor is closed. NULL on failure. */
static void *event_new(uint64_t ns, bool once)
{
    struct perf_event_attr wanted = {
        .type = PERF_TYPE_SOFTWARE,
        .size = sizeof wanted,
        .config = PERF_COUNT_SW_TASK_CLOCK,
        .sample_period = ns,
        .disabled = true,
        .exclude_kernel = true,
        .exclude_hv = true,
    };
    int event = (int)syscall(SYS_perf_event_open, &wanted, 0, -1, -1, PERF_FLAG_FD_CLOEXEC);
    if (event < 0)
        return NULL;
    struct f_owner_ex owner = { F_OWNER_TID, (pid_t)syscall(SYS_gettid) };
    void *page = MAP_FAILED;
    if (fcntl(event, F_SETOWN_EX, &owner) == 0 && fcntl(event, F_SETSIG, SAMPLE_SIGNAL) == 0 &&
        fcntl(event, F_SETFL, O_ASYNC) == 0)
        page = mmap(NULL, PAGE_BYTES, PROT_READ, MAP_SHARED, event, 0);
    ioctl(event, once ? PERF_EVENT_IOC_REFRESH : PERF_EVENT_IOC_ENABLE, once);
    close(event);
    return page == MAP_FAILED ? NULL : page;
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
    bool is_first = self.awaits_first;
    self.awaits_first = false;
    if (is_first)
        munmap(self.event, PAGE_BYTES);
    write_sample(((ucontext_t *)context)->uc_mcontext.gregs,
                 ran_ns < most_ns && !is_first ? ran_ns : most_ns);
    uint64_t count = __atomic_add_fetch(&taken, 1, __ATOMIC_RELAXED);
    if (count % SAMPLES_BETWEEN_MAPS == 0 || (count & (count - 1)) == 0)
        write_maps();
    if (is_first)
        self.event = event_new((uint64_t)period_ns, false);
    self.resumed_ns = thread_cpu_ns();
    errno = error;
}

/* ---- Threads ----------------------------------------------------------------------------------
 */

/* A thread that lives for less than a period would never be sampled. So the first samples of all
 * threads are spread evenly over a period, by the golden ratio, and each stands for a whole one. */
static bool start_event(void)
{
    static uint32_t turn;
    uint64_t share = __atomic_add_fetch(&turn, 0x9e3779b9, __ATOMIC_RELAXED);
    self.event = event_new(1 + (share * (uint64_t)period_ns >> 32), true);
    self.awaits_first = self.event != NULL;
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

static sigset_t mask_samples(int how)
{
    sigset_t ours, before;
    sigemptyset(&ours);
    sigemptyset(&before);
    sigaddset(&ours, SAMPLE_SIGNAL);
    syscall(SYS_rt_sigprocmask, how, &ours, &before, _NSIG / 8);
    return before;
}

static bool is_large_enough(const stack_t *stack)
{
    return !(stack->ss_flags & SS_DISABLE) && stack->ss_size >= SIGNAL_STACK_BYTES;
}

/* The handler needs a signal stack, since a fiber's stack may be small. One that the program gives
 * may be too small as well, and ours then serves for both. */
static void choose_signal_stack(void)
{
    const stack_t ours = { .ss_sp = self.signal_stack, .ss_size = SIGNAL_STACK_BYTES };
    syscall(SYS_sigaltstack, NULL, &self.program_stack);
    if (!is_large_enough(&self.program_stack))
        syscall(SYS_sigaltstack, &ours, NULL);
}

static void start_thread(void)
{
    self.signal_stack = malloc(SIGNAL_STACK_BYTES);
    if (!self.signal_stack)
        return;
    mask_samples(SIG_BLOCK);
    find_stack();
    choose_signal_stack();
    pthread_setspecific(exit_key, &self);
    if (!start_event())
        start_timer();
    mask_samples(SIG_UNBLOCK);
}

/* The signal stays blocked, since one may still be on its way. */
static void stop_thread(void *unused)
{
    (void)unused;
    if (!file)
        return;
    mask_samples(SIG_BLOCK);
    if (self.event)
        munmap(self.event, PAGE_BYTES);
    if (self.has_timer)
        timer_delete(self.timer);
    self.event = NULL;
    self.awaits_first = false;
    if (syscall(SYS_sigaltstack, &self.program_stack, NULL) == 0)
        free(self.signal_stack);
    self.signal_stack = NULL;
}

/* It has one of the two functions. */
struct thread_start {
    void *(*run)(void *);
    int (*run_c11)(void *);
    void *argument;
};

/* NULL if the thread is not to be sampled. */
static struct thread_start *thread_start_new(struct thread_start start)
{
    struct thread_start *kept = file ? malloc(sizeof *kept) : NULL;
    if (kept)
        *kept = start;
    return kept;
}

static struct thread_start thread_started(void *kept)
{
    struct thread_start start = *(struct thread_start *)kept;
    free(kept);
    start_thread();
    return start;
}

static void *run_sampled(void *kept)
{
    struct thread_start start = thread_started(kept);
    return start.run(start.argument);
}

static int run_sampled_c11(void *kept)
{
    struct thread_start start = thread_started(kept);
    return start.run_c11(start.argument);
}

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): libc's are reserved */
EXPORTED int pthread_create(pthread_t *thread, const pthread_attr_t *attributes,
                            void *(*run)(void *), void *argument)
{
    __typeof__(pthread_create) *real = dlsym(RTLD_NEXT, "pthread_create");
    struct thread_start *start = thread_start_new((struct thread_start){ run, NULL, argument });
    if (!start)
        return real(thread, attributes, run, argument);
    int error = real(thread, attributes, run_sampled, start);
    if (error)
        free(start);
    return error;
}

/* Inside libc it does not go through the function above. */
EXPORTED int thrd_create(thrd_t *thread, thrd_start_t run, void *argument)
{
    __typeof__(thrd_create) *real = dlsym(RTLD_NEXT, "thrd_create");
    struct thread_start *start = thread_start_new((struct thread_start){ NULL, run, argument });
    if (!start)
        return real(thread, run, argument);
    int result = real(thread, run_sampled_c11, start);
    if (result != thrd_success)
        free(start);
    return result;
}

/* The kernel checks the program's stack, while no sample can arrive on it. */
EXPORTED int sigaltstack(const stack_t *wanted, stack_t *before)
{
    if (!file || !self.signal_stack)
        return (int)syscall(SYS_sigaltstack, wanted, before);
    sigset_t mask = mask_samples(SIG_BLOCK);
    stack_t real, believed = self.program_stack;
    int result = (int)syscall(SYS_sigaltstack, wanted, &real), error = errno;
    if (result == 0 && wanted)
        choose_signal_stack();
    if (result == 0 && before) {
        *before = believed;
        before->ss_flags |= believed.ss_flags & SS_DISABLE ? 0 : real.ss_flags & SS_ONSTACK;
    }
    if (!sigismember(&mask, SAMPLE_SIGNAL))
        mask_samples(SIG_UNBLOCK);
    errno = error;
    return result;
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
