/* Calls whose form differs between the versions of Tracy. Only the zones named "on" are active. */
#include <tracy/Tracy.hpp>
#include <tracy/TracyC.h>

#include <initializer_list>

static const tracy::SourceLocationData on = { "on", "f", "a.cpp", 1, 0 };
static const tracy::SourceLocationData off = { "off", "f", "a.cpp", 2, 0 };

template <class... Arguments> static void zone(Arguments... arguments)
{
    tracy::ScopedZone made(arguments...);
}

template <class... Rest> static void transient(const char *name, Rest... rest)
{
    zone(1u, "a.cpp", size_t(5), "f", size_t(1), name, strlen(name), rest...);
}

int main()
{
    const uint32_t colour = 0;
    const int depth = 0;
    zone(&on);
    zone(&on, depth);
    zone(&on, depth, true);
    zone(&off, false);
    zone(&off, 8, false);

    transient("on");
    transient("on", true);
    transient("on", depth);
    transient("on", colour, depth);
    transient("on", colour, depth, true);
    transient("on", depth, true);
    transient("off", false);
    transient("off", 8, false);
    transient("off", colour, false);
    transient("off", colour, 8, false);

    for (uint64_t at : { ___tracy_alloc_srcloc(1, "a.cpp", 5, "on", 2),
                         ___tracy_alloc_srcloc(1, "a.cpp", 5, "on", 2, colour),
                         ___tracy_alloc_srcloc_name(1, "a.cpp", 5, "f", 1, "on", 2) }) {
        TracyCZoneCtx made = ___tracy_emit_zone_begin_alloc(at, 1);
        ___tracy_emit_zone_text(made, "text", 4);
        ___tracy_emit_zone_end(made);
    }

    /* clang-format off */
    TracyCMessageL("no semicolon")
    TracyCAlloc(&on, 1)
    if (depth) TracyCFree(&on); else TracyCMessage("one", 3);
    if (depth) TracyMessageL("never"); else ___tracy_emit_messageL("direct", 0);
    /* clang-format on */
    FrameMark;
}
