#include "runner/ab/distortion.h"
#include "core/run/builder.h"
#include "core/run/range.h"
#include "tests/unit/harness/test.h"

#define FRAMES 20

struct sketch {
    double frame_ms;
    uint32_t calls;     /* of a block, in each frame */
    double block_share; /* of the frame */
    const char *thread, *checksum;
};

static struct run make_run(struct arena *arena, struct sketch sketch)
{
    struct error err;
    struct run run = { .checksum = sketch.checksum };
    struct builder *builder = builder_new();
    int64_t frame_ns = (int64_t)(sketch.frame_ms * NS_PER_MS);
    int64_t block_ns = (int64_t)(sketch.block_share * (double)frame_ns);
    size_t block;
    CHECK(builder_block(builder, sketch.thread ? sketch.thread : MAIN_THREAD, "step", false, &block,
                        &err));
    for (uint32_t frame = 0; frame < FRAMES; frame++) {
        struct cell cell = { frame, .calls = MAX(sketch.calls, 1), block_ns, block_ns };
        CHECK(builder_cell(builder, block, cell, &err) &&
              builder_frame(builder, frame_ns, -1, &err));
    }
    CHECK(builder_finish(builder, arena, &run, &err));
    builder_free(builder);
    return run;
}

/* Of one pair, whose sides are alike. */
static const char *find_in_run(struct arena *arena, struct run *lockstep, struct run *solo,
                               size_t solo_count)
{
    return distortion_of_pairs(arena, (struct run *[]){ NULL, lockstep, lockstep }, 1,
                               (struct run *[]){ NULL, solo, solo }, solo_count, WARMUP_AUTO);
}

static const char *find(struct arena *arena, struct sketch lockstep, struct sketch first_solo,
                        struct sketch second_solo)
{
    struct run solo[] = { make_run(arena, first_solo), make_run(arena, second_solo) };
    struct run run = make_run(arena, lockstep);
    return find_in_run(arena, &run, solo, COUNT(solo));
}

static struct sketch frames_of(double ms)
{
    return (struct sketch){ .frame_ms = ms };
}

TEST(frames_that_lockstep_halves_are_a_distortion)
{
    CHECK_CONTAINS(find(arena, frames_of(8), frames_of(16), frames_of(17)), "paces itself");
}

TEST(one_quick_solo_run_shows_that_the_slow_one_was_noise)
{
    CHECK(!find(arena, frames_of(8), frames_of(16), frames_of(9)));
}

TEST(shared_caches_may_lengthen_frames_but_not_without_bound)
{
    CHECK(!find(arena, frames_of(16), frames_of(8), frames_of(8)));
    CHECK(!find(arena, frames_of(0.2), frames_of(0.01), frames_of(0.01)));
    CHECK_CONTAINS(find(arena, frames_of(40), frames_of(8), frames_of(8)),
                   "follows the wall clock");
}

TEST(more_steps_in_lockstep_matter_only_in_real_work_of_the_main_thread)
{
    struct sketch solo = { .frame_ms = 8, .calls = 2, .block_share = 0.5 };
    struct sketch lockstep = { .frame_ms = 8, .calls = 4, .block_share = 0.5 };
    CHECK_CONTAINS(find(arena, lockstep, solo, solo),
                   "step 80 times in lockstep and 40 times alone");

    lockstep.block_share = 0.01;
    CHECK(!find(arena, lockstep, solo, solo));

    lockstep.block_share = 0.5;
    lockstep.thread = solo.thread = "worker";
    CHECK(!find(arena, lockstep, solo, solo));
}

TEST(other_output_in_lockstep_matters_only_if_solo_runs_agree)
{
    struct sketch a = { .frame_ms = 8, .checksum = "a" };
    struct sketch b = { .frame_ms = 8, .checksum = "b" };
    struct sketch c = { .frame_ms = 8, .checksum = "c" };
    CHECK_CONTAINS(find(arena, c, a, a), "checksum");
    CHECK(!find(arena, c, a, b));
    CHECK(!find(arena, a, a, a));
}

