/* The renderer's passes and the data that flows between them. */
#pragma once

#include "benchmarks/scene/base/jobs.h"
#include "benchmarks/scene/render/renderer.h"
#include "benchmarks/scene/render/textures.h"

enum {
    TILE_SIZE = 32,
    MAX_TRIANGLES = MAX_BOXES * 10,
    BLOOM_COLUMNS = 64, /* fixed, so that the glow looks the same at any resolution */
    BLOOM_ROWS = 36,
};

/* Pixels; right and bottom are excluded. */
struct rectangle {
    int left, top, right, bottom;
};

/* Quantities that vary linearly over the screen are gradients: dot(gradient, (x, y, 1)).
 * Nearness, the reciprocal of depth, is one; so is a texture coordinate times nearness. */
struct surface {
    struct vec3 nearness, u, v;
    struct vec3 light;
    const struct texture *texture;
};

struct triangle {
    struct vec3 edges[3]; /* gradients, none negative inside */
    struct surface surface;
    struct rectangle bounds;
};

/* A sprite on the screen. */
struct splat {
    const struct sprite *sprite;
    float x, y, radius, nearness;
    struct rectangle bounds;
};

/* The primitives that touch a tile, as indices in drawing order. */
struct bin {
    int *items;
    int count, capacity;
};

struct tile {
    struct rectangle bounds;
    struct bin triangles, splats;
};

struct renderer {
    struct regressions regress;
    struct job_pool *workers;
    int width, height;
    float focal_pixels;
    int tile_columns, tile_count;
    struct tile *tiles;
    struct texture textures[MATERIAL_COUNT];

    /* The frame being drawn. */
    const struct draw_list *list;
    struct image *target;
    struct surface ground;
    int triangle_count, splat_count;
    struct triangle triangles[MAX_TRIANGLES];
    struct splat splats[MAX_SPRITES];
    struct vec3 *radiance; /* a colour per pixel, before tone mapping */
    struct vec3 bloom[BLOOM_ROWS][BLOOM_COLUMNS];
};

void geometry_transform(struct renderer *renderer); /* list to ground and triangles */
void geometry_project(struct renderer *renderer);   /* list to splats */
void geometry_bin(struct renderer *renderer);       /* triangles and splats to tiles */
void raster_tile(void *context, int index);         /* a job: tile to radiance */
void post_bloom(struct renderer *renderer);         /* radiance to bloom */
void post_tile(void *context, int index);           /* a job: radiance and bloom to target */

static inline float gradient_at(struct vec3 gradient, float x, float y)
{
    return gradient.x * x + (gradient.y * y + gradient.z);
}

static inline struct rectangle intersect(struct rectangle a, struct rectangle b)
{
    return (struct rectangle){
        .left = a.left > b.left ? a.left : b.left,
        .top = a.top > b.top ? a.top : b.top,
        .right = a.right < b.right ? a.right : b.right,
        .bottom = a.bottom < b.bottom ? a.bottom : b.bottom,
    };
}
