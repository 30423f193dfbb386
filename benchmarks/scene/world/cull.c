/* Frustum culling: from the world to a draw list. */
#include "benchmarks/scene/world/world.h"
#include "framegate.h"

#include <assert.h>

static_assert(MAX_BUILDINGS + CAR_COUNT <= MAX_BOXES, "every box must fit in a draw list");
static_assert(MAX_BODIES + CAR_COUNT + MAX_PARTICLES <= MAX_SPRITES, "and so must every sprite");

static bool inside_planes(float offset, float depth, float slope, float radius)
{
    return fabsf(offset) - depth * slope < radius * sqrtf(1 + slope * slope);
}

static bool sphere_visible(const struct camera *camera, struct vec3 centre, float radius)
{
    struct vec3 view = point_to_view(camera, centre);
    return inside_planes(view.x, view.z, VIEW_SLOPE_X, radius) &&
           inside_planes(view.y, view.z, VIEW_SLOPE_Y, radius);
}

static void offer_box(struct draw_list *list, struct box box)
{
    if (sphere_visible(&list->camera, box.centre, length(box.half_size)))
        list->boxes[list->box_count++] = box;
}

static void offer_sprite(struct draw_list *list, struct sprite sprite)
{
    if (sphere_visible(&list->camera, sprite.position, sprite.radius))
        list->sprites[list->sprite_count++] = sprite;
}

static void cull_buildings(const struct world *world, struct draw_list *list)
{
    FG_BEGIN("buildings");
    for (int i = 0; i < world->building_count; i++)
        offer_box(list, world->buildings[i]);
    FG_END();
}

static void cull_bodies(const struct physics *physics, struct draw_list *list)
{
    FG_BEGIN("bodies");
    for (int i = 0; i < physics->body_count; i++) {
        const struct body *body = &physics->bodies[i];
        struct sprite ball = { body->position, body->colour, body->radius, SPRITE_BALL };
        offer_sprite(list, ball);
    }
    FG_END();
}

static void cull_cars(const struct world *world, struct draw_list *list)
{
    FG_BEGIN("cars");
    for (int i = 0; i < CAR_COUNT; i++) {
        const struct car *car = &world->cars[i];
        struct vec3 size = vec3(0.7f + fabsf(car->heading.x), 0.5f, 0.7f + fabsf(car->heading.z));
        struct box shell = { car->position, size, car->colour, MATERIAL_PAINT, MATERIAL_PAINT };
        struct vec3 front = add(car->position, scale(car->heading, 2.2f));
        struct sprite headlight = { front, { 6, 5, 3 }, 0.6f, SPRITE_SPARK };
        offer_box(list, shell);
        offer_sprite(list, headlight);
    }
    FG_END();
}

static void cull_particles(const struct particles *particles, struct draw_list *list)
{
    FG_BEGIN("particles");
    struct sprite sprite = particles->look;
    for (int i = 0; i < particles->count; i++) {
        sprite.position = particles->positions[i];
        offer_sprite(list, sprite);
    }
    FG_END();
}

void world_cull(const struct world *world, struct draw_list *list)
{
    FG_BEGIN("cull");
    list->frame = world->frame;
    list->camera = world->camera;
    list->weather = world->weather;
    list->box_count = list->sprite_count = 0;
    cull_buildings(world, list);
    cull_bodies(&world->physics, list);
    cull_cars(world, list);
    cull_particles(&world->particles, list);
    FG_COUNTER("draw_calls", list->box_count);
    FG_COUNTER("sprites", list->sprite_count);
    FG_END();
}
