/* Looks after two and four pairs, with remembered noise. `make bench-fewer` has the rates. */
#include "benchmarks/verdict/remembered.h"
#include "tests/unit/harness/test.h"

#include <math.h>

/* A short program with one thread, whose pairs differ by 0.3 points. */
static struct trial steady_trial(struct arena *arena, size_t second_section)
{
    struct trial trial = {
        .base = { .frames = 120,
                  .main_ms = 10,
                  .wave_frames = 1,
                  .step = 1,
                  .helper_step = 1,
                  .frame_noise = 0.01,
                  .run_noise = 0.002,
                  .second_section = second_section },
        .random = { 1 },
        .min_pairs = 2,
    };
    trial.head = trial.base;
    trial_remember(arena, &trial);
    return trial;
}

static struct comparison judged(struct arena *arena, struct trial trial)
{
    struct comparison_input *input = arena_new(arena, struct comparison_input);
    return trial_judge(arena, trial, input);
}

#define CHECK_ENDS(trial, wanted, pairs)                                                           \
    do {                                                                                           \
        struct comparison ended = judged(arena, trial);                                            \
        CHECK_TEXT(verdict_names[ended.decision.verdict], verdict_names[wanted]);                  \
        CHECK_EQUAL(ended.head.runs, pairs);                                                       \
    } while (0)

TEST(remembered_noise_fails_after_two_pairs_and_passes_as_early_as_is_asked)
{
    struct trial trial = steady_trial(arena, 0);
    CHECK_ENDS(trial, VERDICT_PASS, 2);
    trial.min_pairs = 4;
    CHECK_ENDS(trial, VERDICT_PASS, 4);
    trial.min_pairs = 0;
    CHECK_ENDS(trial, VERDICT_PASS, 6);

    program_scale_work(&trial.head, 1.05);
    struct comparison comparison = judged(arena, trial);
    CHECK_EQUAL(comparison.decision.verdict, VERDICT_REGRESSION);
    CHECK_EQUAL(comparison.head.runs, 2);
    CHECK_EQUAL(comparison.remembered_pairs, 18);
    CHECK_TEXT(comparison.decision.culprit.block.path, "update");
    trial.noise = NULL;
    CHECK_ENDS(trial, VERDICT_REGRESSION, 6);
}

TEST(remembered_noise_is_each_sections_own)
{
    struct trial trial = steady_trial(arena, 80);
    CHECK_ENDS(trial, VERDICT_PASS, 2);

    struct trial slower = trial;
    slower.head.step_frame = 80;
    slower.head.step = 1.05;
    struct comparison comparison = judged(arena, slower);
    CHECK_TEXT(comparison.decision.section, "combat");
    CHECK_EQUAL(comparison.head.runs, 2);

    for (size_t i = 0; i < trial.noise->count; i++)
        trial.noise->records[i].parts[2].section = "another";
    CHECK_ENDS(trial, VERDICT_PASS, 6);
}

static double upper_margin(struct arena *arena, const struct comparison_input *input)
{
    struct comparison comparison;
    struct error why;
    CHECK(comparison_make(arena, input, &comparison, &why));
    return comparison.metrics[METRIC_MEAN].percent.high -
           comparison.metrics[METRIC_MEAN].percent.change;
}

TEST(own_frames_widen_remembered_noise_and_never_narrow_it)
{
    struct trial trial = steady_trial(arena, 0);
    struct comparison_input input;
    trial.base.frame_noise = trial.head.frame_noise = 0;
    trial.base.run_noise = trial.head.run_noise = 0;
    trial_judge(arena, trial, &input);
    double smooth = upper_margin(arena, &input);
    CHECK(smooth > 0.3);

    /* Each pair has the same mean as before, but spends it in another half of its run. */
    struct run head[] = { input.head.runs[0], input.head.runs[1] };
    for (size_t pair = 0; pair < 2; pair++) {
        size_t count = head[pair].frame_count;
        int64_t *ns = arena_copy(arena, head[pair].frame_ns, count * sizeof *ns);
        for (size_t frame = 0; frame < count; frame++)
            ns[frame] += (2 * frame < count) == pair ? 500000 : -500000;
        head[pair].frame_ns = ns;
    }
    input.head.runs = head;
    CHECK(upper_margin(arena, &input) > 3 * smooth);
}

TEST(one_run_unlike_the_others_keeps_remembered_noise_from_deciding)
{
    struct trial trial = steady_trial(arena, 0);
    struct comparison_input input;
    trial_judge(arena, trial, &input);
    struct program stalling = trial.head, slow = trial.head;
    stalling.stalls[stalling.stall_count++] = (struct planted_stall){ 60, 1, 11, 1 };
    program_scale_work(&slow, 1.04);

    const struct program *unlike[] = { &stalling, &slow };
    for (size_t i = 0; i < 2 * COUNT(unlike); i++) {
        struct comparison_input edited = input;
        struct run runs[2], head[] = { input.head.runs[0], input.head.runs[1] };
        play_lockstep(arena, &trial.host, (const struct program *[]){ &trial.base, unlike[i / 2] },
                      (uint64_t[]){ 1, 2 }, head[1].turns, runs);
        if (i % 2) {
            head[1] = runs[1];
            edited.head.runs = head;
        } else {
            runs[1] = play_alone(arena, &trial.host, unlike[i / 2], 2);
            edited.head_alone = &runs[1];
        }
        struct comparison comparison;
        CHECK(comparison_make(arena, &edited, &comparison, err));
        CHECK_EQUAL(comparison.decision.verdict, VERDICT_INCONCLUSIVE);
        CHECK(comparison.decision.wants_more_runs);
    }
}

TEST(remembered_noise_is_read_back_unless_it_is_damaged_old_or_of_other_runs)
{
    const struct noise *noise = steady_trial(arena, 0).noise;
    struct noise read;
    json_t *document = noise_to_json(noise);
    CHECK(noise_from_json(arena, document, &read, err));
    CHECK(fabs(read.records[2].parts->spread.metrics[METRIC_MEAN] -
               noise->records[2].parts->spread.metrics[METRIC_MEAN]) < 1e-9);
    CHECK(!noise_of_run(&read, &(struct run){ .frame_count = 121 }));
    noise_expire(&read, 29 * 24 * 3600);
    CHECK_EQUAL(read.count, 3);
    noise_expire(&read, 31 * 24 * 3600);
    CHECK_EQUAL(read.count, 0);

    json_object_del(json_array_get(json_object_get(document, "records"), 1), "pairs");
    CHECK(!noise_from_json(arena, document, &read, err));
    CHECK_TEXT(err->message,
               "record 2 lacks a figure, has one out of range, or is of other runs than the first");
    json_decref(document);
}
