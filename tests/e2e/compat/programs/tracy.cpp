/* Two frames of a program that knows only Tracy. */
#include <tracy/Tracy.hpp>
#include <tracy/TracyC.h>
#include <tracy/TracyOpenGL.hpp>

#include <mutex>
#include <thread>

static TracyLockable(std::mutex, lock);
static const char fiber[] = "loader";

static void job(int number)
{
    char name[32];
    snprintf(name, sizeof name, "Worker %d", number);
#ifdef TRACY_ENABLE
    tracy::SetThreadName(name);
#endif
    TracyPlot("bodies", 100.0);
    ZoneScopedC(tracy::Color::SlateBlue3);
    std::lock_guard<LockableBase(std::mutex)> guard(lock);
    LockMark(lock);
    TracyPlot("last job", int64_t(number));
}

static void update()
{
    ZoneScoped;
    ZoneText("ignored", 7);
    TracyGpuZone("ignored");
    {
        ZoneScopedN("task");
        ZoneName("physics and more", 7);
        ZoneTransientN(passing, "made at run time", true);
        ZoneNamedN(off, "inactive", false);
    }
    TracyPlot("bodies", 1.0);
    TracyMessage("loaded and more", 6);
}

int main()
{
    TracyFiberEnter(fiber);
    TracyCZoneN(load, "load", 1);
    TracyFiberLeave;
    for (int frame = 0; frame < 2; frame++) {
        update();
        std::thread(job, frame).join();
        TracyPlot("bodies", int64_t(7));
        FrameMarkNamed("audio");
        if (frame == 1) {
            TracyFiberEnter(fiber);
            TracyCZoneN(last, "last step", 1);
            TracyCZoneEnd(last);
            TracyCZoneEnd(load);
            TracyFiberLeave;
        }
        FrameMarkNamed("audio");
        FrameMark;
    }
}
