/* From boxes and sprites to primitives sorted into tiles.
 *
 * Triangles are set up in homogeneous coordinates. The cross product of two corners is the plane
 * through them and the eye, so it serves as an edge's gradient with no division by depth, and
 * shared edges leave no cracks. */
#include "benchmarks/scene/base/system.h"
#include "benchmarks/scene/render/passes.h"
#include "framegate.h"

/* Nearer things are dropped rather than clipped; the camera keeps clear of the buildings. */
#define NEAR_METRES 1.0f

struct vertex {
    struct vec3 at; /* the pixel's x and y times depth, then depth */
    float u, v;
};

/* A box's face: a corner of the unit cube and the two sides that leave it. */
static const struct face {
    struct vec3 corner, across, up;
} faces[] = {
    { { -1, -1, -1 }, { 2, 0, 0 }, { 0, 2, 0 } }, { { 1, -1, -1 }, { 0, 0, 2 }, { 0, 2, 0 } },
    { { 1, -1, 1 }, { -2, 0, 0 }, { 0, 2, 0 } },  { { -1, -1, 1 }, { 0, 0, -2 }, { 0, 2, 0 } },
    { { -1, 1, -1 }, { 2, 0, 0 }, { 0, 0, 2 } },
};

static struct vec3 to_screen(const struct renderer *renderer, struct vec3 point)
{
    struct vec3 view = point_to_view(&renderer->list->camera, point);
    return vec3(view.z * renderer->width / 2 + view.x * renderer->focal_pixels,
                view.z * renderer->height / 2 - view.y * renderer->focal_pixels, view.z);
}

static struct rectangle pixels_between(const struct renderer *renderer, float left, float top,
                                       float right, float bottom)
{
    struct rectangle screen = { 0, 0, renderer->width, renderer->height };
    return intersect(screen, (struct rectangle){ left, top, right + 1, bottom + 1 });
}

static struct rectangle triangle_bounds(const struct renderer *renderer,
                                        const struct vertex corners[3])
{
    float left = INFINITY, top = INFINITY, right = -INFINITY, bottom = -INFINITY;
    for (int i = 0; i < 3; i++) {
        struct vec3 pixel = scale(corners[i].at, 1 / corners[i].at.z);
        left = smaller(left, pixel.x);
        right = larger(right, pixel.x);
        top = smaller(top, pixel.y);
        bottom = larger(bottom, pixel.y);
    }
    return pixels_between(renderer, left, top, right, bottom);
}

/* Fills in the gradients. False if the triangle faces away. */
static bool set_up(struct triangle *triangle, const struct vertex corners[3])
{
    for (int i = 0; i < 3; i++)
        triangle->edges[i] = cross(corners[(i + 2) % 3].at, corners[(i + 1) % 3].at);
    float volume = dot(triangle->edges[0], corners[0].at);
    if (volume <= 0)
        return false;
    struct surface *surface = &triangle->surface;
    surface->nearness = surface->u = surface->v = vec3(0, 0, 0);
    for (int i = 0; i < 3; i++) {
        struct vec3 weight = scale(triangle->edges[i], 1 / volume);
        surface->nearness = add(surface->nearness, weight);
        surface->u = add(surface->u, scale(weight, corners[i].u));
        surface->v = add(surface->v, scale(weight, corners[i].v));
    }
    return true;
}

static void emit(struct renderer *renderer, struct surface surface, const struct vertex corners[3])
{
    struct triangle *triangle = &renderer->triangles[renderer->triangle_count];
    triangle->surface = surface;
    float nearest = smaller(corners[0].at.z, smaller(corners[1].at.z, corners[2].at.z));
    if (nearest < NEAR_METRES || !set_up(triangle, corners))
        return;
    triangle->bounds = triangle_bounds(renderer, corners);
    renderer->triangle_count++;
}

static struct vec3 illumination(const struct weather *weather, struct vec3 normal)
{
    const struct vec3 to_sun = { 0.92f, 0.3f, 0.25f };
    return add(weather->ambient, scale(weather->sunlight, larger(dot(normal, to_sun), 0)));
}

