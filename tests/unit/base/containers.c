#include "core/base/table.h"
#include "tests/unit/harness/test.h"

TEST(a_table_numbers_keys_in_the_order_first_seen)
{
    struct table table = { 0 };
    for (int pass = 0; pass < 2; pass++)
        for (size_t key = 0; key < 1000; key++)
            CHECK_EQUAL(table_intern(arena, &table, &key, sizeof key), key);

    size_t key = 999;
    size_t number;
    CHECK(table_find(&table, &key, sizeof key, &number) && number == 999);
    key = 1000;
    CHECK(!table_find(&table, &key, sizeof key, &number));
}

TEST(pushed_elements_start_zeroed_and_survive_growth)
{
    size_t *items = NULL;
    size_t count = 0;
    for (size_t i = 0; i < 100; i++)
        *arena_push(arena, items, count) += i;
    for (size_t i = 0; i < 100; i++)
        CHECK_EQUAL(items[i], i);
}
