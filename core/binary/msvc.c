/* Microsoft's linker leaves two undocumented records. The Rich header counts the objects that each
 * tool contributed, and the POGO entry's tag names the kind of link. Neither is enough alone: a
 * file can be tagged LTCG without one /GL object in it. */
#include "core/binary/readers.h"

#include <inttypes.h>

#define RICH_END 0x68636952   /* "Rich" */
#define RICH_START 0x536e6144 /* "DanS" */
#define MAX_STUB_BYTES 65536

/* The tools of Visual Studio 2015 and later. */
enum product {
    PRODUCT_LINKER = 0x102,
    PRODUCT_C = 0x104,
    PRODUCT_CPP = 0x105,
    PRODUCT_LTCG_C = 0x108,
    PRODUCT_LTCG_CPP = 0x109,
    PRODUCT_INSTRUMENTED_C = 0x10b,
    PRODUCT_INSTRUMENTED_CPP = 0x10c,
    PRODUCT_PGO_C = 0x10d,
    PRODUCT_PGO_CPP = 0x10e,
};

/* Pairs of words, each masked with the key: the tool and its build, then a count. */
struct rich {
    struct view entries;
    uint64_t key;
};

static struct rich find_rich(struct view stub)
{
    size_t limit = MIN(stub.size, MAX_STUB_BYTES);
    size_t end = 0;
    while (end < limit && view_number(stub, end, 4) != RICH_END)
        end += 4;

    uint64_t key = view_number(stub, end + 4, 4);
    for (size_t at = end; end < limit && at >= 16; at -= 8)
        if ((view_number(stub, at - 16, 4) ^ key) == RICH_START)
            return (struct rich){ view_part(stub, at, end - at), key };
    return (struct rich){ 0 };
}

/* The newest build among the tools from `first` to `last`, or 0 if none contributed. */
static uint64_t newest_build(struct rich rich, enum product first, enum product last)
{
    uint64_t newest = 0;
    for (struct view next = rich.entries; next.size; next = view_from(next, 8)) {
        uint64_t tool = view_number(next, 0, 4) ^ rich.key;
        if (tool >> 16 >= first && tool >> 16 <= last)
            newest = MAX(newest, tool & 0xffff);
    }
    return newest;
}

/* Tags are little-endian words, so they are spelt backwards. */
static bool is_tagged(struct view pogo, const char *backwards)
{
    return view_starts_with(pogo, backwards, 4);
}

static enum known if_agreed(bool by_objects, bool by_tag)
{
    if (by_objects != by_tag)
        return KNOWN_NOT;
    return by_objects ? KNOWN_TRUE : KNOWN_FALSE;
}

void msvc_read(struct evidence *evidence, struct view stub, const char *linker_version,
               struct view pogo)
{
    struct build *build = &evidence->binary->build;
    struct rich rich = find_rich(stub);
    if (rich.entries.size == 0)
        return;
    uint64_t linker = newest_build(rich, PRODUCT_LINKER, PRODUCT_LINKER);
    if (!linker) {
        build->linker = arena_printf(evidence->arena, "MSVC %s", linker_version);
        return;
    }
    build->linker = arena_printf(evidence->arena, "MSVC %s.%" PRIu64, linker_version, linker);

    /* Another compiler's objects are not counted, and the runtime's have an older build. */
    if (newest_build(rich, PRODUCT_C, PRODUCT_PGO_CPP) != linker)
        return;
    build->compiler = build->linker;

    bool has_pgo = newest_build(rich, PRODUCT_PGO_C, PRODUCT_PGO_CPP);
    bool has_counters = newest_build(rich, PRODUCT_INSTRUMENTED_C, PRODUCT_INSTRUMENTED_CPP);
    bool has_ltcg = newest_build(rich, PRODUCT_LTCG_C, PRODUCT_LTCG_CPP) || has_pgo || has_counters;
    bool sampled = is_tagged(pogo, "OGPS");

    build->lto = has_ltcg ? KNOWN_TRUE : KNOWN_FALSE;
    build->pgo = if_agreed(has_pgo || (sampled && has_ltcg),
                           is_tagged(pogo, "\0UGP") || is_tagged(pogo, "\0OGP") || sampled);
    if (build->instrumented == KNOWN_NOT)
        build->instrumented = if_agreed(has_counters, is_tagged(pogo, "\0IGP"));
}
