#include "runner/ab/order.h"

#include "core/base/random.h"

struct order order_of_pair(uint64_t seed, size_t pair, size_t layout_count)
{
    struct random random = { seed };
    uint64_t lots = 0;
    for (size_t i = 0; i <= pair / 2; i++)
        lots = random_next(&random);
    if (pair % 2)
        lots = ~lots;

    return (struct order){
        .starts_first = lots & 1 ? SIDE_HEAD : SIDE_BASE,
        .goes_first = lots & 2 ? SIDE_HEAD : SIDE_BASE,
        .layout = pair / 2 % layout_count,
    };
}

enum side_name side_opposite(enum side_name side)
{
    return side == SIDE_BASE ? SIDE_HEAD : SIDE_BASE;
}
