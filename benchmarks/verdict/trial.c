#include "benchmarks/verdict/trial.h"

#include "core/stats/estimate.h"
#include "core/stats/sample.h"
#include "runner/ab/ab.h"
#include "runner/ab/distortion.h"
#include "runner/ab/order.h"

#include <math.h>
#include <stdlib.h>

#define TURN_FRAMES 11
#define LEAST_PAIRS_IN_TIME 14

/* A change this many standard errors large shows 19 times in 20, at the gate's risk. */
#define SHOWING_ERRORS 7

struct pairs {
    struct run *base, *head;
    size_t count;
};

struct trial trial_draw(uint64_t seed, const struct noise_sets *noise)
{
    struct trial trial = { .random = { seed } };
    trial.change = (enum change)random_below(&trial.random, CHANGE_COUNT);
    trial.base = program_draw(&trial.random, trial.change);
    trial.head = program_change(&trial.random, trial.base, trial.change);
    trial.host = host_draw(&trial.random, noise);
    trial_find_truth(&trial);
    return trial;
}

/* A change can bring a stall about, as when quicker frames catch up with a loader. A fixed
 * step that falls on other frames is none. */
static bool has_far_longer_frame(struct true_speed base, struct true_speed head, double tick_ms)
{
    for (size_t frame = 1; frame < MIN(base.frame_count, head.frame_count); frame++) {
        double near_ms = base.frames_ms[frame] + tick_ms;
        for (size_t shift = 0; shift <= MIN(MOST_SHIFT, frame - 1); shift++)
            near_ms = fmax(near_ms, base.frames_ms[frame - shift]);
        if (head.frames_ms[frame] > 1.3 * near_ms + 1)
            return true;
    }
    return false;
}

/* The change in the section that fares worse; none without sections. */
static double worst_section_pct(const struct program *program, struct true_speed base,
                                struct true_speed head)
{
    const size_t bounds[] = { MAX(program->warmup_frames, 1), program->second_section,
                              MIN(base.frame_count, head.frame_count) };
    double worst_pct = -INFINITY;
    for (size_t i = 0; program->second_section && i < 2; i++) {
        size_t first = bounds[i], count = bounds[i + 1] - first;
        worst_pct = fmax(worst_pct, 100 * (sample_mean(head.frames_ms + first, count) /
                                               sample_mean(base.frames_ms + first, count) -
                                           1));
    }
    return worst_pct;
}

void trial_divide(struct trial *trial)
{
    program_divide(&trial->random, &trial->base);
    trial->head.second_section = trial->base.second_section;
    for (size_t i = 0; i < 2; i++)
        trial->head.loadings_ms[i] =
            trial->base.loadings_ms[i] * pow(10, 2 * random_unit(&trial->random) - 1);
    trial_find_truth(trial);
}

void trial_find_truth(struct trial *trial)
{
    struct arena scratch = { 0 };
    struct true_speed base = play_true_speed(&scratch, &trial->base);
    struct true_speed head = play_true_speed(&scratch, &trial->head);
    double threshold_pct = policy_default().threshold_pct;
    trial->true_pct = 100 * (head.with_queue_ms / base.with_queue_ms - 1);
    double section_pct = worst_section_pct(&trial->base, base, head);
    if (trial->base.helper != HELPER_QUEUE) /* whose work belongs to no section */
        trial->true_pct = fmax(trial->true_pct, section_pct);
    double most_pct =
        fmax(fmax(trial->true_pct, section_pct), 100 * (head.mean_ms / base.mean_ms - 1));

    /* Longer pauses that add little to the mean may or may not count as new stalls. */
    bool is_little = most_pct <= threshold_pct / 2 &&
                     !has_far_longer_frame(base, head, trial->base.tick_ms) &&
                     trial->change != CHANGE_LONGER_PAUSES;

    /* A planted stall is none if it only takes the place of a wait, as for a loader. */
    double planted_ms = program_stalls_ms(&trial->head) - program_stalls_ms(&trial->base);
    bool adds_stall = change_adds_stall(trial->change);
    bool takes_time = (head.mean_ms - base.mean_ms) * (double)trial->base.frames > planted_ms / 2;
    arena_free(&scratch);
    trial->truth = is_little && !adds_stall ? TRUTH_NOT_SLOWER : TRUTH_NEAR;
    if (trial->true_pct >= 2 * threshold_pct || (adds_stall && takes_time))
        trial->truth = TRUTH_SLOWER;
}

static struct pairs pairs_new(struct arena *arena)
{
    return (struct pairs){ arena_array(arena, struct run, SUBMISSION_MAX_RUNS),
                           arena_array(arena, struct run, SUBMISSION_MAX_RUNS), 0 };
}

