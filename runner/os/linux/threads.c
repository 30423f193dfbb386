#include "runner/os/linux/threads.h"

#include <dirent.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* The start of a small file, as text; empty if it cannot be read. */
static void read_text(const char *path, char *text, size_t capacity)
{
    int file = open(path, O_RDONLY | O_CLOEXEC);
    ssize_t size = file < 0 ? 0 : read(file, text, capacity - 1);
    text[MAX(size, 0)] = '\0';
    if (file >= 0)
        close(file);
}

/* Fields are numbered as in proc(5). The second is a name, which may hold anything. */
static const char *stat_field(const char *stat, int number)
{
    const char *at = strrchr(stat, ')');
    for (int field = 2; at && field < number; field++)
        at = strchr(at + 1, ' ');
    return at ? at + 1 : "";
}

static struct thread describe(pid_t process, pid_t id)
{
    enum {
        STATE_FIELD = 3,
        PROCESSOR_FIELD = 39
    };
    char path[64], stat[1024];
    snprintf(path, sizeof path, "/proc/%d/task/%d/stat", process, id);
    read_text(path, stat, sizeof stat);
    char state = *stat_field(stat, STATE_FIELD);
    return (struct thread){
        .id = id,
        .cpu = (int)strtol(stat_field(stat, PROCESSOR_FIELD), NULL, 10),
        .stopped = state == 'T' || state == 't',
    };
}

static DIR *open_threads(pid_t process)
{
    char path[64];
    snprintf(path, sizeof path, "/proc/%d/task", process);
    return opendir(path);
}

/* 0 after the last. */
static pid_t next_thread(DIR *folder)
{
    for (const struct dirent *entry; folder && (entry = readdir(folder));)
        if (entry->d_name[0] != '.')
            return (pid_t)strtol(entry->d_name, NULL, 10);
    return 0;
}

struct threads threads_list(struct arena *arena, pid_t process)
{
    struct threads threads = { .process = process };
    DIR *folder = open_threads(process);
    for (pid_t id; (id = next_thread(folder));)
        *arena_push(arena, threads.items, threads.count) = describe(process, id);
    if (folder)
        closedir(folder);
    return threads;
}

void thread_tie(struct thread *thread, int cpu)
{
    cpu_set_t *own = &thread->own_cpus;
    if (cpu < 0 || sched_getaffinity(thread->id, sizeof *own, own) != 0 || CPU_COUNT(own) == 1 ||
        !CPU_ISSET(cpu, own))
        return;
    cpu_set_t one;
    CPU_ZERO(&one);
    CPU_SET(cpu, &one);
    thread->tied = sched_setaffinity(thread->id, sizeof one, &one) == 0;
    thread->tied_to = cpu;
}

/* Undoes `tie` on the thread `id`, unless the program has chosen other CPUs for it meanwhile. */
static void release(pid_t id, const struct thread *tie)
{
    cpu_set_t cpus;
    if (tie->tied && sched_getaffinity(id, sizeof cpus, &cpus) == 0 && CPU_COUNT(&cpus) == 1 &&
        CPU_ISSET(tie->tied_to, &cpus))
        sched_setaffinity(id, sizeof tie->own_cpus, &tie->own_cpus);
}

static bool is_listed(const struct threads *threads, pid_t id)
{
    for (size_t i = 0; i < threads->count; i++)
        if (threads->items[i].id == id)
            return true;
    return false;
}

void threads_untie(const struct threads *threads)
{
    for (size_t i = 0; i < threads->count; i++)
        release(threads->items[i].id, &threads->items[i]);

    /* A thread that was born meanwhile has inherited its parent's one CPU. */
    DIR *folder = open_threads(threads->process);
    for (pid_t id; (id = next_thread(folder));) {
        if (is_listed(threads, id))
            continue;
        for (size_t i = 0; i < threads->count; i++)
            release(id, &threads->items[i]);
    }
    if (folder)
        closedir(folder);
}