static void transform_face(struct renderer *renderer, const struct box *box,
                           const struct face *face)
{
    struct vec3 origin = add(box->centre, multiply(face->corner, box->half_size));
    struct vec3 across = multiply(face->across, box->half_size);
    struct vec3 up = multiply(face->up, box->half_size);
    struct vec3 normal = normalise(cross(up, across));
    float u = length(across) * TEXELS_PER_METRE, v = length(up) * TEXELS_PER_METRE;
    struct vertex quad[] = {
        { to_screen(renderer, origin), 0, 0 },
        { to_screen(renderer, add(origin, across)), u, 0 },
        { to_screen(renderer, add(add(origin, across), up)), u, v },
        { to_screen(renderer, add(origin, up)), 0, v },
    };
    struct surface surface = {
        .light = multiply(box->tint, illumination(&renderer->list->weather, normal)),
        .texture = &renderer->textures[normal.y > 0 ? box->top : box->sides],
    };
    emit(renderer, surface, quad);
    emit(renderer, surface, (struct vertex[]){ quad[0], quad[2], quad[3] });
}

/* The ground is the whole plane of a triangle on the central lot. Texture coordinates start many
 * repeats from zero, so that they stay positive as far as the eye can see. */
static void transform_ground(struct renderer *renderer)
{
    const float edge = LOT_METRES / 2, start = 64 * TEXTURE_SIZE, end = start + TEXTURE_SIZE;
    struct vertex corners[] = {
        { to_screen(renderer, vec3(-edge, 0, -edge)), start, start },
        { to_screen(renderer, vec3(edge, 0, -edge)), end, start },
        { to_screen(renderer, vec3(edge, 0, edge)), end, end },
    };
    struct triangle lot = {
        .surface.light = illumination(&renderer->list->weather, vec3(0, 1, 0)),
        .surface.texture = &renderer->textures[MATERIAL_STREET],
    };
    set_up(&lot, corners);
    renderer->ground = lot.surface;
}

void geometry_transform(struct renderer *renderer)
{
    FG_BEGIN("transform");
    const struct draw_list *list = renderer->list;
    transform_ground(renderer);
    renderer->triangle_count = 0;
    for (int i = 0; i < list->box_count; i++) {
        int first_triangle = renderer->triangle_count;
        for (int passes = 1 + repeats(renderer->regress.transform, i); passes > 0; passes--) {
            renderer->triangle_count = first_triangle;
            for (int face = 0; face < COUNT(faces); face++)
                transform_face(renderer, &list->boxes[i], &faces[face]);
        }
    }
    FG_END();
}

void geometry_project(struct renderer *renderer)
{
    FG_BEGIN("project");
    renderer->splat_count = 0;
    for (int i = 0; i < renderer->list->sprite_count; i++) {
        const struct sprite *sprite = &renderer->list->sprites[i];
        struct vec3 at = to_screen(renderer, sprite->position);
        if (at.z < NEAR_METRES)
            continue;
        float nearness = 1 / at.z, x = at.x * nearness, y = at.y * nearness;
        float radius = sprite->radius * renderer->focal_pixels * nearness;
        struct rectangle bounds =
            pixels_between(renderer, x - radius, y - radius, x + radius, y + radius);
        renderer->splats[renderer->splat_count++] =
            (struct splat){ sprite, x, y, radius, nearness, bounds };
    }
    FG_END();
}

static void bin_add(struct bin *bin, int item)
{
    if (bin->count == bin->capacity) {
        bin->capacity = 2 * bin->capacity + 64;
        bin->items = reallocate(bin->items, bin->capacity, sizeof *bin->items);
    }
    bin->items[bin->count++] = item;
}

enum primitive {
    PRIMITIVE_TRIANGLE,
    PRIMITIVE_SPLAT
};

static void distribute(struct renderer *renderer, enum primitive kind, int item,
                       struct rectangle bounds)
{
    if (bounds.left >= bounds.right || bounds.top >= bounds.bottom)
        return;
    for (int row = bounds.top / TILE_SIZE; row * TILE_SIZE < bounds.bottom; row++) {
        for (int column = bounds.left / TILE_SIZE; column * TILE_SIZE < bounds.right; column++) {
            struct tile *tile = &renderer->tiles[row * renderer->tile_columns + column];
            bin_add(kind == PRIMITIVE_TRIANGLE ? &tile->triangles : &tile->splats, item);
        }
    }
}

void geometry_bin(struct renderer *renderer)
{
    FG_BEGIN("bin");
    for (int i = 0; i < renderer->tile_count; i++)
        renderer->tiles[i].triangles.count = renderer->tiles[i].splats.count = 0;
    for (int i = 0; i < renderer->triangle_count; i++)
        distribute(renderer, PRIMITIVE_TRIANGLE, i, renderer->triangles[i].bounds);
    for (int i = 0; i < renderer->splat_count; i++)
        distribute(renderer, PRIMITIVE_SPLAT, i, renderer->splats[i].bounds);
    FG_END();
}
