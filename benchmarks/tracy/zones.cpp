/* The tree of benchmarks/probe, in Tracy's macros. It prints its whole CPU time for a zone, in ns.
 */
#include <tracy/Tracy.hpp>
#include <tracy/TracyC.h>

#include <cstdio>
#include <cstdlib>
#include <ctime>
#include <unistd.h>

#ifdef C_ZONES
#define ZONE(name, inside)                                                                         \
    {                                                                                              \
        TracyCZoneN(zone, name, 1);                                                                \
        inside;                                                                                    \
        TracyCZoneEnd(zone);                                                                       \
    }
#else
#define ZONE(name, inside)                                                                         \
    {                                                                                              \
        ZoneScopedN(name);                                                                         \
        inside;                                                                                    \
    }
#endif

#define LEVEL(function, inside)                                                                    \
    __attribute__((noinline)) static void function()                                               \
    {                                                                                              \
        ZONE("animation", inside)                                                                  \
        ZONE("audio", inside)                                                                      \
        ZONE("culling", inside)                                                                    \
        ZONE("particles", inside)                                                                  \
        ZONE("physics", inside)                                                                    \
        ZONE("scripts", inside)                                                                    \
        ZONE("shadows", inside)                                                                    \
    }

LEVEL(inner, (void)0)
LEVEL(middle, inner())
LEVEL(tree, middle())

int main()
{
    const int frames = 500, trees = 25, zones = 7 + 49 + 343;
    while (!TracyIsConnected)
        usleep(1000);
    usleep(500000);

    /* The pauses let a thread that sends the zones away keep up. Each costs some CPU time. */
    std::clock_t start = std::clock();
    for (int frame = 0; frame < frames; frame++) {
        for (int i = 0; i < trees; i++)
            tree();
        FrameMark;
        if (frame % 10 == 9)
            usleep(20000);
    }
    usleep(200000);
    std::printf("%.1f\n",
                double(std::clock() - start) / CLOCKS_PER_SEC * 1e9 / frames / trees / zones);
}
