#include "runner/config/workload.h"
#include "runner/os/files.h"
#include "tests/unit/config/example.h"
#include "tests/unit/harness/test.h"

static void put(struct arena *arena, const char *side, const char *name, const char *text)
{
    struct error err;
    const char *levels = file_join(arena, side, "levels");
    CHECK(folder_make(levels, &err));
    CHECK(file_replace(file_join(arena, levels, name), bytes_of(text), &err));
}

static const char *difference(struct arena *arena, const char *base, const char *head)
{
    struct config config = parsed(arena, SMALLEST "    inputs: levels\n");
    struct caveats caveats = { 0 };
    struct error err;
    if (!config_compare_inputs(arena, config.benchmarks, base, head, &caveats, &err))
        return arena_text(arena, err.message);
    return caveats.count ? caveats.items->code : "";
}

TEST(the_inputs_of_a_config_are_compared_by_name_and_content)
{
    const char *folder = folder_make_temporary(arena, err);
    CHECK(folder);
    const char *base = file_join(arena, folder, "base"), *head = file_join(arena, folder, "head");
    CHECK_CONTAINS(difference(arena, base, head), "neither side has \"levels\"");

    put(arena, base, "city", "towers");
    CHECK_TEXT(difference(arena, base, head), "input_changed");
    put(arena, head, "city", "towers");
    put(arena, head, ".DS_Store", "");
    CHECK_TEXT(difference(arena, base, head), "");
    put(arena, head, "city", "tower");
    CHECK_TEXT(difference(arena, base, head), "input_changed");
    put(arena, head, "city", "towels");
    CHECK_TEXT(difference(arena, base, head), "input_changed");

    put(arena, head, "city", "towers");
    put(arena, base, "cave", "");
    put(arena, head, "forest", "");
    CHECK_TEXT(difference(arena, base, head), "input_changed");
    folder_remove(folder);
}