/* A run that sleeps for `ms` in every `step`-th frame, and otherwise works for 2 ms. */
static struct run sleeping(struct arena *arena, size_t step, double ms)
{
    enum {
        LENGTH = 1000
    };
    int64_t *frame_ns = arena_array(arena, int64_t, LENGTH),
            *cpu_ns = arena_array(arena, int64_t, LENGTH);
    for (size_t frame = 0; frame < LENGTH; frame++) {
        cpu_ns[frame] = 2000000;
        frame_ns[frame] =
            cpu_ns[frame] + (frame % step == step - 1 ? (int64_t)(ms * NS_PER_MS) : 0);
    }
    return (struct run){ .frame_count = LENGTH, .frame_ns = frame_ns, .main_cpu_ns = cpu_ns };
}

TEST(lockstep_may_hide_neither_waiting_in_total_nor_a_single_stall_nor_a_queue)
{
    struct run never = sleeping(arena, 1, 0), queued = never;
    queued.shutdown_ns = 100000000;
    struct run solos[] = { sleeping(arena, 25, 1.5), sleeping(arena, 700, 10), queued };
    for (struct run *solo = solos; solo < solos + COUNT(solos); solo++) {
        CHECK_CONTAINS(find_in_run(arena, &never, solo, 1), "waits less in lockstep");
        CHECK(!find_in_run(arena, solo, solo, 1));
        CHECK(!find_in_run(arena, &never, (struct run[]){ *solo, never }, 2));
    }
}

struct rhythm {
    double work_ms, asleep_ms, others_ms;
    double delay_ms; /* before the thread gets a core again */
};

/* A run whose frames are all alike, with their sleep in a block that is marked as a wait. */
static struct run with_rhythm(struct arena *arena, struct rhythm rhythm)
{
    enum {
        LENGTH = 110
    };
    struct error err;
    struct run run = { 0 };
    struct builder *builder = builder_new();
    int64_t *main_cpu_ns = arena_array(arena, int64_t, LENGTH),
            *delay_ns = arena_array(arena, int64_t, LENGTH);
    int64_t wait_ns = (int64_t)((rhythm.asleep_ms + rhythm.delay_ms) * NS_PER_MS);
    size_t block;
    CHECK(builder_block(builder, MAIN_THREAD, "wait", true, &block, &err));
    for (uint32_t frame = 0; frame < LENGTH; frame++) {
        main_cpu_ns[frame] = (int64_t)(rhythm.work_ms * NS_PER_MS);
        delay_ns[frame] = (int64_t)(rhythm.delay_ms * NS_PER_MS);
        CHECK(builder_cell(builder, block, cell_of_call(frame, wait_ns), &err) &&
              builder_frame(builder, main_cpu_ns[frame] + wait_ns,
                            main_cpu_ns[frame] + (int64_t)(rhythm.others_ms * NS_PER_MS), &err));
    }
    CHECK(builder_finish(builder, arena, &run, &err));
    builder_free(builder);
    run.main_cpu_ns = main_cpu_ns;
    run.delay_ns = delay_ns;
    return run;
}

static const char *find_in_rhythm(struct arena *arena, struct rhythm lockstep, struct rhythm alone)
{
    struct run run = with_rhythm(arena, lockstep), solo = with_rhythm(arena, alone);
    return find_in_run(arena, &run, &solo, 1);
}

TEST(slower_work_beside_as_long_a_wait_hides_nothing)
{
    struct rhythm alone = { .work_ms = 4, .asleep_ms = 4 };
    CHECK(!find_in_rhythm(arena, (struct rhythm){ .work_ms = 5, .asleep_ms = 4 }, alone));
    CHECK_CONTAINS(find_in_rhythm(arena, (struct rhythm){ .work_ms = 5, .asleep_ms = 3.8 }, alone),
                   "waits less in lockstep than alone (43.2% of its time against 50.0%)");
}

