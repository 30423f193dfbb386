/* What only Linux adds: the modules of a process, other copies of the probe, and turns. */
#ifndef PROBE_SOURCE_OS_LINUX_H
#define PROBE_SOURCE_OS_LINUX_H

#include "os_posix.h"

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
