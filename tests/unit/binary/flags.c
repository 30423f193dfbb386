#include "core/binary/flags.h"
#include "tests/unit/harness/test.h"

static struct build build_of(struct arena *arena, const char *first, const char *second)
{
    struct flags flags = { 0 };
    struct build build = { 0 };
    flags_add_line(arena, &flags, first);
    if (second)
        flags_add_line(arena, &flags, second);
    flags_conclude(arena, &flags, &build);
    return build;
}

TEST(flags_leave_out_what_differs_between_checkouts)
{
    const char *command = "/usr/bin/clang -O2 -I /a/inc -isystem /a/sys -D NDEBUG -DLOD=2 "
                          "-DSHA=\\\"f00\\\" -Wall -MD -MT a.o -MF a.d -mllvm -inline-threshold=9 "
                          "-fprofile-use=/a/p.profdata -o a.o -c \"/a/my game.c\"";
    struct build build = build_of(arena, command, NULL);
    CHECK_TEXT(build.flags, "-O2 -DNDEBUG -DLOD=2 -mllvm -inline-threshold=9 -fprofile-use");
    CHECK(build.pgo == KNOWN_TRUE && build.lto == KNOWN_FALSE && build.optimised == KNOWN_TRUE);
}

TEST(msvc_commands_cannot_tell_whether_a_profile_was_used)
{
    const char *command = "\"C:\\Program Files\\VC\\CL.exe\" /nologo /O2 /GL -MT /arch:AVX2 "
                          "/IC:\\inc /Foa.obj /c C:\\a.c";
    struct build build = build_of(arena, command, NULL);
    CHECK_TEXT(build.flags, "/O2 /GL -MT /arch:AVX2");
    CHECK(build.lto == KNOWN_TRUE && build.pgo == KNOWN_NOT && build.optimised == KNOWN_TRUE);
}

TEST(msvc_linker_flags_are_read_in_any_case)
{
    CHECK_EQUAL(build_of(arena, "cl /O2 a.c /link /ltcg", NULL).lto, KNOWN_TRUE);
    CHECK_EQUAL(build_of(arena, "cl /O2 a.c /link /UseProfile", NULL).pgo, KNOWN_TRUE);
    CHECK_EQUAL(build_of(arena, "cl a.c /link /LTCG:PGOPTIMIZE", NULL).pgo, KNOWN_TRUE);
    CHECK_EQUAL(build_of(arena, "cl a.c /link /ltcg:pgupdate", NULL).pgo, KNOWN_TRUE);
    struct build training = build_of(arena, "cl a.c /link /LTCG:PGInstrument", NULL);
    CHECK(training.instrumented == KNOWN_TRUE && training.pgo != KNOWN_TRUE);
}

TEST(optimisation_is_known_only_when_whole_commands_agree)
{
    CHECK_EQUAL(build_of(arena, "cc -g a.c", NULL).optimised, KNOWN_FALSE);
    CHECK_EQUAL(build_of(arena, "cc -O2 -O0 a.c", NULL).optimised, KNOWN_FALSE);
    CHECK_EQUAL(build_of(arena, "cc -O0 -O3 a.c", "cc -Os b.c").optimised, KNOWN_TRUE);
    CHECK_EQUAL(build_of(arena, "cc -O2 a.c", "cc b.c").optimised, KNOWN_NOT);
    CHECK_EQUAL(build_of(arena, "cc @flags.rsp a.c", NULL).optimised, KNOWN_NOT);
    CHECK_EQUAL(build_of(arena, "cc @flags.rsp a.c", NULL).lto, KNOWN_NOT);
}
