#include "core/run/path.h"
#include "core/run/run.h"
#include "tests/unit/harness/test.h"

#include <string.h>

TEST(slashes_in_a_name_are_escaped_and_do_not_nest)
{
    const char *path = path_join(arena, path_join(arena, NULL, "io\\"), "load a/b");
    CHECK_TEXT(path, "io\\\\/load a\\/b");
    CHECK_TEXT(path_leaf(path), "load a\\/b");
    CHECK_TEXT(path_parent(arena, path), "io\\\\");
    CHECK(!path_parent(arena, "a\\/b"));
    CHECK(path_check(path, err));
}

TEST(malformed_and_oversized_paths_are_refused_by_name)
{
    CHECK(!path_check("a//b", err));
    CHECK_CONTAINS(err->message, "empty name");
    CHECK(!path_check("a\\", err));
    CHECK_CONTAINS(err->message, "stray \\");

    const char *deep = NULL;
    for (int depth = 0; depth < RUN_MAX_DEPTH; depth++)
        deep = path_join(arena, deep, "x");
    CHECK(path_check(deep, err));
    CHECK(!path_check(path_join(arena, deep, "x"), err));
    CHECK_CONTAINS(err->message, "deeper than the limit of 256");

    char *name = memset(arena_alloc(arena, RUN_MAX_NAME_BYTES + 2, 1), 'n', RUN_MAX_NAME_BYTES + 1);
    CHECK(path_check(name + 1, err));
    CHECK(!path_check(name, err));
    CHECK_CONTAINS(err->message, "limit of 4096 bytes");
}

TEST(main_comes_first_and_children_follow_their_parent)
{
    const char *ordered[][2] = {
        { "main", "draw" },    { "main", "draw/sky" }, { "main", "draw ui" },
        { "main", "draw\\/" }, { "audio", "mix" },     { "worker", "draw" },
    };
    for (size_t a = 0; a < COUNT(ordered); a++) {
        for (size_t b = 0; b < COUNT(ordered); b++) {
            int order = block_order(ordered[a][0], ordered[a][1], ordered[b][0], ordered[b][1]);
            CHECK_EQUAL((order > 0) - (order < 0), (a > b) - (a < b));
        }
    }
}

TEST(a_block_key_is_the_start_of_a_sha256)
{
    /* printf 'main\0update/physics' | sha256sum */
    CHECK(block_key("main", "update/physics") == 0xb543e32134df2db8);
}
