#include "tests/unit/binary/samples.h"

#include "runner/os/files.h"
#include "runner/os/process.h"

#include <string.h>

struct bytes sample_build(struct arena *arena, const char *command, const char *product)
{
    static const char source[] = "int frames;\nint start(void) { return ++frames; }\n";
    struct error err = { 0 };
    const char *folder = folder_make_temporary(arena, &err);
    CHECK(folder);

    struct launch launch = { .shell = command, .folder = folder };
    struct outcome outcome = { .tail = "" };
    struct bytes contents = { (const uint8_t *)source, strlen(source) };
    bool ran = file_create(file_join(arena, folder, "a.c"), contents, &err) &&
               process_run(arena, &launch, 120, &outcome, &err);
    FILE *file = ran ? file_open(file_join(arena, folder, product), &err) : NULL;
    bool made = file && file_contents(arena, file, 1 << 20, &contents, &err);
    if (file)
        fclose(file);
    folder_remove(folder);
    if (!made)
        test_fail(__FILE__, __LINE__, "%s\n%s", err.message, outcome.tail);
    return contents;
}

static void put(uint8_t *file, size_t offset, const uint32_t *words, size_t count)
{
    for (size_t i = 0; i < 4 * count; i++)
        file[offset + i] = (uint8_t)(words[i / 4] >> i % 4 * 8);
}
#define PUT(offset, ...)                                                                           \
    put(file, offset, (uint32_t[]){ __VA_ARGS__ }, COUNT(((uint32_t[]){ __VA_ARGS__ })))

struct bytes sample_msvc(struct arena *arena, uint32_t product, const char *tag)
{
    enum {
        HEADER = 0x80,
        OPTIONAL = HEADER + 24,
        SECTION = OPTIONAL + 240,
        DATA = 0x200
    };
    enum {
        ADDRESS = 0x1000,
        DATA_BYTES = 0x100,
        BUILD = 35228,
        KEY = 0x1badf00d
    };
    uint8_t *file = arena_array(arena, uint8_t, DATA + DATA_BYTES);

    PUT(0, 0x5a4d);
    PUT(0x3c, HEADER);
    PUT(0x40, 0x536e6144 ^ KEY, KEY, KEY, KEY);
    PUT(0x50, (product << 16 | BUILD) ^ KEY, 9 ^ KEY, (0x102 << 16 | BUILD) ^ KEY, 1 ^ KEY);
    PUT(0x60, 0x68636952, KEY);

    PUT(HEADER, 0x4550, 1 << 16 | 0x8664, 0x0badcafe, 0, 0, 240);
    PUT(OPTIONAL, 44 << 24 | 14 << 16 | 0x20b);
    PUT(OPTIONAL + 56, 0x2000);
    PUT(OPTIONAL + 112 + 8 * 1, ADDRESS + 0x80, 40);
    PUT(OPTIONAL + 112 + 8 * 6, ADDRESS, 56);
    PUT(SECTION + 8, DATA_BYTES, ADDRESS, DATA_BYTES, DATA, 0, 0, 0, 0x60000020);

    PUT(DATA + 12, 2, 40, 0, DATA + 0x40);
    PUT(DATA + 28 + 12, 13, 4, 0, DATA + 0x70);
    PUT(DATA + 0x40, 0x53445352, 0x461dc38b, 0x42a62afd, 0x7ae5a48e, 0xa0960cc4, 26);
    memcpy(file + DATA + 0x58, "C:\\out\\game.pdb", 16);
    memcpy(file + DATA + 0x70, tag, 4);
    PUT(DATA + 0x80 + 12, ADDRESS + 0xc0);
    memcpy(file + DATA + 0xc0, "d3d12.dll", 10);
    return (struct bytes){ file, DATA + DATA_BYTES };
}