TEST(a_wait_for_other_threads_follows_the_machine_and_makes_up_for_no_hidden_one)
{
    /* Of the sleep, 1 ms is for a disk. */
    struct rhythm alone = { .work_ms = 4, .asleep_ms = 5, .others_ms = 4 };
    struct rhythm quicker = { .work_ms = 3.2, .asleep_ms = 4.2, .others_ms = 3.2 };
    struct rhythm slower_without_disk = { .work_ms = 5, .asleep_ms = 5, .others_ms = 5 };
    CHECK(!find_in_rhythm(arena, quicker, alone));
    CHECK_CONTAINS(find_in_rhythm(arena, slower_without_disk, alone), "waits less in lockstep");
}

TEST(the_delay_of_a_thread_that_wakes_is_no_part_of_its_wait)
{
    struct rhythm quiet = { .work_ms = 0.05, .asleep_ms = 2 }, busy = quiet;
    busy.delay_ms = 0.5;
    CHECK(!find_in_rhythm(arena, quiet, busy));
}

/* A program that a GPU limits, in a scene that gets heavier. In lockstep the last frame of a turn
 * drains the queue, and the next two do not wait. Frame 69 is one of those. */
static struct run limited_by_gpu(struct arena *arena, struct turn_plan turns, double stall_ms)
{
    struct run run = sleeping(arena, 1, 0);
    int64_t *frame_ns = arena_array(arena, int64_t, run.frame_count);
    for (size_t frame = 0; frame < run.frame_count; frame++) {
        size_t place = turns.frames ? (frame + turns.frames - turns.first) % turns.frames : 2;
        double ms = (frame < 700 ? 6 : 14) * (place < 2 ? 0 : place + 1 == turns.frames ? 3 : 1);
        frame_ns[frame] =
            run.frame_ns[frame] + (int64_t)((ms + (frame == 69 ? stall_ms : 0)) * NS_PER_MS);
    }
    run.frame_ns = frame_ns;
    run.turns = turns;
    return run;
}

TEST(frames_that_refill_a_pipeline_hide_no_stall_unless_there_is_one)
{
    const struct turn_plan alone = { 0 };
    struct run lockstep = limited_by_gpu(arena, (struct turn_plan){ 2, 11 }, 0);
    struct run steady = limited_by_gpu(arena, alone, 0), stalls = limited_by_gpu(arena, alone, 10);
    CHECK(!find_in_run(arena, &lockstep, &steady, 1));
    CHECK_CONTAINS(find_in_run(arena, &lockstep, &stalls, 1), "ms, at frame 69)");
}

TEST(every_pair_must_show_the_same_sign_but_on_either_side)
{
    struct run usual = sleeping(arena, 1, 8), hurried = sleeping(arena, 1, 0);
    usual.shutdown_ns = hurried.shutdown_ns = 500000000;
    struct run drained = usual;
    drained.shutdown_ns = 0;

    struct run base[] = { hurried, usual }, head[] = { usual, hurried };
    struct run *lockstep[] = { NULL, base, head }, *solo[] = { NULL, &usual, &usual };
    CHECK_CONTAINS(distortion_of_pairs(arena, lockstep, 2, solo, 1, 0),
                   "head has frames of 2.00 ms");
    head[1] = drained;
    CHECK(!distortion_of_pairs(arena, lockstep, 2, solo, 1, 0));
    base[0] = drained;
    CHECK_CONTAINS(distortion_of_pairs(arena, lockstep, 2, solo, 1, 0), "after its last frame");
}

TEST(a_wait_that_lockstep_hides_in_the_warmup_is_no_distortion)
{
    struct run never = sleeping(arena, 1, 0), solo = sleeping(arena, 1, 0);
    ((int64_t *)solo.frame_ns)[1] += 130 * (int64_t)NS_PER_MS;
    struct run *lockstep[] = { NULL, &never, &never }, *alone[] = { NULL, &solo, &solo };
    CHECK(!distortion_of_pairs(arena, lockstep, 1, alone, 1, WARMUP_AUTO));
    CHECK(!distortion_of_pairs(arena, lockstep, 1, alone, 1, 2));
    CHECK_CONTAINS(distortion_of_pairs(arena, lockstep, 1, alone, 1, 1), "waits less in lockstep");
}
