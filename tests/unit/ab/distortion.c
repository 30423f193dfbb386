#include "runner/ab/distortion.h"
#include "core/run/builder.h"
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

static const char *find(struct arena *arena, struct sketch lockstep, struct sketch first_solo,
                        struct sketch second_solo)
{
    struct run solo[] = { make_run(arena, first_solo), make_run(arena, second_solo) };
    struct run run = make_run(arena, lockstep);
    return distortion_find(arena, &run, 1, solo, COUNT(solo));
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
    const struct run solos[] = { sleeping(arena, 25, 1.5), sleeping(arena, 700, 10), queued };
    for (const struct run *solo = solos; solo < solos + COUNT(solos); solo++) {
        CHECK_CONTAINS(distortion_find(arena, &never, 1, solo, 1), "waits less in lockstep");
        CHECK(!distortion_find(arena, solo, 1, solo, 1));
        CHECK(!distortion_find(arena, &never, 1, (struct run[]){ *solo, never }, 2));
    }
}
