// The probe from C++: exceptions, templates, threads, and statics that outlive it.
#include "framegate.h"

#include <stdexcept>
#include <string>
#include <thread>

namespace
{

struct Subsystem {
    ~Subsystem()
    {
        FG_SCOPE("shut down");
        FG_COUNTER("late", 1);
        FG_FRAME();
    }
} subsystem;

template <int Depth> void stage()
{
    FG_SCOPE(("stage " + std::to_string(Depth)).c_str());
}

void fail()
{
    FG_SCOPE(__func__);
    throw std::runtime_error("no such asset");
}

} // namespace

int main()
{
    fg_options options = {};
    fg_start(&options);
    for (int frame = 0; frame < 3; frame++) {
        try {
            fail();
        } catch (const std::runtime_error &) {
            stage<1>();
            stage<2>();
        }
        std::thread([] {
            FG_THREAD("worker");
            FG_SCOPE("job");
        }).join();
        FG_FRAME();
    }
}
