/* Everything the renderer knows about a frame. It holds copies, so the world can move on. */
#pragma once

#include "benchmarks/scene/base/maths.h"

enum {
    MAX_BOXES = 512,
    MAX_SPRITES = 8192
};

enum material {
    MATERIAL_STREET,
    MATERIAL_ROOF,
    MATERIAL_PAINT,
    MATERIAL_FIRST_FACADE,
    MATERIAL_COUNT = 16,
};

/* The city is a grid of square lots, with streets along their edges. */
#define LOT_METRES 16.0f

/* Tangents of half the field of view. */
#define VIEW_SLOPE_X 0.8f
#define VIEW_SLOPE_Y (VIEW_SLOPE_X * 9 / 16)

struct camera {
    struct vec3 position, right, up, forward;
};

struct box {
    struct vec3 centre, half_size, tint;
    enum material sides, top;
};

enum sprite_shape {
    SPRITE_BALL,
    SPRITE_SPARK,
    SPRITE_STREAK
};

struct sprite {
    struct vec3 position, colour;
    float radius;
    enum sprite_shape shape;
};

struct weather {
    struct vec3 zenith, horizon, sunlight, ambient;
    float visibility_metres;
};

struct draw_list {
    int frame;
    struct camera camera;
    struct weather weather;
    int box_count, sprite_count;
    struct box boxes[MAX_BOXES];
    struct sprite sprites[MAX_SPRITES]; /* opaque ones first */
};

/* View space has x to the right, y up and z ahead. */
static inline struct vec3 direction_to_view(const struct camera *camera, struct vec3 direction)
{
    return vec3(dot(direction, camera->right), dot(direction, camera->up),
                dot(direction, camera->forward));
}

static inline struct vec3 point_to_view(const struct camera *camera, struct vec3 point)
{
    return direction_to_view(camera, subtract(point, camera->position));
}
