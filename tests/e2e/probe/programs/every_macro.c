/* Valid as C and as C++. Its variables have no use but the probe's. Exits with the number of
 * arguments that were evaluated. */
#include "framegate.h"

static int evaluated;

static int count(int value)
{
    evaluated++;
    return value;
}

static void frame(const char *name, const char *role, int draws)
{
    const unsigned char pixels[] = { 1, 2, 3 };
    FG_THREAD(role);
    FG_SCOPE("frame");
    FG_SCOPE(name);
    if (draws > 0)
        FG_BEGIN("draw");
    else
        FG_BEGIN_WAIT("idle");
    FG_END();
    FG_COUNTER("draws", count(draws));
    FG_LOG(name);
    FG_CHECKSUM(pixels, sizeof pixels);
}

int main(void)
{
    FG_LOADING("level");
    FG_SECTION("play");
    frame("scene", "game", 1);
    FG_FRAME();
    fg_stop();
    return evaluated;
}
