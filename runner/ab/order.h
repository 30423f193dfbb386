/* Who goes first in each pair, and which binaries it runs. */
#ifndef RUNNER_AB_ORDER_H
#define RUNNER_AB_ORDER_H

#include "core/run/run.h"

struct order {
    enum side_name starts_first, goes_first;
    size_t layout;
};

/* Pairs count from 0 and come in twos. The first of the two draws its orders by lot, so that no
 * rhythm of the machine can fall in with them, and the second has the opposite ones. Both run the
 * same layout, so no layout is favoured by an order. */
struct order order_of_pair(uint64_t seed, size_t pair, size_t layout_count);

/* Turns of that many frames, whose ends fall on other frames in each pair. */
struct turn_plan order_turns(size_t frames, size_t pair);

enum side_name side_opposite(enum side_name side);

#endif
