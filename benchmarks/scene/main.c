/* The example scene's frame loop. README.md describes the program. */
#include "benchmarks/scene/base/jobs.h"
#include "benchmarks/scene/base/system.h"
#include "benchmarks/scene/device.h"
#include "benchmarks/scene/options.h"
#include "benchmarks/scene/render/renderer.h"
#include "benchmarks/scene/world/world.h"
#include "framegate.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* There are two of these, so that one can be rendered while the other is shown and refilled. */
struct frame {
    struct renderer *renderer;
    struct draw_list draws;
    struct image image;
};

struct game {
    struct world *world;
    struct renderer *renderer;
    struct frame frames[2];
    uint64_t checksum;
    struct device device;
    bool drains;
};

static struct game *game_new(const struct options *options)
{
    struct game *game = allocate(1, sizeof *game);
    struct image image = { .width = options->width, .height = options->width * 9 / 16 };
    game->device =
        (struct device){ .frame_ms = options->device_us / 1e3, .depth = options->device_depth };
    game->drains = options->drain;
    game->world = world_new(options);
    game->renderer = renderer_new(options, image.width, image.height);
    for (int i = 0; i < COUNT(game->frames); i++) {
        image.pixels = allocate(image_bytes(&image), 1);
        game->frames[i].image = image;
        game->frames[i].renderer = game->renderer;
    }
    return game;
}

static void game_free(struct game *game)
{
    for (int i = 0; i < COUNT(game->frames); i++)
        free(game->frames[i].image.pixels);
    renderer_free(game->renderer);
    free(game->world);
    free(game);
}

static struct frame *frame_at(struct game *game, int number)
{
    return &game->frames[number % COUNT(game->frames)];
}

static void simulate(struct game *game, struct frame *frame)
{
    world_update(game->world);
    world_cull(game->world, &frame->draws);
}

static void render(void *context, int job_index)
{
    (void)job_index;
    struct frame *frame = context;
    renderer_draw(frame->renderer, &frame->draws, &frame->image);
}

static void present(struct game *game, const struct frame *frame)
{
    FG_BEGIN("present");
    FG_CHECKSUM(frame->image.pixels, image_bytes(&frame->image));
    game->checksum = image_hash(&frame->image, game->checksum);
    FG_END();
    device_submit(&game->device);
    if (game->drains && fg_in_lockstep())
        device_drain(&game->device);
}

static void play_in_sequence(struct game *game, int frame_count)
{
    for (int number = 0; number < frame_count; number++) {
        struct frame *frame = frame_at(game, number);
        simulate(game, frame);
        render(frame, 0);
        present(game, frame);
        FG_FRAME();
    }
}

/* As in most engines, the render thread is still busy when the main thread ends its frame. */
static void play_pipelined(struct game *game, int frame_count)
{
    struct job_pool *render_thread = jobs_new("render", 1, false);
    simulate(game, frame_at(game, 0));
    jobs_start(render_thread, render, frame_at(game, 0), 1);
    for (int number = 0; number < frame_count; number++) {
        struct frame *next = frame_at(game, number + 1);
        simulate(game, next);
        jobs_wait(render_thread);
        if (number + 1 < frame_count)
            jobs_start(render_thread, render, next, 1);
        present(game, frame_at(game, number));
        FG_FRAME();
    }
    jobs_free(render_thread);
}

int main(int argc, char **argv)
{
    struct options options = options_parse(argc, argv);
    struct game *game = game_new(&options);
    if (options.pipeline)
        play_pipelined(game, options.frames);
    else
        play_in_sequence(game, options.frames);
    printf("checksum %016" PRIx64 "\n", game->checksum);

    int status = 0;
    const struct image *last = &frame_at(game, options.frames - 1)->image;
    if (options.save_frame && !image_save(last, options.save_frame)) {
        fprintf(stderr, "scene: cannot write %s: %s\n", options.save_frame, strerror(errno));
        status = 1;
    }
    game_free(game);
    return status;
}
