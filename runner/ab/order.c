#include "runner/ab/order.h"

#include "core/base/random.h"

#include <math.h>

/* Each pair's turns end this share of a turn later than the last pair's. That is the golden ratio,
 * which spreads any number of pairs evenly. */
#define SHIFT_SHARE 0.382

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

struct turn_plan order_turns(size_t frames, size_t pair)
{
    size_t shift = (size_t)round(SHIFT_SHARE * (double)frames) * pair % frames;
    return (struct turn_plan){ frames == 1 ? 1 : 2 + shift, frames };
}

enum side_name side_opposite(enum side_name side)
{
    return side == SIDE_BASE ? SIDE_HEAD : SIDE_BASE;
}
