#include "runner/ab/order.h"
#include "tests/unit/harness/test.h"

TEST(every_two_pairs_balance_both_orders_on_one_layout)
{
    for (uint64_t seed = 1; seed <= 20; seed++) {
        size_t layouts = 1 + seed % 5;
        for (size_t pair = 0; pair < SUBMISSION_MAX_RUNS; pair += 2) {
            struct order first = order_of_pair(seed, pair, layouts);
            struct order second = order_of_pair(seed, pair + 1, layouts);
            CHECK_EQUAL(second.starts_first, side_opposite(first.starts_first));
            CHECK_EQUAL(second.goes_first, side_opposite(first.goes_first));
            CHECK_EQUAL(second.layout, first.layout);
            CHECK_EQUAL(order_of_pair(seed, pair + 2, layouts).layout,
                        (first.layout + 1) % layouts);
        }
    }
}

TEST(start_order_and_turn_order_are_drawn_apart)
{
    size_t seen[SIDE_COUNT][SIDE_COUNT] = { 0 };
    for (size_t pair = 0; pair < SUBMISSION_MAX_RUNS; pair += 2) {
        struct order order = order_of_pair(7, pair, 1);
        seen[order.starts_first][order.goes_first]++;
    }
    for (enum side_name starts = SIDE_BASE; starts <= SIDE_HEAD; starts++)
        for (enum side_name goes = SIDE_BASE; goes <= SIDE_HEAD; goes++)
            CHECK_NEAR((double)seen[starts][goes], 25, 15);
}
