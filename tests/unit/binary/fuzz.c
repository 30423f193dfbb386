#include "tests/unit/harness/fuzz.h"
#include "core/base/random.h"
#include "core/binary/binary.h"
#include "core/binary/flags.h"
#include "core/run/identity.h"
#include "tests/unit/binary/samples.h"

#include <string.h>

#define ROUNDS 1500
#define GCC                                                                                        \
    "gcc -O2 -g -frecord-gcc-switches -shared -fPIC -nostdlib -Wl,-z,noseparate-code,-z,norelro "

static bool read_binary(struct arena *arena, struct bytes input, struct error *err)
{
    struct binary binary;
    if (!binary_read(arena, input, &binary, err))
        return false;
    CHECK(binary.libraries.count <= BINARY_MAX_LIBRARIES);
    json_decref(build_to_json(&binary.build));
    return true;
}

/* Most of the harness's changes shift the tables and are refused early, so each input is also read
 * with some words overwritten in place. */
static bool read_with_wild_words(struct arena *arena, struct bytes input, struct error *err)
{
    static const uint32_t wild[] = { 0, 1, 0x7f, 0xffff, 0x7fffffff, 0xfffffff0, 0xffffffff };
    static struct random random = { 5 };
    if (!read_binary(arena, input, err))
        return false;

    uint8_t *copy = memcpy(arena_alloc(arena, input.size, 1), input.data, input.size);
    for (size_t i = 0; i < 8; i++) {
        memcpy(copy + 4 * random_below(&random, input.size / 4),
               &wild[random_below(&random, COUNT(wild))], 4);
        read_binary(arena, (struct bytes){ copy, input.size }, err);
    }
    return true;
}

static void check_survives(struct bytes sample)
{
    CHECK(fuzz(read_with_wild_words, sample, ROUNDS) > 0);
}

TEST(damaged_elf_files_are_read_or_refused)
{
    check_survives(sample_build(arena, GCC "a.c -Wl,--no-as-needed -lm -o a.so", "a.so"));
    check_survives(sample_build(arena,
                                "clang --target=powerpc-linux -O2 -g -grecord-command-line -c a.c "
                                "&& ld.lld -N --build-id -e start a.o",
                                "a.out"));
}

TEST(damaged_pe_files_are_read_or_refused)
{
    check_survives(sample_msvc(arena, 0x10d, "\0UGP"));
    check_survives(sample_build(arena,
                                "clang --target=x86_64-w64-mingw32 -O2 -g -c a.c && "
                                "lld-link /entry:start /subsystem:console /debug:dwarf a.o",
                                "a.exe"));
}

TEST(damaged_pdb_files_are_read_or_refused)
{
    check_survives(sample_build(arena, SAMPLE_PE_COMMAND, "a.pdb"));
}

static bool read_command(struct arena *arena, struct bytes input, struct error *err)
{
    (void)err;
    struct flags flags = { 0 };
    struct build build = { 0 };
    flags_add_line(arena, &flags, arena_copy(arena, input.data, input.size));
    flags_conclude(arena, &flags, &build);
    CHECK(strlen(build.flags) <= 3 * FLAGS_MAX_BYTES);
    return true;
}

TEST(damaged_command_lines_are_read)
{
    static const char line[] =
        "cl.exe /O2 /D \"A=\\\"b c\\\"\" -fsanitize=address,undefined @x -o a";
    fuzz(read_command, (struct bytes){ (const uint8_t *)line, strlen(line) }, ROUNDS);
}
