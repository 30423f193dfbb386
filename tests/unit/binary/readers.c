#include "core/binary/binary.h"
#include "tests/unit/binary/samples.h"

#include <string.h>

static struct binary read_sample(struct arena *arena, struct bytes file)
{
    struct binary binary;
    struct error err;
    if (!binary_read(arena, file, &binary, &err))
        test_fail(__FILE__, __LINE__, "%s", err.message);
    return binary;
}

TEST(msvc_builds_are_told_by_their_objects_and_their_tag)
{
    static const struct {
        uint32_t product;
        char tag[5];
        enum known lto, pgo, instrumented;
    } cases[] = {
        { 0x104, "", KNOWN_FALSE, KNOWN_FALSE, KNOWN_FALSE },
        { 0x105, "GCTL", KNOWN_FALSE, KNOWN_FALSE, KNOWN_FALSE },
        { 0x109, "GCTL", KNOWN_TRUE, KNOWN_FALSE, KNOWN_FALSE },
        { 0x10c, "\0IGP", KNOWN_TRUE, KNOWN_FALSE, KNOWN_TRUE },
        { 0x10e, "\0UGP", KNOWN_TRUE, KNOWN_TRUE, KNOWN_FALSE },
        { 0x109, "OGPS", KNOWN_TRUE, KNOWN_TRUE, KNOWN_FALSE },
        { 0x109, "\0UGP", KNOWN_TRUE, KNOWN_NOT, KNOWN_FALSE },
        { 0x001, "", KNOWN_NOT, KNOWN_NOT, KNOWN_NOT },
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        struct build build =
            read_sample(arena, sample_msvc(arena, cases[i].product, cases[i].tag)).build;
        CHECK_EQUAL(build.lto, cases[i].lto);
        CHECK_EQUAL(build.pgo, cases[i].pgo);
        CHECK_EQUAL(build.instrumented, cases[i].instrumented);
        CHECK_EQUAL(build.optimised, KNOWN_NOT);
        CHECK_TEXT(build.linker, "MSVC 14.44.35228");
    }
}

TEST(a_pe_file_names_its_pdb_as_symbol_servers_do)
{
    struct binary binary = read_sample(arena, sample_msvc(arena, 0x104, "GCTL"));
    CHECK_TEXT(binary.build.build_id, "461DC38B2AFD42A68EA4E57AC40C96A01A");
    CHECK_TEXT(binary.pdb_guid, "461DC38B-2AFD-42A6-8EA4-E57AC40C96A0");
    CHECK_TEXT(binary.pdb_name, "game.pdb");
    CHECK_TEXT(binary.image_id, "0BADCAFE2000");
    CHECK_EQUAL(binary.libraries.count, 1);
    CHECK_TEXT(binary.libraries.items[0], "d3d12.dll");
}

TEST(a_big_endian_elf_file_of_32_bits_is_read)
{
    const char *command = "clang --target=powerpc-linux -Os -g -grecord-command-line -c a.c && "
                          "ld.lld -N --build-id=0x0123456789ab -e start a.o";
    struct build build = read_sample(arena, sample_build(arena, command, "a.out")).build;
    CHECK_TEXT(build.build_id, "0123456789ab");
    CHECK_CONTAINS(build.compiler, "clang version");
    CHECK_CONTAINS(build.flags, "-Os");
    CHECK(build.code_bytes > 0);
}

TEST(an_elf_file_without_sections_still_has_its_build_id)
{
    const char *command = "gcc -shared -fPIC -nostdlib -Wl,--build-id=0xc0ffee00 a.c";
    struct bytes file = sample_build(arena, command, "a.out");
    uint8_t *bare = arena_copy(arena, file.data, file.size);
    memset(bare + 0x28, 0, 8);
    memset(bare + 0x3c, 0, 4);

    struct binary binary = read_sample(arena, (struct bytes){ bare, file.size });
    CHECK_TEXT(binary.build.build_id, "c0ffee00");
    CHECK(binary.has_code && !binary.build.compiler && !binary.libraries.items);
}
