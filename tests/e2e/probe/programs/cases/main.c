#include "tests/e2e/probe/programs/cases/cases.h"

#include <stdio.h>
#include <string.h>
#include <time.h>

static struct program *programs;

void program_register(struct program *program)
{
    program->next = programs;
    programs = program;
}

void sleep_ms(long ms)
{
    struct timespec left = { ms / 1000, ms % 1000 * 1000000 };
    while (nanosleep(&left, &left) != 0)
        continue;
}

static double thread_cpu_ms(void)
{
    struct timespec time;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    return (double)time.tv_sec * 1e3 + (double)time.tv_nsec / 1e6;
}

void burn_ms(long ms)
{
    for (double end = thread_cpu_ms() + (double)ms; thread_cpu_ms() < end;)
        continue;
}

pthread_t thread_start(void *(*body)(void *), void *argument)
{
    pthread_t thread;
    REQUIRE(pthread_create(&thread, NULL, body, argument) == 0);
    return thread;
}

void play(const char *block, int frames)
{
    for (int frame = 0; frame < frames; frame++) {
        FG_BEGIN(block);
        FG_END();
        FG_FRAME();
    }
}

int main(int argc, char **argv)
{
    for (const struct program *program = programs; program && argc > 1; program = program->next) {
        if (strcmp(program->name, argv[1]) == 0) {
            program->body(argv + 2);
            return 0;
        }
    }
    fputs("probe-cases: no such case\n", stderr);
    return 2;
}
