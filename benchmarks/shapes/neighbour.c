/* Another job on the machine, which wakes often. Usage: neighbour SEED. It ends with its parent. */
#include <math.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

#define MEAN_SPIN_US 700
#define MEAN_SLEEP_US 2000

static double now_us(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e6 + (double)now.tv_nsec / 1e3;
}

static double exponential(double mean)
{
    return -mean * log(1 - drand48());
}

int main(int argc, char **argv)
{
    srand48(argc > 1 ? strtol(argv[1], NULL, 10) : 0);
    for (pid_t parent = getppid(); getppid() == parent;) {
        double end_us = now_us() + exponential(MEAN_SPIN_US);
        while (now_us() < end_us)
            continue;
        usleep((useconds_t)exponential(MEAN_SLEEP_US));
    }
}
