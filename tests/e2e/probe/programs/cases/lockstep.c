/* Programs to be run in pairs. */
#include "tests/e2e/probe/programs/cases/cases.h"

#include <fcntl.h>
#include <sched.h>
#include <semaphore.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

static long number(const char *text)
{
    return strtol(text, NULL, 10);
}

static int cpu_count(void)
{
    cpu_set_t cpus;
    REQUIRE(sched_getaffinity(0, sizeof cpus, &cpus) == 0);
    return CPU_COUNT(&cpus);
}

/* LETTER FRAMES FILE: each frame adds the letter to the file. */
CASE(spells)
{
    int log = open(arguments[2], O_WRONLY | O_CREAT | O_APPEND, 0600);
    int cpus = cpu_count();
    for (long frames = number(arguments[1]); frames > 0; frames--) {
        REQUIRE(write(log, arguments[0], 1) == 1);
        REQUIRE(cpu_count() == cpus);
        FG_FRAME();
    }
}

static sem_t started;

static _Noreturn void *idle(void *unused)
{
    (void)unused;
    FG_THREAD("helper");
    FG_BEGIN("life");
    sem_post(&started);
    for (;;)
        pause();
}

static _Noreturn void *spin(void *unused)
{
    (void)unused;
    FG_THREAD("helper");
    FG_BEGIN("life");
    sem_post(&started);
    for (;;) {
        FG_SCOPE("poll");
        burn_ms(1);
    }
}

/* FRAMES MS idle|spin: frames that sleep, beside a helper thread. */
CASE(paced)
{
    sem_init(&started, 0, 0);
    pthread_detach(thread_start(strcmp(arguments[2], "spin") == 0 ? spin : idle, NULL));
    sem_wait(&started);
    FG_SCOPE("game");
    for (long frames = number(arguments[0]); frames > 0; frames--) {
        sleep_ms(number(arguments[1]));
        FG_FRAME();
    }
}

static atomic_int helper_cpus;

static _Noreturn void *count_cpus(void *unused)
{
    (void)unused;
    for (;;)
        helper_cpus = cpu_count();
}

/* Hangs if its helper is left on one CPU. */
CASE(helper_counts_cpus)
{
    int cpus = cpu_count();
    pthread_detach(thread_start(count_cpus, NULL));
    for (int frame = 0; frame < 20; frame++) {
        for (helper_cpus = 0; helper_cpus != cpus;)
            sleep_ms(1);
        FG_FRAME();
    }
}

/* FILE play|hang|crash: plays three frames, writes its process id to the file, and then that. */
CASE(announces)
{
    play("tick", 3);
    FILE *file = fopen(arguments[0], "w");
    REQUIRE(file && fprintf(file, "%d\n", getpid()) > 0 && fclose(file) == 0);
    while (strcmp(arguments[1], "play") == 0) {
        sleep_ms(1);
        FG_FRAME();
    }
    fputs("last words\n", stderr);
    if (strcmp(arguments[1], "crash") == 0)
        raise(SIGKILL);
    for (;;)
        pause();
}

/* FILE wait|refuse: a program of which only one copy can run. */
CASE(exclusive)
{
    int lock = open(arguments[0], O_WRONLY | O_CREAT, 0600);
    if (flock(lock, strcmp(arguments[1], "wait") == 0 ? LOCK_EX : LOCK_EX | LOCK_NB) != 0) {
        fputs("already running\n", stderr);
        exit(1);
    }
    play("tick", 5);
}