static void add_pair(struct arena *arena, struct trial *trial, struct pairs *pairs, bool lockstep)
{
    size_t head_first = order_of_pair(1, pairs->count, 1).goes_first == SIDE_HEAD;
    const struct program *programs[2] = { &trial->base, &trial->base };
    programs[!head_first] = &trial->head;
    uint64_t seeds[2] = { random_next(&trial->random) };
    seeds[1] = random_next(&trial->random);

    struct run runs[2];
    if (lockstep)
        play_lockstep(arena, &trial->host, programs, seeds, order_turns(TURN_FRAMES, pairs->count),
                      runs);
    for (size_t i = 0; !lockstep && i < 2; i++)
        runs[i] = play_alone(arena, &trial->host, programs[i], seeds[i]);
    pairs->base[pairs->count] = runs[head_first];
    pairs->head[pairs->count++] = runs[!head_first];
}

static bool is_distorted(struct arena *arena, struct pairs lockstep, struct pairs solo)
{
    return distortion_of_pairs(arena, (struct run *[]){ NULL, lockstep.base, lockstep.head },
                               lockstep.count, (struct run *[]){ NULL, solo.base, solo.head },
                               solo.count, WARMUP_AUTO);
}

/* Starts both kinds of pairs, and says whether lockstep is to be used. */
static bool try_lockstep(struct arena *arena, struct trial *trial, struct pairs *lockstep,
                         struct pairs *solo)
{
    add_pair(arena, trial, solo, false);
    if (trial->base.record != RECORD_ALL || trial->base.length_spread > 0)
        return false;
    while (lockstep->count < DISTORTED_PAIRS) {
        add_pair(arena, trial, lockstep, true);
        if (!is_distorted(arena, *lockstep, *solo))
            return true;
        add_pair(arena, trial, solo, false);
        if (!is_distorted(arena, *lockstep, *solo))
            return true;
    }
    return false;
}

struct comparison trial_judge(struct arena *arena, struct trial trial,
                              struct comparison_input *input)
{
    struct pairs lockstep = pairs_new(arena), solo = pairs_new(arena);
    bool in_lockstep = try_lockstep(arena, &trial, &lockstep, &solo);
    struct pairs *pairs = in_lockstep ? &lockstep : &solo;
    for (;;) {
        size_t look = compare_next_look(pairs->count);
        if (in_lockstep && trial.noise && pairs->count < compare_next_look(0))
            look = pairs->count / 2 * 2 + 2;
        bool is_last = false;
        while (pairs->count < look && !is_last) {
            add_pair(arena, &trial, pairs, in_lockstep);
            is_last = pairs->count == SUBMISSION_MAX_RUNS ||
                      (pairs->count % 2 == 0 && pairs->count >= LEAST_PAIRS_IN_TIME &&
                       trial.host.now_ms > 1000 * AB_DEFAULT_MAX_TIME_S);
        }
        *input = (struct comparison_input){
            .base = { .runs = pairs->base, .run_count = pairs->count },
            .head = { .runs = pairs->head, .run_count = pairs->count },
            .schedule = in_lockstep ? SCHEDULE_LOCKSTEP : SCHEDULE_INTERLEAVED,
            .policy = policy_default(),
            .sequential = true,
            .noise = in_lockstep ? trial.noise : NULL,
            .base_alone = solo.base,
            .head_alone = solo.head,
            .alone_count = in_lockstep ? solo.count : 0,
            .min_pairs = trial.min_pairs,
        };
        struct comparison comparison;
        struct error err;
        if (!comparison_make(arena, input, &comparison, &err))
            abort();
        if (is_last || !comparison.decision.wants_more_runs)
            return comparison;
    }
}

static double mean_ms(const struct run *run)
{
    double sum_ms = 0;
    for (size_t frame = 0; frame < run->frame_count; frame++)
        sum_ms += run_undelayed_ms(run, frame);
    return sum_ms / (double)run->frame_count;
}

bool trial_can_show(const struct trial *trial, const struct comparison_input *input)
{
    const struct program *base = &trial->base;
    bool work_is_told_apart =
        base->record != RECORD_FRAMES &&
        (base->waits != WAITS_IN_A_BLOCK || (base->record == RECORD_ALL && !base->cap_spins));
    if (base->cap_ms > 0 && !work_is_told_apart)
        return false;
    if (change_adds_stall(trial->change))
        return true;
    if (base->helper == HELPER_QUEUE && base->hides_helper)
        return false;

    /* The same machine again, with nothing to hide the work. */
    struct trial again = *trial;
    again.base.cap_ms = again.head.cap_ms = 0;
    struct arena scratch = { 0 };
    struct pairs pairs = pairs_new(&scratch);
    double changes[SUBMISSION_MAX_RUNS];
    for (size_t i = 0; i < input->head.run_count; i++) {
        add_pair(&scratch, &again, &pairs, input->schedule == SCHEDULE_LOCKSTEP);
        changes[i] = log(mean_ms(&pairs.head[i]) / mean_ms(&pairs.base[i]));
    }
    arena_free(&scratch);
    return log1p(trial->true_pct / 100) >=
           SHOWING_ERRORS * estimate_mean(changes, pairs.count).error;
}
