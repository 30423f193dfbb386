#include "benchmarks/scene/base/system.h"
#include "benchmarks/scene/render/passes.h"
#include "framegate.h"

#include <stdlib.h>

static void lay_tiles(struct renderer *renderer)
{
    struct rectangle screen = { 0, 0, renderer->width, renderer->height };
    int columns = (renderer->width + TILE_SIZE - 1) / TILE_SIZE;
    int rows = (renderer->height + TILE_SIZE - 1) / TILE_SIZE;
    renderer->tile_columns = columns;
    renderer->tile_count = columns * rows;
    renderer->tiles = allocate(renderer->tile_count, sizeof *renderer->tiles);
    for (int i = 0; i < renderer->tile_count; i++) {
        int left = i % columns * TILE_SIZE, top = i / columns * TILE_SIZE;
        struct rectangle whole = { left, top, left + TILE_SIZE, top + TILE_SIZE };
        renderer->tiles[i].bounds = intersect(whole, screen);
    }
}

struct renderer *renderer_new(const struct options *options, int width, int height)
{
    struct renderer *renderer = allocate(1, sizeof *renderer);
    renderer->regress = options->regress;
    renderer->width = width;
    renderer->height = height;
    renderer->focal_pixels = width / (2 * VIEW_SLOPE_X);
    renderer->radiance = allocate((size_t)width * height, sizeof *renderer->radiance);
    lay_tiles(renderer);
    renderer->workers = jobs_new("worker", options->workers, options->spin);
    return renderer;
}

void renderer_free(struct renderer *renderer)
{
    jobs_free(renderer->workers);
    for (int i = 0; i < renderer->tile_count; i++) {
        free(renderer->tiles[i].triangles.items);
        free(renderer->tiles[i].splats.items);
    }
    free(renderer->tiles);
    free(renderer->radiance);
    free(renderer);
}

static void for_each_tile(struct renderer *renderer, job_function *job)
{
    jobs_start(renderer->workers, job, renderer, renderer->tile_count);
    jobs_wait(renderer->workers);
}

void renderer_draw(struct renderer *renderer, const struct draw_list *list, struct image *target)
{
    FG_BEGIN("render");
    renderer->list = list;
    renderer->target = target;
    textures_stream(renderer->textures, list->frame, &renderer->regress);
    geometry_transform(renderer);
    geometry_project(renderer);
    geometry_bin(renderer);
    FG_COUNTER("triangles", renderer->triangle_count);

    FG_BEGIN("tiles");
    for_each_tile(renderer, raster_tile);
    FG_END();

    FG_BEGIN("post");
    post_bloom(renderer);
    for_each_tile(renderer, post_tile);
    FG_END();
    FG_END();
}
