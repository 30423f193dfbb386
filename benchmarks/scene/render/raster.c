/* Draws one tile: finds the nearest surface at each pixel, shades it once, then adds sprites. */
#include "benchmarks/scene/render/passes.h"
#include "framegate.h"

struct fragment {
    const struct surface *surface;
    float nearness; /* the ground's is negative above the horizon */
};

/* A tile's scratch space, small enough to stay in the first-level cache. */
struct canvas {
    const struct renderer *renderer;
    struct rectangle bounds;
    struct fragment fragments[TILE_SIZE][TILE_SIZE];
};

static struct fragment *fragment_at(struct canvas *canvas, int x, int y)
{
    return &canvas->fragments[y - canvas->bounds.top][x - canvas->bounds.left];
}

static struct vec3 *radiance_at(const struct canvas *canvas, int x, int y)
{
    return &canvas->renderer->radiance[y * canvas->renderer->width + x];
}

static void clear(struct canvas *canvas)
{
    FG_BEGIN("clear");
    const struct surface *ground = &canvas->renderer->ground;
    for (int y = canvas->bounds.top; y < canvas->bounds.bottom; y++)
        for (int x = canvas->bounds.left; x < canvas->bounds.right; x++)
            *fragment_at(canvas, x, y) =
                (struct fragment){ ground, gradient_at(ground->nearness, x, y) };
    FG_END();
}

static void fill_triangle(struct canvas *canvas, const struct triangle *triangle)
{
    struct rectangle area = intersect(triangle->bounds, canvas->bounds);
    for (int y = area.top; y < area.bottom; y++) {
        /* Each edge cuts the row from one side. */
        float left = area.left - 0.5f, right = area.right - 0.5f;
        for (int i = 0; i < 3; i++) {
            float slope = triangle->edges[i].x, start = gradient_at(triangle->edges[i], 0, y);
            if (slope > 0)
                left = larger(left, -start / slope);
            else if (slope < 0)
                right = smaller(right, -start / slope);
            else if (start < 0)
                right = -INFINITY;
        }
        if (left >= right)
            continue;
        int first = (int)(left + 1.0), end = (int)(right + 1.0);
        for (int x = first; x < end; x++) {
            struct fragment *fragment = fragment_at(canvas, x, y);
            float nearness = gradient_at(triangle->surface.nearness, x, y);
            if (nearness >= fragment->nearness)
                *fragment = (struct fragment){ &triangle->surface, nearness };
        }
    }
}

static void fill_triangles(struct canvas *canvas, const struct bin *bin, int tile_index)
{
    FG_BEGIN("triangles");
    const struct renderer *renderer = canvas->renderer;
    /* Shifted by tile and frame, so that a regression does not keep picking the same triangles. */
    int shift = tile_index + renderer->list->frame;
    for (int i = 0; i < bin->count; i++)
        for (int passes = 1 + repeats(renderer->regress.raster, shift + i); passes > 0; passes--)
            fill_triangle(canvas, &renderer->triangles[bin->items[i]]);
    FG_END();
}

static struct vec3 sky_colour(const struct renderer *renderer, int y)
{
    const struct weather *weather = &renderer->list->weather;
    /* Nearness times the eye's height is the slope at which the ray descends. */
    float descent =
        gradient_at(renderer->ground.nearness, 0, y) * renderer->list->camera.position.y;
    float haze = clamp(1 + 3.5f * descent, 0, 1);
    return mix(weather->zenith, weather->horizon, haze * haze * haze);
}

static struct vec3 surface_colour(const struct renderer *renderer, const struct surface *surface,
                                  float depth, int x, int y)
{
    float footprint = depth * (TEXELS_PER_METRE / renderer->focal_pixels);
    struct texel texel = texture_sample(surface->texture, gradient_at(surface->u, x, y) * depth,
                                        gradient_at(surface->v, x, y) * depth, footprint);
    return multiply(texel.colour, add(surface->light, vec3(texel.glow, texel.glow, texel.glow)));
}

static void shade(struct canvas *canvas)
{
    FG_BEGIN("shade");
    const struct renderer *renderer = canvas->renderer;
    float fog_per_metre = 1 / renderer->list->weather.visibility_metres;
    for (int y = canvas->bounds.top; y < canvas->bounds.bottom; y++) {
        struct vec3 sky = sky_colour(renderer, y);
        for (int x = canvas->bounds.left; x < canvas->bounds.right; x++) {
            const struct fragment *fragment = fragment_at(canvas, x, y);
            struct vec3 colour = sky;
            if (fragment->nearness > fog_per_metre) {
                float depth = 1 / fragment->nearness, fog = depth * fog_per_metre;
                colour = surface_colour(renderer, fragment->surface, depth, x, y);
                colour = mix(colour, sky, fog * fog);
            }
            *radiance_at(canvas, x, y) = colour;
        }
    }
    FG_END();
}

/* A ball replaces what is behind it; a spark adds to it. */
static void draw_disc(struct canvas *canvas, const struct splat *splat)
{
    struct rectangle area = intersect(splat->bounds, canvas->bounds);
    float per_pixel = 1 / splat->radius;
    for (int y = area.top; y < area.bottom; y++) {
        for (int x = area.left; x < area.right; x++) {
            float across = (x - splat->x) * per_pixel, down = (y - splat->y) * per_pixel;
            float core = 1 - across * across - down * down;
            struct fragment *fragment = fragment_at(canvas, x, y);
            if (core <= 0 || splat->nearness < fragment->nearness)
                continue;
            struct vec3 *pixel = radiance_at(canvas, x, y);
            if (splat->sprite->shape == SPRITE_SPARK) {
                *pixel = add(*pixel, scale(splat->sprite->colour, core * core));
                continue;
            }
            float lit = larger(0.55f * across - 0.6f * down + 0.55f * core, 0);
            *pixel = scale(splat->sprite->colour, 0.08f + lit * lit);
            fragment->nearness = splat->nearness;
        }
    }
}

static void draw_streak(struct canvas *canvas, const struct splat *splat)
{
    const float slant = 0.25f;
    struct rectangle area = intersect(splat->bounds, canvas->bounds);
    for (int y = area.top; y < area.bottom; y++) {
        int x = (int)(splat->x + (y - splat->y) * slant);
        if (x < area.left || x >= area.right ||
            splat->nearness < fragment_at(canvas, x, y)->nearness)
            continue;
        struct vec3 *pixel = radiance_at(canvas, x, y);
        *pixel = add(*pixel, splat->sprite->colour);
    }
}

static void draw_sprites(struct canvas *canvas, const struct bin *bin)
{
    FG_BEGIN("sprites");
    for (int i = 0; i < bin->count; i++) {
        const struct splat *splat = &canvas->renderer->splats[bin->items[i]];
        if (splat->sprite->shape == SPRITE_STREAK)
            draw_streak(canvas, splat);
        else
            draw_disc(canvas, splat);
    }
    FG_END();
}

void raster_tile(void *context, int index)
{
    FG_BEGIN("raster");
    const struct renderer *renderer = context;
    const struct tile *tile = &renderer->tiles[index];
    struct canvas canvas = { .renderer = renderer, .bounds = tile->bounds };
    clear(&canvas);
    fill_triangles(&canvas, &tile->triangles, index);
    shade(&canvas);
    draw_sprites(&canvas, &tile->splats);
    FG_END();
}
