#include "benchmarks/verdict/host.h"

#include "core/stats/sample.h"

#include <math.h>

#define COLD_FRAMES 16
#define REFILL_FRAMES 3
#define BURST_CYCLE_MS 2000

const char *const host_kind_names[HOST_KIND_COUNT] = { "quiet", "drifting", "bursts", "recorded" };

static bool ends_a_turn(struct turn_plan turns, size_t frame)
{
    return turns.frames > REFILL_FRAMES + 1 &&
           (frame + turns.frames + 1 - turns.first) % turns.frames <= REFILL_FRAMES;
}

void noise_sets_add(struct arena *arena, struct noise_sets *sets, const struct run *base,
                    const struct run *head, size_t pairs)
{
    struct noise_set set = { arena_array(arena, struct noise_pair, pairs), pairs };
    for (size_t i = 0; i < 2 * pairs; i++)
        set.pairs[i / 2].factors[i % 2] = arena_array(arena, double, base->frame_count);

    double *across = arena_array(arena, double, 2 * pairs);
    for (size_t frame = COLD_FRAMES; frame < base->frame_count; frame++) {
        for (size_t i = 0; i < 2 * pairs; i++) {
            const struct run *run = &(i % 2 ? head : base)[i / 2];
            across[i] = ends_a_turn(run->turns, frame) ? NAN : (double)run->frame_ns[frame];
        }
        double usual = sample_median(across, 2 * pairs);
        for (size_t i = 0; i < pairs; i++) {
            struct noise_pair *pair = &set.pairs[i];
            pair->factors[0][pair->count] = across[2 * i] / usual;
            pair->factors[1][pair->count] = across[2 * i + 1] / usual;
            pair->count += !isnan(across[2 * i]);
        }
    }
    *arena_push(arena, sets->items, sets->count) = set;
}

struct host host_draw(struct random *random, const struct noise_sets *sets)
{
    struct host host = { .kind = (enum host_kind)random_below(random, HOST_KIND_COUNT) };
    host.random.state = random_next(random);
    double size = random_unit(random), time = random_unit(random);
    if (host.kind == HOST_DRIFTING) {
        host.drift = 0.01 * pow(15, size);
        host.drift_ms = 5000 * pow(20, time);
    } else if (host.kind == HOST_BURSTS) {
        host.burst_share = 0.05 + 0.5 * time;
        host.delay_share = 0.02 * pow(30, size);
        host.slice_ms = 0.5 + 4 * random_unit(random);
    } else if (host.kind == HOST_RECORDED && sets->count) {
        host.noise = &sets->items[(size_t)(size * (double)sets->count)];
    }
    return host;
}

void host_begin_run(struct host *host)
{
    host->noise_seed = random_next(&host->random);
}

/* Recordings are short, so a run is made of several, each begun anywhere and with its sides
 * either way round. */
static double recorded_slowness(const struct host *host, size_t side, size_t frame)
{
    struct random lots = { host->noise_seed };
    for (;;) {
        const struct noise_pair *pair =
            &host->noise->pairs[random_below(&lots, host->noise->count)];
        size_t swap = random_below(&lots, 2), start = random_below(&lots, pair->count);
        if (frame < pair->count)
            return pair->factors[side ^ swap][(start + frame) % pair->count];
        frame -= pair->count;
    }
}

double host_slowness(struct host *host, size_t side, size_t frame)
{
    if (host->noise)
        return recorded_slowness(host, side, frame);
    if (host->kind != HOST_DRIFTING)
        return 1;
    double kept = exp((host->slowness_at_ms - host->now_ms) / host->drift_ms);
    host->slowness =
        kept * host->slowness + sqrt(1 - kept * kept) * host->drift * random_normal(&host->random);
    host->slowness_at_ms = host->now_ms;
    return exp(host->slowness);
}

static double exponential(struct random *random, double mean)
{
    return -mean * log(random_unit(random));
}

double host_delay_ms(struct host *host, double work_ms)
{
    if (host->kind != HOST_BURSTS)
        return 0;
    while (host->now_ms > host->burst_until_ms) {
        host->in_burst = !host->in_burst;
        double share = host->in_burst ? host->burst_share : 1 - host->burst_share;
        host->burst_until_ms += exponential(&host->random, share * BURST_CYCLE_MS);
    }
    double delay_ms = 0, gap_ms = host->slice_ms / host->delay_share;
    while (host->in_burst && (work_ms -= exponential(&host->random, gap_ms)) > 0)
        delay_ms += exponential(&host->random, host->slice_ms);
    return delay_ms;
}
