#include "tests/unit/comparison/game.h"

#include "core/base/text.h"
#include "core/run/builder.h"

#include <math.h>

struct game *game_new(struct arena *arena)
{
    static const char *const paths[] = { "physics", "render", NULL, "draw" };
    struct game *game = arena_new(arena, struct game);
    game->frames = 600;
    for (size_t i = 0; i < GAME_MAX_BLOCKS; i++) {
        game->blocks[i].thread = i == GPU ? "gpu" : MAIN_THREAD;
        game->blocks[i].path = paths[i];
    }
    game_add(game, PHYSICS, 0, GAME_MAX_FRAMES, 3);
    game_add(game, RENDER, 0, GAME_MAX_FRAMES, 4);
    return game;
}

struct game *game_copy(struct arena *arena, const struct game *game)
{
    return arena_copy(arena, game, sizeof *game);
}

void game_add(struct game *game, size_t block, size_t first, size_t end, double ms)
{
    for (size_t frame = first; frame < MIN(end, GAME_MAX_FRAMES); frame++)
        game->blocks[block].ms[frame] += ms;
}

void game_count(struct game *game, const char *counter, size_t step, double value)
{
    game->counter = counter;
    for (size_t frame = 0; frame < GAME_MAX_FRAMES; frame++)
        game->readings[frame] = frame % step == step - 1 ? value : NAN;
}

static void add_cell(struct builder *builder, const char *thread, const char *path, bool wait,
                     uint32_t frame, double ms)
{
    struct error err;
    size_t block;
    if (path && ms > 0)
        CHECK(builder_block(builder, thread, path, wait, &block, &err) &&
              builder_cell(builder, block, cell_of_call(frame, llround(ms * NS_PER_MS)), &err));
}

static void add_frame(struct builder *builder, const struct game *game, uint32_t frame,
                      struct random *random)
{
    struct error err;
    double frame_ms = 0;
    for (const struct game_block *block = game->blocks; block < game->blocks + GAME_MAX_BLOCKS;
         block++) {
        double ms = block->ms[frame] * exp(0.003 * random_normal(random));
        add_cell(builder, block->thread, block->path, block->wait, frame, ms);
        frame_ms += text_equal(block->thread, MAIN_THREAD) ? ms : 0;
    }
    double cap_ms = game->cap_ms * (game->cap_skips ? ceil(frame_ms / game->cap_ms) : 1);
    add_cell(builder, MAIN_THREAD, game->cap_block, game->cap_is_marked, frame, cap_ms - frame_ms);
    CHECK(builder_frame(builder, llround(fmax(frame_ms, cap_ms) * NS_PER_MS), -1, &err));

    size_t counter;
    if (game->counter && !isnan(game->readings[frame]))
        CHECK(builder_counter(builder, game->counter, &counter, &err) &&
              builder_reading(builder, counter, (struct reading){ frame, game->readings[frame] },
                              &err));
}

static struct side side_of(struct arena *arena, const struct game *game, uint64_t seed)
{
    struct run *runs = arena_array(arena, struct run, GAME_RUNS);
    for (size_t i = 0; i < GAME_RUNS; i++) {
        struct error err;
        struct random random = { seed + i };
        struct builder *builder = builder_new();
        for (uint32_t frame = 0; frame < game->frames; frame++)
            add_frame(builder, game, frame, &random);
        CHECK(builder_finish(builder, arena, &runs[i], &err));
        builder_free(builder);
        runs[i].checksum = game->checksum;
        runs[i].peak_memory_bytes = (int64_t)game->peak_memory_mib << 20;
    }
    return (struct side){ .runs = runs, .run_count = GAME_RUNS };
}

struct comparison_input *game_input(struct arena *arena, const struct game *base,
                                    const struct game *head, enum schedule schedule)
{
    struct comparison_input *input = arena_new(arena, struct comparison_input);
    *input = (struct comparison_input){ .base = side_of(arena, base, 100),
                                        .head = side_of(arena, head, 200),
                                        .schedule = schedule,
                                        .policy = policy_default() };
    return input;
}

const json_t *game_judged(struct arena *arena, const struct game *base, const struct game *head,
                          const char *policy)
{
    struct comparison_input *input = game_input(arena, base, head, SCHEDULE_INTERLEAVED);
    input->policy = policy_of(arena, policy);
    return judged(input);
}
