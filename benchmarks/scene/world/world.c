#include "benchmarks/scene/world/world.h"

#include "benchmarks/scene/base/system.h"
#include "framegate.h"

#include <stdlib.h>

static const struct weather dusk = {
    .zenith = { 0.02f, 0.03f, 0.16f },
    .horizon = { 0.85f, 0.26f, 0.16f },
    .sunlight = { 0.9f, 0.42f, 0.2f },
    .ambient = { 0.1f, 0.12f, 0.26f },
    .visibility_metres = 420,
};

static const struct weather downpour = {
    .zenith = { 0.004f, 0.008f, 0.02f },
    .horizon = { 0.06f, 0.11f, 0.16f },
    .sunlight = { 0.08f, 0.12f, 0.18f },
    .ambient = { 0.06f, 0.1f, 0.15f },
    .visibility_metres = 230,
};

static void add_storeys(struct world *world, int lot, struct vec3 base, float width, float height)
{
    int facade = (int)between(MATERIAL_FIRST_FACADE, MATERIAL_COUNT, lot, 'f');
    world->buildings[world->building_count++] = (struct box){
        .centre = add(base, vec3(0, height / 2, 0)),
        .half_size = vec3(width / 2, height / 2, width / 2),
        .tint = vec3(1, 1, 1),
        .sides = facade,
        .top = MATERIAL_ROOF,
    };
}

/* Buildings surround an open square, and grow taller away from the camera. */
static void build_city(struct world *world)
{
    for (int lot = 0; lot < CITY_LOTS * CITY_LOTS; lot++) {
        int column = lot % CITY_LOTS - CITY_LOTS / 2, row = lot / CITY_LOTS - CITY_LOTS / 2;
        if (abs(column) <= 1 && abs(row) <= 1)
            continue;
        struct vec3 base = vec3(column * LOT_METRES, 0, row * LOT_METRES);
        int storeys = 1 + (int)between(0, clamp(9 + 2.5f * row, 3, 18), lot, 'h');
        float height = 2.0f * storeys;
        add_storeys(world, lot, base, 10, height);
        if (row > -2 && chance(lot, 't') < 0.5f)
            add_storeys(world, lot, add(base, vec3(0, height, 0)), 6, height / 2);
    }
}

static void move_camera(struct camera *camera, float seconds)
{
    const struct vec3 target = { 0, 14, 0 }, sky = { 0, 1, 0 };
    camera->position = vec3(20 + 5 * wave(seconds / 20), 27, -56);
    camera->forward = normalise(subtract(target, camera->position));
    camera->right = normalise(cross(sky, camera->forward));
    camera->up = cross(camera->forward, camera->right);
}

struct world *world_new(const struct options *options)
{
    struct world *world = allocate(1, sizeof *world);
    bool storm = options->workload == WORKLOAD_STORM;
    world->frame = -1;
    world->regress = options->regress;
    world->weather = storm ? downpour : dusk;
    build_city(world);
    traffic_start(world);
    physics_start(&world->physics, storm ? MAX_BODIES / 8 : MAX_BODIES);
    particles_start(&world->particles, options->workload);
    return world;
}

void world_update(struct world *world)
{
    FG_BEGIN("update");
    float seconds = ++world->frame * STEP_SECONDS;
    move_camera(&world->camera, seconds);
    physics_step(&world->physics, (float)world->regress.broadphase);
    traffic_step(world);
    particles_step(&world->particles, seconds);
    FG_END();
}
