/* Cars that follow the streets and brake for balls. */
#include "benchmarks/scene/world/world.h"
#include "framegate.h"

#define TOP_SPEED 12.0f
#define BRAKING_METRES 8.0f
#define ROUTE_METRES (7 * LOT_METRES)

void traffic_start(struct world *world)
{
    static const struct vec3 headings[] = { { 1, 0, 0 }, { 0, 0, 1 }, { -1, 0, 0 }, { 0, 0, -1 } };
    for (int i = 0; i < CAR_COUNT; i++) {
        struct vec3 heading = headings[i % 4];
        struct vec3 across = vec3(heading.z, 0, -heading.x);
        float lane = (i / 4 % 4 - 1.5f) * LOT_METRES + 1.1f;
        float along = ROUTE_METRES * between(-0.5f, 0.5f, i, 'a');
        struct vec3 on_ground = add(scale(across, lane), scale(heading, along));
        world->cars[i] = (struct car){
            .position = add(on_ground, vec3(0, 0.6f, 0)),
            .heading = heading,
            .colour = vec3(between(0.3f, 3, i, 'r'), between(0.3f, 2, i, 'g'), chance(i, 'b')),
            .speed = TOP_SPEED,
        };
    }
}

static void drive(struct car *car, float clear_metres)
{
    float safe_speed = TOP_SPEED * clear_metres / BRAKING_METRES;
    car->speed += (safe_speed - car->speed) * 0.1f;
    car->position = add(car->position, scale(car->heading, car->speed * STEP_SECONDS));
    if (dot(car->position, car->heading) > ROUTE_METRES / 2)
        car->position = subtract(car->position, scale(car->heading, ROUTE_METRES));
}

void traffic_step(struct world *world)
{
    FG_BEGIN("traffic");
    for (int i = 0; i < CAR_COUNT; i++) {
        struct car *car = &world->cars[i];
        float clear_metres = BRAKING_METRES;
        int rays = 1 + repeats(world->regress.raycasts, world->frame * CAR_COUNT + i);
        while (rays--)
            clear_metres =
                physics_raycast(&world->physics, car->position, car->heading, clear_metres);
        drive(car, clear_metres);
    }
    FG_END();
}
